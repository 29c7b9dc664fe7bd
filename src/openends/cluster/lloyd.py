"""Lloyd's iteration with the NEO assignment step."""

from functools import partial
from math import inf

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from openends import progress
from openends.bits import count_bits, flag_room, packed
from openends.cluster.assignment import (
    SAMPLE,
    Budget,
    Offers,
    Pairs,
    accept,
    guess_overlap,
    headroom,
)
from openends.cluster.seeding import draw, favour, seed
from openends.compiled import in_threads, kernel, spans
from openends.metrics.space import PointSpace, Rows, squared_norms


class Lloyd:
    """Weighted points, prepared for any number of runs. Dense points are centred in place."""

    def __init__(self, X: Rows, weights: NDArray, k: int) -> None:
        self._sparse = sparse.issparse(X)
        # Far from the origin, |a|² + |b|² - 2ab loses its digits.
        self._origin = 0 if self._sparse else X[:: len(weights) // 256 + 1].mean(axis=0)
        self._X = X if self._sparse else np.ascontiguousarray(np.subtract(X, self._origin, out=X))
        self._weights, self._norms = weights, squared_norms(self._X)
        self._tiles = [(span, self._X[span]) for span in spans(len(weights), max(2**17 // k, 512))]

    def seeds(self, k: int, budget: Budget, rng: np.random.RandomState) -> NDArray:
        """Greedy k-means++ on a sample."""
        sample, stand_in = draw(self._weights, max(3000, 30 * k), rng, favour(self._norms))
        chosen = seed(PointSpace(self._X[sample], "sqeuclidean").between, stand_in, k, budget, rng)
        return self._rows(sample[chosen]) + self._origin

    def run(
        self, centres: NDArray, budget: Budget, max_iter: int, tol: float
    ) -> tuple[NDArray, float, int]:
        """Returns the centres, the last objective and the number of iterations."""
        k, weights = len(centres), self._weights
        centres = np.subtract(centres, self._origin, dtype=np.float64)
        sample = slice(None, None, len(weights) // SAMPLE + 1)
        ceiling = guess_overlap(PointSpace(self._X[sample], "sqeuclidean").to(centres), budget)
        enough = tol * float(self._norms @ weights) / budget.total / centres.shape[1]
        owner, shares = np.zeros(len(weights), np.int32), np.zeros(len(weights))
        sums = np.zeros((k, centres.shape[1] + 1))  # The last column sums the weights.
        for iteration in range(1, max_iter + 1):
            progress.report("Clustering", iteration)
            found = accept(partial(self._offers, centres), weights, budget, ceiling)
            moved = np.flatnonzero((found.owner != owner) | (found.shares != shares))
            sums += self._sums(Pairs(found.owner[moved], moved, found.shares[moved]), k)
            if iteration > 1:
                sums -= self._sums(Pairs(owner[moved], moved, shares[moved]), k)
            owner, shares, ceiling = found.owner, found.shares, headroom(found.overlap)
            totals = sums + self._sums(found.extra, k)
            empty = totals[:, -1] <= 1e-12 * budget.total
            old, centres = centres, totals[:, :-1] / np.where(empty, 1, totals[:, -1])[:, None]
            if empty.any():  # Restart these at the members that are served worst.
                misfit = np.where(shares > 0, self._offers(old, -inf).first, -inf)
                centres[empty] = self._rows(misfit.argsort()[::-1][: empty.sum()])
            if ((centres - old) ** 2).sum() <= enough:
                break
        return (centres + self._origin).astype(self._X.dtype), found.objective, iteration

    def _offers(self, centres: NDArray, ceiling: float) -> Offers:
        """Works on tiles that stay in the cache, and never holds all the distances."""
        dtype = self._X.dtype
        doubled, sizes = (-2 * centres).astype(dtype), (centres**2).sum(axis=1).astype(dtype)
        owner, first = np.empty(len(self._weights), np.int32), np.empty(len(self._weights), dtype)
        columns = np.ascontiguousarray(doubled.T) if self._sparse else None
        top = dtype.type(ceiling)

        def work(tile: tuple[slice, Rows]) -> list[NDArray]:
            span, X = tile
            costs = doubled @ X.T if columns is None else np.ascontiguousarray((X @ columns).T)
            most = _nearest(costs, sizes, self._norms[span], top, owner[span], first[span])
            out = tuple(np.empty(most, kind) for kind in (np.int32, np.intp, dtype))
            size = most and _others(costs, owner[span], top, span.start, flag_room(X.shape[0]), out)
            return [part[:size] for part in out]

        parts = zip(*in_threads(work, self._tiles), strict=True)
        return Offers(owner, first, *map(np.concatenate, parts))

    def _sums(self, pairs: Pairs, k: int) -> NDArray:
        """Each cluster's weighted sum of points, and of weights."""
        clusters, points, shares = pairs
        if self._sparse:
            members = sparse.csr_array((shares, (clusters, points)), shape=(k, len(self._weights)))
            return np.column_stack([(members @ self._X).toarray(), members.sum(axis=1)])

        def work(span: slice) -> NDArray:
            sums = np.zeros((k, self._X.shape[1] + 1))
            _add_rows(self._X, clusters[span], points[span], shares[span], sums)
            return sums

        size = max(2**20 // self._X.shape[1], 16 * k, len(points) // 64)
        return sum(in_threads(work, spans(len(points), size)), np.zeros((k, self._X.shape[1] + 1)))

    def _rows(self, points: NDArray) -> NDArray:
        return self._X[points].toarray() if self._sparse else self._X[points]


@kernel
def _nearest(
    costs: NDArray, sizes: NDArray, norms: NDArray, ceiling: float, owner: NDArray, first: NDArray
) -> int:
    """Finish the squared distances from -2ab, and find the least, in loops that vectorise.

    Returns how many are up to `ceiling`.
    """
    count = np.int32(0)
    for i in range(len(owner)):
        owner[i], first[i] = 0, inf
    for j in range(len(costs)):
        row, size, cluster = costs[j], sizes[j], np.int32(j)
        for i in range(len(owner)):
            cost, low = row[i] + size + norms[i], first[i]
            row[i] = cost
            owner[i] = max(owner[i], np.int32(cluster * (cost < low)))
            first[i] = cost if cost < low else low
            count = np.int32(count + (cost <= ceiling))
    return int(count)


@kernel
def _others(
    costs: NDArray,
    owner: NDArray,
    ceiling: float,
    offset: int,
    room: tuple[NDArray, NDArray],
    out: tuple[NDArray, ...],
) -> np.uintp:
    """List the clusters, points and costs up to `ceiling`, other than a point and its owner."""
    flags, eights = room
    clusters, points, found = out
    size = np.uintp(0)
    for j in range(len(costs)):
        row, cluster = costs[j], np.int32(j)
        for i in range(len(row)):
            flags[i] = (row[i] <= ceiling) & (owner[i] != cluster)
        for start in range(0, len(row), 64):
            word = packed(eights, start)
            while word:
                point = start + count_bits(~word & word - 1)
                word &= word - 1
                clusters[size], points[size], found[size] = j, point + offset, row[np.uintp(point)]
                size += np.uintp(1)
    return size


@kernel
def _add_rows(
    X: NDArray, clusters: NDArray, points: NDArray, shares: NDArray, sums: NDArray
) -> None:
    for pair in range(len(points)):
        row, total, share = X[points[pair]], sums[clusters[pair]], shares[pair]
        for column in range(len(row)):
            total[column] += share * row[column]
        total[len(row)] += share
