"""Tests between a table's columns, and the cells that are too small to show."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from openends.survey.store import respondents
from openends.survey.store.sheet import Sheet
from openends.survey.tables.sums import Floats, Mask

SMALL_BASE = 30

Persons = NDArray[np.intp] | None
"""For each row, a number that the same person has in every wave. None if nobody returns."""


def persons(sheet: Sheet) -> Persons:
    """By their IDs. IDs that just count each wave's rows do no harm: the answers are unrelated."""
    state = sheet.state
    if sum(bool(wave.id) for wave in state.waves) < 2:
        return None

    def find() -> Persons:
        waves, ids = respondents.waves(state), respondents.ids(state).str.strip().str.casefold()
        ids = ids.str.replace(r"^0+(\d)", r"\1", regex=True)
        known = (ids != "").to_numpy() & np.array([bool(wave.id) for wave in state.waves])[waves]
        numbers = pd.factorize(ids)[0]
        known &= ~pd.Series(numbers * len(state.waves) + waves).duplicated(keep=False).to_numpy()
        found, sizes = pd.factorize(np.where(known, numbers, -1 - np.arange(len(ids))))
        return found if len(sizes) < len(ids) else None

    return sheet.memo.keep("persons", [(wave.table, wave.id) for wave in state.waves], find)


def design_effects(
    members: Callable[[slice], Mask], columns: Mask, weights: Floats, shares: Floats, who: Persons
) -> tuple[Floats, Floats]:
    """How much returning respondents multiply the variance of each share, and of each difference.

    The results are lines x columns and lines x columns x columns. A person's deviations are
    summed before they are squared, which for a whole panel is McNemar's test.
    """
    own, between = np.ones(shares.shape), np.ones((*shares.shape, len(columns)))
    if who is None:
        return own, between
    from scipy import sparse

    (column, row), held = np.nonzero(columns), members(slice(None))
    pulls = weights[row] / np.maximum(columns @ weights, 1e-300)[column]
    for line, share in enumerate(np.nan_to_num(shares)):
        parts = pulls * (held[row, line] - share[column])
        by_person = sparse.csr_array((parts, (column, who[row])), (len(columns), len(who)))
        joint, apart = (
            (by_person @ by_person.T).toarray(),
            np.bincount(column, parts**2, len(share)),
        )
        alone, both = joint.diagonal(), apart[:, None] + apart
        np.divide(alone, apart, out=own[line], where=apart > 0)
        np.divide(alone[:, None] + alone - 2 * joint, both, out=between[line], where=both > 0)
    return own.clip(1e-6), between.clip(1e-6)


def disjoint(columns: Mask) -> Mask:
    """The pairs of columns that share no row. The total shares some with every group."""
    return np.array([~(columns & column).any(axis=1) for column in columns])


def z_scores(shares: Floats, bases: Floats, effects: Floats, comparable: Mask) -> Floats:
    """Pooled two-proportion tests, as lines x columns x columns. Zero where there is no test."""
    bases = np.where(bases < SMALL_BASE - 1e-9, np.nan, bases)
    p, q, m, n = shares[:, :, None], shares[:, None], bases[:, :, None], bases[:, None]
    pooled = (p * m + q * n) / (m + n)
    with np.errstate(invalid="ignore", divide="ignore"):
        z = (p - q) / np.sqrt(effects * pooled * (1 - pooled) * (1 / m + 1 / n))
    return np.where(comparable & np.isfinite(z), z, 0)


def cautious(first: Floats, second: Floats) -> Floats:
    """Of two z scores, the one nearer to zero. Zero where they point opposite ways."""
    return np.median([first, second, np.zeros_like(first)], axis=0)


def too_small(counts: Floats, bases: Floats, min_count: int) -> Mask:
    """Small cells, all cells of small groups, and one more where the total would give one away."""
    hidden = ((counts > 0) & (counts < min_count)) | ((bases > 0) & (bases < min_count))
    hidden[hidden[:, 0]] = True
    for line in np.flatnonzero(hidden[:, 1:].sum(axis=1) == 1):
        others = np.where(hidden[line] | (counts[line] == 0), np.inf, counts[line])[1:]
        hidden[line, 1 + others.argmin()] = True
    return hidden
