"""Non-exhaustive, overlapping k-means."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_array

from openends.cluster.assignment import Budget
from openends.cluster.centres import CentreClustering
from openends.cluster.lloyd import Lloyd
from openends.cluster.points import Points
from openends.metrics.space import Rows, measure


class NEOKMeans(CentreClustering):
    """Clusters that may overlap and leave outliers out, each around the mean of its members.

    Minimises the summed squared distance of members to their centres, with (1 + α)n memberships
    and at most βn outliers (Whang, Hou, Gleich and Dhillon, "Non-exhaustive, Overlapping
    Clustering"). With α = β = 0 it is k-means.

    Parameters
    ----------
    n_clusters, alpha, beta, random_state, apart, n_init : as for `NEOKMedoids`
    init : array of shape (n_clusters, n_features), optional
        Centres to start from.
    max_iter : int
    tol : float
        Stop when the centres' summed squared moves are at most this share of a feature's variance.

    Attributes
    ----------
    Those of `NEOKMedoids`, without `medoid_indices_`. The objective and the two thresholds are in
    squared distances.

    Examples
    --------
    >>> X = [[0], [1], [2], [5], [8], [9], [10], [40]]
    >>> sorted(NEOKMeans(2, alpha=0, beta=1 / 8).fit(X).cluster_centers_.ravel().tolist())
    [2.0, 8.0]
    """

    def __init__(
        self,
        n_clusters: int | str = "auto",
        alpha: float | str = 0.0,
        beta: float | str = 0.0,
        random_state: Any = 0,
        *,
        apart: bool | str = "auto",
        init: ArrayLike | None = None,
        n_init: int | str = "auto",
        max_iter: int = 300,
        tol: float = 1e-4,
    ) -> None:
        self.n_clusters = n_clusters
        self.alpha = alpha
        self.beta = beta
        self.random_state = random_state
        self.apart = apart
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol

    def transform(self, X: ArrayLike) -> NDArray:
        """The distance of each point to each centre."""
        return np.sqrt(super().transform(X))

    def _solve(self, points: Points, k: int, budget: Budget, rng: np.random.RandomState) -> None:
        budget = self._search_budget(budget)
        start = None if self.init is None else check_array(self.init, input_name="init")
        if start is not None and start.shape != (k, points.X.shape[1]):
            raise ValueError(f"init must have shape {(k, points.X.shape[1])}, not {start.shape}.")
        lloyd = Lloyd(points.X, points.weights, k)

        def run() -> tuple[NDArray, float, int]:
            centres = lloyd.seeds(k, budget, rng) if start is None else start
            return lloyd.run(centres, budget, self.max_iter, self.tol)

        self.cluster_centers_ = self._best_run(run, 10_000 // len(points.weights))

    def _costs(self, X: Rows) -> NDArray:
        return measure(X, self.cluster_centers_, "sqeuclidean")
