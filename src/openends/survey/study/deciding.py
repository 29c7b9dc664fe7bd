"""A person's decisions on answers. They lie over the machine's codes and always win."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from openends.survey.store import log
from openends.survey.store.assignments import SILENT, Assignments, by_answer, certain
from openends.survey.store.records import CODED, OTHER, STATUSES, CodeName
from openends.survey.store.snapshot import Change, Sheet
from openends.survey.study.editing import named
from openends.survey.study.queries import checked_ids, numbers, status_number

Codes = CodeName | Sequence[CodeName]
Verdict = Sequence[CodeName] | str
"""An answer's codes, or a status other than "coded"."""


def decide(
    sheet: Sheet,
    ids: int | Iterable[int],
    codes: Codes | None = None,
    add: Codes = (),
    remove: Codes = (),
    status: str | None = None,
    sampled: bool = False,
) -> Change:
    """Make the same change to each answer. With no change, confirm them as they are."""
    chosen, codebook = _chosen(sheet, ids), sheet.codebook
    added, removed = numbers(codebook, add), numbers(codebook, remove)
    layer, what = sheet.coding.take(chosen), _counted(sheet, chosen)
    if codes is not None or status not in (None, "coded"):
        added = list(dict.fromkeys(numbers(codebook, () if codes is None else codes) + added))
        if added and status not in (None, "coded"):
            raise ValueError(f"An answer cannot be {status} and have codes. Give one or the other.")
        number = OTHER if status in (None, "coded") else status_number(status)
        layer = Assignments.of(np.full(len(chosen), number))
        summary = f"Coded {what} as {named(codebook, added) or STATUSES[number]}"
    else:
        parts = [f"added {named(codebook, added)}"] if added else []
        parts += [f"removed {named(codebook, removed)}"] if removed else []
        summary = f"Changed {what}: {'; '.join(parts)}" if parts else f"Confirmed {what}"
    ousted = sheet.stand_ins.ousted(added)
    kept = layer.mentions.compress(~np.isin(layer.mentions["code"], removed + ousted))
    rows = np.arange(len(chosen))
    new = [certain(np.setdiff1d(rows, kept["answer"][kept["code"] == n]), n) for n in added]
    layer = layer.with_mentions(by_answer(kept, *new))
    if status == "coded" and (layer.status != CODED).any():
        raise ValueError("A coded answer needs a code. Name one.")
    return _change(sheet, summary, chosen, layer, chosen if sampled else [])


def decide_each(
    sheet: Sheet, verdicts: Mapping[int, Verdict], sampled: bool | Iterable[int] = False
) -> Change:
    """Give each answer codes or a status of its own."""
    chosen = _chosen(sheet, verdicts)
    statuses, rows, codes = [], [], []
    known: dict[tuple[CodeName, ...], list[int]] = {}
    for row, id in enumerate(chosen.tolist()):
        verdict = verdicts[id]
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
    layer = Assignments.of(statuses).with_mentions(certain(rows, codes))
    summary = f"Decided {_counted(sheet, chosen)}"
    if len(chosen) == 1:
        verdict = named(sheet.codebook, codes) or STATUSES[statuses[0]]
        summary = f"Coded {_counted(sheet, chosen)} as {verdict}"
    drawn = list(sampled) if isinstance(sampled, Iterable) else chosen if sampled else []
    return _change(sheet, summary, chosen, layer, drawn)


def clear(sheet: Sheet, ids: int | Iterable[int]) -> Change:
    chosen = _chosen(sheet, ids)
    summary = f"Left {_counted(sheet, chosen)} to the machine"
    return _change(sheet, summary, chosen, Assignments.of(np.full(len(chosen), SILENT)), [])


def _chosen(sheet: Sheet, ids: int | Iterable[int]) -> NDArray[np.intp]:
    chosen = np.flatnonzero(np.bincount(checked_ids(sheet, ids)))
    if not len(chosen):
        raise ValueError("No answer was chosen. Choose at least one.")
    return chosen


def _counted(sheet: Sheet, ids: NDArray[np.intp]) -> str:
    count = sheet.answers.counts[ids].sum()
    return "1 answer" if count == 1 else f"{count:,} answers"


def _change(
    sheet: Sheet, summary: str, ids: NDArray, layer: Assignments, sampled: NDArray | Sequence[int]
) -> Change:
    """Beside a first decision on an answer of the random sample goes the machine's guess."""
    records = sheet.records(ids, layer)
    if len(sampled):
        drawn = ids[np.isin(ids, sampled) & ~sheet.confirmed[ids]]
        records += sheet.records(drawn, sheet.machine.take(drawn), log.GUESS)
    return Change(summary, decisions=records)
