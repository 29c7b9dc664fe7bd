import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

from openends.cluster import NEOKMeans
from openends.cluster.assignment import Budget
from openends.cluster.paper import assign_in_order
from openends.metrics import average_f1


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_without_overlap_it_is_k_means(form):
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(500, 6)), rng.random(500)
    ours = NEOKMeans(7, init=X[:7], tol=0).fit(form(X), sample_weight=weights)
    theirs = KMeans(7, init=X[:7], n_init=1, tol=0).fit(X, sample_weight=weights)
    np.testing.assert_allclose(ours.cluster_centers_, theirs.cluster_centers_, atol=1e-9)
    np.testing.assert_array_equal(ours.labels_, theirs.labels_)
    np.testing.assert_allclose(ours.transform(X), theirs.transform(X))
    assert ours.inertia_ == pytest.approx(theirs.inertia_)


@pytest.mark.parametrize(("alpha", "beta"), [(0.3, 0), (0.2, 0.1), (-0.1, 0.1), (2.5, 0.02)])
@pytest.mark.parametrize(("n", "iterations"), [(203, 30), (30_001, 8)])
def test_it_follows_the_plain_iteration(alpha, beta, n, iterations):
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(n, 3)) + 100, rng.random(n)
    centres = X[:6]
    for _ in range(iterations):
        costs = cdist(centres, X, "sqeuclidean")
        shares = assign_in_order(costs, weights, Budget.of(weights, alpha, beta))
        centres = shares @ X / shares.sum(axis=1)[:, None]
    model = NEOKMeans(6, alpha, beta, init=X[:6], max_iter=iterations, tol=0)
    np.testing.assert_allclose(model.fit(X, None, weights).cluster_centers_, centres, atol=1e-8)


def test_a_centre_without_members_is_restarted():
    X = np.array([[0.0], [1], [10], [11], [20], [21]])
    model = NEOKMeans(3, init=[[0], [10], [1000]]).fit(X)
    assert sorted(model.cluster_centers_.ravel()) == pytest.approx([0.5, 10.5, 20.5])


def test_outliers_draw_no_centre_to_themselves():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(6000, 2)) + 20 * rng.integers(4, size=(6000, 1))
    X[:60] = rng.normal(size=(60, 2)) * 1e4
    assert (NEOKMeans(4, -0.01, 0.01).fit(X).labels_[:60] == -1).all()


@pytest.mark.parametrize(("name", "f1"), [("emotions", 0.55), ("scene", 0.62), ("yeast", 0.36)])
def test_the_published_scores(data, name, f1):
    with np.load(data / "numeric" / f"{name}.npz") as arrays:
        X, Y = arrays["X"], arrays["Y"]
    model = NEOKMeans(Y.shape[1], Y.sum() / len(Y) - 1).fit((X - X.mean(axis=0)) / X.std(axis=0))
    assert average_f1(Y, model.memberships_) == pytest.approx(f1, abs=0.02)


def test_centres_of_the_wrong_shape_are_refused():
    with pytest.raises(ValueError, match="init must have shape"):
        NEOKMeans(2, init=np.eye(3)).fit(np.eye(3))
