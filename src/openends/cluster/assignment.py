"""The NEO assignment step: the cheapest memberships that meet α and β, for fixed centres.

`costs` has one row per cluster and one column per point.
"""

from math import floor, inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from openends.cluster.kernels import select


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


class Assignment(NamedTuple):
    """Pairs of a cluster and a point, and the weight that each carries.

    A point at a cut-off may join with only some of its copies, or in two instalments.
    """

    clusters: NDArray
    points: NDArray
    shares: NDArray
    objective: float
    cover: float
    """The highest cost at which a point joins its nearest cluster."""
    overlap: float
    """The highest cost at which a point joins any cluster."""


def assign(costs: NDArray, weights: NDArray, budget: Budget, guess: float = inf) -> Assignment:
    """Send the best-placed points to their nearest cluster, then add the cheapest other pairs.

    A `guess` of the overlap cut-off saves time, and never changes the result.
    """
    owner = costs.argmin(axis=0)
    points = np.arange(len(owner))
    first = costs[owner, points]
    if budget.covered < budget.total:
        cover, shares = _take(first, weights, budget.covered)
    else:
        cover, shares = inf, weights
    clusters, overlap = owner, -inf
    if budget.extra:
        for ceiling in (headroom(guess), inf):
            others, again = np.divmod(np.flatnonzero(costs <= ceiling), len(owner))
            spare = weights[again] - shares[again] * (owner[again] == others)
            if spare.sum() >= budget.extra:
                break
        overlap, more = _take(costs[others, again], spare, budget.extra)
        clusters, points = np.concatenate([owner, others]), np.concatenate([points, again])
        shares = np.concatenate([shares, more])
    kept = np.flatnonzero(shares)
    clusters, points, shares = clusters[kept], points[kept], shares[kept]
    objective = float((shares * costs[clusters, points]).sum())
    return Assignment(clusters, points, shares, objective, max(cover, overlap), overlap)


def headroom(cutoff: float) -> float:
    """A ceiling that the next cut-off is unlikely to pass."""
    return cutoff + 0.03 * abs(cutoff) if cutoff > -inf else inf


def _take(costs: NDArray, weights: NDArray, amount: float) -> tuple[float, NDArray]:
    """The cut-off, and how much of each weight is within `amount`. Ties go to the earliest."""
    live = np.flatnonzero(weights)
    cutoff, _ = select(costs[live].astype(np.float64), weights[live], len(live), amount)
    shares = weights * (costs < cutoff)
    ties = np.flatnonzero(costs == cutoff)
    left = amount - shares.sum() - (weights[ties].cumsum() - weights[ties])
    shares[ties] = np.minimum(weights[ties], left * (left > 1e-12 * amount))
    return cutoff, shares


def fill_empty(assignment: Assignment, costs: NDArray) -> Assignment:
    """Give each empty cluster the membership that is cheapest to move, which in a tie is free."""
    clusters, objective = assignment.clusters.copy(), assignment.objective
    points, shares = assignment.points, assignment.shares
    for empty in np.flatnonzero(np.bincount(clusters, minlength=len(costs)) == 0):
        movable = np.flatnonzero(np.bincount(clusters)[clusters] > 1)
        if not len(movable):
            break
        moved = points[movable]
        rise = shares[movable] * (costs[empty, moved] - costs[clusters[movable], moved])
        clusters[movable[rise.argmin()]] = empty
        objective += float(rise.min())
    return assignment._replace(clusters=clusters, objective=objective)


def within(costs: NDArray, cover: float, overlap: float) -> NDArray[np.bool_]:
    """Memberships by the two cut-offs alone, so that no point's depend on another's."""
    slack = 1e-9  # The last digits of a matrix product vary with the size of the batch.
    members = costs <= (overlap + slack * abs(overlap) if overlap > -inf else overlap)
    nearest = costs.argmin(axis=0), np.arange(costs.shape[1])
    members[nearest] |= costs[nearest] <= (cover + slack * abs(cover) if cover > -inf else cover)
    return members
