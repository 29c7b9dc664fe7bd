"""Respondents who would count twice: rows that an export repeats, or that a study already has."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from openends.errors import Fixable
from openends.formats.headings import listed
from openends.survey.intake.columns import id_column
from openends.survey.intake.exports import Export

Mask = NDArray[np.bool_]
Keys = NDArray[np.uint64]

SAME = 0.9
"""Two exports are of the same respondents if this share of the smaller is in the other."""
ODDS = np.log(1000)
"""Rows are taken for copies where chance would make them alike in under one file in 1,000."""
MOMENT = r"\d:\d\d:\d\d"


class Earlier(NamedTuple):
    name: str
    table: pd.DataFrame
    id: str | None = None


class Overlap(NamedTuple):
    rows: Mask
    """The export's rows that the wave has."""
    share: float
    """Their share of the answered rows of the smaller of the two."""
    is_sure: bool = True
    """If not, many rows are repeats, but some that are marked may only say the same."""


def without_copies(export: Export, id: str | None = None) -> Export:
    """The export without rows that repeat another in every cell, where that is no coincidence."""
    table, id = export.table, export.column(id) if id else id_column(export)
    if table.shape[1] < 2 or (id and table[id].is_unique):
        return export
    if id and table.columns[0] != id and _counts_rows(table.iloc[:, 0]):
        table = table.iloc[:, 1:]
    copies = table.duplicated().to_numpy()
    copies = copies & ((table[id] != "").to_numpy() if id else _is_one_of_a_kind(table, copies))
    notes = []
    if copies.any():
        which = f"IDs {listed(table[id][copies].unique(), 5)}" if id else _numbered(copies)
        notes.append(
            f"Counted once: {copies.sum():,} rows that repeat another in every cell ({which})."
        )
    ids = table[id][~copies] if id else pd.Series([], dtype=str)
    if len(twice := ids[ids.duplicated() & (ids != "")].unique()):
        notes.append(f"These IDs have several different rows, and each counts: {listed(twice, 5)}.")
    return export.without(copies, *notes)


def _numbered(rows: Mask) -> str:
    places = np.flatnonzero(rows) + 1
    return f"rows {', '.join(map(str, places[:5]))}{', ...' * (len(places) > 5)} of the data"


def _is_one_of_a_kind(table: pd.DataFrame, copies: Mask) -> Mask:
    """Rows with a time or a sentence of their own, and too much else in common for chance."""
    if not copies.any():
        return copies
    surprise, is_own, is_timed = np.zeros(len(table)), *np.zeros((2, len(table)), bool)
    for _, cells in table.items():
        values = pd.factorize(cells)[0]
        counts = np.bincount(values[~copies])[values]
        surprise -= np.log(counts / (~copies).sum())
        rare = np.flatnonzero(copies & (counts == 1))
        is_own[rare] |= (cells.iloc[rare].str.count(" ") >= 3).to_numpy()
        if cells.nunique() > 0.9 * (~copies).sum() > 1:
            is_timed[rare] |= cells.iloc[rare].str.contains(MOMENT).to_numpy()
    filled = (table != "").sum(axis=1).to_numpy()
    is_timed &= filled > max(np.median(filled) / 2, 1)  # Two can open a form at once, and leave.
    return is_timed | (is_own & (surprise > 2 * np.log(len(table)) + ODDS / 2))


def unseen(
    export: Export,
    boxes: Sequence[str],
    id: str | None,
    earlier: Iterable[Earlier],
    new_rows: bool = False,
) -> Export:
    """The export without the rows that earlier waves have.

    One that holds nearly all of a wave may be meant to replace it, so that takes `new_rows`.
    """
    for wave in earlier:
        rows, share, is_sure = overlap(export, boxes, id, wave)
        if rows.all():
            raise ValueError(
                f"The export is already in the study, as the wave {wave.name!r}. Nothing was added."
            )
        found = f"{rows.sum():,} rows that are already in the wave {wave.name!r}"
        if rows.any() and not new_rows and (share >= SAME or not is_sure):
            raise Fixable(
                f"The export has {'' if is_sure else 'up to '}{found}. Let it replace the last "
                "wave, or add only its new rows.",
                "new_rows",
            )
        if rows.any():
            export = export.without(rows, f"Left out {found}.")
    return export


def overlap(export: Export, boxes: Sequence[str], id: str | None, wave: Earlier) -> Overlap:
    """Find a wave's rows in an export that has the study's names, by the answers in `boxes`.

    People say the same by chance, and a panel comes back under the same IDs. So it takes both
    IDs and answers, or answers in the same order, or the same rare answers.
    """
    tables = wave.table, export.table
    boxes = [box for box in boxes if box in wave.table]
    if not (boxes and len(wave.table) and len(export.table)):
        return Overlap(np.zeros(len(export.table), bool), 0.0)
    texts = [table[boxes].apply(_plain) for table in tables]
    old, new = map(_keys, texts)
    lengths = [text.apply(lambda cells: cells.str.len()).sum(axis=1).to_numpy() for text in texts]
    telling = (lengths[0] >= 12) & (_counts(old, old) == 1)
    ids = [_plain(wave.table[wave.id]), _plain(export.table[id])] if wave.id and id else []
    is_sure = True
    if ids and not all(map(_counts_rows, ids)):
        rows = _by_id(old, new, _keys(ids[0]), _keys(ids[1]), telling)
    elif len(old) == len(new) and np.array_equal(np.sort(old), np.sort(new)):
        rows = np.ones(len(new), bool)
    else:
        rows = _in_runs(old, new)
        times = [[_keys(table[name]) for table in tables] for name in _moments(*tables)]
        for before, now in times[:1]:
            rows |= _by_id(old, new, before, now, telling)
        rows, is_sure = _or_shuffled(rows, old, new, telling, lengths[0])
    answered = min(int((length > 0).sum()) for length in lengths)
    return Overlap(rows, int((lengths[1][rows] > 0).sum()) / max(answered, 1), is_sure)


