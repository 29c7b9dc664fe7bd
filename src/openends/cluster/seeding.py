"""Starting centres."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from openends.cluster.assignment import Budget
from openends.cluster.kernels import select


def seed(
    measure: Callable[[NDArray], NDArray],
    weights: NDArray,
    k: int,
    budget: Budget,
    rng: np.random.RandomState,
) -> NDArray:
    """Greedy k-means++ for any dissimilarity: draw badly served points, keep the most useful.

    `measure` takes positions of centres and gives one row of costs for each. Costs are capped
    well before the outliers begin, or each far outlier would draw a centre to itself.
    """
    chosen = np.empty(k, np.intp)
    free, odds = weights.copy(), weights
    nearest = capped = np.full(len(weights), np.inf)
    covered = max(2 * budget.covered / budget.total - 1, 0.5) * weights.sum()
    for j in range(k):
        steps = odds.cumsum()
        drawn = steps.searchsorted(rng.random_sample(2 + int(np.log(k))) * steps[-1], "right")
        trials = measure(drawn)
        best = (np.minimum(trials, capped) @ weights).argmin()
        chosen[j] = drawn[best]
        nearest = capped = np.minimum(trials[best], nearest)
        if budget.covered < budget.total:
            cap, _ = select(nearest.copy(), weights.copy(), len(weights), covered)
            capped = np.minimum(nearest, cap)
        free[chosen[j]] = 0
        odds = free * (capped - capped.min())
        if not odds.any():
            odds = free
    return chosen


def draw(
    weights: NDArray, size: int, rng: np.random.RandomState, boost: NDArray | float = 1.0
) -> tuple[NDArray, NDArray]:
    """A sample of distinct points, and weights with which it stands for them all.

    This is priority sampling (Duffield, Lund and Thorup, 2007), so heavy points are never missed.
    A point's chance is in proportion to its weight times its `boost`.
    """
    if len(weights) <= size:
        return np.arange(len(weights)), weights
    priority = weights * boost / (1 - rng.random_sample(len(weights)))
    order = np.argpartition(-priority, size)
    sample = np.sort(order[:size])
    return sample, np.maximum(weights, priority[order[size]] / boost)[sample]


def favour(costs: NDArray) -> NDArray:
    """A boost that spends half of a sample on costly points, such as a small and far cluster."""
    excess = costs - costs.min()
    return 1 + excess / (excess.mean() or 1)
