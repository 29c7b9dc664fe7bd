import numpy as np
import pytest
from scipy.optimize import linprog

from openends.cluster.assignment import Budget, assign
from openends.cluster.paper import assign_in_order
from openends.cluster.swaps import Search


def problem(seed, n):
    """Costs with or without ties, and whole or fractional weights, some of them zero."""
    rng = np.random.default_rng(seed)
    k = rng.integers(1, 6)
    costs = rng.normal(size=(k, n)).round(rng.choice([0, 9]))
    weights = [np.ones(n), rng.integers(0, 4, n) * 1.0, rng.random(n)][seed % 3]
    beta = rng.choice([0, 0.1, 0.5, 1])
    alpha = rng.choice([-min(beta, 0.5), 0, rng.uniform(0, k - 1), k - 1])
    return costs, weights, Budget.of(weights, alpha, beta)


@pytest.mark.parametrize("seed", range(60))
def test_the_assignment_solves_the_linear_program(seed):
    costs, weights, budget = problem(seed, 15)
    k, n = costs.shape
    # The variables are each pair's weight, then each point's covered weight.
    covers = np.hstack([-np.tile(np.eye(n), k), np.eye(n)])
    best = linprog(
        np.r_[costs.ravel(), np.zeros(n)],
        A_ub=np.vstack([covers, -np.r_[np.zeros(k * n), np.ones(n)]]),
        b_ub=np.r_[np.zeros(n), -budget.covered],
        A_eq=[np.r_[np.ones(k * n), np.zeros(n)]],
        b_eq=[budget.covered + budget.extra],
        bounds=[(0, weight) for weight in np.tile(weights, k + 1)],
    )
    found = assign(costs, weights, budget)
    clusters, points, shares = found.pairs()
    taken = np.zeros((k, n))
    np.add.at(taken, (clusters, points), shares)
    assert (taken <= weights + 1e-9).all()
    assert taken.sum() == pytest.approx(budget.covered + budget.extra)
    assert taken.max(axis=0).sum() >= budget.covered - 1e-9
    for objective in (
        found.objective,
        (taken * costs).sum(),
        (assign_in_order(costs, weights, budget) * costs).sum(),
        Search(np.arange(k), costs, weights, budget).objective,
    ):
        assert objective == pytest.approx(best.fun, abs=1e-7)


@pytest.mark.parametrize("seed", range(18))
def test_guessing_cut_offs_from_a_sample_changes_nothing(seed):
    costs, weights, budget = problem(seed, 20_000)
    if seed % 2:
        costs[:, :: len(weights) // 1024 + 1] -= 5  # The sample misleads.
    expected = (assign_in_order(costs, weights, budget) * costs).sum()
    assert assign(costs, weights, budget).objective == pytest.approx(expected, abs=1e-6)


def test_the_budget_rounds_only_whole_weights():
    assert Budget.of(np.ones(10), 0.26, 0.19) == (10, 9, 4)
    assert Budget.of(np.ones(10), -0.19, 0.19) == (10, 9, 0)
    assert Budget.of(np.ones(100), 0, 0.29) == (100, 71, 29)
    assert Budget.of(np.full(10, 0.1), 0.26, 0.19) == pytest.approx((1, 0.81, 0.45))
