"""What the co-clusterers that cut a matrix into a grid of blocks share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import check_random_state

from openends.cocluster.base import CoClusterer
from openends.cocluster.blocks import Blocks, as_sets, sizes
from openends.cocluster.incidence import arrays
from openends.compiled import kernel, serial_blas

Labels = NDArray[np.intp]
Floats = NDArray[np.float64]


class Partitioner(CoClusterer):
    """Puts each row into one group, and each column.

    Each group of rows makes a co-cluster with the column groups that set it apart.

    Attributes
    ----------
    row_labels_, column_labels_ : arrays of int
        Groups, the largest first. An empty row or column has -1.
    """

    random_state: Any

    def _partition(
        self, X: sparse.csr_array, random: np.random.RandomState
    ) -> tuple[Labels, Labels]:
        """Label a matrix that has no empty row or column, and may be overwritten."""
        raise NotImplementedError

    def _find(self, X: sparse.csr_array) -> Blocks:
        rows, columns = np.flatnonzero(sizes(X)), np.flatnonzero(np.bincount(X.indices))
        self.row_labels_, self.column_labels_ = np.full(X.shape[0], -1), np.full(X.shape[1], -1)
        if not X.nnz:
            return Blocks.of([], X.shape)
        with serial_blas():
            filled = X[rows] if len(columns) == X.shape[1] else X[rows][:, columns]
            found = self._partition(filled, check_random_state(self.random_state))
        self.row_labels_[rows], self.column_labels_[columns] = map(by_size, found)
        row_groups, column_groups = groups(self.row_labels_), groups(self.column_labels_)
        return Blocks(row_groups, telling(lifts(X, row_groups, column_groups)) @ column_groups)


def telling(lift: Floats) -> sparse.csr_array:
    """Each row group's discriminative column groups or, if it has none, the nearest to that."""
    return sparse.csr_array((lift > 1) | (lift >= lift.max(axis=1, keepdims=True) - 1e-9))


def by_size(labels: Labels) -> Labels:
    """Number the groups that have members from 0, the largest first."""
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]


def groups(labels: Labels) -> sparse.csr_array:
    """Groups × items, true for members. A negative label is in no group."""
    return as_sets(labels >= 0, labels[labels >= 0], labels.max() + 1).T.tocsr()


def lifts(
    X: sparse.csr_array, rows: sparse.csr_array, columns: sparse.csr_array, strict: bool = True
) -> Floats:
    """Each block's density over the mean of its column group. Above 1, it is discriminative.

    With `strict`, it must be a quarter above the mean, and two standard errors more.
    """
    densities = (rows @ X @ columns.T).toarray() / np.maximum(sizes(rows), 1)[:, None]
    lift = densities / np.maximum(densities.mean(axis=0), 1e-300)
    if not strict:
        return lift
    ones = (rows @ X.sign() @ columns.T).toarray()
    zeros = 1 - ones / np.maximum(np.outer(sizes(rows), sizes(columns)), 1)
    return lift / (1.25 + 2 * lift * np.sqrt(zeros / np.maximum(ones, 1)))


def block_sums(
    X: sparse.csr_array, rows: Labels, columns: Labels, shape: tuple[int, int]
) -> Floats:
    cells = np.repeat(rows * shape[1], sizes(X)) + columns[X.indices]
    return np.bincount(cells, X.data, shape[0] * shape[1]).astype(float).reshape(shape)


def reassign(
    X: sparse.csr_array, columns: Labels, weights: Floats, bias: Floats
) -> tuple[Labels, Floats, Floats]:
    """Move each row to the group g with the most bias[g] + Σ weights[g, h] · (its sum in h).

    Returns the labels, each row's score, and the new block sums.
    """
    labels, scores = np.empty(X.shape[0], np.intp), np.empty(X.shape[0])
    sums, by_column = np.zeros(weights.shape), np.ascontiguousarray(weights.T)
    _reassign(*arrays(X), X.data, columns, by_column, bias, labels, scores, sums)
    return labels, scores, sums


@kernel
def _reassign(
    starts: NDArray[np.int32],
    items: NDArray[np.int32],
    values: Floats,
    columns: Labels,
    weights: Floats,
    bias: Floats,
    labels: Labels,
    scores: Floats,
    sums: Floats,
) -> None:
    held, score = np.zeros(len(weights)), np.empty(len(bias))
    present = np.empty(len(weights) + 1, np.int64)
    for row in range(len(labels)):
        n = 0
        for cell in range(starts[row], starts[row + 1]):
            h = columns[items[cell]]
            present[n] = h
            n += held[h] == 0
            held[h] += values[cell]
        for g in range(len(bias)):
            score[g] = bias[g]
        for h in present[:n]:
            amount = held[h]
            for g in range(len(bias)):
                score[g] += amount * weights[h, g]
        best = 0
        for g in range(len(bias)):
            if score[g] > score[best] + 1e-11:  # Rounding must not break a tie.
                best = g
        labels[row], scores[row] = best, score[best]
        for h in present[:n]:
            sums[best, h] += held[h]
            held[h] = 0