def _plain(cells: pd.Series) -> pd.Series:
    """Cells as far as they outlast a spreadsheet, which drops zeros and may garble signs."""
    cells = cells.str.replace(r"^\s*0*(\d+)(?:[.,]0+)?\s*$", r"\1", regex=True)
    return cells.str.lower().str.replace(r"[\x00-/:-@\[-`{-\x7f’‘“”–—…]+", "", regex=True)


def _keys(cells: pd.DataFrame | pd.Series) -> Keys:
    return pd.util.hash_pandas_object(cells, index=False).to_numpy()


def _counts(keys: Keys, among: Keys) -> NDArray[np.int64]:
    return pd.Series(among).value_counts().reindex(keys, fill_value=0).to_numpy()


def _counts_rows(ids: pd.Series) -> bool:
    """Such IDs pass to other people when a file is sorted or cut."""
    return any(ids.equals(pd.Series(ids.index + first).astype(str)) for first in (0, 1))


def _moments(old: pd.DataFrame, new: pd.DataFrame) -> list[str]:
    """The columns of times, which can stand in for IDs."""
    return [name for name in new if name in old and new[name].head(20).str.contains(MOMENT).all()]


def _among(new: Keys, old: Keys) -> Mask:
    """Each old row accounts for one new one."""
    return pd.Series(new).groupby(new).cumcount().to_numpy() < _counts(new, old)


def _by_id(old: Keys, new: Keys, old_ids: Keys, new_ids: Keys, telling: Mask) -> Mask:
    """Where those who come back mostly say the very same, it is their old rows that came back."""
    before, now = old ^ (old_ids * 31), new ^ (new_ids * 31)
    back = _counts(old_ids, new_ids) > 0
    judged = back & telling if (back & telling).sum() >= min(5, back.sum()) else back
    agreed = (_counts(before, now) > 0)[judged].sum() / max(judged.sum(), 1)
    if agreed < (0.5 if telling[judged].all() else 0.95):
        return _in_runs(old, new) & _among(now, before)
    is_once = (_counts(new_ids, old_ids) == 1) & (_counts(new_ids, new_ids) == 1)
    return _among(now, before) | (is_once & (agreed >= SAME))  # The rest were cleaned since.


def _in_runs(old: Keys, new: Keys) -> Mask:
    """Rows that follow one another as old ones do, up or down, for longer than chance allows."""
    surprise = -np.log(np.maximum(_counts(new, old), 1) / len(old))
    surprise[1:] *= new[1:] != new[:-1]  # Sorting alone puts equal answers together.

    def long_runs(order: Keys, shifts: pd.Series) -> pd.Series:
        runs = []
        for shift in (shifts.ffill(), shifts.bfill()):
            at = np.arange(len(new)) + shift.fillna(len(old)).to_numpy(np.int64)
            same = (at >= 0) & (at < len(old)) & (order.take(at, mode="clip") == new)
            run = np.cumsum(~same | (shift.diff() != 0).to_numpy())
            is_long = np.bincount(run, surprise * same) > np.log(len(old) * len(new)) + ODDS
            runs.append(shift.where(same & is_long[run]))
        return runs[0].fillna(runs[1])

    found = np.zeros(len(new), bool)
    for order in (old, old[::-1]):
        # The second pass extends the runs past the chance likenesses that cut them short.
        sure = long_runs(order, long_runs(order, pd.Series(_shifts(order, new))))
        found |= (sure.ffill(limit=3) == sure.bfill(limit=3)).to_numpy()  # With edited rows.
    return found


def _shifts(old: Keys, new: Keys) -> NDArray[np.float64]:
    """How much further down the old rows the same few rows start, where they do so only once."""
    shifts = np.full(len(new), np.nan)
    for half in (1, 2, 4, 8):
        old, new = (
            keys[:-half] * np.uint64(2 * half + 1_000_003) + keys[half:] for keys in (old, new)
        )
        once = pd.Series(old).drop_duplicates(keep=False)
        starts = pd.Series(once.index, once.to_numpy()).reindex(new).to_numpy(float)
        found = np.flatnonzero(np.isfinite(starts))
        shifts[found] = starts[found] - found
    return shifts


def _or_shuffled(
    rows: Mask, old: Keys, new: Keys, telling: Mask, lengths: NDArray
) -> tuple[Mask, bool]:
    """In another order, rare answers still show a repeat, but not whose the common ones are."""
    again, long = _counts(old, new) == 1, telling & (lengths >= 60)
    is_whole = telling.sum() >= 5 and again[telling].mean() >= 0.75
    is_part = again[long].sum() >= max(10, 0.2 * long.sum())
    explained = (_counts(old, new[rows]) > 0)[telling & again]
    if (is_whole or is_part) and explained.mean() < 0.5:
        return _among(new, old), False
    return rows, True
