"""Cross-associations (Chakrabarti, Papadimitriou, Modha and Faloutsos 2004)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import entr

from openends import progress
from openends.cocluster.blocks import sizes, warn_truncated
from openends.cocluster.partition import Floats, Labels, Partitioner, block_sums, groups, reassign

_ROUNDS = 10  # Of regrouping after a split, and of the power method before it.
_GAIN = 1e-4  # The least share of the bits that a step must save.


class CrossAssociations(Partitioner):
    """The grid that describes a binary matrix in fewest bits. It chooses the numbers of groups.

    The cost is the paper's, plus the bits that say which group each row and column is in.
    Without those, a good search finds groups in pure noise.

    Parameters
    ----------
    max_clusters : int, default=200
        When either side has this many groups, the search stops with a `TruncatedWarning`.
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    n_row_clusters_, n_column_clusters_ : int
    cost_curve_ : list of float
        The bits for one block, and after each step that was accepted.
    """

    def __init__(self, max_clusters: int = 200, random_state: Any = 0) -> None:
        self.max_clusters = max_clusters
        self.random_state = random_state

    @property
    def n_row_clusters_(self) -> int:
        return int(self.row_labels_.max()) + 1

    @property
    def n_column_clusters_(self) -> int:
        return int(self.column_labels_.max()) + 1

    def _check(self) -> None:
        self._check_counts("max_clusters")

    def _partition(
        self, X: sparse.csr_array, random: np.random.RandomState
    ) -> tuple[Labels, Labels]:
        X.data[:] = 1
        best = _Grid.of(X, X.T.tocsr(), np.zeros(X.shape[0], int), np.zeros(X.shape[1], int))
        self.cost_curve_ = [best.bits]
        while max(best.ones.shape) < self.max_clusters:
            progress.report("Splitting {} × {} groups".format(*best.ones.shape))
            tried = map(_settle, _splits(best, self.max_clusters, random))
            better = next((grid for grid in tried if grid.bits < (1 - _GAIN) * best.bits), None)
            if better is None:
                break
            best = better
            self.cost_curve_.append(best.bits)
        else:
            warn_truncated(f"{self.max_clusters} groups", "max_clusters")
        return best.rows, best.columns


@dataclass(frozen=True)
class _Grid:
    """Labels with no empty group, and the ones in each block. Steps work on rows; `T` turns."""

    X: sparse.csr_array
    transposed: sparse.csr_array
    rows: Labels
    columns: Labels
    ones: Floats

    @classmethod
    def of(
        cls, X: sparse.csr_array, transposed: sparse.csr_array, rows: Labels, columns: Labels
    ) -> "_Grid":
        shape = rows.max() + 1, columns.max() + 1
        return cls(X, transposed, rows, columns, block_sums(X, rows, columns, shape))

    @property
    def T(self) -> "_Grid":
        return _Grid(self.transposed, self.X, self.columns, self.rows, self.ones.T)

    @cached_property
    def heights(self) -> Floats:
        return np.bincount(self.rows).astype(float)

    @cached_property
    def widths(self) -> Floats:
        return np.bincount(self.columns).astype(float)

    @cached_property
    def bits(self) -> float:
        blocks = _block_bits(self.ones, np.outer(self.heights, self.widths)).sum()
        return float(blocks + _side_bits(self.heights) + _side_bits(self.widths))

    def with_rows(self, rows: Labels, ones: Floats | None = None) -> "_Grid":
        used = np.bincount(rows) > 0
        rows = (np.cumsum(used) - 1)[rows]
        if ones is None:
            return self.of(self.X, self.transposed, rows, self.columns)
        return _Grid(self.X, self.transposed, rows, self.columns, ones[np.flatnonzero(used)])

    def cheapest(self) -> tuple[Labels, Floats, Floats]:
        """Each row's cheapest group, as `reassign` gives it."""
        p = (self.ones + 0.5) / (np.outer(self.heights, self.widths) + 1)
        bias = np.log2(1 - p) @ self.widths + np.log2(self.heights)
        return reassign(self.X, self.columns, np.log2(p / (1 - p)), bias)

    def regrouped(self) -> "_Grid":
        rows, _, ones = self.cheapest()
        return self.with_rows(rows, ones)

    def merged(self) -> "_Grid":
        """Join pairs of groups that cost less as one, the best first, each group once."""

        def bits(ones: Floats, heights: Any) -> Floats:
            labels = len(self.rows) * entr(heights / len(self.rows)) / np.log(2)
            return _block_bits(ones, np.outer(heights, self.widths)).sum(axis=1) + labels

        k, apart = len(self.ones), bits(self.ones, self.heights)
        gains = np.zeros((k, k))
        for g in range(1, k):
            together = bits(self.ones[g] + self.ones[:g], self.heights[g] + self.heights[:g])
            gains[g, :g] = apart[g] + apart[:g] - together
        into, ones = np.arange(k), self.ones.copy()
        while gains.max() > 0:
            pair = g, h = list(divmod(int(gains.argmax()), k))
            into[g], ones[h] = h, ones[g] + ones[h]
            gains[pair] = gains[:, pair] = 0
        return self.with_rows(into[self.rows], ones)

    def split(self, leaving: np.ndarray, limit: int) -> "_Grid":
        """Give the marked rows new groups, as far as the limit allows."""
        k = len(self.ones)
        allowed = np.isin(self.rows, np.unique(self.rows[leaving])[: max(limit - k, 0)])
        return self.with_rows(self.rows + k * (leaving & allowed))


