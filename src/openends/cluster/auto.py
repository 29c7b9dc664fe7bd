"""Estimates of k, α and β from the data.

They rest on one model: a point lies near the mean of its cluster or, if it is in several, near
the average of their means; an outlier lies near neither. Distances to means follow from the
dissimilarities to a sample alone, so the same estimates serve every metric.
"""

from collections.abc import Callable
from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from openends import progress
from openends.cluster.assignment import Budget
from openends.cluster.medoid_solver import search_matrix
from openends.cluster.seeding import draw
from openends.compiled import spans
from openends.metrics.silhouettes import silhouette

SAMPLE = 1000
MAX_CLUSTERS = 60
TRIM = 0.1
"""The share of points that is kept from pulling on the means."""
FENCE = 3.5
"""Robust standard deviations beyond which a point is an outlier."""
CLEAR_BEND = 0.12
"""The depth of a bend, as a share of the curve's fall, that marks separate clusters."""
CLEAR_LEAD = 0.1
"""Without such a bend, the lead in silhouette that speaks for fewer clusters."""


class Fit(NamedTuple):
    """How well a set of means explains each point, in squared distances."""

    owner: NDArray
    alone: NDArray
    """To the nearest mean."""
    mixed: NDArray
    """To the best average of the nearest means."""
    parts: NDArray
    """The number of means in that average."""


