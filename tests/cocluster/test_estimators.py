import sys

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.metrics import consensus_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from openends import metrics
from openends.cocluster import (
    BlockValueDecomposition,
    CrossAssociations,
    HBLCoClust,
    InformationTheoreticCoclustering,
    LSHCoclustering,
    OverlappingPatternSearch,
    Trawling,
    TruncatedWarning,
    telling_columns,
)
from openends.metrics import matched_f1

ALL = [
    BlockValueDecomposition(),
    CrossAssociations(),
    HBLCoClust(),
    InformationTheoreticCoclustering(),
    LSHCoclustering(),
    OverlappingPatternSearch(),
    OverlappingPatternSearch(n_clusters=3),
    Trawling(),
]
every = pytest.mark.parametrize("model", ALL, ids=repr)


@parametrize_with_checks(ALL)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@every
def test_disjoint_blocks_return_exactly_and_empty_lines_join_none(model):
    random = np.random.default_rng(0)
    rows, columns = (random.permutation(np.arange(n) % 4) == np.c_[:3] for n in (80, 48))
    X = sparse.csr_array(rows.T @ columns)
    model = clone(model).fit(X)
    assert consensus_score(model.biclusters_, (rows, columns)) == 1
    assert model.rows_.dtype == model.columns_.dtype == bool
    assert model.row_coverage_ == model.column_coverage_ == 0.75
    assert model.get_shape(0) == (20, 12)
    assert model.get_submatrix(0, X).sum() == 240


@every
def test_all_ones_is_one_block_and_all_zeros_none(model):
    model = clone(model).fit(np.ones((9, 7)))
    assert (model.rows_.tolist(), model.columns_.tolist()) == ([[True] * 9], [[True] * 7])
    model.fit(np.zeros((5, 4)))
    assert (model.rows_.shape, model.columns_.shape, model.row_coverage_) == ((0, 5), (0, 4), 0)


@every
def test_results_are_seeded_and_leave_the_input_alone(model, planted):
    X = planted[0] * 2.0
    first, second = clone(model).fit(X), clone(model).fit(X.toarray())
    assert np.array_equal(first.rows_, second.rows_)
    assert np.array_equal(first.columns_, second.columns_)
    assert (X.data == 2).all()


@every
def test_odd_small_matrices_give_blocks_within_their_ones(model):
    random = np.random.default_rng(0)
    for _ in range(25):
        X = random.random(random.integers(1, 9, 2)) < random.random()
        for rows, columns in clone(model).fit(X).blocks_:
            assert X[np.ix_(rows, columns)].any()
            assert X[rows].any(axis=1).all() and X[:, columns].any(axis=0).all()


@every
def test_a_negative_value_is_named(model):
    with pytest.raises(ValueError, match="row 1, column 2"):
        clone(model).fit(sparse.coo_array([[1, 0, 0], [0, 1, -1]]))


@pytest.mark.parametrize("model", [HBLCoClust(), OverlappingPatternSearch(), Trawling()], ids=repr)
def test_planted_overlap_is_recovered(model, planted):
    X, rows, columns = planted
    model.fit(X)
    assert metrics.overlapping_nmi(rows, model.rows_.T) > 0.95
    assert metrics.overlapping_nmi(columns, model.columns_.T) > 0.95


def test_hbl_finds_whole_blocks_in_regions_that_it_only_samples(planted):
    rows, columns = np.tile(planted[1], (12, 1)), planted[2]
    X = (rows @ columns.T) ^ (np.random.default_rng(0).random((len(rows), len(columns))) < 0.05)
    assert metrics.overlapping_nmi(rows, HBLCoClust().fit(X).rows_.T) > 0.95


@pytest.mark.parametrize("model", [HBLCoClust(), Trawling()], ids=repr)
def test_noise_holds_no_blocks(model):
    assert not len(model.fit(np.random.default_rng(0).random((200, 100)) < 0.1).blocks_)


@pytest.mark.parametrize("select", [True, False])
@pytest.mark.parametrize("density", [0.6, 0.8, 1.0])
def test_hbl_keeps_its_promises(planted, density, select):
    X = planted[0].toarray()[::6, ::5]
    model = HBLCoClust(4, 3, density, max_frequency=0.5, select=select).fit(X)
    assert len(model.blocks_) > 1
    assert len(np.unique(model.columns_, axis=0)) == len(model.columns_)
    assert not model.columns_[:, X.mean(axis=0) > 0.5].any()
    for rows, columns in model.blocks_:
        assert len(rows) >= 4 and len(columns) >= 3
        assert X[np.ix_(rows, columns)].mean(axis=1).min() >= density - 1e-9


def test_small_hashed_coclusters_are_dense_and_votes_only_narrow_their_union(planted):
    X = planted[0].toarray()
    small = LSHCoclustering(None, n_bands=10).fit(X)
    assert min(X[np.ix_(*block)].mean() for block in small.blocks_) >= 0.8 - 1e-9
    union, voted = (LSHCoclustering(4, n_bands=10, min_votes=v).fit(X) for v in (0, 0.5))
    assert (union.rows_.any(axis=0) == small.rows_.any(axis=0)).all()
    assert (union.rows_ >= voted.rows_).all()
    assert metrics.overlapping_nmi(planted[1], voted.rows_.T) > 0.6


@pytest.mark.parametrize(
    ("model", "parameter"),
    [
        (HBLCoClust(max_coclusters=2), "max_coclusters"),
        (HBLCoClust(select=False, max_coclusters=2), "max_coclusters"),
        (LSHCoclustering(None, max_coclusters=2), "max_coclusters"),
        (Trawling(select=False, max_cores=2), "max_cores"),
        (CrossAssociations(max_clusters=2), "max_clusters"),
    ],
)
def test_a_limit_stops_early_and_is_named(model, parameter, planted):
    with pytest.warns(TruncatedWarning, match=f"Raise {parameter}"):
        assert 1 <= len(model.fit(planted[0]).blocks_) <= 2


@pytest.mark.parametrize("model", [HBLCoClust(density=2), LSHCoclustering(0), Trawling(2.5)])
def test_a_bad_parameter_is_named(model):
    with pytest.raises(ValueError, match=r"^(density|n_clusters|min_fans) must be"):
        model.fit(np.eye(3))


def test_columns_that_others_lack_tell_most():
    X = np.array([[1, 1, 1, 0], [1, 1, 0, 0], [1, 1, 1, 0]] * 3 + [[1, 0, 0, 1]] * 9)
    blocks = HBLCoClust(density=0.6).fit(X).blocks_
    wide = blocks[blocks.columns[:, [1]].toarray().ravel()]
    assert telling_columns(X, wide)[0].tolist() == [1, 2, 0]


@pytest.mark.parametrize("k", [2, 5, 7])
def test_lsh_finds_how_many_blocks_there_are(k):
    rng = np.random.default_rng(k)
    rows, columns = (
        (np.arange(n)[:, None] - step * np.arange(k)) % n < size
        for n, step, size in ((120 * k, 112, 150), (40 * k, 38, 45))
    )
    X = rng.random((len(rows), len(columns))) < np.where(rows @ columns.T, 0.95, 0.01)
    model = LSHCoclustering().fit(X)
    assert len(model.rows_) == k
    assert matched_f1(rows, model.rows_.T) > 0.85 < matched_f1(columns, model.columns_.T)


def test_without_metis_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pymetis", None)
    X = np.random.default_rng(0).random((60, 20)) < 0.4
    with pytest.raises(ImportError, match=r"openends\[metis\]"):
        LSHCoclustering(2).fit(X)
