"""Information-theoretic co-clustering (Dhillon, Mallela and Modha 2003)."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import xlogy

from openends import progress
from openends.cocluster.blocks import sizes
from openends.cocluster.partition import (
    Floats,
    Labels,
    Partitioner,
    block_sums,
    groups,
    reassign,
)
from openends.cocluster.starts import Descent, best_descent, spectral_starts


class InformationTheoreticCoclustering(Partitioner):
    """The grid that keeps most of the mutual information between rows and columns. For counts.

    Parameters
    ----------
    n_clusters : int, default=3
        Groups of rows. Rows that are alike are never parted, so there may be fewer.
    n_column_clusters : int, optional
        Groups of columns. By default, twice `n_clusters`.
    n_init : int, default=4
        Starts. The one that leads after a round goes on.
    max_iter : int, default=20
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    loss_ : float
        The mutual information lost, in bits.
    loss_curve_ : list of float
        The loss after each round of the best start.
    """

    def __init__(
        self,
        n_clusters: int = 3,
        n_column_clusters: int | None = None,
        n_init: int = 4,
        max_iter: int = 20,
        random_state: Any = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_column_clusters = n_column_clusters
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state

    def _check(self) -> None:
        self._check_counts("n_clusters", "n_init", "max_iter", *self._given("n_column_clusters"))

    def _partition(
        self, X: sparse.csr_array, random: np.random.RandomState
    ) -> tuple[Labels, Labels]:
        progress.report("Grouping rows and columns")
        wanted = self.n_clusters, self.n_column_clusters or 2 * self.n_clusters
        shape = min(wanted[0], X.shape[0]), min(wanted[1], X.shape[1])
        X = X / X.sum()
        transposed = X.T.tocsr()
        whole = _information(X)

        def descend(rows: Labels, columns: Labels) -> Descent:
            joint = block_sums(X, rows, columns, shape)
            before, kept = -np.inf, _information(joint)
            while kept - before > 1e-3 * abs(kept):
                rows, joint = _regroup(X, columns, joint)
                columns, joint = _regroup(transposed, rows, joint.T)
                joint = joint.T
                before, kept = kept, _information(joint)
                yield max(whole - kept, 0), (rows, columns)

        starts = spectral_starts(X, shape, self.n_init, random)
        self.loss_curve_, (rows, columns) = best_descent(descend, starts, self.max_iter)
        self.loss_, self.n_iter_ = self.loss_curve_[-1], len(self.loss_curve_)
        return rows, columns


def _information(joint: Any) -> float:
    cells = joint.data if sparse.issparse(joint) else joint
    a, b, c = (xlogy(p, p).sum() for p in (cells, joint.sum(axis=0), joint.sum(axis=1)))
    return float(a - b - c) / np.log(2)


def _regroup(X: sparse.csr_array, columns: Labels, joint: Floats) -> tuple[Labels, Floats]:
    """Move each row to the group whose spread over the column groups is nearest to its own."""
    profiles = joint / np.maximum(joint.sum(axis=1, keepdims=True), 1e-300)
    rows, scores, joint = reassign(
        X, columns, np.log(np.maximum(profiles, 1e-300)), np.zeros(len(joint))
    )
    if len(empty := np.flatnonzero(~joint.any(axis=1))):  # Refill with the rows that fit worst.
        own = X @ groups(columns).T
        own.data = xlogy(own.data, own.data / np.repeat(own.sum(axis=1), sizes(own)))
        misfit = own.sum(axis=1) - scores
        worst = np.argsort(-misfit, kind="stable")[: len(empty)]
        worst = worst[misfit[worst] > 1e-10]
        rows[worst] = empty[: len(worst)]
        joint = block_sums(X, rows, columns, joint.shape)
    return rows, joint
