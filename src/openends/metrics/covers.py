"""Covers: which items are in which clusters, in any of the forms that people hold them in."""

from collections.abc import Hashable, Iterable, Mapping, Set
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Cover = Any
"""A matrix of items × clusters, a label for each item, or a list of sets."""


class Covers(NamedTuple):
    """Two 0/1 matrices over the same items, without empty clusters."""

    truth: sparse.csr_array
    found: sparse.csr_array

    @property
    def n_items(self) -> int:
        return self.truth.shape[0]

    @property
    def empty(self) -> bool:
        return not (self.truth.nnz and self.found.nnz)

    @property
    def equal(self) -> bool:
        """Whether they hold the same clusters, in any order."""
        if self.truth.nnz != self.found.nnz:
            return False
        first, second = (np.sort(row_hashes(cover.T)) for cover in self)
        return np.array_equal(first, second)

    def shared(self) -> sparse.csr_array:
        """The number of items in each true class and found cluster."""
        return sparse.csr_array(self.truth.T @ self.found)


def read_covers(truth: Cover, found: Cover, n_items: int | None = None) -> Covers:
    """Bring two covers into one form. The package's docstring says what is accepted."""
    covers = [truth, found]
    listed = [side for side in (0, 1) if _is_sets(covers[side])]
    for side in {0, 1}.difference(listed):
        covers[side] = as_matrix(covers[side], ("truth", "found")[side])
    if len(listed) == 1:
        n, sets = covers[1 - listed[0]].shape[0], covers[listed[0]]
        by_item = n_items is None and len(sets) == n
        covers[listed[0]] = from_labels(sets) if by_item else from_clusters(sets, n)
    elif listed and n_items is None and _one_set_per_item(truth, found):
        covers = [from_labels(truth), from_labels(found)]
    elif listed:
        both = sparse.csr_array(from_labels([*truth, *found]).T)
        both.resize(max(both.shape[0], n_items or 0), both.shape[1])
        covers = [both[:, : len(truth)], both[:, len(truth) :]]
    rows = [cover.shape[0] for cover in covers]
    if rows[0] != rows[1] or n_items not in (None, rows[0]):
        stated = "" if n_items is None else f" and n_items is {n_items}"
        raise ValueError(
            f"truth has {rows[0]} items, found has {rows[1]}{stated}. They must agree."
        )
    return Covers(*map(_tidy, covers))


def read_cover(cover: Cover, n_items: int) -> sparse.csr_array:
    """One cover of a known number of items."""
    return read_covers(sparse.csr_array((n_items, 1)), cover).found


def from_labels(labels: Iterable[Iterable[Hashable]]) -> sparse.csr_array:
    """A cover from each item's labels. Columns are in order of first appearance."""
    numbers: dict[Hashable, int] = {}
    columns: list[int] = []
    starts = [0]
    for own in labels:
        columns.extend({numbers.setdefault(label, len(numbers)) for label in own})
        starts.append(len(columns))
    parts = np.ones(len(columns), bool), np.array(columns, np.intp), starts
    return sparse.csr_array(parts, shape=(len(starts) - 1, len(numbers)))


def from_clusters(clusters: Iterable[Iterable[int]], n_items: int) -> sparse.csr_array:
    """A cover from each cluster's items, which are numbered from 0."""
    members = [set(cluster) for cluster in clusters]
    items = np.array([item for cluster in members for item in cluster])
    if items.size and (items.dtype.kind not in "iu" or items.min() < 0 or items.max() >= n_items):
        raise ValueError(
            f"Give a set of labels for each of the {n_items} items, or for each cluster a set of "
            f"item numbers from 0 to {n_items - 1}."
        )
    columns = np.repeat(np.arange(len(members)), [len(cluster) for cluster in members])
    parts = np.ones(len(items), bool), (items.astype(np.intp), columns)
    return sparse.csr_array(parts, shape=(n_items, len(members)))


def row_hashes(cover: sparse.sparray) -> NDArray[np.uint64]:
    """Equal for equal rows; for others, with a chance of one in 2⁶⁴."""
    keys = np.random.default_rng(0).integers(2**64, size=cover.shape[1], dtype=np.uint64)
    return cover.astype(np.uint64) @ keys


def _is_sets(cover: Cover) -> bool:
    if isinstance(cover, Mapping | Set | str):
        raise ValueError("A cover must be a matrix, a list of labels or a list of sets.")
    if sparse.issparse(cover) or getattr(cover, "ndim", 1) != 1:
        return False
    return all(isinstance(entry, Set) for entry in cover)


def _one_set_per_item(truth: Cover, found: Cover) -> bool:
    """Items outnumber clusters, which tells sets of labels from sets of items."""
    if len(truth) != len(found) or not len(truth):
        return False
    excess = [len(sets) - len(set().union(*sets)) for sets in (truth, found)]
    if min(excess) < 0 < max(excess) or not any(excess):
        raise ValueError(
            "These sets could be each cluster's items or each item's labels. For the first, give "
            "n_items. For the second, pass each list through metrics.from_labels."
        )
    return max(excess) > 0


def as_matrix(cover: Cover, name: str) -> sparse.csr_array:
    """A cover from a matrix, or from a label for each item. Errors call it `name`."""
    problem = f"{name} must be a matrix of 0 and 1, a list of labels or a list of sets."
    if not sparse.issparse(cover):
        try:
            given, cover = cover, np.asarray(cover)
        except ValueError as error:
            raise ValueError(problem) from error
        if cover.ndim == 1:
            from pandas import isna

            labels = np.asarray(given, object)  # Else NaN and -1 would be text among texts.
            return from_labels(map(_own_labels, np.where(isna(labels), -1, labels)))
        if cover.ndim != 2 or cover.dtype.kind not in "biufO":
            raise ValueError(problem)
        cover = cover.astype(float) if cover.dtype == object else cover
    matrix = sparse.csr_array(cover)
    if not ((matrix.data == 0) | (matrix.data == 1)).all():
        raise ValueError(problem)
    return matrix


def _own_labels(entry: Any) -> Iterable[Hashable]:
    if isinstance(entry, list | set | np.ndarray):
        return entry
    return () if entry == -1 else (entry,)


def _tidy(cover: sparse.csr_array) -> sparse.csr_array:
    """Integer ones in sorted columns, none of them empty. What is tidy already is not copied."""
    if not (cover.dtype == np.int32 and cover.has_canonical_format and cover.data.all()):
        cover = sparse.csr_array(cover != 0, dtype=np.int32).sorted_indices()
    is_used = np.zeros(cover.shape[1], bool)
    is_used[cover.indices] = True
    return cover if is_used.all() else cover[:, is_used]
