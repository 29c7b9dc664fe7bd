"""The inner loops. They are few and scalar, because a first run has to compile them.

`costs` has one row per cluster and one column per point.
"""

from math import inf

import numpy as np
from numpy.typing import NDArray

from openends.bits import count_bits, packed
from openends.compiled import kernel

Ranks = tuple[NDArray, NDArray, NDArray]
"""For each point: its nearest cluster, the cost there, and the cost in the next nearest."""
Prices = tuple[NDArray, NDArray, NDArray, NDArray]
"""Those two costs clipped, the gap between them, and what removing each medoid would cost."""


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
        size = np.intp(kept)  # type: ignore[assignment]
    return pivot, total


@kernel
def split(
    costs: NDArray, weights: NDArray, low: float, high: float, shares: NDArray, band: NDArray
) -> int:
    """Give a full share to the costs below `low`, list those up to `high`, and count them."""
    size = 0
    for i in range(len(costs)):
        shares[i] = weights[i] * (costs[i] < low)
    for i in range(len(costs)):
        band[np.uintp(size)] = i
        size += (costs[i] >= low) & (costs[i] <= high)
    return size


@kernel
def rank(costs: NDArray, changed: NDArray, ranks: Ranks) -> None:
    """Find the two nearest clusters of each point whose `changed` cost could be one of them."""
    owner, first, second = ranks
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
    ranks: Ranks,
    cover: float,
    ceiling: float,
    values: NDArray,
    amounts: NDArray,
) -> tuple[int, float, float]:
    """List the pairs up to `ceiling`, but not a point and its owner up to `cover`.

    Returns their number and weight, and the weight of the points that are within `cover`.
    """
    owner, first, second = ranks
    size, listed, covered = 0, 0.0, 0.0
    for i in range(len(owner)):
        inside = first[i] <= cover
        covered += weights[i] * inside
        if (second[i] if inside else first[i]) <= ceiling:
            before, taken = size, np.intp(owner[i]) if inside else -1
            for j in range(len(costs)):
                values[size], amounts[size] = costs[j, i], weights[i]
                size += (costs[j, i] <= ceiling) & (j != taken)
            listed += (size - before) * weights[i]
    return size, listed, covered


@kernel
def price(
    costs: NDArray, weights: NDArray, ranks: Ranks, cover: float, overlap: float, prices: Prices
) -> None:
    """Clip each point's two lowest costs to the cut-offs, and sum what each medoid saves."""
    owner, first, second = ranks
    near, reach, gap, removal = prices
    for j in range(len(removal)):
        removal[j] = 0
    for i in range(len(owner)):
        low, high = first[i], second[i]
        near[i] = overlap if low < overlap else cover if low > cover else low
        reach[i] = overlap if high < overlap else cover if high > cover else high
        # With one cluster, every candidate reaches every point, and any finite gap cancels.
        gap[i] = np.float64(reach[i]) - near[i] if reach[i] < inf else 0.0
        removal[owner[i]] += weights[i] * gap[i]
        if high < overlap:
            for j in range(len(costs)):
                saving = overlap - costs[j, i]
                removal[j] += weights[i] * (saving + abs(saving)) / 2
        elif low < overlap:
            removal[owner[i]] += weights[i] * (overlap - low)


@kernel
def screen(
    rows: NDArray,
    candidates: NDArray,
    weights: NDArray,
    owner: NDArray,
    prices: Prices,
    enough: float,
    room: tuple[NDArray, NDArray],
    changes: NDArray,
    scores: NDArray,
) -> int:
    """Bound the change in the objective from swapping each candidate's row with each medoid.

    Writes each candidate's lowest bound to `scores`. Stops at the first one below `enough` and
    returns its position, with all its bounds in `changes`.
    """
    near, reach, gap, removal = prices
    flags, eights = room
    for position in range(len(candidates)):
        row = rows[candidates[position]]
        for i in range(len(row)):
            flags[i] = row[i] < reach[i]
        for j in range(len(changes)):
            changes[j] = removal[j]
        gain = 0.0
        for start in range(0, len(row), 64):
            word = packed(eights, start)
            while word:
                point = np.uintp(start + count_bits(~word & word - 1))
                word &= word - 1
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