def _block_bits(ones: Floats, cells: Floats) -> Floats:
    return np.ceil(np.log2(cells + 1)) + cells * (
        entr(ones / cells) + entr(1 - ones / cells)
    ) / np.log(2)


def _side_bits(heights: Floats) -> float:
    """The bits for the number of groups, their sizes, and who is in which."""
    k, n = len(heights), heights.sum()
    bits, term = 0.0, np.log2(k)
    while term > 0:
        bits, term = bits + term, np.log2(term)
    remaining = np.cumsum(np.sort(heights))[::-1] - k + np.arange(1, k + 1)
    return bits + np.ceil(np.log2(remaining[:-1])).sum() + n * entr(heights / n).sum() / np.log(2)


def _settle(grid: _Grid) -> _Grid:
    """Regroup both sides, and merge, while either saves bits."""
    for _ in range(_ROUNDS):
        before, grid = grid.bits, grid.regrouped().T.regrouped().T
        if grid.bits > (1 - _GAIN) * before:
            break
    while (fewer := grid.merged().T.merged().T).bits < grid.bits:
        grid = fewer
    return grid


def _splits(grid: _Grid, limit: int, random: np.random.RandomState) -> Iterator[_Grid]:
    """Grids to try next, the boldest first.

    The paper splits one group at a time, by cost. That is slow, and stalls when blocks are
    equal, so first every group is halved along its main direction. Merging undoes the excess.
    """

    def halve_all(grid: _Grid) -> _Grid:
        grid = grid.split(_halves(grid.X, grid.rows, random), limit).T
        return grid.split(_halves(grid.X @ groups(grid.columns).T, grid.rows, random), limit).T

    def halve_dearest(grid: _Grid) -> _Grid:
        bits = -grid.cheapest()[1]
        means = np.bincount(grid.rows, bits) / grid.heights
        return grid.split((grid.rows == means.argmax()) & (bits > means.max()), limit)

    yield halve_all(grid)
    yield halve_all(grid.T).T
    yield halve_dearest(grid)
    yield halve_dearest(grid.T).T


def _halves(X: sparse.csr_array, labels: Labels, random: np.random.RandomState) -> np.ndarray:
    """Mark the rows on one side of their group's first principal component, by the power method."""
    heights, lengths = np.bincount(labels), sizes(X)
    slots = np.unique(np.repeat(labels * X.shape[1], lengths) + X.indices, return_inverse=True)[1]
    apart = sparse.csr_array((X.data, slots, X.indptr))  # No two groups share a column.
    side = random.standard_normal(len(labels))
    for _ in range(_ROUNDS):
        side = apart @ (apart.T @ (side - (np.bincount(labels, side) / heights)[labels]))
        side /= np.maximum(np.sqrt(np.bincount(labels, side**2)), 1e-9)[labels]
    return side > (np.bincount(labels, side) / heights)[labels] + 1e-9
