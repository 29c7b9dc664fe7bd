"""Non-exhaustive, overlapping k-medoids."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.utils import Tags

from openends.cluster.assignment import Budget
from openends.cluster.centres import CentreClustering
from openends.cluster.medoid_solver import MAX_ITER, search_source, source_of
from openends.cluster.paper import search_paper
from openends.cluster.points import Points
from openends.metrics.dissimilarity import check_square
from openends.metrics.space import Metric, PointSpace, Rows, check_memory, check_metric, measure


class NEOKMedoids(CentreClustering):
    """Clusters that may overlap and leave outliers out, each around one of the points.

    Minimises the summed dissimilarity of members to their medoids, with (1 + α)n memberships and
    at most βn outliers (Kerstens, "Non-Exhaustive, Overlapping k-medoids for Document
    Clustering"). With α = β = 0 it is k-medoids.

    Parameters
    ----------
    n_clusters : int or "auto"
    alpha : float from -beta to n_clusters - 1, "auto" or "sqrt"
        Memberships per point, less one. -beta gives outliers without overlap.
    beta : float from 0 to 1, "auto" or "sigma"
        The largest share of points that may be in no cluster.
    metric : str or function of two rows
        One of `openends.metrics.METRICS`, or "precomputed". Then `X[i, j]` is the dissimilarity
        of point i to medoid j, and need not be symmetric, or zero where i = j.
    random_state : int, RandomState or None
    method : "tuned" or "paper"
        "paper" is the published algorithm: it holds all n × n dissimilarities and stalls early.
    apart : bool or "auto"
        Place the centres as if there were no overlap, and add it afterwards. The objective is then
        higher, but no two centres crowd on one cluster. "auto" does so only if `alpha` is "auto".
    init : k row numbers, optional
        Medoids to start from.
    n_init : int or "auto"
        Starts, of which the best is kept. "auto" is one, or up to ten on a few hundred points.
    max_iter : int
        The most rounds of swaps, or the most swaps for the paper's method.
    tol : float
        Stop when a round lowers the objective by no more than this share of it.

    Attributes
    ----------
    memberships_ : bool array of shape (n_samples, n_clusters)
    labels_ : the nearest cluster of each point, or -1 for an outlier
    medoid_indices_ : the row number of each medoid
    cluster_centers_ : the medoids' rows, or None for a precomputed matrix
    inertia_ : the objective
    outlier_threshold_ : the highest dissimilarity at which a point joins its nearest cluster
    overlap_threshold_ : the highest at which it joins any other
    n_clusters_, alpha_, beta_ : the values used
    n_iter_ : the rounds that the best start took

    Examples
    --------
    >>> X = [[0], [1], [2], [5], [8], [9], [10], [40]]
    >>> model = NEOKMedoids(2, alpha=0, beta=1 / 8).fit(X)
    >>> model.memberships_.sum(axis=1).tolist()
    [1, 1, 1, 2, 1, 1, 1, 0]
    """

    def __init__(
        self,
        n_clusters: int | str = "auto",
        alpha: float | str = 0.0,
        beta: float | str = 0.0,
        metric: Metric = "euclidean",
        random_state: Any = 0,
        *,
        method: str = "tuned",
        apart: bool | str = "auto",
        init: ArrayLike | None = None,
        n_init: int | str = "auto",
        max_iter: int = MAX_ITER,
        tol: float = 0.0,
    ) -> None:
        self.n_clusters = n_clusters
        self.alpha = alpha
        self.beta = beta
        self.metric = metric
        self.random_state = random_state
        self.method = method
        self.apart = apart
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol

    @property
    def _precomputed(self) -> bool:
        return isinstance(self.metric, str) and self.metric == "precomputed"

    def _solve(self, points: Points, k: int, budget: Budget, rng: np.random.RandomState) -> None:
        budget = self._search_budget(budget)
        n, weights, start = len(points.weights), points.weights, self._start(points, k)
        source: Any
        if self._precomputed:
            source = _by_medoid(points.X)
        elif self.method == "paper":
            check_memory(n, n, points.X.dtype, "method='paper'", "Use method='tuned'.")
            source = PointSpace(points.X, self.metric).between(slice(None))
        else:
            source = source_of(points.X, self.metric)

        def run() -> tuple[NDArray, float, int]:
            if self.method == "paper":
                drawn = rng.choice(n, k, replace=False, p=weights / weights.sum())
                medoids = drawn if start is None else start
                return search_paper(source, weights, medoids, budget, self.max_iter, self.tol)
            limits = self.max_iter, self.tol
            search, rounds = search_source(source, weights, k, budget, start, *limits, rng)
            return search.medoids, search.objective, rounds

        medoids = self._best_run(run, 200_000 // n**2)
        self.medoid_indices_ = points.origin[medoids]
        self.cluster_centers_ = None if self._precomputed else points.X[medoids]

    def _costs(self, X: Rows) -> NDArray:
        if self._precomputed:
            return np.ascontiguousarray(X[:, self.medoid_indices_].T, np.float64)
        return measure(X, self.cluster_centers_, self.metric)

    def _squares(self, points: Points) -> Callable[[NDArray, NDArray], NDArray]:
        if self._precomputed:
            lowest = min(points.X.min(), 0)
            return lambda centres, others: (points.X.T[np.ix_(centres, others)] - lowest) ** 2
        space = PointSpace(points.X, self.metric)
        return space.between if space.is_squared else lambda *pair: space.between(*pair) ** 2

    def _start(self, points: Points, k: int) -> NDArray | None:
        if self.init is None:
            return None
        rows = np.asarray(self.init)
        if rows.shape == (k,) and np.isin(rows, np.flatnonzero(points.position >= 0)).all():
            start = points.position[rows.astype(np.intp)]
            if len(set(start)) == k:
                return start
        raise ValueError(f"init must be the row numbers of {k} distinct points that have weight.")

    def _points(self, X: Rows, weights: NDArray) -> Points:
        if not self._precomputed:
            return super()._points(X, weights)
        check_square(X)
        rows = np.arange(len(X))
        return Points(X, weights, rows, np.where(weights > 0, rows, -1))

    def _count_distinct(self, points: Points, enough: int) -> int:
        if not self._precomputed:
            return super()._count_distinct(points, enough)
        seen = set()
        for point in np.flatnonzero(points.weights):
            seen.add(hash((points.X[point] + 0).tobytes() + (points.X[:, point] + 0).tobytes()))
            if len(seen) == enough:
                break
        return len(seen)

    def _check_rows(self, X: ArrayLike, reset: bool) -> Rows:
        if self._precomputed and sparse.issparse(X):
            check_square(X)
        return super()._check_rows(X, reset)

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if not self._precomputed:
            check_metric(self.metric)
        if self.method not in ("tuned", "paper"):
            raise ValueError(f"method must be 'tuned' or 'paper'. Got {self.method!r}.")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self._precomputed
        tags.input_tags.sparse = not self._precomputed
        tags.input_tags.positive_only = self.metric == "kl"
        return tags


def _by_medoid(matrix: NDArray) -> NDArray:
    """The transpose, with contiguous rows. Only an asymmetric matrix in C order is copied."""
    if not matrix.flags.f_contiguous:
        probe = np.random.default_rng(0).random(len(matrix), matrix.dtype)
        tolerance = 50 * np.finfo(matrix.dtype).eps
        if np.allclose(matrix @ probe, probe @ matrix, rtol=tolerance, atol=0):
            return np.ascontiguousarray(matrix)
        check_memory(
            len(matrix), len(matrix), matrix.dtype, "metric='precomputed'", "Use Fortran order."
        )
    return np.ascontiguousarray(matrix.T)
