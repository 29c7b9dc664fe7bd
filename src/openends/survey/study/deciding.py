"""A person's decisions on answers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from openends.survey.store.assignments import SILENT, Assignments, bare, copied
from openends.survey.store.records import CODED, OTHER, STATUSES, CodeName, Conflict, Seen, Verdict
from openends.survey.store.sheet import Sheet
from openends.survey.store.snapshot import NO_CHANGE, Change
from openends.survey.store.verdicts import GUESS
from openends.survey.study import checking
from openends.survey.study.queries import numbers, status_number
from openends.survey.study.wording import named
from openends.survey.tables.lines import STATES
from openends.wording import plural, quoted

Ids = int | Iterable[int]
Codes = CodeName | Sequence[CodeName]
TONES = {1: "praise", 0: "neutral", -1: "a complaint"}


def decide(
    sheet: Sheet,
    ids: Ids,
    codes: Codes | None = None,
    add: Codes = (),
    remove: Codes = (),
    status: str | None = None,
    tone: Mapping[CodeName, int] | None = None,
    sampled: bool | Iterable[int] = False,
    seen: Mapping[int, Seen] | None = None,
    revision: int | None = None,
    by: str | None = None,
) -> Change:
    """Make the same change to each answer. With no change, confirm them as they were `seen`."""
    chosen, codebook = _chosen(sheet, ids), sheet.codebook
    added, removed = numbers(codebook, add), numbers(codebook, remove)
    layer = shown = _starting_point(sheet, chosen, seen or {})
    what = _counted(sheet, chosen)
    if codes is not None or status not in (None, "coded"):
        _refuse_newer(sheet, chosen, seen or {}, revision)
        added = list(dict.fromkeys(numbers(codebook, () if codes is None else codes) + added))
        if added and status not in (None, "coded"):
            raise ValueError(f"An answer cannot be {status} and have codes. Give one or the other.")
        number = OTHER if status in (None, "coded") else status_number(status)
        layer = Assignments.of(np.full(len(chosen), number))
        parts = [_given(sheet, what, added, number)]
    else:
        parts = [f"added {named(codebook, added)} to {what}"] * bool(added)
        parts += [f"removed {named(codebook, removed)} from {what}"] * bool(removed)
    layer = layer.only(~np.isin(layer.mentions["code"], removed))
    if added:
        rows = np.arange(len(chosen))
        new = bare(rows.repeat(len(added)), np.tile(added, len(rows)))
        layer = _with_details(layer.plus(new, sheet.stand_ins.ousted(added)), shown)
    if status == "coded" and (layer.status != CODED).any():
        raise ValueError("A coded answer needs a code. Name one.")
    for code, value in (tone or {}).items():
        layer = _with_tone(layer, found := codebook.find(code).number, value)
        parts.append(f"marked {named(codebook, [found])} as {TONES[value]} in {what}")
    summary = "; ".join(parts) or f"confirmed {what}"
    return _change(sheet, summary, chosen, layer, shown, sampled, by)


def decide_each(
    sheet: Sheet,
    verdicts: Mapping[int, Verdict],
    sampled: bool | Iterable[int] = False,
    by: str | None = None,
) -> Change:
    """Give each answer codes or a status of its own."""
    chosen = _chosen(sheet, verdicts)
    shown = _starting_point(sheet, chosen, {})
    layer = _with_details(layer_of(sheet, [verdicts[id] for id in chosen.tolist()]), shown)
    changed, what = layer.differs(shown), _counted(sheet, chosen)
    summary = f"corrected {_counted(sheet, chosen[changed])}" if changed.any() else ""
    if not changed.all():
        summary += f"{' and ' * bool(summary)}confirmed {_counted(sheet, chosen[~changed])}"
    elif len(chosen) == 1:
        summary = _given(sheet, what, layer.codes_of(0), layer.status[0])
    return _change(sheet, summary, chosen, layer, shown, sampled, by)


def clear(
    sheet: Sheet, ids: Ids, seen: Mapping[int, Seen] | None = None, revision: int | None = None
) -> Change:
    chosen = _chosen(sheet, ids)
    _refuse_newer(sheet, chosen, seen or {}, revision)
    if not (verdicts := sheet.withdrawal("person", among=chosen)):
        return NO_CHANGE
    summary = f"Left {_counted(sheet, chosen[sheet.confirmed[chosen]])} to the machine"
    return Change(summary, verdicts=verdicts)


def withdraw(sheet: Sheet, source: str, by: str | None = None) -> Change:
    """Take back all verdicts of people or of language models, or those of one of them."""
    if source not in ("person", "model"):
        raise ValueError(f"Name the source 'person' or 'model', not {source!r}.")
    if not (verdicts := sheet.withdrawal(source, by)):
        return NO_CHANGE
    whose = by or ("people" if source == "person" else "language models")
    return Change(f"Withdrew the verdicts of {whose}", verdicts=verdicts)


def layer_of(sheet: Sheet, verdicts: Sequence[Verdict]) -> Assignments:
    """A layer with a row for each verdict."""
    statuses, rows, codes = [], [], []
    known: dict[tuple[CodeName, ...], list[int]] = {}
    for row, verdict in enumerate(verdicts):
        if isinstance(verdict, str):
            if verdict == "coded":
                raise ValueError("A coded answer needs a code. Name one.")
            statuses.append(status_number(verdict))
            continue
        if (key := tuple(verdict)) not in known:
            known[key] = numbers(sheet.codebook, key)
        statuses.append(OTHER)
        rows += [row] * len(known[key])
        codes += known[key]
    return Assignments.of(statuses).with_mentions(bare(rows, codes))


def _chosen(sheet: Sheet, ids: Ids) -> NDArray[np.intp]:
    chosen = np.flatnonzero(np.bincount(sheet.checked(ids)))
    if not len(chosen):
        raise ValueError("No answer was chosen. Choose at least one.")
    return chosen


def _starting_point(sheet: Sheet, ids: NDArray, seen: Mapping[int, Seen]) -> Assignments:
    """A person's decision, or else the codes that were seen, whatever the coder says now."""
    layer = sheet.machine.take(ids)
    layer = replace(layer, mentions=bare(layer.mentions["answer"], layer.mentions["code"]))
    if len(rows := np.flatnonzero(np.isin(ids, list(seen)))):
        top = layer_of(sheet, [_as_now(sheet, id, seen[id].verdict) for id in ids[rows].tolist()])
        status = np.full(len(ids), SILENT)
        status[rows], top.mentions["answer"] = top.status, rows[top.mentions["answer"]]
        layer = layer.overlaid(Assignments.of(status, top.mentions))
    return sheet.stand_ins.given(layer, "person").overlaid(sheet.decisions.take(ids))


