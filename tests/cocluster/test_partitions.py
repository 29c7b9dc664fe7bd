import numpy as np
import pytest
from scipy import sparse
from sklearn.cluster import SpectralCoclustering
from sklearn.metrics import adjusted_rand_score, mutual_info_score

from openends import metrics
from openends.cocluster import (
    BlockValueDecomposition,
    CrossAssociations,
    InformationTheoreticCoclustering,
    OverlappingPatternSearch,
)

MODELS = [BlockValueDecomposition, InformationTheoreticCoclustering]


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("seed", range(4))
def test_the_loss_never_rises(model, seed):
    X = np.random.default_rng(seed).poisson(0.5, (60, 40))
    losses = model(8, random_state=seed).fit(X).loss_curve_
    assert len(losses) > 1
    assert (np.diff(losses) <= 1e-9).all() and losses[-1] >= 0


def test_the_loss_is_the_mutual_information_lost():
    X = np.random.default_rng(0).poisson(1, (30, 20))
    model = InformationTheoreticCoclustering(4, 3).fit(X)
    grouped = np.eye(4)[model.row_labels_].T @ X @ np.eye(3)[model.column_labels_]
    before, after = (mutual_info_score(None, None, contingency=table) for table in (X, grouped))
    assert model.loss_ == pytest.approx((before - after) / np.log(2))


@pytest.mark.parametrize("model", MODELS)
def test_classic3(model, data):
    X = sparse.load_npz(data / "matrices" / "classic3.npz")
    labels = (data / "matrices" / "classic3.labels.txt").read_text().split()
    assert metrics.purity(labels, model(3).fit(X).row_labels_) >= 0.98


def test_cross_associations_find_the_size_of_a_checkerboard():
    random = np.random.default_rng(0)
    pattern = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [0, 1, 1]]) * 0.7 + 0.1
    rows, columns = random.integers(5, size=250), random.integers(3, size=150)
    model = CrossAssociations().fit(random.random((250, 150)) < pattern[rows][:, columns])
    assert (model.n_row_clusters_, model.n_column_clusters_) == (5, 3)
    assert adjusted_rand_score(rows, model.row_labels_) == 1
    assert adjusted_rand_score(columns, model.column_labels_) == 1
    assert (np.diff(model.cost_curve_) < 0).all()


def test_cross_associations_leave_noise_whole():
    model = CrossAssociations().fit(np.random.default_rng(0).random((300, 200)) < 0.2)
    assert (model.n_row_clusters_, model.n_column_clusters_) == (1, 1)


def by_definition(X, rows, columns, threshold):
    """The paper's loops: each row group's discriminative features, and its rows afterwards."""
    groups = np.unique(rows)
    density = np.array(
        [[X[rows == i][:, columns == j].mean() for j in np.unique(columns)] for i in groups]
    )
    features = (density > density.mean(axis=0))[:, columns]
    grown = [
        [rows[r] == i or (f.any() and X[r, f].mean() > threshold) for r in range(len(X))]
        for i, f in enumerate(features)
    ]
    return features, np.array(grown)


@pytest.mark.parametrize(
    "estimator",
    [CrossAssociations(), BlockValueDecomposition(4), SpectralCoclustering(4, random_state=0)],
)
@pytest.mark.parametrize("threshold", [0.2, 0.5, 1.0])
def test_pattern_search_matches_the_definition(estimator, threshold, planted):
    X = planted[0].toarray()
    X = X[X.any(axis=1)]
    model = OverlappingPatternSearch(
        estimator, None, threshold, threshold, False, select=False
    ).fit(X)
    rows, columns = model.estimator_.row_labels_, model.estimator_.column_labels_
    features, grown = by_definition(X, rows, columns, threshold)
    assert np.array_equal(model.discriminative_features_, features)
    assert np.array_equal(model.rows_, grown)
    objects, grown = by_definition(X.T, columns, rows, threshold)
    assert np.array_equal(model.discriminative_objects_, objects)
    assert np.array_equal(model.column_groups_.toarray(), grown)
