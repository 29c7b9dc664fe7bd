import os
import shutil
import subprocess
import sys
import tracemalloc
from itertools import combinations
from pathlib import Path

import kmedoids
import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs

import openends
from openends.cluster import NEOKMeans, NEOKMedoids
from openends.cluster.assignment import Budget
from openends.cluster.paper import assign_in_order
from openends.metrics import METRICS, dissimilarities


def objective(D, medoids, alpha, beta, weights=None):
    weights = np.ones(len(D)) if weights is None else weights
    costs = D[:, list(medoids)].T
    return (assign_in_order(costs, weights, Budget.of(weights, alpha, beta)) * costs).sum()


def algorithm_1(D, medoids, alpha, beta):
    """The paper's pseudocode, line by line."""
    n, medoids = len(D), list(medoids)
    while True:
        pairs = sorted((D[i, m], i, j) for i in range(n) for j, m in enumerate(medoids))
        taken, placed = set(), set()
        while len(taken) < round(n + alpha * n):
            first_step = len(taken) < n - int(beta * n)
            i, j = next(
                (i, j)
                for _, i, j in pairs
                if (i not in placed if first_step else (i, j) not in taken)
            )
            taken.add((i, j))
            placed.add(i)
        clusters = [[i for i, c in taken if c == j] for j in range(len(medoids))]
        gain, i, j = max(
            (D[members, medoids[j]].sum() - D[members, i].sum(), i, j)
            for j, members in enumerate(clusters)
            for i in range(n)
            if i not in medoids
        )
        if gain <= 0:
            return medoids, taken
        medoids[j] = i


@pytest.mark.parametrize("seed", range(4))
def test_the_paper_method_is_algorithm_1(seed):
    D = np.random.default_rng(seed).random((40, 40))
    model = NEOKMedoids(3, 0.3, 0.1, "precomputed", method="paper", init=[0, 1, 2]).fit(D)
    medoids, pairs = algorithm_1(D, [0, 1, 2], 0.3, 0.1)
    assert model.medoid_indices_.tolist() == medoids
    assert set(map(tuple, np.argwhere(model.memberships_))) == pairs


@pytest.mark.parametrize("seed", range(24))
def test_no_single_swap_improves_on_the_result(seed):
    """On asymmetric matrices with any diagonal and sign, in either memory order."""
    rng = np.random.default_rng(seed)
    n, k = 45, 1 + seed % 4
    D = np.asarray(rng.random((n, n)) - seed % 2, order="CF"[seed % 3 == 0])
    weights = rng.random(n) if seed % 5 == 0 else None
    beta = rng.choice([0, 0.2])
    alpha = rng.choice([-beta, 0, rng.uniform(0, k - 1)])
    model = NEOKMedoids(k, alpha, beta, "precomputed", n_init=1).fit(D, sample_weight=weights)
    found = set(model.medoid_indices_)
    assert model.inertia_ == pytest.approx(objective(D, found, alpha, beta, weights))
    swaps = [found - {old} | {new} for old in found for new in set(range(n)) - found]
    assert min(objective(D, swap, alpha, beta, weights) for swap in swaps) > model.inertia_ - 1e-7


@pytest.mark.parametrize("seed", range(6))
def test_small_problems_are_solved_exactly(seed):
    X = np.random.default_rng(seed).normal(size=(14, 2))
    best = min(objective(cdist(X, X), m, 0.3, 0.15) for m in combinations(range(14), 3))
    assert NEOKMedoids(3, 0.3, 0.15).fit(X).inertia_ == pytest.approx(best)


@pytest.mark.parametrize("metric", [*METRICS, lambda a, b: np.maximum(a - b, 0).sum()])
def test_every_metric_on_dense_and_sparse_rows(metric):
    X = np.random.default_rng(0).poisson(0.7, (30, 12)).astype(float)
    D = dissimilarities(X, metric=metric)
    for rows in (X, sparse.csr_array(X)):
        model = NEOKMedoids(3, 0.3, 0.1, metric, n_init=1).fit(rows)
        costs = D[:, model.medoid_indices_]
        np.testing.assert_allclose(model.transform(X), costs, atol=1e-9)
        assert model.inertia_ == pytest.approx(costs[model.memberships_].sum())
        assert model.inertia_ == pytest.approx(objective(D, model.medoid_indices_, 0.3, 0.1))


def test_without_overlap_it_is_as_good_as_fasterpam():
    X = np.random.default_rng(0).normal(size=(600, 10))
    losses = [kmedoids.fasterpam(cdist(X, X), 8, random_state=s, n_cpu=1).loss for s in range(5)]
    assert NEOKMedoids(8).fit(X).inertia_ < 1.005 * np.mean(losses)


