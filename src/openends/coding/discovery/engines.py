"""The clusterers that discovery can run on."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from openends.coding.arrays import Flags, Floats
from openends.text.vectors import Vectors

ENGINES = ("kmedoids", "kmeans", "nmf", "cocluster")


class Groups(NamedTuple):
    members: Flags
    """Clauses × groups."""
    words: Flags | None = None
    """Vocabulary × groups, where the engine finds words too."""


def cluster(
    engine: Any, vectors: Vectors, words: sparse.csr_array, weights: Floats, k: int, seed: int
) -> Groups:
    """Groups, none empty, by vectors or, for NMF and co-clusterers, by words."""
    if engine in (None, "kmedoids"):
        from openends.cluster.medoid_solver import plain_kmedoids

        return _filled(plain_kmedoids(vectors, weights, k, "cosine", seed))
    from sklearn.base import BiclusterMixin, clone
    from sklearn.utils import get_tags
    from sklearn.utils.validation import has_fit_parameter

    model = _named(engine) if isinstance(engine, str) else clone(engine)
    wanted = {"n_clusters": k, "random_state": seed}
    settings = model.get_params()
    model.set_params(**{n: wanted[last] for n in settings if (last := n.split("__")[-1]) in wanted})
    if isinstance(model, BiclusterMixin):
        found = model.fit(words).rows_.any(1)
        return Groups(model.rows_[found].T, model.columns_[found].T)
    extra = {"sample_weight": weights} if has_fit_parameter(model, "sample_weight") else {}
    model.fit(words if get_tags(model).input_tags.positive_only else vectors, **extra)
    if hasattr(model, "memberships_"):
        return _filled(model.memberships_)
    return _filled(model.labels_[:, None] == np.arange(model.labels_.max() + 1))


def _filled(members: Flags) -> Groups:
    return Groups(members[:, members.any(0)])


def _named(name: str) -> Any:
    if name == "cocluster":
        from openends.cocluster import BlockValueDecomposition, OverlappingPatternSearch

        return OverlappingPatternSearch(BlockValueDecomposition())
    from openends import cluster

    return cluster.NEOKMeans() if name == "kmeans" else cluster.OverlappingNMF(alpha=0.0, beta=0.0)
