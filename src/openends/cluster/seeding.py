"""Starting centres."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray


def seed(
    measure: Callable[[NDArray], NDArray], weights: NDArray, k: int, rng: np.random.RandomState
) -> NDArray:
    """Greedy k-means++ for any dissimilarity: draw badly served points, keep the most useful.

    `measure` takes positions of centres and gives one row of costs for each.
    """
    chosen = np.empty(k, np.intp)
    free, odds = weights.copy(), weights
    nearest = np.full(len(weights), np.inf)
    for j in range(k):
        steps = odds.cumsum()
        drawn = steps.searchsorted(rng.random_sample(2 + int(np.log(k))) * steps[-1], "right")
        trials = np.minimum(measure(drawn), nearest)
        best = (trials @ weights).argmin()
        chosen[j], nearest = drawn[best], trials[best]
        free[chosen[j]] = 0
        odds = free * (nearest - nearest.min())
        if not odds.any():
            odds = free
    return chosen


def draw(weights: NDArray, size: int, rng: np.random.RandomState) -> tuple[NDArray, NDArray]:
    """A sample of distinct points, and weights with which it stands for them all.

    This is priority sampling (Duffield, Lund and Thorup, 2007), so heavy points are never missed.
    """
    if len(weights) <= size:
        return np.arange(len(weights)), weights
    priority = weights / (1 - rng.random_sample(len(weights)))
    order = np.argpartition(-priority, size)
    sample = np.sort(order[:size])
    return sample, np.maximum(weights[sample], priority[order[size]])
