"""Rows as sets of 64-bit element hashes, which are the same in every process."""

from collections.abc import Callable, Collection, Iterable, Sequence
from numbers import Number
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from openends.hashing.matrix import nonnegative_csr
from openends.hashing.mixing import mix
from openends.hashing.tokens import hash_tokens

Analyzer = Callable[[str], Iterable[str]]
Rows: TypeAlias = sparse.csr_array | list[Collection[Any]]


class Sets(NamedTuple):
    """Row i holds `elements[starts[i]:starts[i + 1]]`, in any order and maybe with repeats."""

    starts: NDArray[np.int64]
    elements: NDArray[np.uint64]
    weights: NDArray[np.float64]  # One per element; none for tokens.


def as_rows(
    X: Any,
    analyzer: Analyzer | None = None,
    estimator: Any = None,
    reset: bool = True,
) -> Rows:
    """Tell a matrix from token lists. As in scikit-learn, lists of numbers are a matrix."""
    if analyzer is not None:
        records = X.to_numpy() if hasattr(X, "columns") else ([text] for text in X)
        return [
            [token for text in texts if isinstance(text, str) for token in analyzer(text)]
            for texts in records
        ]
    if getattr(X, "ndim", 1) == 1 and isinstance(X, Iterable):
        if hasattr(X, "isna"):  # `Series.str.split` leaves a missing text missing.
            X = [[] if is_missing else row for row, is_missing in zip(X, X.isna(), strict=True)]
        X = X if isinstance(X, list) else list(X)
        if _holds_tokens(X):
            return X
    return nonnegative_csr(X, estimator, reset, keep_bool=True)


def _holds_tokens(rows: list[Any]) -> bool:
    for row in rows:
        if isinstance(row, str | bytes):
            raise ValueError(
                "The rows are texts, not lists of tokens. Split them first, or pass an "
                "analyzer such as str.split."
            )
        if isinstance(row, Number):
            return False
        if len(row):
            return isinstance(row, set | frozenset) or not isinstance(
                next(iter(row)), Number | np.bool_
            )
    return True


def count(rows: Rows) -> int:
    return len(rows) if isinstance(rows, list) else rows.shape[0]


def to_sets(rows: Rows) -> Sets:
    if isinstance(rows, list):
        return Sets(*hash_tokens(rows), np.empty(0))
    columns = rows.indices.astype(np.uint64) + np.uint64(1)
    return Sets(rows.indptr.astype(np.int64), mix(columns), rows.data)


def concatenate(parts: Sequence[Sets]) -> Sets:
    sizes = np.concatenate([[0], *(np.diff(part.starts) for part in parts)])
    return Sets(
        np.cumsum(sizes),
        np.concatenate([part.elements for part in parts]),
        np.concatenate([part.weights for part in parts]),
    )
