"""The array operations that all scoring rests on."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from openends.compiled import kernel, spans
from openends.text.vectors import Vectors, unit_rows

Indices = NDArray[np.integer]
Floats = NDArray[np.floating]
Flags = NDArray[np.bool_]

GRID = 2048
PIECE = 1024  # Rows at a time, where all at once would take a copy of them.


def snap(rows: Floats) -> Vectors:
    """Round to multiples of 1/2048.

    For rows about 1 long, every partial sum of a dot product then fits a float32 exactly. So a
    score does not depend on the order of summation, which BLAS varies with the batch and the cores.
    """
    scaled = np.multiply(rows, GRID, dtype=np.float32)
    return np.divide(np.rint(scaled, out=scaled), GRID, out=scaled)


def directions(rows: ArrayLike) -> Vectors:
    """The rows at length 1, snapped."""
    return snap(unit_rows(rows))


def moments(vectors: Vectors, weights: Floats) -> Floats:
    """The weighted sum of each row's outer product with itself."""
    total = np.zeros((vectors.shape[1],) * 2)
    for part in spans(len(vectors), PIECE):
        scaled = vectors[part] * np.sqrt(weights[part, None])
        total += scaled.T @ scaled
    return total


def merges(n: int, costs: Callable[[Flags], Floats]) -> Iterator[tuple[float, Flags]]:
    """Merge the cheapest pair of groups, again and again. Yields each cost, and items × groups.

    `costs` takes items × groups and gives groups × groups. The first step has every item alone.
    """
    joined = np.eye(n, dtype=bool)
    yield -np.inf, joined
    while joined.shape[1] > 1:
        table = costs(joined)
        np.fill_diagonal(table, np.inf)
        kept, gone = sorted(np.unravel_index(table.argmin(), table.shape))
        both = joined[:, kept] | joined[:, gone]
        joined = np.delete(joined, gone, axis=1)
        joined[:, kept] = both
        yield float(table.min()), joined


def highest(values: Floats, bounds: Indices, rows: Indices | None = None) -> Vectors:
    """For each group i, the column maxima of `values[rows[bounds[i] : bounds[i + 1]]]`."""
    chosen = np.arange(len(values)) if rows is None else rows
    best = np.full((len(bounds) - 1, values.shape[1]), -1, np.float32)
    _raise_to(best, np.ascontiguousarray(values, np.float32), _i4(bounds), _i4(chosen))
    return best


def _i4(indices: Indices) -> NDArray[np.int32]:
    return np.ascontiguousarray(indices, np.int32)


@kernel
def _raise_to(best: Vectors, values: Vectors, bounds: Indices, rows: Indices) -> None:
    for group in range(best.shape[0]):
        for place in range(bounds[group], bounds[group + 1]):
            row = rows[place]
            for column in range(best.shape[1]):
                value, old = values[row, column], best[group, column]
                best[group, column] = value if value > old or place == bounds[group] else old
