"""Exact Jaccard similarity, plain and weighted."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from openends.compiled import in_threads, kernel, spans
from openends.hashing.matrix import nonnegative_csr
from openends.hashing.sets import Rows, Sets, as_rows, concatenate, count, to_sets

_CHUNK = 16_384


def jaccard(X: Any, Y: Any = None) -> NDArray[np.float64]:
    """Return |x ∩ y| / |x ∪ y| for every row x of `X` and y of `Y`, which defaults to `X`.

    An empty set resembles nothing, not even another empty set.

    >>> jaccard([["a", "b", "c"]], [["b", "c", "d"], ["e"]])
    array([[0.5, 0. ]])
    """
    rows = as_rows(X)
    return _all_pairs(rows, rows if Y is None else as_rows(Y), weighted=False)


def weighted_jaccard(X: Any, Y: Any = None) -> NDArray[np.float64]:
    """Return Σ min(x, y) / Σ max(x, y) for every row x of matrix `X` and y of `Y`."""
    rows = nonnegative_csr(X)
    return _all_pairs(rows, rows if Y is None else nonnegative_csr(Y), weighted=True)


def _all_pairs(X: Rows, Y: Rows, weighted: bool) -> NDArray[np.float64]:
    if getattr(X, "shape", ())[1:] != getattr(Y, "shape", ())[1:]:
        raise ValueError("X and Y must both be token lists, or matrices of the same width.")
    n, m = count(X), count(Y)
    sets = concatenate([to_sets(X), to_sets(Y)])
    out = np.empty((n, m))
    pairs = np.column_stack([np.arange(n, n + m), np.zeros(m, np.int64)])
    for row in range(n):
        pairs[:, 1] = row
        out[row] = similarities(sets, pairs, weighted)
    return out


def similarities(sets: Sets, pairs: NDArray[np.int64], weighted: bool) -> NDArray[np.float64]:
    """Return the exact similarity of each pair of rows."""
    out = np.empty(len(pairs))
    weights = sets.weights if weighted else np.empty(0)
    room = 16 * int((sets.starts[pairs + 1] - sets.starts[pairs]).max(initial=1))

    def fill(at: slice) -> None:
        table = np.empty(room, np.uint64), np.zeros(room, np.int64), np.empty(room)
        _similarities(sets.starts, sets.elements, weights, pairs[at], *table, out[at])

    in_threads(fill, spans(len(pairs), _CHUNK))
    return out


@kernel
def _similarities(
    starts: NDArray[np.int64],
    elements: NDArray[np.uint64],
    weights: NDArray[np.float64],
    pairs: NDArray[np.int64],
    held: NDArray[np.uint64],
    stamps: NDArray[np.int64],
    amounts: NDArray[np.float64],
    out: NDArray[np.float64],
) -> None:
    """Put both rows into one open-addressed table. Stamps tell which row last wrote a place."""
    for pair in range(len(pairs)):
        i, j = pairs[pair, 0], pairs[pair, 1]
        mask = 1
        while mask < 4 * (starts[i + 1] - starts[i] + starts[j + 1] - starts[j]):
            mask = 2 * mask + 1
        first = 2 * pair + 1
        shared = united = 0.0
        for side in range(2):
            row, stamp = pairs[pair, side], first + side
            for at in range(starts[row], starts[row + 1]):
                element = elements[at]
                weight = weights[at] if len(weights) else 1.0
                place = np.int64(element) & mask
                while stamps[place] >= first and held[place] != element:
                    place = (place + 1) & mask
                if stamps[place] < first:
                    united += weight
                elif stamps[place] < stamp:
                    common = min(weight, amounts[place])
                    shared += common
                    united += weight - common
                held[place], stamps[place], amounts[place] = element, stamp, weight
        out[pair] = shared / united if united else 0.0
