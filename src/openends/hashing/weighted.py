"""MinHash signatures of rows with weights."""

from math import floor, inf, log

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from openends.compiled import in_threads, kernel, spans
from openends.hashing.minhash import EMPTY
from openends.hashing.mixing import GOLDEN, mix
from openends.hashing.sets import Sets

WEIGHTED_CHUNK = 256  # Rows that a thread takes at a time.
_MAX_DRAWS = 1_000_000  # The most draws that a red-green slot may be expected to need.


def red_green(
    X: sparse.csr_array,
    bounds: NDArray[np.float64],
    keys: NDArray[np.uint64],
    out: NDArray[np.uint32],
) -> None:
    """Fill `out` by Shrivastava's rejection sampling."""
    _check_bounds(X, bounds)
    offsets = np.append(0, np.cumsum(bounds))

    def fill(at: slice) -> None:
        _red_green(X.indptr[at.start :], X.indices, X.data, offsets, keys, out[at])

    in_threads(fill, spans(len(out), WEIGHTED_CHUNK))


def _check_bounds(X: sparse.csr_array, bounds: NDArray[np.float64]) -> None:
    if not (np.isfinite(bounds) & (bounds >= 0)).all():
        raise ValueError("bounds must be finite and not negative.")
    if (over := X.data > bounds[X.indices]).any():
        cell = over.argmax()
        column = X.indices[cell]
        raise ValueError(
            f"Column {column} holds {X.data[cell]:g}, above its bound of {bounds[column]:g}. "
            "Raise bounds and hash every row again, or use method='icws'."
        )
    totals = X.sum(axis=1)
    if (slow := (totals > 0) & (totals * _MAX_DRAWS < bounds.sum())).any():
        raise ValueError(
            f"Row {slow.argmax()} fills under a millionth of the bounds, so red-green sampling "
            "would take too long. Use method='icws'."
        )


@kernel
def _uniform(seed: np.uint64, draw: int) -> float:
    """Draw number `draw` of the stream `seed`, in (0, 1)."""
    return ((mix(seed + np.uint64(draw) * GOLDEN) >> np.uint64(12)) + 0.5) / 2.0**52


def icws(sets: Sets, keys: NDArray[np.uint64], out: NDArray[np.uint32]) -> None:
    """Fill `out` by improved consistent weighted sampling.

    Cells are visited column by column, so a column's random draws are made once for all rows.
    """
    order = np.argsort(sets.elements, kind="stable")
    rows = np.repeat(np.arange(len(out)), np.diff(sets.starts))
    out[:] = EMPTY
    least = np.full(out.shape, inf)
    _icws(rows[order], sets.elements[order], np.log(sets.weights[order]), keys, least, out)


@kernel
def _icws(
    rows: NDArray[np.int64],
    elements: NDArray[np.uint64],
    log_weights: NDArray[np.float64],
    keys: NDArray[np.uint64],
    least: NDArray[np.float64],
    out: NDArray[np.uint32],
) -> None:
    r, log_c, beta = np.empty(len(keys)), np.empty(len(keys)), np.empty(len(keys))
    for cell in range(len(rows)):
        row, element = rows[cell], elements[cell]
        if cell == 0 or element != elements[cell - 1]:
            for slot in range(len(keys)):
                seed = element ^ keys[slot]
                r[slot] = -log(_uniform(seed, 1) * _uniform(seed, 2))
                log_c[slot] = log(-log(_uniform(seed, 3) * _uniform(seed, 4)))
                beta[slot] = _uniform(seed, 5)
        for slot in range(len(keys)):
            t = floor(log_weights[cell] / r[slot] + beta[slot])
            log_a = log_c[slot] - r[slot] * (t - beta[slot] + 1)
            if log_a < least[row, slot]:
                least[row, slot] = log_a
                out[row, slot] = mix(element + np.uint64(t) * GOLDEN)  # The pair (column, t).


@kernel
def _red_green(
    starts: NDArray[np.integer],
    columns: NDArray[np.integer],
    weights: NDArray[np.float64],
    offsets: NDArray[np.float64],
    keys: NDArray[np.uint64],
    out: NDArray[np.uint32],
) -> None:
    """Count each slot's draws until one lands in a green stretch [offset, offset + weight)."""
    for row in range(len(out)):
        first, last = starts[row], starts[row + 1]
        if first == last:
            out[row] = EMPTY
            continue
        for slot in range(len(keys)):
            draws = 0
            while True:
                draws += 1
                point = _uniform(keys[slot], draws) * offsets[-1]
                low, size = first, last - first
                while size > 1:  # Bisect for the last stretch that starts at or before the point.
                    half = size // 2
                    low += half * (offsets[columns[low + half]] <= point)
                    size -= half
                if 0 <= point - offsets[columns[low]] < weights[low]:
                    break
            out[row, slot] = draws