def _as_now(sheet: Sheet, id: int, verdict: Verdict) -> Verdict:
    """In the present codes. Of a split code, the answer keeps the parts that it has."""
    if isinstance(verdict, str):
        return verdict
    codes, has = list[int](), sheet.machine.codes_of(id)
    for name in verdict:
        number = sheet.codebook.find(name).number if isinstance(name, str) else name
        heirs = sheet.frame.successors(number)
        codes += [heir for heir in heirs if heir in has] or heirs[:1]
    return codes


def _refuse_newer(
    sheet: Sheet, ids: NDArray, seen: Mapping[int, Seen], revision: int | None
) -> None:
    """Adding or removing a code can be merged with somebody's newer decision. Replacing cannot."""
    looked = np.full(len(sheet.answers), np.inf if revision is None else revision)
    looked[sheet.checked(list(seen))] = [one.revision for one in seen.values()]
    if len(newer := ids[sheet.said("person").revisions[ids] > looked[ids]]):
        raise Conflict(f"Somebody decided {_counted(sheet, newer)} meanwhile. Look again.")


def _with_details(layer: Assignments, before: Assignments) -> Assignments:
    """A code that an answer keeps, keeps the clause and the tone that a person gave it."""
    mentions = copied(layer.mentions)
    own, theirs = before.find(mentions)
    for name in ("start", "end", "tone"):
        mentions[name][own] = before.mentions[name][theirs]
    return replace(layer, mentions=mentions)


def _with_tone(layer: Assignments, code: int, tone: int) -> Assignments:
    if tone not in TONES:
        raise ValueError(f"A tone is 1 for praise, -1 for a complaint or 0, not {tone!r}.")
    mentions = copied(layer.mentions)
    if not len(own := np.flatnonzero(mentions["code"] == code)):
        raise ValueError("Only a code that an answer has can be given a tone. Add the code first.")
    mentions["tone"][own] = tone
    return replace(layer, mentions=mentions)


def _counted(sheet: Sheet, ids: NDArray[np.intp]) -> str:
    count = int(sheet.answers.counts[ids].sum())
    if len(ids) != 1:
        return plural(count, "answer")
    return quoted(sheet.answers.texts[ids[0]].as_py(), 40) + f" ({count:,} times)" * (count > 1)


def _given(sheet: Sheet, what: str, codes: Sequence[int], status: int) -> str:
    if codes:
        return f"coded {what} as {named(sheet.codebook, codes)}"
    return f"marked {what} as {STATES[STATUSES[status]]}"


def _change(
    sheet: Sheet,
    summary: str,
    ids: NDArray,
    layer: Assignments,
    shown: Assignments,
    sampled: bool | Iterable[int],
    by: str | None,
) -> Change:
    """Beside a first decision on an answer of the random sample goes what the person was shown."""
    layer = sheet.stand_ins.given(layer, "person")
    is_new = layer.differs(sheet.decisions.take(ids))
    if sheet.frame.born:  # Confirming it again says that the newer codes do not fit either.
        is_new |= sheet.said("person").generations[ids] < sheet.frame.generation
    if not len(new := np.flatnonzero(is_new)):
        return NO_CHANGE
    is_drawn = np.isin(ids, list(sampled)) if isinstance(sampled, Iterable) else sampled
    drawn = np.flatnonzero(is_drawn & ~sheet.confirmed[ids])
    verdicts = sheet.records(ids[new], layer if is_new.all() else layer.take(new), author=by)
    verdicts += sheet.records(ids[drawn], shown.take(drawn), GUESS, "")
    draws = sheet.drawn(*checking.draws(sheet, ids[drawn])) if len(drawn) else ()
    return Change(summary[0].upper() + summary[1:], verdicts=verdicts, draws=draws)
