"""Measures of how well coders agree on one code."""

from __future__ import annotations

from itertools import combinations

import numpy as np
from numpy.typing import NDArray

Ratings = NDArray[np.float64]
"""Coders x answers: 1 for yes, 0 for no, and NaN where a coder skipped the answer."""


def mean_of(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) / len(known) if known else None


def _pairable(ratings: Ratings) -> tuple[Ratings, Ratings]:
    """The yeses and the noes of each answer that has two ratings or more."""
    yes, no = (ratings == 1).sum(axis=0), (ratings == 0).sum(axis=0)
    return yes[yes + no > 1], no[yes + no > 1]


def raw_agreement(ratings: Ratings) -> float:
    """The share of pairs of coders that agree, as a mean over the answers."""
    yes, no = _pairable(ratings)
    return float(1 - np.mean(2 * yes * no / ((yes + no) * (yes + no - 1))))


def krippendorff_alpha(ratings: Ratings) -> float | None:
    """One less the observed disagreement over that expected by chance. Gaps are allowed."""
    yes, no = _pairable(ratings)
    if not (expected := yes.sum() * no.sum()):
        return None
    return float(1 - (yes.sum() + no.sum() - 1) * np.sum(yes * no / (yes + no - 1)) / expected)


def mean_kappa(ratings: Ratings) -> float | None:
    """Cohen's kappa on the answers that both coded, as a mean over the pairs of coders."""
    kappas: list[float | None] = []
    for pair in combinations(ratings, 2):
        if (both := ~np.isnan(pair).any(axis=0)).any():
            first, second = pair[0][both], pair[1][both]
            chance = first.mean() * (1 - second.mean()) + second.mean() * (1 - first.mean())
            kappas.append(float(1 - np.mean(first != second) / chance) if chance else None)
    return mean_of(kappas)
