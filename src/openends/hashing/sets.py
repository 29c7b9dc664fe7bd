"""Rows as sets of 64-bit element hashes, which are the same in every process."""

from collections.abc import Callable, Collection, Iterable, Sequence
from numbers import Number
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator

from openends.hashing.matrix import nonnegative_csr

Analyzer = Callable[[str], Iterable[str]]
Rows = sparse.csr_array | list[Collection[Any]]

_NO_WEIGHTS = np.empty(0)


class Sets(NamedTuple):
    """Row i holds `elements[starts[i]:starts[i + 1]]`, in any order and maybe with repeats."""

    starts: NDArray[np.int64]
    elements: NDArray[np.uint64]
    weights: NDArray[np.float64]  # One per element; none for tokens.


def as_rows(
    X: Any,
    analyzer: Analyzer | None = None,
    estimator: BaseEstimator | None = None,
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
        X = X if isinstance(X, list) else list(X)
        if _holds_tokens(X):
            return X
    return nonnegative_csr(X, estimator, reset)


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
        return _hash_token_lists(rows)
    columns = rows.indices.astype(np.uint64) + np.uint64(1)
    return Sets(rows.indptr.astype(np.int64), _mix_all(columns), rows.data)


def concatenate(parts: Sequence[Sets]) -> Sets:
    sizes = np.concatenate([[0], *(np.diff(part.starts) for part in parts)])
    return Sets(
        np.cumsum(sizes),
        np.concatenate([part.elements for part in parts]),
        np.concatenate([part.weights for part in parts]),
    )


def _hash_token_lists(rows: list[Collection[Any]]) -> Sets:
    """Join the tokens at C speed, so that a kernel can hash them without touching objects."""
    starts = np.zeros(len(rows) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, rows), np.int64, len(rows)), out=starts[1:])
    elements = np.empty(starts[-1], np.uint64)
    try:
        plain = _hash_joined(map("\0".join, filter(len, rows)), elements)
    except TypeError:
        plain = False
    if not plain:  # Some token is no string, or holds the separator.
        _hash_joined(
            (str(token).replace("\0", "\udc00") for row in rows for token in row), elements
        )
    return Sets(starts, elements, _NO_WEIGHTS)


def _hash_joined(pieces: Iterable[str], out: NDArray[np.uint64]) -> bool:
    """Hash the NUL-separated tokens of `pieces`, if they are as many as `out` holds."""
    padding = "\1" * 8
    text = "\0".join([*pieces, padding]).encode("utf-8", "surrogatepass")
    words = np.ndarray(len(text) - 7, "<u8", text, strides=1)  # The 8 bytes at every offset.
    return _hash_tokens(np.frombuffer(text, np.uint8), words, np.empty(len(text), np.uint32), out)


@njit(cache=True, nogil=True)
def mix(x: np.uint64) -> np.uint64:
    """The SplitMix64 finaliser: a bijection in which every bit affects every other."""
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


_mix_all = mix.py_func  # The same arithmetic, on whole arrays.


@njit(cache=True, nogil=True)
def _hash_tokens(
    text: NDArray[np.uint8],
    words: NDArray[np.uint64],
    ends: NDArray[np.uint32],
    out: NDArray[np.uint64],
) -> bool:
    one, eight = np.uint64(1), np.uint64(8)
    found = np.uint64(0)
    for at in range(len(text)):  # Without a branch: token lengths are unpredictable.
        ends[found] = at
        found += np.uint64(text[at] == 0)
    if found != len(out):
        return False
    start = np.uint64(0)
    for token in range(len(out)):
        end = np.uint64(ends[token])
        state = np.uint64(0x9E3779B97F4A7C15)
        while start + eight <= end:
            state = mix(state ^ words[start])
            start += eight
        out[token] = mix(state ^ (words[start] & ((one << (eight * (end - start))) - one)))
        start = end + one
    return True