def test_emotions_reaches_the_best_known_objective(data):
    X = np.load(data / "numeric" / "emotions.npz")["X"].astype(float)
    model = NEOKMedoids(6, 1108 / 593 - 1).fit((X - X.mean(axis=0)) / X.std(axis=0))
    assert model.inertia_ == pytest.approx(7924.88, abs=0.01)


def test_many_points_need_no_matrix_and_lose_little():
    X, _ = make_blobs(5000, 16, centers=12, cluster_std=4, random_state=0)
    exact = NEOKMedoids(10, 0.2, 0.05, "precomputed").fit(dissimilarities(X))
    tracemalloc.start()
    model = NEOKMedoids(10, 0.2, 0.05).fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5000**2 * 8 / 4
    assert model.inertia_ < 1.005 * exact.inertia_
    assert model.memberships_.sum() == 6000


def test_a_small_far_cluster_is_not_missed_by_the_sample():
    X = np.random.default_rng(0).normal(size=(40_000, 2))
    X[:5] += 5000
    assert NEOKMedoids(4).fit(X).medoid_indices_.min() < 5
    assert NEOKMeans(4, max_iter=3).fit(X).cluster_centers_.max() > 4990


def test_the_plain_functions_load_no_scikit_learn():
    script = """
import sys, numpy as np, scipy.sparse
from openends.coding.discovery.engines import neo_kmedoids
from openends.hashing import near_copies
from openends.metrics import matched_f1
X = np.eye(9, dtype="f4")
matched_f1(neo_kmedoids(X, np.ones(9), 2, 0).members, near_copies(scipy.sparse.csr_array(X)))
assert "sklearn" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_new_points_are_placed_by_the_learned_thresholds():
    X = np.array([[0], [1], [2], [5], [8], [9], [10], [40]], np.float32)
    model = NEOKMedoids(2, 0, 1 / 8, init=[1, 5]).fit(X)
    members = model.predict_memberships([[-1], [5], [11], [20]])
    assert members.tolist() == [[True, False], [True, True], [False, True], [False, False]]
    assert model.cluster_centers_.dtype == np.float32
    assert NEOKMedoids(2).fit(X).predict([[1e6]]) >= 0


def test_the_number_of_threads_changes_nothing():
    script = """
import numpy as np
import openends
from openends.cluster import NEOKMeans, NEOKMedoids
X = np.random.default_rng(0).normal(size=(12_000, 40)).astype("f4")
for model in NEOKMedoids(20, 0.2, 0.05, "cosine"), NEOKMeans(20, 0.2, 0.05, max_iter=10):
    print(model.fit(X).inertia_.hex(), model.cluster_centers_.tobytes().hex())
"""
    names = "NUMBA_NUM_THREADS", "OPENBLAS_NUM_THREADS"
    one, three = (
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | dict.fromkeys(names, n)
        )
        for n in "13"
    )
    assert one == three


@pytest.mark.parametrize(
    ("options", "X", "message"),
    [
        ({"metric": "precomputed"}, np.ones((3, 4)), "metric='precomputed' needs a square"),
        ({"metric": "precomputed"}, sparse.eye(3), "dense matrix"),
        ({"metric": "precomputed"}, np.zeros((3, 3)), "n_clusters=2 is more than the 1 distinct"),
        ({"metric": "precomputed"}, np.full((3, 3), np.nan), "X contains NaN"),
        ({"metric": "far"}, np.eye(3), "metric='far'"),
        ({"method": "fast"}, np.eye(3), "method must be"),
        ({"method": "paper"}, np.arange(900_000)[:, None], "method='paper' needs .* GiB"),
        ({"init": [0, 0]}, np.eye(3), "init must be"),
        ({"n_init": 0}, np.eye(3), "n_init must be"),
        ({}, np.eye(3) * 1e200, "X holds values"),
    ],
)
def test_bad_input_is_named(options, X, message):
    with pytest.raises(ValueError, match=message):
        NEOKMedoids(2, **options).fit(X)


def test_it_runs_where_no_folder_can_keep_the_kernels(tmp_path):
    """As root, permissions stop nothing, so files stand where the cache folders would go."""
    package = Path(
        shutil.copytree(
            Path(openends.__file__).parent,
            tmp_path / "openends",
            ignore=shutil.ignore_patterns("__pycache__"),
        )
    )
    (package / "cluster" / "__pycache__").touch()
    script = (
        "from openends.cluster import NEOKMedoids as M; print(M(1).fit([[0], [1], [5]]).inertia_)"
    )
    nowhere = str(package / "py.typed" / "cache")
    names = "HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"
    environment = os.environ | dict.fromkeys(names, nowhere)
    output = subprocess.check_output([sys.executable, "-c", script], env=environment, cwd=tmp_path)
    assert float(output) == 5
    assert not list(package.rglob("*.nbi"))