class Probe:
    """Rough clusterings of a sample. `squares(centres, points)` gives squared distances."""

    def __init__(
        self,
        squares: Callable[[NDArray, NDArray], NDArray],
        weights: NDArray,
        k: int,
        rng: np.random.RandomState,
    ) -> None:
        self._squares, self._all, self._rng = squares, weights, rng
        live = np.flatnonzero(weights)
        sample, self._weights = draw(weights[live], max(SAMPLE, min(10 * k, 5000), k), rng)
        self._sample = live[sample]
        whole = (self._weights == self._weights.round()).all()
        self._copy = 1 if whole else self._weights.min()  # The weight of one observation.
        self._matrix = self._rows(self._sample)
        np.fill_diagonal(self._matrix, 0)

    def n_clusters(self, fewest: int, most: int) -> int:
        """The k at which the error stops falling fast.

        Separate clusters bend the curve of log error against log k. Small or close ones hardly do,
        but they show in the silhouette. With neither sign, as with most texts, this is the point
        of diminishing returns in k itself.
        """
        top = min(most, MAX_CLUSTERS, max(round(self._weights.sum() / self._copy / 3), 1))
        if top <= fewest:
            return fewest
        fits: dict[int, Fit] = {}

        def bend(candidates: NDArray) -> tuple[int, bool]:
            for k in sorted(set(candidates.tolist()) - set(fits)):
                progress.report("Choosing the number of clusters", len(fits))
                _, fits[k] = self._best(k)
            ks = np.array(sorted(fits))
            curve = np.array([self._error(fits[k]) for k in ks])
            if curve.min() >= curve[0] * (1 - 1e-6):
                return 1, True
            curve = np.log(np.maximum(np.minimum.accumulate(curve), 1e-3 * curve[0]))
            depths = [np.interp(x, x[[0, -1]], curve[[0, -1]]) - curve for x in (np.log(ks), ks)]
            clear = depths[0].max() > CLEAR_BEND * (curve[0] - curve[-1])
            at = depths[0 if clear else 1].argmax() if depths[1].max() > 0 else -1
            return int(ks[at]), clear

        rough, _ = bend(np.geomspace(1, top, 32).round().astype(int))
        k, clear = bend(np.arange(max(rough - 3, 1), min(rough + 3, top) + 1))
        if not clear:
            distances = np.sqrt(self._matrix)
            widths = {
                n: silhouette(distances, fits[n].owner, "precomputed") for n in fits if n <= k
            }
            widths[k] += CLEAR_LEAD
            k = max(widths, key=widths.__getitem__)
        return max(k, fewest)

    def shares(self, k: int) -> tuple[float, float]:
        """The extra memberships for each point that is no outlier, and the share of outliers."""
        fit = self._explain_all(self._best(k)[0])
        distances = np.sqrt(fit.mixed)
        middle = self._quantile(distances, 0.5, self._all)
        spread = 1.4826 * self._quantile(np.abs(distances - middle), 0.5, self._all)
        if spread <= 1e-6 * distances.max():  # Most points are alike, as with copies.
            spread = self._deviation(distances)
        inside = self._all * (distances <= middle + FENCE * spread)
        return float((fit.parts - 1) @ inside / inside.sum()), float(
            1 - inside.sum() / self._all.sum()
        )

    def sigma_share(self, k: int) -> float:
        """The share of points that are further than μ + 3σ from their k-means centre."""
        distances = np.sqrt(self._explain_all(self._members(k, 0, 0)).alone)
        fence = np.average(distances, weights=self._all) + 3 * self._deviation(distances)
        return float(np.average(distances > fence * (1 + 1e-9), weights=self._all))

    def _best(self, k: int) -> tuple[NDArray, Fit]:
        """Medoids that serve all points may go to outliers, and others may miss a small cluster."""
        tries = (self._members(k, left_out, TRIM) for left_out in (TRIM, 0))
        fits = ((members, self._explain(members, self._matrix, self._sample)) for members in tries)
        return min(fits, key=lambda pair: self._error(pair[1]))

    def _error(self, fit: Fit) -> float:
        return float(np.sqrt(fit.mixed) @ self._weights)

    def _members(self, k: int, left_out: float, trim: float) -> NDArray:
        """The weight of each sampled point in each mean: k-medoids, then rounds of k-means.

        The medoids ignore the share `left_out` of the points, and the means the share `trim`.
        """
        weights, total = self._weights, self._weights.sum()
        budget = Budget(total, (1 - left_out) * total, 0.0)
        search, _ = search_matrix(self._matrix, weights, k, budget, None, 2, 0.01, self._rng)
        owner, misfit = search.owner, search.costs.min(axis=0)
        for _ in range(4):
            kept = misfit <= self._quantile(misfit, 1 - trim, weights)
            members = (owner == np.unique(owner[kept])[:, None]) * (weights * kept)
            owner, misfit, *_ = self._explain(members, self._matrix, self._sample)
        return members

    def _explain_all(self, members: NDArray) -> Fit:
        blocks = (np.arange(span.start, span.stop) for span in spans(len(self._all), 4096))
        fits = [self._explain(members, self._rows(points), points) for points in blocks]
        return Fit(*map(np.concatenate, zip(*fits, strict=True)))

    def _explain(self, members: NDArray, rows: NDArray, points: NDArray) -> Fit:
        """A point is left out of its own mean, or in many dimensions it would seem to fit well."""
        sizes, light = members.sum(axis=1), members.astype(rows.dtype)
        places = self._sample.searchsorted(points).clip(max=len(self._sample) - 1)
        own = (members[:, places] > 0) & (self._sample[places] == points)
        pairs = np.outer(sizes, sizes) - np.diag(sizes * self._copy)
        sums = light @ self._matrix
        between = sums @ members.T / np.where(pairs > 0, pairs, 1)
        spread = between.diagonal() / 2
        between = between - spread - spread[:, None]
        others = sizes[:, None] - self._copy * own
        sums = sums if rows is self._matrix else light @ rows
        costs = np.where(others > 0, sums / np.where(others > 0, others, 1), self._matrix.max())
        return _mix(costs - spread[:, None], between)

    def _rows(self, points: NDArray) -> NDArray:
        return np.ascontiguousarray(self._squares(self._sample, points))

    def _deviation(self, values: NDArray) -> float:
        mean = np.average(values, weights=self._all)
        return sqrt(np.average((values - mean) ** 2, weights=self._all))

    @staticmethod
    def _quantile(values: NDArray, share: float, weights: NDArray) -> float:
        return float(np.quantile(values, share, method="inverted_cdf", weights=weights))


def _mix(costs: NDArray, between: NDArray) -> Fit:
    """Add means, nearest first, while their average comes nearer (as in Cleuziou's OKM)."""
    order = costs.argsort(axis=0)[:8]
    nearest = np.take_along_axis(costs, order, axis=0)
    best, count = nearest[0], np.ones(costs.shape[1], np.intp)
    apart = np.zeros(costs.shape[1])
    for size in range(2, len(order) + 1):
        apart += between[order[size - 1], order[: size - 1]].sum(axis=0)
        error = nearest[:size].mean(axis=0) - apart / size**2
        better = (error < best) & (count == size - 1)
        best, count = np.where(better, error, best), count + better
    return Fit(order[0], np.maximum(nearest[0], 0), np.maximum(best, 0), count)
