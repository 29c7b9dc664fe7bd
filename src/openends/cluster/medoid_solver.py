"""The tuned solver for neo-k-medoids: on a matrix if there is one, or else on rows as needed."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from openends import progress
from openends.cluster.assignment import Budget, assign
from openends.cluster.seeding import draw, favour, seed
from openends.cluster.swaps import Search
from openends.metrics.space import Metric, PointSpace, Rows, check_memory

MAX_ITER = 300
MATRIX_POINTS = 3000
"""The most points for which all dissimilarities are computed."""
SAMPLE = 2000
"""Beyond that, the search starts on this many points, or on more for many clusters."""
LEAST_GAIN = 1e-4
"""There, a round must lower the objective by this share to be worth another."""
POOL = 2**26
"""The most dissimilarities of candidates that are held at once."""


def source_of(X: Rows, metric: Metric) -> PointSpace | NDArray:
    """All the dissimilarities if they are few, or else the means to compute them."""
    space = PointSpace(X, metric)
    return space.between(slice(None)) if len(space) <= MATRIX_POINTS else space


def search_source(source: PointSpace | NDArray, *arguments: Any) -> tuple[Search, int]:
    """`search_space` or `search_matrix`, whichever suits."""
    if isinstance(source, PointSpace):
        return search_space(source, *arguments)
    return search_matrix(source, *arguments)


def search_matrix(
    rows: NDArray,
    weights: NDArray,
    k: int,
    budget: Budget,
    start: NDArray | None,
    max_iter: int,
    tol: float,
    rng: np.random.RandomState,
) -> tuple[Search, int]:
    """Swap until no swap helps. `rows[m, i]` is the dissimilarity of point i to medoid m.

    Each round works through a short list of candidates, and then screens all for the next list.
    """
    medoids = seed(rows.__getitem__, weights, k, budget, rng) if start is None else start
    search = Search(medoids, rows[medoids], weights, budget)
    names, live = np.arange(len(rows)), np.flatnonzero(weights)
    size = max(len(live) // 8, 4 * k, 32)
    for rounds in range(1, max_iter + 1):
        progress.report("Clustering", rounds)
        before = search.objective
        scores = search.scores(rows, live)
        order, hopeful = live[scores.argsort(kind="stable")], np.count_nonzero(scores < 0)
        if hopeful:
            search.descend(rows, names, order[:size])
        if search.objective == before and hopeful > size:
            search.descend(rows, names, order[size:hopeful])
        if before - search.objective <= tol * abs(before):
            break
    return search, rounds


def search_space(
    space: PointSpace,
    weights: NDArray,
    k: int,
    budget: Budget,
    start: NDArray | None,
    max_iter: int,
    tol: float,
    rng: np.random.RandomState,
) -> tuple[Search, int]:
    """Solve a sample, then try the most central points of each cluster against all points."""
    n = len(space)
    central = np.empty(0, np.intp)
    if start is None:
        sample, stand_in = draw(weights, max(SAMPLE, min(50 * k, 8000), 2 * k), rng)
        check_memory(len(sample), len(sample), space.dtype, "n_clusters", "Ask for fewer clusters.")
        rows, share = space.between(sample, sample), budget.scaled(stand_in.sum())
        small, _ = search_matrix(rows, stand_in, k, share, None, max_iter, 1e-3, rng)
        scores = small.scores(rows, np.arange(len(sample)))
        start, central = sample[small.medoids], sample[scores.argsort()[: 6 * k]]
        del rows
    search = Search(start, space.between(start), weights, budget)
    for rounds in range(1, max_iter + 1):
        progress.report("Clustering", rounds)
        before = search.objective
        far, _ = draw(weights, 16, rng, favour(search.costs.min(axis=0)))
        pool = np.unique(np.concatenate([central, far, *_central_points(space, search, rng)]))
        for names in np.array_split(rng.permutation(pool), -(-len(pool) * n // POOL)):
            rows = space.between(names)
            order = search.scores(rows, np.arange(len(names))).argsort(kind="stable")
            search.descend(rows, names, order, LEAST_GAIN / k)
            del rows
        if before - search.objective <= max(tol, LEAST_GAIN) * abs(before):
            break
    return search, rounds


def _central_points(space: PointSpace, search: Search, rng: np.random.RandomState) -> list[NDArray]:
    """The members of each cluster that are nearest to a sample of it: the paper's Ξ, estimated."""
    found = assign(search.costs, search.weights, search.budget).pairs()
    best = []
    for j in np.unique(found.clusters):
        members, shares = found.points[found.clusters == j], found.shares[found.clusters == j]
        pool = members
        for judges, kept in ((128, 64), (1024, 8)):  # A rough cut of all, then a careful one.
            sample, stand_in = draw(shares, judges, rng)
            sums = space.between(pool, members[sample]) @ stand_in
            pool = pool[sums.argsort()[:kept]]
        best.append(pool)
    return best
