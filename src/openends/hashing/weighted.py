"""MinHash signatures of rows with weights."""

from math import floor, inf, log
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from openends.compiled import in_threads, kernel, spans
from openends.hashing.matrix import nonnegative_csr
from openends.hashing.minhash import EMPTY, Hasher, is_dask
from openends.hashing.mixing import GOLDEN, mix
from openends.hashing.sets import Sets, to_sets

_CHUNK = 256
_MAX_DRAWS = 1_000_000  # The most draws that a red-green slot may be expected to need.


class WeightedMinHasher(Hasher):
    """Signatures whose share of equal slots estimates Σ min(x, y) / Σ max(x, y), without bias.

    Signatures are comparable only when method, seed and bounds are the same.

    Parameters
    ----------
    n_hashes : int, default=128
    random_state : int, RandomState or None, default=0
    method : {"icws", "red-green"}, default="icws"
        "icws" (Ioffe 2010) costs the same for every nonzero, however sparse the row.
        "red-green" (Shrivastava 2016) takes Σ bounds / Σ row draws for a slot, however long
        the row, so it is the faster on dense rows such as histograms.
    bounds : float or array of shape (n_features,), optional
        For "red-green": the most that each column will ever hold. By default, its most in `fit`.

    Attributes
    ----------
    bounds_ : array of shape (n_features,), for "red-green"
    """

    def __init__(
        self,
        n_hashes: int = 128,
        random_state: Any = 0,
        method: str = "icws",
        bounds: ArrayLike | None = None,
    ) -> None:
        self.n_hashes = n_hashes
        self.random_state = random_state
        self.method = method
        self.bounds = bounds

    def fit(self, X: Any, y: None = None) -> Self:
        """Draw the hash functions and, for "red-green", fix the bounds."""
        if self.method not in ("icws", "red-green"):
            raise ValueError(f"method must be 'icws' or 'red-green', not {self.method!r}.")
        self._draw_keys()
        if not is_dask(X):
            X = nonnegative_csr(X, self)
        if self.method == "red-green":
            bounds = self.bounds
            if bounds is None:
                bounds = X.max().compute() if is_dask(X) else X.max(axis=0).toarray().ravel()
            self.bounds_ = np.broadcast_to(np.asarray(bounds, float), X.shape[1]).copy()
        return self

    def _signatures(self, X: Any) -> NDArray[np.uint32]:
        keys = self.keys_
        if isinstance(X, list) and not X:
            return np.empty((0, self.n_hashes), np.uint32)
        X = nonnegative_csr(X, self, reset=False)
        out = np.empty((X.shape[0], self.n_hashes), np.uint32)
        if self.method == "icws":
            in_threads(lambda at: icws(to_sets(X[at]), keys, out[at]), spans(len(out), _CHUNK))
        else:
            _check_bounds(X, self.bounds_)
            offsets = np.append(0, np.cumsum(self.bounds_))

            def fill(at: slice) -> None:
                _red_green(X.indptr[at.start :], X.indices, X.data, offsets, keys, out[at])

            in_threads(fill, spans(len(out), _CHUNK))
        return out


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
