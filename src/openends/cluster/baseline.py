"""Random clusters, to show what a score is worth."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from openends.cluster.assignment import Budget
from openends.cluster.base import NEOClustering
from openends.cluster.points import Points, fingerprints, scramble
from openends.metrics.space import Rows


class RandomClusters(NEOClustering):
    """The paper's baseline: (1 + α)n memberships drawn at random, with at most βn outliers.

    The draws are a hash of the row and the seed, so `predict` agrees with `fit`, and equal rows
    go together. Parameters and attributes are those that all the estimators share.

    >>> RandomClusters(3, alpha=0.5).fit([[row] for row in range(10)]).memberships_.sum().item()
    15
    """

    def __init__(
        self,
        n_clusters: int | str = "auto",
        alpha: float | str = 0.0,
        beta: float | str = 0.0,
        random_state: Any = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.alpha = alpha
        self.beta = beta
        self.random_state = random_state

    def _solve(self, points: Points, k: int, budget: Budget, rng: np.random.RandomState) -> None:
        self.keys_ = rng.randint(2**64, size=k, dtype=np.uint64)

    def _costs(self, X: Rows) -> NDArray:
        return scramble(scramble(self.keys_[:, None] ^ fingerprints(X))) / 2.0**64
