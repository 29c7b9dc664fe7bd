import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial import distance

from openends.metrics import METRICS, dissimilarities, space


def counts(n, d, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.poisson(0.6, (n, d)).astype(float)
    X[np.arange(n), rng.integers(d, size=n)] += 1
    return X


def by_scipy(X, Y, metric):
    if metric == "kl":
        return distance.cdist(X, Y, "jensenshannon") ** 2
    if metric in space.BOOLEAN:
        return distance.cdist(X > 0, Y > 0, metric.replace("matching", "hamming"))
    return distance.cdist(X, Y, metric)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("features", [5, 30])
def test_dense_and_sparse_rows_agree_with_scipy(metric, features, monkeypatch):
    monkeypatch.setattr(space, "BLOCK", 200)
    X, Y = counts(50, features), counts(20, features, 1)
    expected = by_scipy(X, Y, metric)
    for left in (X, sparse.csr_matrix(X)):
        for right in (Y, sparse.coo_array(Y)):
            np.testing.assert_allclose(dissimilarities(left, right, metric), expected, atol=1e-7)
    assert dissimilarities(X.astype(np.float32), Y, metric).dtype == np.float32


@pytest.mark.parametrize("metric", METRICS)
def test_wide_sparse_rows_stay_sparse_and_may_be_empty(metric):
    rng = np.random.default_rng(0)
    places = rng.integers(1, 200, 900), rng.integers(200_000, size=900)
    X = sparse.csr_array((np.ones(900), places), shape=(200, 200_000))
    dissimilarities(X[:2], metric=metric)
    tracemalloc.start()
    D = dissimilarities(X, metric=metric)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6
    assert np.isfinite(D).all()


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_a_function_gets_the_point_and_then_the_centre(form):
    X = counts(6, 3)
    D = dissimilarities(form(X), form(X[:2]), lambda point, centre: point[0] - 2 * centre[1])
    np.testing.assert_array_equal(D, X[:, [0]] - 2 * X[:2, 1])


def test_distances_far_from_the_origin_keep_their_digits():
    X = counts(20, 30)
    D = dissimilarities(X + 1e9, X[::-1] + 1e9)
    np.testing.assert_allclose(D, distance.cdist(X, X[::-1]), atol=1e-6)


@pytest.mark.parametrize(
    ("X", "metric", "message"),
    [
        ([[1.0]], "cosin", "metric='cosin' is unknown"),
        ([[-1.0]], "kl", "metric='kl'"),
        ([[np.nan]], "cosine", "NaN"),
        ([[1.0]], lambda a, b: np.nan, "metric returned NaN"),
        (np.zeros((2_000_000, 1)), "cosine", "GiB"),
    ],
)
def test_bad_input_is_refused(X, metric, message):
    with pytest.raises(ValueError, match=message):
        dissimilarities(X, metric=metric)
