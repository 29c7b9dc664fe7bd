"""What every co-clusterer shares."""

from functools import cached_property
from math import inf
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, BiclusterMixin
from sklearn.utils import Tags

from openends.cocluster.blocks import Blocks, coverage
from openends.hashing.matrix import nonnegative_csr
from openends.parameters import check_number


class CoClusterer(BiclusterMixin, BaseEstimator):
    """scikit-learn's bicluster interface, over a nonnegative matrix that may be sparse.

    Empty rows and columns belong to no co-cluster.

    Attributes
    ----------
    rows_, columns_ : bool arrays of shape (n_coclusters, n_rows) and (n_coclusters, n_columns)
        Made on first use.
    blocks_ : Blocks
        The same, held sparsely.
    row_coverage_, column_coverage_ : float
        The share of rows, and of columns, that are in some co-cluster.
    """

    def fit(self, X: Any, y: None = None) -> Self:
        """Find the co-clusters of `X`."""
        self._check()
        self.blocks_ = self._find(nonnegative_csr(X, self))
        self.row_coverage_ = coverage(self.blocks_.rows)
        self.column_coverage_ = coverage(self.blocks_.columns)
        for stale in ("rows_", "columns_"):
            self.__dict__.pop(stale, None)
        return self

    @cached_property
    def rows_(self) -> NDArray[np.bool_]:
        return self.blocks_.rows.toarray()

    @cached_property
    def columns_(self) -> NDArray[np.bool_]:
        return self.blocks_.columns.toarray()

    def get_indices(self, i: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Return the row numbers and the column numbers of co-cluster `i`."""
        return self.blocks_.at(range(len(self.blocks_))[i])

    def _check(self) -> None:
        raise NotImplementedError

    def _find(self, X: sparse.csr_array) -> Blocks:
        raise NotImplementedError

    def _check_counts(self, *names: str) -> None:
        for name in names:
            check_number(name, getattr(self, name), Integral, 1, inf)

    def _check_shares(self, *names: str) -> None:
        for name in names:
            check_number(name, getattr(self, name), Real, 0, 1)

    def _given(self, *names: str) -> list[str]:
        """Those of the optional parameters that are set."""
        return [name for name in names if getattr(self, name) is not None]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags
