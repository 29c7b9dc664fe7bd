"""The NEO assignment step: the cheapest memberships that meet α and β, for fixed centres.

`costs` has one row per cluster and one column per point.
"""

from collections.abc import Callable
from math import floor, inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from openends.cluster.kernels import select, split

SAMPLE = 1024
"""Points that are enough for a guess at a cut-off."""


class Budget(NamedTuple):
    """What α and β ask for, in units of weight."""

    total: float
    covered: float
    """How much of the total must be in its nearest cluster."""
    extra: float
    """The memberships that come on top of those."""

    @classmethod
    def of(cls, weights: NDArray, alpha: float, beta: float) -> "Budget":
        """Whole weights count as copies, so their budget is whole too."""
        total = float(weights.sum())
        memberships, outliers = (1 + alpha) * total, beta * total
        if (weights == weights.round()).all():
            memberships, outliers = round(memberships), floor(outliers + 1e-9)
        extra = memberships - (total - outliers)
        return cls(total, total - outliers, float(extra) if extra > 1e-9 * total else 0.0)

    def scaled(self, total: float) -> "Budget":
        """The same shares of another total."""
        return Budget(*(amount / self.total * total for amount in self))


class Offers(NamedTuple):
    """Each point's nearest cluster, and its other clusters up to some ceiling on the cost."""

    owner: NDArray
    first: NDArray
    clusters: NDArray
    points: NDArray
    costs: NDArray


class Pairs(NamedTuple):
    """Points in clusters. A point at a cut-off may join with only a share of its weight."""

    clusters: NDArray
    points: NDArray
    shares: NDArray


class Assignment(NamedTuple):
    owner: NDArray
    """Each point's nearest cluster."""
    shares: NDArray
    """The weight with which it joined that cluster in the first step."""
    extra: Pairs
    objective: float
    cover: float
    """The highest cost at which a point joins its nearest cluster."""
    overlap: float
    """The highest cost at which a point joins any cluster."""

    def pairs(self) -> Pairs:
        """The memberships of both steps."""
        points = np.flatnonzero(self.shares)
        nearest = self.owner[points], points, self.shares[points]
        return Pairs(*map(np.concatenate, zip(nearest, self.extra, strict=True)))


def assign(costs: NDArray, weights: NDArray, budget: Budget) -> Assignment:
    """Send the best-placed points to their nearest cluster, then add the cheapest other pairs."""
    n = costs.shape[1]
    owner = costs.argmin(axis=0)

    def offers(ceiling: float) -> Offers:
        clusters, points = np.divmod(np.flatnonzero(costs <= ceiling), n)
        others = clusters != owner[points]
        clusters, points = clusters[others], points[others]
        return Offers(owner, costs[owner, np.arange(n)], clusters, points, costs[clusters, points])

    return accept(offers, weights, budget, guess_overlap(costs[:, :: n // SAMPLE + 1], budget))


def guess_overlap(sample: NDArray, budget: Budget) -> float:
    """From the costs of some points, a number that is probably just above the overlap cut-off."""
    expected = (budget.extra / budget.total + 1 - budget.covered / budget.total) * sample.shape[1]
    others = np.sort(sample, axis=0)[1:].ravel()
    rank = int(expected + 4 * np.sqrt(expected * len(sample)) + 4)
    return float(np.partition(others, rank)[rank]) if rank < len(others) else inf


def accept(
    offers: Callable[[float], Offers], weights: NDArray, budget: Budget, ceiling: float
) -> Assignment:
    """`assign` without a matrix of costs. Too low a `ceiling` costs time, but changes nothing."""
    owner, first, clusters, points, costs = offers(ceiling if budget.extra else -inf)
    everyone = budget.covered == budget.total
    cover, shares = (inf, weights) if everyone else _take(first, weights, budget.covered)
    objective = float(first @ shares)
    if not budget.extra:
        nobody = Pairs(clusters, points, weights[:0])
        return Assignment(owner, shares, nobody, objective, cover, -inf)
    spare = weights.take(points)
    if cover <= ceiling:  # Points left out by the first step may come in now.
        left = np.flatnonzero((shares < weights) & (first <= ceiling))
        clusters, points = np.concatenate([owner[left], clusters]), np.concatenate([left, points])
        costs = np.concatenate([first[left], costs])
        spare = np.concatenate([weights[left] - shares[left], spare])
    if spare.sum() < budget.extra and ceiling < inf:
        return accept(offers, weights, budget, inf)
    overlap, spent = _take(costs, spare, budget.extra)
    kept = np.flatnonzero(spent > 0)
    extra = Pairs(clusters[kept], points[kept], spent[kept])
    objective += float(costs @ spent)
    return Assignment(owner, shares, extra, objective, max(cover, overlap), overlap)


def headroom(cutoff: float) -> float:
    """A ceiling that the next cut-off is unlikely to pass."""
    return cutoff + 0.03 * abs(cutoff) if cutoff > -inf else inf


def _take(costs: NDArray, weights: NDArray, amount: float) -> tuple[float, NDArray]:
    """The cut-off, and each weight's share of `amount`. The earliest win ties."""
    if len(costs) > 16 * SAMPLE:  # Settle all but a band that probably holds the cut-off.
        sample = np.sort(costs[:: len(costs) // SAMPLE])
        share = min(amount / weights.sum(), 1)
        middle, error = share * len(sample), 4 * np.sqrt(share * (1 - share) * len(sample)) + 2
        low = sample[int(middle - error)] if middle > error else -inf
        high = sample[int(middle + error)] if middle + error < len(sample) else inf
        shares, band = np.empty(len(costs)), np.empty(len(costs) + 1, np.intp)
        band = band[: split(costs, weights, float(low), float(high), shares, band)]
        left = amount - shares.sum()
        if 1e-9 * amount < left <= weights[band].sum() and 2 * len(band) < len(costs):
            cutoff, shares[band] = _take(costs[band], weights[band], left)
            return cutoff, shares
    cutoff, _ = select(costs.astype(np.float64), weights.copy(), len(costs), amount)
    shares = weights * (costs < cutoff)
    ties = np.flatnonzero(costs == cutoff)
    left = amount - shares.sum() - (weights[ties].cumsum() - weights[ties])
    shares[ties] = np.minimum(weights[ties], left * (left > 1e-12 * amount))
    return cutoff, shares


def members_of(found: Assignment, costs: NDArray) -> tuple[NDArray[np.bool_], float]:
    """Clusters × points, and the objective.

    Each empty cluster gets the membership that costs least to move, which in a tie is nothing.
    """
    clusters, points, shares = found.pairs()
    total = found.objective
    for empty in np.flatnonzero(np.bincount(clusters, minlength=len(costs)) == 0):
        movable = np.flatnonzero(np.bincount(clusters)[clusters] > 1)
        if len(movable):
            moved = points[movable]
            rise = shares[movable] * (costs[empty, moved] - costs[clusters[movable], moved])
            clusters[movable[rise.argmin()]] = empty
            total += float(rise.min())
    members = np.zeros(costs.shape, bool)
    members[clusters, points] = True
    return members, total


def within(costs: NDArray, cover: float, overlap: float) -> NDArray[np.bool_]:
    """Memberships by the two cut-offs alone, so that no point's depend on another's."""
    # The last digits of a matrix product vary with the size of the batch.
    cover, overlap = (cutoff * (1 + np.sign(cutoff) * 1e-9) for cutoff in (cover, overlap))
    members = costs <= overlap
    nearest = costs.argmin(axis=0), np.arange(costs.shape[1])
    members[nearest] |= costs[nearest] <= cover
    return members
