"""Edits of a codebook that need no model. Answers follow them when they are next read."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from openends.coding.codebook import Codebook, label_key
from openends.survey.store.records import CodeName
from openends.survey.store.snapshot import Change, Sheet
from openends.survey.study.queries import codes_in_net, numbers

MAX_LABEL = 500


def clean(label: str) -> str:
    """A label or a net's name as one line."""
    if len(label) > MAX_LABEL:
        raise ValueError(f"A name may have {MAX_LABEL} characters. Put the rest in a description.")
    return " ".join(label.split())


def net_named(codebook: Codebook, net: str) -> str:
    """The name of a net, spelt as the codebook already has it."""
    known = (code.net for code in codebook if label_key(code.net) == label_key(net))
    return next(known, clean(net))


def named(codebook: Codebook, codes: Sequence[int]) -> str:
    return ", ".join(f"“{codebook.find(number).label}”" for number in codes)


def _change(sheet: Sheet, summary: str, codebook: Codebook) -> Change:
    return Change(summary, sheet.state.with_codebook(sheet.index, codebook))


def change(
    sheet: Sheet,
    code: CodeName,
    label: str | None = None,
    description: str | None = None,
    net: str | None = None,
) -> Change:
    codebook, old = sheet.codebook, sheet.codebook.find(code)
    details = {
        "label": old.label if label is None else clean(label),
        "description": old.description if description is None else description.strip(),
        "net": old.net if net is None else net_named(codebook, net),
    }
    summary = f"{'Described' if label is None and net is None else 'Edited'} “{old.label}”"
    if details["label"] != old.label:
        summary = f"Renamed “{old.label}” to “{details['label']}”"
    return _change(sheet, summary, codebook.change(old.number, **details))


def set_net(sheet: Sheet, codes: CodeName | Sequence[CodeName], net: str) -> Change:
    codebook, net = sheet.codebook, net_named(sheet.codebook, net)
    chosen = numbers(codebook, codes)
    for number in chosen:
        codebook = codebook.change(number, net=net)
    names = named(codebook, chosen)
    summary = f"Put {names} in the net “{net}”" if net else f"Took {names} out of any net"
    return _change(sheet, summary, codebook)


def rename_net(sheet: Sheet, old: str, new: str) -> Change:
    codebook = sheet.codebook
    new = clean(new) if label_key(old) == label_key(new) else net_named(codebook, new)
    for number in codes_in_net(codebook, old):
        codebook = codebook.change(number, net=new)
    summary = f"Renamed the net “{old}” to “{new}”" if new else f"Removed the net “{old}”"
    return _change(sheet, summary, codebook)


def move(sheet: Sheet, code: CodeName, before: CodeName | None, net: str | None) -> Change:
    codebook = sheet.codebook
    if net is not None:
        codebook = codebook.change(code, net=net_named(codebook, net))
    moved, codes = codebook.find(code), list(codebook)
    position = len(codes) if before is None else codes.index(codebook.find(before))
    codes = [
        *(other for other in codes[:position] if other is not moved),
        moved,
        *(other for other in codes[position:] if other is not moved),
    ]
    return _change(sheet, f"Moved “{moved.label}”", replace(codebook, codes=tuple(codes)))


def delete(sheet: Sheet, codes: Sequence[CodeName]) -> Change:
    codebook, chosen = sheet.codebook, numbers(sheet.codebook, codes)
    if not chosen:
        raise ValueError("Name at least one code to delete.")
    for number in chosen:
        codebook = codebook.delete(number)
    return _change(sheet, f"Deleted {named(sheet.codebook, chosen)}", codebook)


def merge(sheet: Sheet, into: CodeName, others: Sequence[CodeName], label: str | None) -> Change:
    heir, *merged = numbers(sheet.codebook, [into, *others])
    codebook = sheet.codebook.merge(heir, *merged)
    summary = f"Merged {named(sheet.codebook, merged)} into {named(codebook, [heir])}"
    if label:
        codebook = codebook.change(heir, label=clean(label))
        summary += f", now {named(codebook, [heir])}"
    return _change(sheet, summary, codebook)
