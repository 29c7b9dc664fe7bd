"""The points that a solver sees: each distinct row once, with the weight of all its copies."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from openends.compiled import in_threads, spans
from openends.metrics.space import Rows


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


def fingerprints(X: Rows) -> NDArray[np.uint64]:
    """A 64-bit hash of each row's values, the same for dense and sparse rows."""
    columns = X.indices if sparse.issparse(X) else np.arange(X.shape[1])
    keys = scramble(scramble(columns.astype(np.uint64) + np.uint64(1))) | np.uint64(1)

    def terms(values: NDArray) -> NDArray[np.uint64]:
        bits = np.add(values, 0.0, dtype=np.float64).view(np.uint64)  # Makes -0.0 into 0.0.
        bits ^= bits >> np.uint64(32)
        bits *= keys
        bits ^= bits >> np.uint64(32)
        return bits

    if sparse.issparse(X):
        sums = np.zeros(X.nnz + 1, np.uint64)
        np.cumsum(terms(X.data), out=sums[1:])
        return np.diff(sums[X.indptr])
    blocks = spans(len(X), 2**16 // X.shape[1])
    return np.concatenate(in_threads(lambda block: terms(X[block]).sum(axis=1), blocks))


def scramble(bits: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """One round of mixing. Two make numbers that are close look unrelated."""
    bits = (bits ^ bits >> np.uint64(32)) * np.uint64(0x9E3779B97F4A7C15)
    return bits ^ bits >> np.uint64(29)
