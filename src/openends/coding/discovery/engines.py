"""The clusterers that discovery can run on."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from openends.coding.arrays import Flags, Floats, Indices
from openends.text.vectors import Vectors

ENGINES = ("kmedoids", "kmeans", "nmf", "cocluster")
ROUNDS = 3
LOOSE = 1  # Standard deviations past the mean distance to a medoid, from which a clause is loose.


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

    A clause overlaps if a second medoid is nearer to it than clauses are to their first, on
    average. It is an outlier if its first is unusually far.
    """
    from openends.cluster.assignment import Budget, within
    from openends.cluster.medoid_solver import search_source, source_of
    from openends.cluster.points import distinct

    points, rng = distinct(vectors, weights), np.random.RandomState(seed)
    source, weights, k = source_of(points.X, "cosine"), points.weights, min(k, len(points.X))

    def search(alpha: float, beta: float, start: Indices | None) -> Any:
        budget = Budget.of(weights, alpha, beta)
        return search_source(source, weights, k, budget, start, ROUNDS, 0.0, rng)[0]

    plain = search(0, 0, None)
    nearest = plain.costs.min(0)
    usual = np.average(nearest, weights=weights)
    cut_offs = usual + LOOSE * np.average((nearest - usual) ** 2, weights=weights) ** 0.5, usual
    memberships = within(plain.costs, *cut_offs).sum(0)
    alpha, beta = np.average([memberships - 1, memberships == 0], axis=1, weights=weights)
    found = search(alpha, beta, plain.medoids)
    members = within(found.costs, *cut_offs).T[points.position]
    return Clusters(members, points.origin[found.medoids])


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
