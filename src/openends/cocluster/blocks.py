"""Many sets of rows and columns, held sparsely."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from openends.hashing.mixing import mix
from openends.ragged import ranges

Members = NDArray[np.int32]  # Sorted numbers of rows, or of columns.
Block = tuple[Members, Members]


class TruncatedWarning(UserWarning):
    """A limit stopped a search early. What it found up to then is valid."""


def warn_truncated(found: str, parameter: str) -> None:
    warnings.warn(
        f"Stopped early, at {found}. Raise {parameter} to go on, or ask for larger blocks.",
        TruncatedWarning,
        stacklevel=3,
    )


@dataclass(frozen=True)
class Blocks:
    """Co-clusters. `rows` and `columns` are boolean CSR arrays with a line for each.

    Iterating gives each one's row numbers and column numbers.
    """

    rows: sparse.csr_array
    columns: sparse.csr_array

    @classmethod
    def of(cls, blocks: Sequence[Block], shape: tuple[int, int]) -> Self:
        def side(axis: int) -> sparse.csr_array:
            members = [block[axis] for block in blocks]
            items = np.concatenate([np.empty(0, np.int32), *members])
            return as_sets(list(map(len, members)), items, shape[axis])

        return cls(side(0), side(1))

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(
            sparse.vstack([part.rows for part in parts], "csr"),
            sparse.vstack([part.columns for part in parts], "csr"),
        )

    def __len__(self) -> int:
        return self.rows.shape[0]

    def __iter__(self) -> Iterator[Block]:
        return zip(members(self.rows), members(self.columns), strict=True)

    def __getitem__(self, which: Any) -> Self:
        return type(self)(self.rows[which], self.columns[which])

    def at(self, number: int) -> Block:
        """One co-cluster's row numbers and column numbers."""
        return _member(self.rows, number), _member(self.columns, number)

    @property
    def areas(self) -> NDArray[np.int64]:
        return sizes(self.rows) * sizes(self.columns)

    def at_least(self, rows: int, columns: int) -> Self:
        return self[(sizes(self.rows) >= rows) & (sizes(self.columns) >= columns)]

    def within(self, nodes: NDArray[np.integer]) -> Self:
        """Blocks of a graph, numbered by their places among the sorted `nodes`."""
        return type(self)(self.rows[:, nodes], self.columns[:, nodes])

    def beyond(self, nodes: NDArray[np.integer], n_nodes: int) -> Self:
        """The reverse of `within`."""
        sides = self.rows, self.columns
        return type(self)(*(as_sets(sizes(sets), nodes[sets.indices], n_nodes) for sets in sides))

    def largest_first(self) -> Self:
        """Sort by area, and drop repeats. The result does not depend on the order given."""
        marks = mix(fingerprints(self.rows)) + fingerprints(self.columns)
        distinct = np.unique(marks, return_index=True)[1]
        return self[distinct[np.argsort(-self.areas[distinct], kind="stable")]]


def as_sets(lengths: Any, items: NDArray[np.integer], width: int) -> sparse.csr_array:
    """Cut `items` into consecutive sets of the given lengths."""
    starts = np.zeros(len(lengths) + 1, np.int32)
    starts[1:] = np.cumsum(lengths)
    parts = np.ones(len(items), bool), items.astype(np.int32, copy=False), starts
    return sparse.csr_array(parts, shape=(len(lengths), width))


def sizes(sets: sparse.csr_array) -> NDArray[np.int64]:
    return np.diff(sets.indptr).astype(np.int64)


def members(sets: sparse.csr_array) -> Iterator[Members]:
    sets.sort_indices()
    items = sets.indices.astype(np.int32, copy=False)
    return (items[start:stop] for start, stop in pairwise(sets.indptr.tolist()))


def _member(sets: sparse.csr_array, number: int) -> Members:
    sets.sort_indices()
    return sets.indices[sets.indptr[number] : sets.indptr[number + 1]].astype(np.int32)


def thinned(sets: sparse.csr_array, most: int) -> sparse.csr_array:
    """Up to `most` evenly spaced items of each set."""
    full = sizes(sets)
    kept = np.minimum(full, most)
    steps = ranges(np.zeros_like(kept), kept) * np.repeat(full, kept) // np.repeat(kept, kept)
    return as_sets(kept, sets.indices[np.repeat(sets.indptr[:-1], kept) + steps], sets.shape[1])


def fingerprints(sets: sparse.csr_array) -> NDArray[np.uint64]:
    """A 64-bit hash of each set."""
    totals = np.zeros(sets.nnz + 1, np.uint64)
    np.cumsum(mix(sets.indices.astype(np.uint64) + np.uint64(1)), out=totals[1:])
    return np.diff(totals[sets.indptr])


def coverage(sets: sparse.csr_array) -> float:
    """The share of all items that are in some set."""
    return np.count_nonzero(np.bincount(sets.indices)) / max(sets.shape[1], 1)
