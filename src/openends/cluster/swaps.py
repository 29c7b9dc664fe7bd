"""Local search for neo-k-medoids, by swaps that are screened first.

Let λ be the cut-off for overlap and μ the one for outliers. Up to a constant, the objective is
at least

    Σ over medoids and points of min(0, d - λ)  +  Σ over points of clip(nearest d, λ, μ)

with equality at the current medoids. That is k-medoids on clipped dissimilarities plus a term for
each medoid, so one pass over a candidate's row bounds its swap with every medoid, as in FasterPAM
(Schubert and Rousseeuw, 2021). Only swaps that lower the bound are tried exactly.
"""

from math import inf

import numpy as np
from numpy.typing import NDArray

from openends.bits import flag_room
from openends.cluster import kernels
from openends.cluster.assignment import Budget, headroom
from openends.compiled import in_threads, spans

TASK = 2**21
"""Dissimilarities that one thread screens at a time."""


class Search:
    """A set of medoids that only ever gets better."""

    def __init__(self, medoids: NDArray, costs: NDArray, weights: NDArray, budget: Budget) -> None:
        """`costs` has each medoid's dissimilarities, and is kept up to date in place."""
        k, n = costs.shape
        self.medoids, self.costs = medoids.copy(), costs
        self.weights, self.budget = weights, budget
        self.owner = np.zeros(n, np.uint32)
        self._first, second = np.full((2, n), inf, costs.dtype)
        self._ranks = self.owner, self._first, second
        self._prices = np.empty_like(second), np.empty_like(second), np.empty(n), np.empty(k)
        self._state = weights, self.owner, self._prices
        self._values, self._amounts = np.empty((2, (k * n if budget.extra else n) + 1))
        self._room, self._changes = flag_room(n), np.empty(k)
        self._overlap = inf
        kernels.rank(costs, costs[0], self._ranks)
        self._accept(*self._evaluate())

    def descend(
        self, rows: NDArray, names: NDArray, candidates: NDArray, least: float = 1e-9
    ) -> None:
        """Swap until none of `rows[candidates]` lowers the objective by the share `least`.

        `names` has the point of each row.
        """
        scores = np.empty(len(candidates))
        start, left = 0, len(candidates)
        while left > 0:
            queue = candidates[start : start + left]
            enough = -least * abs(self.objective)
            found = kernels.screen(
                rows, queue, *self._state, enough, self._room, self._changes, scores
            )
            passed = min(found + 1, len(queue))
            start, left = (start + passed) % len(candidates), left - passed
            if found < len(queue) and self._try(rows[queue[found]], names[queue[found]], enough):
                left = len(candidates) - 1

    def scores(self, rows: NDArray, candidates: NDArray) -> NDArray:
        """For each of `rows[candidates]`, a bound below the change that its best swap makes."""
        scores = np.empty(len(candidates))

        def work(span: slice) -> None:
            room, changes = flag_room(rows.shape[1]), np.empty_like(self._changes)
            kernels.screen(rows, candidates[span], *self._state, -inf, room, changes, scores[span])

        in_threads(work, spans(len(candidates), TASK // rows.shape[1]))
        return scores

    def _try(self, row: NDArray, name: int, enough: float) -> bool:
        """Make the first swap, by order of its bound, that truly lowers the objective."""
        if name in self.medoids:
            return False
        for j in self._changes.argsort():
            if self._changes[j] >= enough:
                break
            old = self.costs[j].copy()
            self._put(j, row)
            trial = self._evaluate()
            if trial[0] < self.objective + enough:
                self.medoids[j] = name
                self._accept(*trial)
                return True
            self._put(j, old)
        return False

    def _put(self, j: int, row: NDArray) -> None:
        changed = np.minimum(self.costs[j], row)
        self.costs[j] = row
        kernels.rank(self.costs, changed, self._ranks)

    def _evaluate(self) -> tuple[float, float, float]:
        """The objective and the two cut-offs of `assign`, without listing any memberships."""
        values, amounts, n = self._values, self._amounts, len(self.weights)
        total, covered, extra = self.budget
        if covered < total:
            values[:n], amounts[:n] = self._first, self.weights
            cover, objective = kernels.select(values, amounts, n, covered)
        else:
            cover, objective = inf, float(self._first @ self.weights)
        if not extra:
            return objective, cover, -inf
        for ceiling in (headroom(self._overlap), inf):
            size, listed, within = kernels.gather(
                self.costs, self.weights, self._ranks, cover, ceiling, values, amounts
            )
            if within > covered and cover < inf and cover <= ceiling:
                values[size], amounts[size] = cover, within - covered  # Tied at the cut-off.
                size, listed = size + 1, listed + within - covered
            if listed >= extra:
                break
        overlap, more = kernels.select(values, amounts, size, extra)
        return objective + more, max(cover, overlap), overlap

    def _accept(self, objective: float, cover: float, overlap: float) -> None:
        """Set up the bound for the current medoids."""
        self.objective, self._overlap = objective, overlap
        kernels.price(self.costs, self.weights, self._ranks, cover, overlap, self._prices)
