"""Rows that are prepared once, and then measured against others in blocks."""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray
from scipy import sparse

from openends.compiled import in_threads, spans

Rows = Any
"""A two-dimensional float array, or a CSR matrix."""
Metric = str | Callable[[NDArray, NDArray], float]

EUCLIDEAN = ("euclidean", "sqeuclidean")
BOOLEAN = ("dice", "jaccard", "matching", "russellrao")
TERMWISE = ("chebyshev", "cityblock", "hamming", "kl")
METRICS = tuple(sorted(("cosine", *EUCLIDEAN, *BOOLEAN, *TERMWISE)))
ALIASES = {"l1": "cityblock", "l2": "euclidean", "manhattan": "cityblock"}

FEW_FEATURES = 8
"""Up to here, subtracting is about as fast as a matrix product, and it never cancels."""
BLOCK = 2**19
"""Dissimilarities that one thread computes at a time."""


def measure(X: Rows, centres: Rows, metric: Metric) -> NDArray:
    """From each point to each centre, in double precision but with no second copy of `X`."""
    if sparse.issparse(X):
        centres = sparse.csr_array(centres)
    elif sparse.issparse(centres):
        centres = centres.toarray()
    space = PointSpace(centres.astype(np.float64), metric)
    if sparse.issparse(X) or callable(metric):
        return space.around(X)
    blocks = spans(len(X), max(2**17 // max(X.shape[1], len(space)), 256))
    return np.hstack(in_threads(lambda block: space.around(X[block]), blocks))


def check_metric(metric: Metric) -> Metric:
    """The metric under its main name."""
    if callable(metric):
        return metric
    name = ALIASES.get(metric, metric) if isinstance(metric, str) else None
    if name not in METRICS:
        raise ValueError(
            f"metric={metric!r} is unknown. Use {', '.join(METRICS)}, precomputed or a function."
        )
    return name


def check_memory(rows: int, columns: int, dtype: Any, cause: str, advice: str = "") -> None:
    """Refuse a matrix that is larger than the free memory."""
    needed = rows * columns * np.dtype(dtype).itemsize
    if needed > 2**28:
        import psutil

        if needed > (free := psutil.virtual_memory().available):
            raise ValueError(
                f"{cause} needs a {rows:,} × {columns:,} matrix of {needed / 2**30:,.1f} GiB, but "
                f"{free / 2**30:,.1f} GiB of memory is free. {advice or 'Use fewer rows.'}"
            )


class PointSpace:
    """Points, prepared once for measuring against any centres.

    Results have one row per centre and one column per point.
    """

    def __init__(self, X: Rows, metric: Metric) -> None:
        self.metric = check_metric(metric)
        self.dtype = X.dtype
        self._sparse = sparse.issparse(X) or self.metric == "kl"
        self._direct = not self._sparse and (
            self.metric in TERMWISE or (self.metric in EUCLIDEAN and X.shape[1] <= FEW_FEATURES)
        )
        # Far from the origin, |a|² + |b|² - 2ab loses its digits.
        shifted = self.metric in EUCLIDEAN and not self._sparse and not self._direct
        self._origin = X.mean(axis=0) if shifted else None
        self._points = self._prepare(X)

    def __len__(self) -> int:
        return self._points.shape[0]

    @property
    def is_squared(self) -> bool:
        """Whether the dissimilarity behaves like the square of a distance."""
        return self.metric in ("cosine", "hamming", "kl", "sqeuclidean", *BOOLEAN)

    def to(self, centres: Rows) -> NDArray:
        """From every point to each of these rows."""
        return self._measure(self._prepare(centres), self._points)

    def around(self, points: Rows) -> NDArray:
        """From each of these rows to every point, as a centre."""
        return self._measure(self._points, self._prepare(points))

    def between(self, centres: NDArray | slice, points: NDArray | None = None) -> NDArray:
        """From the points at these positions, or from all, to the centres at those."""
        chosen = self._points if points is None else self._points[points]
        return self._measure(self._points[centres], chosen)

    def _prepare(self, X: Rows) -> Rows:
        if self._sparse:
            X = sparse.csr_array(X)
        elif sparse.issparse(X):
            X = X.toarray()
        X = X.astype(self.dtype, copy=False)
        if self.metric in BOOLEAN:
            return (X != 0).astype(self.dtype)
        if self.metric == "cosine":
            return _divided(X, np.sqrt(squared_norms(X)))
        if self.metric == "kl":
            if (X.data < 0).any():
                raise ValueError("Negative values in data: metric='kl' needs counts or shares.")
            return _divided(X, X.sum(axis=1))
        return X if self._origin is None else X - self._origin

    def _measure(self, centres: Rows, points: Rows) -> NDArray:
        out = np.empty((centres.shape[0], points.shape[0]), self.dtype)
        height = min(len(out), 512)
        blocks = [
            (rows, columns)
            for rows in spans(len(out), height)
            for columns in spans(out.shape[1], min(BLOCK // max(height, 1), 4096))
        ]
        if len(out) * out.shape[1] <= BLOCK:
            blocks = [(slice(None), slice(None))]

        def fill(block: tuple[slice, slice]) -> None:
            self._fill(centres[block[0]], points[block[1]], out[block])

        if callable(self.metric):  # The user's function may not be safe in threads.
            fill((slice(None), slice(None)))
        else:
            in_threads(fill, blocks)
        return out

    def _fill(self, centres: Rows, points: Rows, out: NDArray) -> None:
        factor = -1 if self.metric in ("cosine", "russellrao") else -2
        if callable(self.metric):
            _call(self.metric, centres, points, out)
        elif self._direct:
            out[:] = scipy.spatial.distance.cdist(centres, points, self.metric)
        elif self.metric in TERMWISE:
            from openends.metrics.termwise import compare_rows

            compare_rows(self.metric, centres, points, out)
        elif self._sparse:
            out[:] = (factor * centres @ points.T).toarray()
            _from_products(self.metric, centres, points, out)
        else:
            np.matmul(factor * centres, points.T, out=out)
            _from_products(self.metric, centres, points, out)


def squared_norms(X: Rows) -> NDArray:
    if not sparse.issparse(X):
        return np.einsum("ij,ij->i", X, X)
    return sparse.csr_array((X.data**2, X.indices, X.indptr), shape=X.shape).sum(axis=1)


def _divided(X: Rows, sizes: NDArray) -> Rows:
    sizes = np.where(sizes > 0, sizes, 1)
    if not sparse.issparse(X):
        return X / sizes[:, None]
    data = X.data / np.repeat(sizes, np.diff(X.indptr))
    return sparse.csr_array((data, X.indices, X.indptr), shape=X.shape)


def _from_products(metric: str, centres: Rows, points: Rows, out: NDArray) -> None:
    """Turn `out`, which holds -ab or -2ab, into dissimilarities."""
    n_features = points.shape[1]
    noise = 16 * np.finfo(out.dtype).eps  # What is left between equal rows, for rows of length 1.
    if metric == "cosine":
        out += 1
    elif metric == "russellrao":
        np.divide(n_features + out, n_features, out=out)
        return
    else:
        sizes = squared_norms(centres)[:, None], squared_norms(points)
        out += sizes[0]
        out += sizes[1]  # Of Boolean rows, this counts the features that differ.
        noise = noise * sizes[0] if metric in EUCLIDEAN else 0
        if metric == "matching":
            out /= n_features
        elif metric in ("dice", "jaccard"):
            total = sizes[0] + sizes[1]
            out /= np.maximum(total if metric == "dice" else (total + out) / 2, 1)
    np.copyto(out, 0, where=out < noise)
    if metric == "euclidean":
        np.sqrt(out, out=out)


def _call(function: Callable, centres: Rows, points: Rows, out: NDArray) -> None:
    def dense(X: Rows, row: int) -> NDArray:
        return X[[row]].toarray()[0] if sparse.issparse(X) else X[row]

    for j, row in enumerate(out):
        centre = dense(centres, j)
        row[:] = [function(dense(points, i), centre) for i in range(len(row))]
        if not np.isfinite(row).all():
            raise ValueError("metric returned NaN or infinity. Make it return finite numbers.")
