"""Non-negative matrix factorisation, cut into clusters."""

from collections.abc import Callable, Sequence
from math import inf
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, check_non_negative

from openends.cluster.assignment import Budget
from openends.cluster.base import NEOClustering
from openends.cluster.points import Points
from openends.compiled import kernel, serial_blas
from openends.metrics.space import PointSpace, Rows, check_memory
from openends.parameters import check_number


class OverlappingNMF(ClassNamePrefixFeaturesOutMixin, TransformerMixin, NEOClustering):
    """scikit-learn's NMF, with the strongest loadings taken as memberships.

    Each component is scaled to length 1, so that loadings can be compared between clusters. Then
    the NEO assignment step keeps (1 + α)n of them and leaves out at most βn points.

    Parameters
    ----------
    n_clusters, alpha, beta, random_state : as for `NEOKMedoids`
    max_iter : int

    Attributes
    ----------
    components_ : array of shape (n_clusters, n_features)
    memberships_, labels_, n_clusters_, alpha_, beta_, n_iter_ : as for `NEOKMedoids`
    inertia_, outlier_threshold_, overlap_threshold_ : likewise, with minus the loading as the cost

    Examples
    --------
    >>> counts = [[3, 1, 0, 0], [2, 1, 0, 0], [0, 0, 1, 4], [3, 1, 1, 4]]
    >>> model = OverlappingNMF(2, alpha=0.25).fit(counts)
    >>> sorted(model.top_terms(["price", "fees", "rude", "staff"], 2))
    [['price', 'fees'], ['staff', 'rude']]
    """

    def __init__(
        self,
        n_clusters: int | str = "auto",
        alpha: float | str = 0.0,
        beta: float | str = 0.0,
        random_state: Any = 0,
        *,
        max_iter: int = 500,
    ) -> None:
        self.n_clusters = n_clusters
        self.alpha = alpha
        self.beta = beta
        self.random_state = random_state
        self.max_iter = max_iter

    def transform(self, X: ArrayLike) -> NDArray:
        """The loading of each point on each cluster."""
        rows = self._new_rows(X)
        return np.abs(self._costs(rows)).T.astype(rows.dtype)

    def top_terms(self, terms: Sequence[str] | None = None, n: int = 5) -> list[list[str]]:
        """Labels: each cluster's heaviest features, by `terms` or by the names seen in `fit`."""
        check_is_fitted(self, "components_")
        if terms is None:
            unnamed = [f"x{column}" for column in range(self.n_features_in_)]
            terms = getattr(self, "feature_names_in_", unnamed)
        if len(terms) != self.n_features_in_:
            raise ValueError(f"terms must name {self.n_features_in_} features, not {len(terms)}.")
        return [
            [str(terms[term]) for term in (-row).argsort(kind="stable")[:n] if row[term] > 0]
            for row in self.components_
        ]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    @property
    def _n_features_out(self) -> int:
        return self.n_clusters_

    def _solve(self, points: Points, k: int, budget: Budget, rng: np.random.RandomState) -> None:
        from sklearn.decomposition import NMF

        X = points.X
        check_memory(k, X.shape[1], X.dtype, "n_clusters", "Ask for fewer clusters.")
        # In a sum of squares, w copies of a row count as the row times √w.
        scaled = sparse.diags_array(np.sqrt(points.weights).astype(X.dtype)) @ X
        init = "nndsvd" if k <= min(X.shape) and X.max() > 0 else "random"
        model = NMF(k, init=init, max_iter=self.max_iter, random_state=rng).fit(scaled)
        lengths = np.linalg.norm(model.components_, axis=1)
        self.components_ = model.components_ / np.where(lengths > 0, lengths, 1)[:, None]
        self.n_iter_ = model.n_iter_

    def _costs(self, X: Rows) -> NDArray:
        components = self.components_.astype(np.float64)
        with serial_blas():
            gram, products = components @ components.T, np.ascontiguousarray(X @ components.T)
        loadings = np.zeros(products.shape)
        _least_squares(gram, products, loadings)
        return np.ascontiguousarray(-loadings.T)

    def _squares(self, points: Points) -> Callable[[NDArray, NDArray], NDArray]:
        return PointSpace(points.X, "cosine").between

    def _check_rows(self, X: ArrayLike, reset: bool) -> Rows:
        rows = super()._check_rows(X, reset)
        check_non_negative(rows, "OverlappingNMF as X")
        return rows

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_number("max_iter", self.max_iter, Integral, 1, inf)


@kernel
def _least_squares(gram: NDArray, products: NDArray, loadings: NDArray) -> None:
    """Non-negative loadings, by coordinate descent. `products` ends up as the residuals.

    Each row converges on its own. `NMF.transform` stops by the whole batch, so a point's loadings
    would depend on its neighbours.
    """
    for i in range(len(products)):
        for _ in range(1000):
            moved = size = 0.0
            for j in range(len(gram)):
                step = max(products[i, j], -loadings[i, j])
                if step != 0:
                    loadings[i, j] += step
                    for other in range(len(gram)):
                        products[i, other] -= step * gram[j, other]
                moved += abs(step)
                size += loadings[i, j]
            if moved <= 1e-11 * size:
                break
