"""The clusterers that discovery can run on."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from openends.coding.arrays import Flags, Floats, Indices
from openends.text.vectors import Vectors

ENGINES = ("kmedoids", "kmeans", "nmf", "cocluster")
SEARCHED = 2500  # The medoids are sought among this many of the first clauses.
PILOT, ROUNDS = 1, 2  # Rounds of swaps: of the plain search, and of the one that follows.
LOOSE = 0.8  # The radius lies this many standard deviations past the mean distance to a medoid.


class Clusters(NamedTuple):
    members: Flags
    """Clauses × groups."""
    medoids: Indices
    """The clause at the centre of each group."""
    words: Flags | None = None
    """Vocabulary × groups, where the engine finds words too."""


def cluster(
    engine: Any, vectors: Vectors, words: sparse.csr_array, weights: Floats, k: int, seed: int
) -> Clusters:
    """At most `k` groups, by vectors or, for NMF and co-clusterers, by words."""
    if engine in (None, "kmedoids"):
        return neo_kmedoids(vectors, weights.astype(float), k, seed)
    from sklearn.base import BiclusterMixin, clone
    from sklearn.utils import get_tags
    from sklearn.utils.validation import has_fit_parameter

    model = _named(engine) if isinstance(engine, str) else clone(engine)
    wanted = {"n_clusters": min(k, len(np.unique(vectors, axis=0))), "random_state": seed}
    settings = model.get_params()
    model.set_params(**{n: wanted[last] for n in settings if (last := n.split("__")[-1]) in wanted})
    if isinstance(model, BiclusterMixin):
        return _around(vectors, weights, model.fit(words).rows_.T, model.columns_.T)
    extra = {"sample_weight": weights} if has_fit_parameter(model, "sample_weight") else {}
    model.fit(words if get_tags(model).input_tags.positive_only else vectors, **extra)
    if hasattr(model, "memberships_"):
        return _around(vectors, weights, model.memberships_)
    return _around(vectors, weights, model.labels_[:, None] == np.arange(model.labels_.max() + 1))


def neo_kmedoids(vectors: Vectors, weights: Floats, k: int, seed: int) -> Clusters:
    """Neo-k-medoids, with the overlap and the outliers that a plain k-medoids shows.

    Its distances give a radius. Clauses within that of no medoid set the share of outliers, and
    those within that of several set the overlap.
    """
    from openends.cluster.assignment import Budget
    from openends.cluster.medoid_solver import search_matrix
    from openends.cluster.points import distinct

    points, rng = distinct(vectors[:SEARCHED], weights[:SEARCHED]), np.random.RandomState(seed)
    distances, weights = -points.X @ points.X.T, points.weights
    distances += 1

    def search(alpha: float, beta: float, start: Indices | None, rounds: int) -> Indices:
        budget = Budget.of(weights, alpha, beta)
        found, _ = search_matrix(
            distances, weights, min(k, len(weights)), budget, start, rounds, 0, rng
        )
        return found.medoids

    plain = search(0, 0, None, PILOT)
    nearest = distances[plain].min(0)
    usual = np.average(nearest, weights=weights)
    radius = usual + LOOSE * np.average((nearest - usual) ** 2, weights=weights) ** 0.5 + 1e-3
    memberships = (distances[plain] <= radius).sum(0)
    alpha, beta = np.average([memberships - 1, memberships == 0], axis=1, weights=weights)
    medoids = points.origin[search(alpha, beta, plain, ROUNDS)]
    return Clusters(1 - vectors @ vectors[medoids].T <= radius, medoids)


def _around(
    vectors: Vectors, weights: Floats, members: Flags, words: Flags | None = None
) -> Clusters:
    """Those of the groups that have members, each with its medoid."""
    filled = members.any(0)
    members = members[:, filled]
    central = np.where(members, vectors @ ((members.T * weights) @ vectors).T, -np.inf)
    return Clusters(members, central.argmax(0), None if words is None else words[:, filled])


def _named(name: str) -> Any:
    if name == "cocluster":
        from openends.cocluster import BlockValueDecomposition, OverlappingPatternSearch

        return OverlappingPatternSearch(BlockValueDecomposition())
    from openends import cluster

    return cluster.NEOKMeans() if name == "kmeans" else cluster.OverlappingNMF(alpha=0.0, beta=0.0)
