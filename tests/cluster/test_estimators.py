"""What all the estimators promise."""

import pickle
from math import floor

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from openends.cluster import NEOKMeans, NEOKMedoids, OverlappingNMF, RandomClusters

ESTIMATORS = [NEOKMedoids, NEOKMeans, OverlappingNMF, RandomClusters]
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@parametrize_with_checks(
    [
        NEOKMedoids(3, n_init=1),
        NEOKMedoids(2, 0, 0.1, method="paper"),
        NEOKMeans(n_init=1),
        NEOKMeans(3, 0, 0.1, n_init=1),
        OverlappingNMF(2, 0, 0.1),
        RandomClusters(2, 0, 0.1),
    ]
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.fixture(params=ESTIMATORS)
def Estimator(request):
    return request.param


@pytest.fixture
def X():
    rng = np.random.default_rng(0)
    return rng.random((90, 12)) * (rng.random((90, 12)) < 0.6)


@pytest.mark.parametrize(
    ("alpha", "beta"), [(0, 0), (0.37, 0), (0, 0.1), (-0.15, 0.15), (1.3, 0.2), (3, 0), (0, 1)]
)
def test_the_constraints_hold_and_predictions_repeat_the_fit(Estimator, X, alpha, beta):
    model = Estimator(4, alpha, beta).fit(X)
    members, outliers = model.memberships_, floor(beta * 90 + 1e-9)
    assert members.shape == (90, 4)
    assert members.sum() == max(round((1 + alpha) * 90), 90 - outliers)
    assert (model.labels_ == -1).sum() == (~members.any(axis=1)).sum() <= outliers
    np.testing.assert_array_equal(model.predict_memberships(X), members)
    np.testing.assert_array_equal(model.predict(X), model.labels_)
    alone = [model.predict_memberships(row[None])[0] for row in X[::6]]
    np.testing.assert_array_equal(alone, members[::6])


def test_row_order_and_sparseness_change_nothing(Estimator, X):
    model, order = Estimator(4, 0.3, 0.1), np.random.default_rng(0).permutation(90)
    members = model.fit(X).memberships_
    np.testing.assert_array_equal(clone(model).fit(X[order]).memberships_, members[order])
    again = clone(model).fit(sparse.csc_matrix(X)).memberships_
    assert sorted(again.T.tolist()) == sorted(members.T.tolist())


def test_weights_count_as_copies(Estimator, X):
    weights = np.random.default_rng(0).integers(0, 5, 90)
    weighted = Estimator(4, 0.3, 0.1).fit(X, sample_weight=weights)
    copied = Estimator(4, 0.3, 0.1).fit(X.repeat(weights, axis=0))
    assert weighted.inertia_ == pytest.approx(copied.inertia_)
    np.testing.assert_array_equal(weighted.predict_memberships(X), copied.predict_memberships(X))


def test_the_scale_of_weights_is_free(Estimator, X):
    weights = np.random.default_rng(0).random(90)
    small, large = (Estimator(3, 0.3, 0.1).fit(X, sample_weight=weights * c) for c in (1e-4, 1e4))
    np.testing.assert_array_equal(small.memberships_, large.memberships_)


@pytest.mark.parametrize(("alpha", "beta"), [(0, 0), (0.2, 0.1), (-0.5, 0.5)])
def test_ties_and_copies_leave_no_cluster_empty(Estimator, alpha, beta):
    X = np.repeat(np.eye(5), [40, 1, 1, 1, 7], axis=0)
    members = Estimator(5, alpha, beta).fit(X).memberships_
    assert members.any(axis=0).all()
    assert members.sum() == round((1 + alpha) * 50)


def test_it_works_in_a_pipeline_and_survives_pickling(Estimator, X):
    pipeline = make_pipeline(MinMaxScaler(), Estimator(3, 0.2, 0.1))
    labels = pipeline.fit_predict(X)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(pipeline)).predict(X), labels)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_clusters": 0}, "n_clusters must be"),
        ({"n_clusters": 2.5}, "n_clusters must be"),
        ({"n_clusters": 6}, "n_clusters=6 is more than the 5 distinct"),
        ({"alpha": 2.1}, "alpha must be a number from 0 to 2"),
        ({"alpha": -0.2, "beta": 0.1}, "alpha must be a number from -0.1"),
        ({"alpha": np.nan}, "alpha must be"),
        ({"alpha": "sigma"}, "alpha must be"),
        ({"beta": 1.1}, "beta must be"),
        ({"beta": None}, "beta must be"),
        ({"alpha": -0.9, "beta": 0.9}, "alpha=-0.9 and beta=0.9 leave 2 memberships"),
        ({"n_clusters": "auto", "alpha": 9}, "alpha=9 needs 10 clusters"),
    ],
)
def test_bad_parameters_are_named(Estimator, options, message):
    with pytest.raises(ValueError, match=message):
        Estimator(**{"n_clusters": 3} | options).fit(np.eye(5).repeat(4, axis=0))


@pytest.mark.parametrize("weights", [[1, 1], [1, -1, 1], [0, 0, 0], [1, np.nan, 1]])
def test_bad_weights_are_named(Estimator, weights):
    with pytest.raises(ValueError, match="sample_weight"):
        Estimator(1).fit(np.eye(3), sample_weight=weights)


def test_nmf_loadings_are_non_negative_least_squares(X):
    from scipy.optimize import nnls

    model = OverlappingNMF(4).fit(X)
    expected = [nnls(model.components_.T, row)[0] for row in X]
    np.testing.assert_allclose(model.transform(X), expected, atol=1e-8)


def test_random_clusters_are_even_and_differ_by_seed():
    X = np.arange(6000)[:, None]
    first, second = (RandomClusters(3, random_state=seed).fit(X).labels_ for seed in (0, 1))
    assert np.abs(np.bincount(3 * first + second) - 6000 / 9).max() < 100
    assert np.mean(first[1:] == first[:-1]) == pytest.approx(1 / 3, abs=0.03)
