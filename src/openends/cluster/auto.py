"""Estimates of k, α and β from the data.

They rest on one model: a point lies near the mean of its cluster or, if it is in several, near
the average of their means; an outlier lies near neither. Distances to means follow from the
dissimilarities to a sample alone, so the same estimates serve every metric.
"""

from collections.abc import Callable
from math import isqrt, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from openends import progress
from openends.cluster.assignment import Budget
from openends.cluster.medoid_solver import search_matrix
from openends.cluster.seeding import draw
from openends.compiled import spans
from openends.metrics.space import PointSpace

SAMPLE = 1000
MAX_CLUSTERS = 60
TRIM = 0.1
"""The share of points that is kept from pulling on the means."""
FENCE = 3.5
"""Robust standard deviations beyond which a point is an outlier."""
CLEAR_BEND = 0.2
"""The bend that marks separate clusters."""
REGION, CLOSED = 0.6, 0.9
"""Each eigenvalue of the walk above these counts as a region, and as one that it seldom leaves."""
CLEAR_GAP = 1.75
"""The step between two eigenvalues, in their distances from 1, that marks separate regions."""
TIGHTER = 2.2
"""The lead over a Gaussian, in the error's fall, that chance seldom gives."""
SLOWER, SLOWER_IF_BENT = 40, 15
"""The lead, in the walk's slowness, that even a box seldom has."""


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
        self._size = min(round(self._weights.sum()) if whole else len(sample), SAMPLE)
        self._matrix = self._rows(self._sample)
        np.fill_diagonal(self._matrix, 0)

    def n_clusters(self, fewest: int, most: int) -> int:
        """The k at which the error stops falling fast, or 1 if the points pass for one cloud.

        Clusters that run into each other hardly bend the error, so a random walk counts those.
        """
        top = min(most, 2 * MAX_CLUSTERS, max(round(self._weights.sum() / self._copy / 3), 1))
        if top <= fewest or not self._matrix.any():
            return fewest
        if len(self._sample) <= min(isqrt(self._size), np.median(self._weights)):
            return top  # A few points, each with many copies.
        k, bend = self._bend(top)
        variances = self._variances()
        clouds = [
            _cloud(variances, self._size, self._rng) for _ in range(min(SAMPLE // self._size, 10))
        ]
        # Chance varies a lead by about 1 over the root of points times axes.
        chance = sqrt((variances**2).sum() / self._size) / variances.sum()
        clear = bend > CLEAR_BEND
        if clear and np.mean([c._fall(k) for c in clouds]) - self._fall(k) > TIGHTER * chance:
            return max(min(k, MAX_CLUSTERS), fewest)
        walk, needed = self._walk(), SLOWER_IF_BENT if clear else SLOWER
        if _lead(walk, [c._walk() for c in clouds]) <= needed * chance:
            return fewest
        if not clear:
            k = _regions(walk, variances)
        return max(min(k, top, MAX_CLUSTERS), fewest)

    def _bend(self, top: int) -> tuple[int, float]:
        """The corner of the error's curve, from a rough look at all k and a close one near it."""
        errors: dict[int, float] = {}
        candidates = np.geomspace(1, top, 24).round().astype(int).tolist()
        while new := sorted(set(candidates) - set(errors)):
            for k in new:
                progress.report("Choosing the number of clusters", len(errors))
                errors[k] = self._error(self._best(k)[1])
            ks = np.array(sorted(errors))
            k, bend = _corner(ks, _falls([errors[k] for k in ks]), len(self._sample))
            candidates = list(range(max(k - 2, 1), min(k + 2, top) + 1))
        return k, bend

    def _fall(self, k: int) -> float:
        return _falls([self._error(self._best(n)[1]) for n in (1, k)])[1]

    def _walk(self) -> NDArray:
        """The eigenvalues of a random walk from each point to its √n nearest, largest first."""
        weights, share = self._weights, self._size**-0.5
        reach = np.quantile(self._matrix, share, axis=1, method="inverted_cdf", weights=weights)
        flow = (self._matrix <= reach[:, None]) * weights
        flow *= (weights / flow.sum(axis=1))[:, None]
        flow += flow.T
        roots = np.sqrt(flow.sum(axis=1))
        return np.linalg.eigvalsh(flow / roots / roots[:, None])[::-1]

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


def _falls(errors: list[float]) -> NDArray:
    """The logarithm of the least error so far, as a share of the first."""
    return np.log(np.maximum(np.minimum.accumulate(errors) / max(errors[0], 1e-300), 1e-3))


def _corner(ks: NDArray, falls: NDArray, points: int) -> tuple[int, float]:
    """The k at which a curve bends most, and how much.

    The bend is what the last doubling of k gained less what the next gains, as a share of the whole
    gain until then. A curve also bends for want of points, so k / points is taken off. The corner
    is where the slope passes the geometric mean of those two gains.
    """
    x = np.log2(ks)
    before, after = np.interp(x - 1, x, falls) - falls, falls - np.interp(x + 1, x, falls)
    bends = (before - after) / (after - falls + 1e-9) - ks / points
    at = 1 + bends[1:][ks[1:] <= MAX_CLUSTERS].argmax()
    tilted = falls + np.sqrt(abs(before[at] * after[at])) * x
    return int(ks[np.where(abs(x - x[at]) < 1, tilted, np.inf).argmin()]), bends[at]


def _regions(walk: NDArray, variances: NDArray) -> int:
    """The number of eigenvalues before a clear gap. A gap after one or two may be a long cloud's.

    Most texts show no gap. Yet k clusters spread the points along about k axes, and hold the walk
    in about k regions. In few dimensions the first count is too low and the second too high, so k
    is their geometric mean, but no less than the regions that the walk seldom leaves.
    """
    count, closed = (int(np.sum(walk > level)) for level in (REGION, CLOSED))
    leaks = 1.02 - walk[2 : count + 1]  # Steps among those that are all but 1 mean nothing.
    steps = leaks[1:] / leaks[:-1]
    if steps.max(initial=0) > CLEAR_GAP:
        return int(steps.argmax()) + 3
    return max(round(sqrt(variances.sum() / variances[0] * count)), closed)


def _cloud(variances: NDArray, size: int, rng: np.random.RandomState) -> Probe:
    """Gaussian points of the given spread, to compare with as in Tibshirani's gap statistic."""
    points = rng.normal(size=(size, len(variances))) * np.sqrt(variances / variances[0])
    return Probe(PointSpace(points, "sqeuclidean").between, np.ones(size), 1, rng)


def _lead(walk: NDArray, others: list[NDArray]) -> float:
    """The most that a leading eigenvalue is nearer to 1 than in other walks, as a log ratio."""
    own, *usual = (np.log(1.001 - values[: isqrt(len(walk))]) for values in (walk, *others))
    return float((np.mean(usual, axis=0) - own).max())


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
