"""Overlapping pattern search (Lin, Zhao, Yu and Deng 2014), in sparse matrix products."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import clone

from openends import progress
from openends.cocluster.base import CoClusterer
from openends.cocluster.blocks import Blocks, sizes
from openends.cocluster.cover import drop_redundant
from openends.cocluster.crossassociations import CrossAssociations
from openends.cocluster.incidence import Incidence
from openends.cocluster.information import InformationTheoreticCoclustering
from openends.cocluster.partition import groups, lifts, telling


class OverlappingPatternSearch(CoClusterer):
    """Lets the groups of a partitioning co-clusterer overlap.

    A group of rows is set apart by the column groups in which it is denser than the mean: its
    discriminative features. Any row that has enough of those joins it. Columns mirror this.

    Parameters
    ----------
    estimator : estimator, optional
        Any that has `row_labels_` and `column_labels_` once fitted, scikit-learn's included.
        By default `CrossAssociations`, or `InformationTheoreticCoclustering` with `n_clusters`.
    n_clusters : int, optional
        For the default estimator only.
    alpha, beta : float, optional
        A row joins a group if it has more than a share `alpha` of its features; a column, if it
        has more than `beta` of its objects. By default each group has its own threshold, midway
        between the mean share of its members and that of the others.
    strict : bool, default=True
        A discriminative block is a quarter denser than the mean, and beyond sampling error.
        False takes any excess, as the paper does, so noise decides for evenly spread columns.
    select : bool, optional
        Drop the groups that nothing sets apart, and those that are only the overlap of others.
        By default, only after `CrossAssociations`, which makes a group of every overlap.
    random_state : int, RandomState or None, default=0
        For the default estimator only.

    Attributes
    ----------
    estimator_ : the fitted partition
    discriminative_features_ : bool array of shape (n_row_groups, n_columns)
    discriminative_objects_ : bool array of shape (n_column_groups, n_rows)
    row_groups_, column_groups_ : sparse bool arrays, groups × rows and groups × columns
        The partition's groups, each with those that joined it.
    """

    def __init__(
        self,
        estimator: Any = None,
        n_clusters: int | None = None,
        alpha: float | None = None,
        beta: float | None = None,
        strict: bool = True,
        select: bool | None = None,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.n_clusters = n_clusters
        self.alpha = alpha
        self.beta = beta
        self.strict = strict
        self.select = select
        self.random_state = random_state

    @property
    def discriminative_features_(self) -> np.ndarray:
        return self._features.toarray()

    @property
    def discriminative_objects_(self) -> np.ndarray:
        return self._objects.toarray()

    def _check(self) -> None:
        self._check_shares(*self._given("alpha", "beta"))
        if self.estimator is not None and not hasattr(self.estimator, "fit"):
            raise TypeError("The first argument is an estimator. Pass a number as n_clusters=.")

    def _partitioner(self) -> Any:
        if self.estimator is not None:
            return clone(self.estimator)
        if self.n_clusters is None:
            return CrossAssociations(random_state=self.random_state)
        return InformationTheoreticCoclustering(self.n_clusters, random_state=self.random_state)

    def _find(self, X: sparse.csr_array) -> Blocks:
        self.estimator_ = self._partitioner().fit(X)
        progress.report("Finding overlaps")
        ones = Incidence(X)
        binary = ones.sets.astype(np.float64)
        rows = groups(np.where(sizes(X) > 0, self.estimator_.row_labels_, -1))
        columns = groups(np.where(sizes(ones.T.sets) > 0, self.estimator_.column_labels_, -1))
        if not X.nnz:
            self._features, self._objects = rows @ ones.sets, columns @ ones.T.sets
            self.row_groups_, self.column_groups_ = rows, columns
            return Blocks.of([], X.shape)
        lift = lifts(binary, rows, columns, self.strict)
        self._features = sparse.csr_array(lift > 1) @ columns
        self._objects = sparse.csr_array(lifts(binary.T, columns, rows, self.strict) > 1) @ rows
        self.row_groups_ = rows + _joining(binary, rows, self._features, self.alpha)
        self.column_groups_ = columns + _joining(binary.T, columns, self._objects, self.beta)
        own = telling(lift)
        # A column that joined a group for the sake of other rows is no part of this co-cluster.
        earned = _joining(binary.T, own @ columns, rows, self.beta)
        blocks = Blocks(self.row_groups_, own @ columns + (own @ self.column_groups_) * earned)
        is_chosen = isinstance(self.estimator_, CrossAssociations)
        if not (self._features.nnz and (is_chosen if self.select is None else self.select)):
            return blocks.at_least(1, 1)
        blocks = blocks[sizes(self._features) > 0]
        filled = np.array([len(ones.cells(*block)) for block in blocks])
        return drop_redundant(ones, blocks, np.argsort(filled / np.maximum(blocks.areas, 1)))


def _joining(
    X: Any, members: sparse.csr_array, features: sparse.csr_array, threshold: float | None
) -> sparse.csr_array:
    """Groups × rows: whether the row has more than the threshold's share of the features."""
    shares = (features @ X.T).tocsr()
    shares.data /= np.repeat(sizes(features), sizes(shares))
    if threshold is None:
        inside, heights = (shares * members).sum(axis=1), sizes(members)
        others = (shares.sum(axis=1) - inside) / np.maximum(X.shape[0] - heights, 1)
        midway = (inside / np.maximum(heights, 1) + others) / 2
        # A long row passes any threshold, so it must also favour the features over the rest.
        overall = X.sum(axis=1)[shares.indices] / X.shape[1]
        shares.data = shares.data > np.maximum(np.repeat(midway, sizes(shares)), overall)
    else:
        shares.data = shares.data > threshold
    shares.eliminate_zeros()
    return shares
