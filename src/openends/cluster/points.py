"""The points that a solver sees: each distinct row once, with the weight of all its copies."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from openends.compiled import spans
from openends.metrics.dissimilarity import Rows


class Points(NamedTuple):
    """Rows in an order that depends only on their values, without those of zero weight."""

    X: Rows
    weights: NDArray
    origin: NDArray
    """The first input row that holds each point."""
    position: NDArray
    """The point that each input row holds, or -1 if the row has no weight."""


def distinct(X: Rows, weights: NDArray) -> Points:
    """Merge equal rows."""
    live = np.flatnonzero(weights)
    _, first, inverse = np.unique(fingerprints(X)[live], return_index=True, return_inverse=True)
    position = np.full(len(weights), -1)
    position[live] = inverse
    return Points(X[live[first]], np.bincount(inverse, weights[live]), live[first], position)


def fingerprints(X: Rows, seed: int = 0) -> NDArray[np.uint64]:
    """A 64-bit hash of each row's values, the same for dense and sparse rows."""
    if sparse.issparse(X):
        sums = np.zeros(X.nnz + 1, np.uint64)
        np.cumsum(_mix(X.data, X.indices, seed), out=sums[1:])
        return np.diff(sums[X.indptr])
    columns = np.arange(X.shape[1])
    blocks = spans(len(X), 2**15 // X.shape[1])
    return np.concatenate([_mix(X[block], columns, seed).sum(axis=1) for block in blocks])


def _mix(values: NDArray, columns: NDArray, seed: int) -> NDArray[np.uint64]:
    """Scramble each value with its column. Zero stays zero."""
    keys = (columns.astype(np.uint64) + np.uint64(seed + 1)) * np.uint64(0x9E3779B97F4A7C15)
    bits = np.add(values, 0.0, dtype=np.float64).view(np.uint64)  # Adding makes -0.0 into 0.0.
    bits ^= bits >> np.uint64(32)
    bits *= (keys ^ keys >> np.uint64(31)) | np.uint64(1)
    bits ^= bits >> np.uint64(29)
    bits *= np.uint64(0xBF58476D1CE4E5B9)
    return bits
