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
from openends.metrics.space import PointSpace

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
FAINT = 0.25
"""A silhouette under this shows no structure (Kaufman and Rousseeuw)."""
CHANCE = 2.2
"""The gap that noise seldom passes. With a clear bend, half of it will do."""
CROWD = 15
"""With fewer points to a cluster than this, the curve bends for want of points."""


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
        """The k at which the error stops falling fast, or 1 if a Gaussian's would fall as fast.

        Separate clusters bend the curve of log error against log k. Small or close ones hardly do,
        but they show in the silhouette. With neither sign, as with most texts, k clusters still
        raise the variance along k - 1 axes.
        """
        size = round(self._weights.sum() / self._copy)
        top = min(most, MAX_CLUSTERS, max(round(size / 3), 1))
        if top <= fewest:
            return fewest
        fits: dict[int, Fit] = {}

        def curve(candidates: NDArray) -> tuple[NDArray, NDArray]:
            for k in sorted(set(candidates.tolist()) - set(fits)):
                progress.report("Choosing the number of clusters", len(fits))
                _, fits[k] = self._best(k)
            ks = np.array(sorted(fits))
            return ks, self._falls([fits[k] for k in ks])

        def bend(ks: NDArray, falls: NDArray) -> tuple[int, bool]:
            at, depth = _knee(np.log(ks), falls)
            clear = depth > CLEAR_BEND
            return int(ks[at if clear else _knee(ks, falls)[0]]), clear

        rough = np.unique(np.geomspace(1, top, 32).round().astype(int))
        ks, falls = curve(rough)
        if falls[-1] > -1e-6:
            return fewest
        k, _ = bend(ks, falls)
        k, clear = bend(*curve(np.arange(max(k - 3, 1), min(k + 3, top) + 1)))
        variances = self._variances()
        if not (clear := clear and CROWD * k <= size):
            if len(variances) > 2 * k:
                leading = variances[:MAX_CLUSTERS]
                k = min(_knee(np.arange(len(leading)), leading)[0] + 1, top)
                curve(np.array([k]))
            distances = np.sqrt(self._matrix)
            widths = {
                n: silhouette(distances, fits[n].owner, "precomputed") for n in fits if n <= k
            }
            widths[k] = max(widths[k] + CLEAR_LEAD, FAINT)
            k = max(widths, key=widths.__getitem__)
        if k > fewest:
            ks = np.unique([1, k] if clear else ks[np.linspace(0, len(ks) - 1, 7).astype(int)])
            gap = _gap(ks, self._falls([fits[n] for n in ks]), variances, min(size, SAMPLE))
            k = k if gap > (CHANCE / 2 if clear else CHANCE) else 1
        return max(k, fewest)

    def _falls(self, fits: list[Fit]) -> NDArray:
        """The logarithm of the least error so far, as a share of the first."""
        errors = np.minimum.accumulate([self._error(fit) for fit in fits])
        return np.log(np.maximum(errors / max(errors[0], 1e-300), 1e-3))

    def _variances(self) -> NDArray:
        """Along the sample's principal axes, largest first, by classical scaling.

        Points beyond Tukey's fence are left out, as one far point would set the first axis.
        """
        reach = np.sqrt(self._matrix) @ self._weights
        low, high = (self._quantile(reach, share, self._weights) for share in (0.25, 0.75))
        shares = self._weights * (reach <= high + 3 * (high - low) if high > low else 1)
        shares = shares / shares.sum()
        means = self._matrix @ shares
        products = (means + means[:, None] - self._matrix - means @ shares) / 2
        variances = np.linalg.eigvalsh(products * np.sqrt(np.outer(shares, shares)))[::-1]
        return variances[variances > 1e-5 * variances[0]]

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


def _knee(x: NDArray, y: NDArray) -> tuple[int, float]:
    """Where a falling curve lies furthest under its chord, and how far, as a share of its fall."""
    depths = np.interp(x, x[[0, -1]], y[[0, -1]]) - y
    at = int(depths.argmax())
    return (at, depths[at] / (y[0] - y[-1])) if depths[at] > 0 else (len(x) - 1, 0.0)


def _gap(ks: NDArray, falls: NDArray, variances: NDArray, size: int) -> float:
    """How much faster the error falls than in Gaussian points of the same spread.

    This is Tibshirani's gap, times the root of points and axes, so that chance varies it
    by about 1.
    """
    rng, gaps = np.random.RandomState(0), []
    for _ in range(min(SAMPLE // size, 5)):
        points = rng.normal(size=(size, len(variances))) * np.sqrt(variances / variances[0])
        noise = Probe(PointSpace(points, "sqeuclidean").between, np.ones(size), 1, rng)
        usual = noise._falls([noise._best(k)[1] for k in ks])
        gaps.append((usual - falls)[1:])
    axes = variances.sum() ** 2 / (variances**2).sum()
    return float(np.mean(gaps)) * sqrt(size * axes)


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
