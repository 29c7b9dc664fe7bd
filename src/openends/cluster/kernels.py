"""The inner loops. They are few and scalar, because a first run has to compile them.

`costs` has one row per cluster and one column per point.
"""

from math import inf

import numpy as np
from numpy.typing import NDArray

from openends.compiled import kernel


@kernel
def select(values: NDArray, weights: NDArray, size: int, amount: float) -> tuple[float, float]:
    """Take `amount` of weight from the lowest of `values[:size]`, which are overwritten.

    Returns the highest value taken, and the weighted sum of what was taken.
    """
    pivot, total = -inf, 0.0
    while size > 0 and amount > 0:
        pivot = values[size // 2]
        below = equal = cost = 0.0
        for i in range(size):
            weight = weights[i] * (values[i] < pivot)
            below += weight
            cost += weight * values[i]
            equal += weights[i] * (values[i] == pivot)
        side = 1.0
        if below >= amount:
            side = -1.0
        elif below + equal >= amount * (1 - 1e-12):
            return pivot, total + cost + (amount - below) * pivot
        else:
            total += cost + equal * pivot
            amount -= below + equal
        kept = np.uintp(0)
        for i in range(size):
            value = values[i]
            values[kept] = value
            weights[kept] = weights[i]
            kept += np.uintp(side * (value - pivot) > 0)
        size = np.intp(kept)
    return pivot, total


@kernel
def rank(costs: NDArray, changed: NDArray, owner: NDArray, first: NDArray, second: NDArray) -> None:
    """Find the two nearest clusters of each point whose `changed` cost could be one of them."""
    for i in range(len(owner)):
        if changed[i] <= second[i]:
            nearest, low, high = 0, inf, inf
            for j in range(len(costs)):
                cost = costs[j, i]
                if cost < high:
                    if cost < low:
                        nearest, low, high = j, cost, low
                    else:
                        high = cost
            owner[i], first[i], second[i] = nearest, low, high


@kernel
def gather(
    costs: NDArray,
    weights: NDArray,
    owner: NDArray,
    cover: float,
    ceiling: float,
    values: NDArray,
    amounts: NDArray,
) -> tuple[int, float]:
    """List the pairs up to `ceiling`, but not a point and its owner up to `cover`.

    Returns their number, and the weight of the points that are left out in that way.
    """
    size, covered = np.uintp(0), 0.0
    for j in range(len(costs)):
        for i in range(len(owner)):
            cost = costs[j, i]
            if cost <= ceiling:
                taken = (owner[i] == j) & (cost <= cover)
                values[size], amounts[size] = cost, weights[i]
                size += np.uintp(not taken)
    for i in range(len(owner)):
        covered += weights[i] * (costs[owner[i], i] <= cover)
    return np.intp(size), covered


@kernel
def screen(
    rows: NDArray,
    candidates: NDArray,
    weights: NDArray,
    owner: NDArray,
    near: NDArray,
    reach: NDArray,
    gap: NDArray,
    removal: NDArray,
    enough: float,
    hits: NDArray,
    changes: NDArray,
    scores: NDArray,
) -> int:
    """Bound the change in the objective from swapping each candidate's row with each medoid.

    Writes each candidate's lowest bound to `scores`. Stops at the first one below `enough` and
    returns its position, with all its bounds in `changes`.
    """
    for position in range(len(candidates)):
        row = rows[candidates[position]]
        size = np.uintp(0)
        for i in range(len(row)):  # Few points are within reach, and a branch would mispredict.
            hits[size] = i
            size += np.uintp(row[i] < reach[i])
        for j in range(len(changes)):
            changes[j] = removal[j]
        gain = 0.0
        for hit in range(np.intp(size)):
            point = hits[hit]
            step = np.float64(row[point]) - near[point]
            further = (step + abs(step)) / 2
            gain += weights[point] * (step - further)
            changes[owner[point]] += weights[point] * (further - gap[point])
        score = inf
        for j in range(len(changes)):
            changes[j] += gain
            score = changes[j] if changes[j] < score else score
        scores[position] = score
        if score < enough:
            return position
    return len(candidates)
