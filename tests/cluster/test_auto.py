import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.datasets import load_breast_cancer, make_blobs
from sklearn.preprocessing import scale

from openends.cluster import NEOKMeans, NEOKMedoids, OverlappingNMF
from openends.metrics import matched_f1


@pytest.fixture(scope="module")
def planted():
    """Four clusters. A fifth of the points are in two, and a twentieth in none."""
    rng = np.random.default_rng(0)
    truth = np.eye(4, dtype=bool)[np.arange(400) % 4]
    truth[np.arange(80), (np.arange(80) + rng.integers(1, 4, 80)) % 4] = True
    X = truth @ (12 * np.eye(4, 10)) / truth.sum(axis=1)[:, None] + rng.normal(size=(400, 10))
    X[-20:], truth[-20:] = rng.normal(size=(20, 10)) * 9, False
    return X, truth


@pytest.mark.parametrize("kind", ["means", "medoids", "matrix"])
def test_planted_clusters_overlaps_and_outliers_are_found(planted, kind):
    X, truth = planted
    if kind == "matrix":
        model = NEOKMedoids("auto", "auto", "auto", "precomputed").fit(cdist(X, X))
    else:
        model = (NEOKMeans if kind == "means" else NEOKMedoids)("auto", "auto", "auto").fit(X)
    assert model.n_clusters_ == 4
    assert model.alpha_ == pytest.approx(0.15, abs=0.03)
    assert model.beta_ == pytest.approx(0.05, abs=0.01)
    assert matched_f1(truth, model.memberships_) > 0.9
    assert model.alpha == "auto"


@pytest.mark.parametrize(("n", "features", "k"), [(12, 2, 3), (300, 5, 2), (1500, 10, 12)])
def test_plain_blobs_get_no_overlap(n, features, k):
    X, _ = make_blobs(n, features, centers=k, cluster_std=0.6, random_state=1)
    model = NEOKMeans("auto", "auto", "auto").fit(X)
    assert (model.n_clusters_, model.alpha_, model.beta_) == pytest.approx((k, 0, 0), abs=0.01)


def test_the_heuristics_of_the_paper():
    X, _ = make_blobs(800, 2, centers=4, cluster_std=0.3, random_state=1)
    distances = KMeans(4, n_init=3, random_state=0).fit(X).transform(X).min(axis=1)
    model = NEOKMeans(4, "sqrt", "sigma").fit(X)
    assert model.alpha_ == 1
    expected = np.mean(distances > distances.mean() + 3 * distances.std())
    assert 0 < model.beta_ == pytest.approx(expected, abs=1.5 / 800)


def test_centres_kept_apart_do_not_crowd():
    X, _ = make_blobs(
        300, centers=[[0, 0], [30, 0], [30, 9]], cluster_std=[0.2, 1, 1], random_state=0
    )
    joint, apart = (NEOKMedoids(3, 0.33, apart=choice).fit(X) for choice in ("auto", True))
    assert joint.inertia_ < apart.inertia_
    assert [(model.cluster_centers_[:, 0] < 5).sum() for model in (joint, apart)] == [2, 1]
    assert apart.memberships_.sum() == 399


def test_estimates_make_room_for_given_values(planted):
    X, _ = planted
    assert NEOKMeans("auto", 6.5).fit(X).n_clusters_ == 8
    assert NEOKMeans(4, -0.3, "auto").fit(X).beta_ == 0.3


@pytest.mark.parametrize("Estimator", [NEOKMedoids, NEOKMeans, OverlappingNMF])
@pytest.mark.parametrize(
    ("distinct", "copies", "k"), [(1, 1, 1), (1, 30, 1), (2, 1, 1), (3, 20, 3)]
)
def test_tiny_and_repeated_data(Estimator, distinct, copies, k):
    model = Estimator("auto", "auto", "auto").fit(np.eye(distinct).repeat(copies, axis=0))
    assert (model.n_clusters_, model.alpha_, model.beta_) == (k, 0, 0)


@pytest.mark.parametrize(("sizes", "features"), [([950, 50], 5), ([500, 200, 50, 20], 30)])
def test_small_clusters_are_not_taken_for_outliers(sizes, features):
    X, truth = make_blobs(sizes, features, random_state=3)
    model = NEOKMedoids("auto", "auto", "auto").fit(X)
    assert model.n_clusters_ == len(sizes)
    assert matched_f1(truth, model.memberships_) > 0.95


def test_two_close_clusters_are_not_cut_into_many():
    X, _ = make_blobs(400, centers=[[0, 0], [4.5, 0]], random_state=0)
    assert NEOKMeans().fit(X).n_clusters_ == 2


def test_a_far_outlier_is_no_cluster():
    X, _ = make_blobs(300, 5, centers=4, random_state=1)
    model = NEOKMeans("auto", "auto", "auto").fit(np.vstack([X, np.full(5, 1000)]))
    assert (model.n_clusters_, model.labels_[-1]) == (4, -1)


def test_copies_of_one_point_among_a_few_others_are_one_cluster():
    X = np.vstack([np.zeros((500, 3)), np.random.default_rng(0).normal(size=(30, 3))])
    assert NEOKMeans("auto", "auto", "auto").fit(X).n_clusters_ == 1


@pytest.mark.parametrize("shape", [(60, 3), (1000, 2), (500, 20), (200, 300)])
@pytest.mark.parametrize("Estimator", [NEOKMedoids, NEOKMeans])
def test_gaussian_noise_is_one_cluster(Estimator, shape):
    X = np.random.default_rng(7).normal(size=shape) * np.linspace(1, 2, shape[1])
    assert Estimator("auto").fit(X).n_clusters_ == 1


@pytest.mark.parametrize("shape", [(400, 1), (2000, 3), (1000, 5), (800, 50)])
def test_an_evenly_filled_box_is_one_cluster(shape):
    X = np.random.default_rng(7).random(shape)
    assert NEOKMeans("auto").fit(X).n_clusters_ == 1


def test_classes_that_touch_are_told_apart():
    assert NEOKMeans("auto").fit(scale(load_breast_cancer().data)).n_clusters_ == 2


def test_a_crowd_of_blobs_is_not_taken_for_a_few():
    X, _ = make_blobs(3000, 3, centers=24, random_state=501)
    assert 12 <= NEOKMeans("auto").fit(X).n_clusters_ <= 24
