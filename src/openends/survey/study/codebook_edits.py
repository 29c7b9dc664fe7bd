"""Edits of a codebook that need no coder. Answers follow them when they are next read."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import permutations
from typing import Any

from openends.coding.codebook import Code, Codebook, label_key
from openends.errors import Fixable
from openends.survey.store.records import CodeName, Conflict
from openends.survey.store.sheet import Sheet
from openends.survey.store.snapshot import NO_CHANGE, Change
from openends.survey.study.queries import codes_in_net, numbers
from openends.survey.study.wording import clean, named
from openends.survey.tables.lines import STATES
from openends.wording import quoted

LISTS = {
    "examples": "the examples",
    "aliases": "the aliases",
    "always": "the words that earn it",
    "never": "the words that bar it",
}


def net_named(codebook: Codebook, net: str) -> str:
    """The name of a net, spelt as the codebook already has it."""
    known = (code.net for code in codebook if label_key(code.net) == label_key(net))
    return next(known, clean(net))


def _change(sheet: Sheet, summary: str, codebook: Codebook) -> Change:
    if codebook == sheet.codebook:
        return NO_CHANGE
    return Change(summary, sheet.state.with_codebook(sheet.index, codebook))


def _tidied(codebook: Codebook, name: str, value: Any) -> Any:
    if name in LISTS:
        items = map(str.strip, [value] if isinstance(value, str) else value)
        return tuple(dict.fromkeys(filter(None, items)))
    if name not in ("label", "net", "description", "role"):
        raise TypeError(f"A code's {name!r} cannot be changed.")
    if name == "net":
        return net_named(codebook, value)
    return clean(value) if name == "label" else value.strip()


def change(
    sheet: Sheet, code: CodeName, was: Mapping[str, Any] | None = None, **details: Any
) -> Change:
    """Set those of a code's fields that are not None. `was` has what the person saw in them."""
    codebook, old = sheet.codebook, sheet.codebook.find(code)
    new = {k: _tidied(codebook, k, v) for k, v in details.items() if v is not None}
    for name in new.keys() & (was := was or {}):
        if getattr(old, name) not in (new[name], _tidied(codebook, name, was[name])):
            raise Conflict(f"The {name} of “{old.label}” changed meanwhile. Look at it again.")
    codebook = codebook.change(old.number, **new)
    return _change(sheet, _difference(old, codebook.find(old.number)), codebook)


def _difference(old: Code, new: Code) -> str:
    parts = {
        "label": f"renamed {{}} to “{new.label}”",
        "description": f"described {{}} as {quoted(new.description)}"
        if new.description
        else "removed the description of {}",
        "net": f"put {{}} in the net “{new.net}”" if new.net else "took {} out of its net",
        "role": "made {} " + (f"stand for {STATES[new.role]}" if new.role in STATES else "a theme"),
    } | {name: f"changed, for {{}}, {words}" for name, words in LISTS.items()}
    changed = (part for name, part in parts.items() if getattr(old, name) != getattr(new, name))
    said = "; ".join(
        p.replace("{}", "it" if n else f"“{old.label}”", 1) for n, p in enumerate(changed)
    )
    return said[:1].upper() + said[1:]


def set_net(sheet: Sheet, codes: CodeName | Sequence[CodeName], net: str) -> Change:
    codebook, net = sheet.codebook, net_named(sheet.codebook, net)
    chosen = numbers(codebook, codes)
    for number in chosen:
        codebook = codebook.change(number, net=net)
    names = named(codebook, chosen)
    summary = f"Put {names} in the net “{net}”" if net else f"Took {names} out of any net"
    return _change(sheet, summary, codebook)


def rename_net(sheet: Sheet, old: str, new: str, merge: bool = True) -> Change:
    codebook, members = sheet.codebook, codes_in_net(sheet.codebook, old)
    is_same = label_key(old) == label_key(new)
    new = clean(new) if is_same else net_named(codebook, new)
    summary = f"Renamed the net “{old}” to “{new}”" if new else f"Removed the net “{old}”"
    if new and not is_same and any(code.net == new for code in codebook):
        if not merge:
            raise Fixable(f"There is a net “{new}” already. The two would be merged.", "merge")
        summary = f"Merged the net “{old}” into “{new}”"
    for number in members:
        codebook = codebook.change(number, net=new)
    return _change(sheet, summary, codebook)


def move(sheet: Sheet, code: CodeName, before: CodeName | None, net: str | None) -> Change:
    codebook = sheet.codebook
    if net is not None:
        codebook = codebook.change(code, net=net_named(codebook, net))
    moved, codes = codebook.find(code), list(codebook)
    position = len(codes) if before is None else codes.index(codebook.find(before))
    where = "to the end" if before is None else f"before “{codes[position].label}”"
    codes = [
        *(other for other in codes[:position] if other is not moved),
        moved,
        *(other for other in codes[position:] if other is not moved),
    ]
    return _change(sheet, f"Moved “{moved.label}” {where}", replace(codebook, codes=tuple(codes)))


def delete(sheet: Sheet, codes: Sequence[CodeName]) -> Change:
    codebook, chosen = sheet.codebook, numbers(sheet.codebook, codes)
    if not chosen:
        raise ValueError("Name at least one code to delete.")
    for number in chosen:
        codebook = codebook.delete(number)
    return _change(sheet, f"Deleted {named(sheet.codebook, chosen)}", codebook)


def merge(sheet: Sheet, into: CodeName, others: Sequence[CodeName], **details: Any) -> Change:
    """The heir keeps what earned any of the codes."""
    heir, *merged = numbers(sheet.codebook, [into, *others])
    codes = [*map(sheet.codebook.find, [heir, *merged])]
    codebook = sheet.codebook.merge(heir, *merged)
    for code, other in permutations(codes, 2):
        for phrase in sorted({*code.never} - {*other.never}):
            raise ValueError(
                f"The rule {quoted(phrase)} bars “{code.label}” but not “{other.label}”, so a "
                "merge would move answers. Give both that rule, or neither."
            )
    summary = f"Merged {named(sheet.codebook, merged)} into {named(codebook, [heir])}"
    united = {
        "description": codes[0].description or " ".join(code.description for code in codes),
        "always": [phrase for code in codes for phrase in code.always],
        "aliases": [alias for code in codes for alias in code.aliases],
        **{name: value for name, value in details.items() if value},
    }
    codebook = codebook.change(heir, **{k: _tidied(codebook, k, v) for k, v in united.items()})
    if codebook.find(heir).label != codes[0].label:
        summary += f", now {named(codebook, [heir])}"
    return _change(sheet, summary, codebook)
