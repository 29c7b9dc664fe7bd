"""What the estimators share: checking, the final assignment, and prediction."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from math import ceil, inf, sqrt
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from openends.cluster.assignment import Budget, assign, members_of, within
from openends.cluster.auto import MAX_CLUSTERS, Probe
from openends.cluster.points import Points, distinct
from openends.compiled import serial_blas
from openends.metrics.dissimilarity import canonical
from openends.metrics.space import PointSpace, Rows, check_memory
from openends.parameters import check_number


class NEOClustering(BaseEstimator, ABC):
    """A subclass finds k centres and says what each point costs in each. The rest is here."""

    n_clusters: int | str
    alpha: float | str
    beta: float | str
    random_state: Any

    @abstractmethod
    def _solve(self, points: Points, k: int, budget: Budget, rng: np.random.RandomState) -> None:
        """Learn the centres."""

    @abstractmethod
    def _costs(self, X: Rows) -> NDArray:
        """One row per cluster, one column per point, in double precision."""

    def fit(self, X: ArrayLike, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        """Find the clusters. A point of weight w counts as w copies of it."""
        self._check_parameters()
        rows = self._check_rows(X, reset=True)
        weights = _check_weights(sample_weight, rows.shape[0])
        rng = check_random_state(self.random_state)
        with serial_blas():
            points = self._points(rows, weights)
            if not isinstance(self.n_clusters, str):
                self._check_count(points, self.n_clusters, f"n_clusters={self.n_clusters}")
            self.n_clusters_, self.alpha_, self.beta_ = self._settle(points, rng)
            budget = Budget.of(weights, self.alpha_, self.beta_)
            if (given := budget.covered + budget.extra) < self.n_clusters_ and weights.min() == 1:
                raise ValueError(
                    f"alpha={self.alpha_:g} and beta={self.beta_:g} leave {given:g} memberships "
                    f"for {self.n_clusters_} clusters. Raise alpha, or ask for fewer clusters."
                )
            self._solve(points, self.n_clusters_, budget, rng)
            del points
            self._assign(self._costs(rows), weights, budget)
        return self

    def fit_predict(self, X: ArrayLike, y: None = None, **options: Any) -> NDArray[np.intp]:
        """Fit, and return `labels_`."""
        return self.fit(X, **options).labels_

    def predict(self, X: ArrayLike) -> NDArray[np.intp]:
        """The nearest cluster of each point, or -1 for an outlier."""
        costs = self._costs(self._new_rows(X))
        return _labels(costs, self._within(costs))

    def predict_memberships(self, X: ArrayLike) -> NDArray[np.bool_]:
        """All the clusters of each point, by the thresholds that `fit` learned.

        On the training data this is `memberships_`, except that all points tied at a threshold
        are let in. Equal rows get equal results, whatever else is in the batch.
        """
        return self._within(self._costs(self._new_rows(X))).T

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "clusterer"
        tags.input_tags.sparse = True
        return tags

    def _settle(self, points: Points, rng: np.random.RandomState) -> tuple[int, float, float]:
        """k, α and β as numbers. Those that are estimated make room for those that are given."""
        k: Any = self.n_clusters
        alpha: Any = self.alpha
        beta: Any = self.beta
        if isinstance(k, str) or isinstance(beta, str) or alpha == "auto":
            probe = Probe(self._squares(points), points.weights, 1 if k == "auto" else k, rng)
            if k == "auto":
                fewest = 1 if isinstance(alpha, str) else max(ceil(alpha + 1), 1)
                self._check_count(points, fewest, f"alpha={alpha} needs {fewest} clusters, which")
                k = probe.n_clusters(fewest, self._count_distinct(points, 2 * MAX_CLUSTERS))
            extra, outliers = probe.shares(k) if "auto" in (alpha, beta) else (0, 0)
            if isinstance(beta, str):
                beta = outliers if beta == "auto" else probe.sigma_share(k)
                beta = beta if isinstance(alpha, str) else max(beta, -alpha)
            if alpha == "auto":
                alpha = (1 + extra) * (1 - beta) - 1
        alpha = sqrt(k) - 1 if alpha == "sqrt" else max(alpha, 0 - beta)
        return int(k), float(alpha), float(beta)

    def _squares(self, points: Points) -> Callable[[NDArray, NDArray], NDArray]:
        """Squared distances between points at given positions, for the estimates."""
        return PointSpace(points.X, "sqeuclidean").between

    def _assign(self, costs: NDArray, weights: NDArray, budget: Budget) -> None:
        found = assign(costs, weights, budget)
        members, self.inertia_ = members_of(found, costs)
        everything = self.alpha_ == len(costs) - 1
        self.outlier_threshold_ = inf if everything else found.cover
        self.overlap_threshold_ = inf if everything and len(costs) > 1 else found.overlap
        if not weights.all():
            members[:, weights == 0] = self._within(costs[:, weights == 0])
        self.memberships_ = np.ascontiguousarray(members.T)
        self.labels_ = _labels(costs, members)

    def _within(self, costs: NDArray) -> NDArray[np.bool_]:
        return within(costs, self.outlier_threshold_, self.overlap_threshold_)

    def _new_rows(self, X: ArrayLike) -> Rows:
        check_is_fitted(self, "memberships_")
        return self._check_rows(X, reset=False)

    def _points(self, X: Rows, weights: NDArray) -> Points:
        limit = sqrt(np.finfo(X.dtype).max / X.shape[1]) / 1e4
        if max(X.max(), -X.min()) > limit:
            raise ValueError(f"X holds values beyond ±{limit:.0e}, too large to square. Scale it.")
        return distinct(X, weights)

    def _count_distinct(self, points: Points, enough: int) -> int:
        """The number of distinct points, or any number from `enough` up if it is no lower."""
        return len(points.weights)

    def _check_rows(self, X: ArrayLike, reset: bool) -> Rows:
        dtypes = np.float64, np.float32
        return canonical(validate_data(self, X, reset=reset, accept_sparse="csr", dtype=dtypes))

    def _check_parameters(self) -> None:
        k, alpha, beta = self.n_clusters, self.alpha, self.beta
        check_number("n_clusters", k, Integral, 1, inf, "auto")
        check_number("beta", beta, Real, 0, 1, "auto", "sigma")
        lowest = -1 if isinstance(beta, str) else 0 - beta
        check_number(
            "alpha", alpha, Real, lowest, inf if isinstance(k, str) else k - 1, "auto", "sqrt"
        )

    def _check_count(self, points: Points, k: int, subject: str) -> None:
        if (count := self._count_distinct(points, k)) < k:
            raise ValueError(
                f"{subject} is more than the {count} distinct points of X "
                f"(n_samples={len(points.position)}). Give a lower value."
            )
        check_memory(k, len(points.position), np.float64, "n_clusters", "Ask for fewer clusters.")


def _check_weights(sample_weight: ArrayLike | None, n: int) -> NDArray:
    if sample_weight is None:
        return np.ones(n)
    if isinstance(sample_weight, Real):
        sample_weight = np.full(n, sample_weight)
    weights = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, copy=True, input_name="sample_weight"
    )
    if weights.shape != (n,):
        raise ValueError(f"sample_weight has shape {weights.shape}. Give one for each of {n} rows.")
    if (weights < 0).any() or not weights.any():
        raise ValueError("sample_weight must have no negative weight, and not all weights zero.")
    return weights


def _labels(costs: NDArray, members: NDArray) -> NDArray[np.intp]:
    return np.where(members.any(axis=0), np.where(members, costs, inf).argmin(axis=0), -1)
