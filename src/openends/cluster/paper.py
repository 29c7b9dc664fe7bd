"""Algorithm 1 of Kerstens, "Non-Exhaustive, Overlapping k-medoids for Document Clustering".

It is plain NumPy and shares nothing with the tuned solver, which is tested against it.
`rows[m, i]` is the dissimilarity of point i to medoid m.
"""

import numpy as np
from numpy.typing import NDArray

from openends.cluster.assignment import Budget


def search_paper(
    rows: NDArray, weights: NDArray, medoids: NDArray, budget: Budget, max_iter: int, tol: float
) -> tuple[NDArray, float, int]:
    """Alternate assignment and the one best swap. Returns medoids, objective and iterations."""
    medoids, iterations = medoids.copy(), 0
    while True:
        shares = assign_in_order(rows[medoids], weights, budget)
        objective = float((shares * rows[medoids]).sum())
        if iterations == max_iter:
            break
        iterations += 1
        xi = rows @ shares.T.astype(rows.dtype)
        gains = xi[medoids, np.arange(len(medoids))] - xi
        gains[medoids] = gains[weights == 0] = -np.inf
        point, cluster = np.unravel_index(gains.argmax(), gains.shape)
        if gains[point, cluster] <= tol * abs(objective):  # The paper's "< 0" cycles on ties.
            break
        medoids[cluster] = point
    return medoids, objective, iterations


def assign_in_order(costs: NDArray, weights: NDArray, budget: Budget) -> NDArray:
    """The weight of each point in each cluster, handed out from the cheapest pair upwards."""
    nearest = costs.argmin(axis=0), np.arange(costs.shape[1])
    shares = np.zeros(costs.shape)
    shares[nearest] = _hand_out(costs[nearest], weights, budget.covered)
    more = _hand_out(costs.ravel(), (weights - shares).ravel(), budget.extra)
    return shares + more.reshape(costs.shape)


def _hand_out(costs: NDArray, weights: NDArray, amount: float) -> NDArray:
    order = costs.argsort(kind="stable")
    ahead = weights[order].cumsum() - weights[order]
    shares = np.empty(len(costs))
    shares[order] = np.clip(amount - ahead, 0, weights[order])
    return shares
