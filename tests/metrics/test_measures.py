from itertools import permutations

import bcubed
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.stats import entropy
from sklearn import metrics as sk

from openends import metrics
from openends.metrics import pair_counts

TRUE = [{0, 1}, {1, 2, 3}, {4, 5}]
FOUND = [{0, 1, 2, 3}, {3, 4, 5}]


def random_covers(seed):
    """Sparse, dense and mixed covers, with repeated rows, outliers and no empty cluster."""
    rng = np.random.default_rng(seed)
    n = rng.choice([7, 40, 400])
    covers = []
    for _ in range(2):
        k = rng.choice([1, 3, 6, 25])
        cover = rng.random((n, k)) < rng.choice([0.03, 0.1, 0.3, 0.7]) * rng.random(k) * 2
        cover[rng.integers(n, size=k), np.arange(k)] = True
        cover[0] |= seed % 3 == 0
        covers.append(cover)
    return covers


def shared(cover):
    return cover.astype(int) @ cover.T


def with_singletons(cover):
    return np.hstack([cover, np.diag(~cover.any(axis=1))])


def test_the_worked_example():
    scores = metrics.compare(TRUE, FOUND)
    expected = {
        "overlapping_nmi_lfk": 0.445315,
        "overlapping_nmi_mgh": 0.368086,
        "omega": 0.5,
        "pairwise_precision": 5 / 9,
        "pairwise_recall": 1,
        "bcubed_precision": 2 / 3,
        "bcubed_recall": 47 / 48,
        "purity": 5 / 7,
        "average_f1": (2 / 3 + 6 / 7 + 4 / 5) / 3,
        "matched_f1": (6 / 7 + 4 / 5) / 2.5,
    }
    assert {name: scores[name] for name in expected} == pytest.approx(expected, abs=1e-6)
    assert "nmi" not in scores


def test_each_function_gives_what_compare_gives():
    for name, value in metrics.compare(TRUE, FOUND, n_items=9).items():
        if name.startswith("overlapping"):
            assert metrics.overlapping_nmi(TRUE, FOUND, name[-3:], n_items=9) == value
        else:
            assert getattr(metrics, name)(TRUE, FOUND, n_items=9) == value


@pytest.mark.parametrize("seed", range(40))
def test_pair_measures_against_all_pairs(seed):
    truth, found = random_covers(seed)
    upper = np.triu_indices(len(truth), 1)
    t, s = shared(truth)[upper], shared(found)[upper]
    expected = sk.precision_recall_fscore_support(t > 0, s > 0, average="binary", zero_division=0)
    assert metrics.pairwise(truth, found) == pytest.approx(expected[:3])
    chance = sum((t == q).mean() * (s == q).mean() for q in range(26))
    if chance < 1:
        expected = ((t == s).mean() - chance) / (1 - chance)
        assert metrics.omega(truth, found) == pytest.approx(expected, abs=1e-12)
    t, s = shared(with_singletons(truth)), shared(with_singletons(found))
    precision, recall = (
        ((np.minimum(t, s) / np.maximum(x, 1)).sum(axis=1) / (x > 0).sum(axis=1)).mean()
        for x in (s, t)
    )
    assert metrics.bcubed(truth, found)[:2] == pytest.approx((precision, recall))


@pytest.mark.parametrize("seed", range(5))
def test_bcubed_against_the_bcubed_package(seed):
    truth, found = np.random.default_rng(seed).random((2, 60, 8)) < 0.2
    t, s = (
        {i: set(np.flatnonzero(row)) for i, row in enumerate(with_singletons(cover))}
        for cover in (truth, found)
    )
    precision, recall = bcubed.precision(s, t), bcubed.recall(s, t)
    expected = precision, recall, bcubed.fscore(precision, recall)
    assert metrics.bcubed(truth, found) == pytest.approx(expected)


def unexplained(x, others):
    """H(x | others), straight from the definition."""
    best = entropy([x.sum(), (~x).sum()])
    for y in others.T:
        cells = np.array([(~x & ~y).mean(), (x & y).mean(), (x & ~y).mean(), (~x & y).mean()])
        terms = -cells * np.log(np.where(cells > 0, cells, 1))
        if terms[:2].sum() > terms[2:].sum():
            best = min(best, entropy(cells) - entropy([y.sum(), (~y).sum()]))
    return best


def check_overlapping_nmi(truth, found):
    own = [np.array([entropy([x.sum(), (~x).sum()]) for x in c.T]) for c in (truth, found)]
    rest = [np.array([unexplained(x, b) for x in a.T]) for a, b in permutations((truth, found))]
    ratios = [
        np.mean([r / h if h else 1 for r, h in zip(rest[i], own[i], strict=True)]) for i in (0, 1)
    ]
    mutual = sum(own[i].sum() - rest[i].sum() for i in (0, 1)) / 2
    assert metrics.overlapping_nmi(truth, found) == pytest.approx(1 - np.mean(ratios), abs=1e-9)
    mgh = mutual / max(own[0].sum(), own[1].sum())
    assert metrics.overlapping_nmi(truth, found, "mgh") == pytest.approx(mgh, abs=1e-9)


@pytest.mark.parametrize("seed", range(12))
def test_overlapping_nmi_against_its_definition(seed):
    check_overlapping_nmi(*random_covers(seed))


def test_disjoint_clusters_can_inform_but_complements_do_not():
    items = np.arange(100)[:, None]
    check_overlapping_nmi(items < 1, items >= 40)
    assert metrics.overlapping_nmi(items < 1, items >= 40) > 0
    assert metrics.overlapping_nmi(items < 50, items >= 50) == 0


@pytest.mark.parametrize("seed", range(10))
def test_matching_measures_against_every_matching(seed):
    rng = np.random.default_rng(seed)
    truth, found = (rng.random((40, k)) < 0.25 for k in rng.integers(1, 6, 2))
    size = max(truth.shape[1], found.shape[1])
    table = np.zeros((size, size))
    for i, j in np.ndindex(truth.shape[1], found.shape[1]):
        table[i, j] = sk.f1_score(truth[:, i], found[:, j])
    best = max(table[range(size), order].sum() for order in permutations(range(size)))
    assert metrics.matched_f1(truth, found) == pytest.approx(
        2 * best / (truth.shape[1] + found.shape[1])
    )
    assert metrics.average_f1(truth, found) == pytest.approx(table.max(1).sum() / truth.shape[1])
    largest = sum(truth[cluster].sum(axis=0).max() for cluster in found.T)
    assert metrics.purity(truth, found) == pytest.approx(largest / found.sum())


@pytest.mark.parametrize("seed", range(5))
def test_partitions_against_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    truth = rng.integers(0, 6, 300)
    found = np.where(rng.random(300) < 0.6, truth, rng.integers(-1, 9, 300))
    alone = np.where(found < 0, 100 + np.arange(300), found)
    assert metrics.nmi(truth, found) == pytest.approx(sk.normalized_mutual_info_score(truth, alone))
    assert metrics.omega(truth, found) == pytest.approx(sk.adjusted_rand_score(truth, alone))
    X = rng.normal(size=(300, 12)) + truth[:, None]
    for metric in ("euclidean", "cosine"):
        expected = sk.silhouette_score(X, truth, metric=metric)
        assert metrics.silhouette(X, truth, metric) == pytest.approx(expected)


def test_silhouette_of_overlapping_clusters_on_an_asymmetric_matrix():
    rng = np.random.default_rng(0)
    D, cover = rng.random((30, 30)), rng.random((30, 4)) < 0.4
    cover[0] = True
    scores = []
    for i, j in np.argwhere(cover):
        a = D[i, cover[:, j] & (np.arange(30) != i)].mean()
        b = min((D[i, other].mean() for other in cover.T if not other[i]), default=a)
        scores.append((b - a) / max(a, b))
    assert metrics.silhouette(D, cover, "precomputed") == pytest.approx(np.mean(scores))


def test_every_form_of_a_cover_gives_the_same_scores():
    covers = np.random.default_rng(0).random((2, 30, 4)) < 0.3
    expected = pytest.approx(metrics.compare(*covers))
    forms = [
        sparse.csc_matrix,
        pd.DataFrame,
        lambda cover: cover.astype(int).tolist(),
        lambda cover: np.hstack([cover[:, ::-1], np.zeros((30, 2))]),
        lambda cover: [{"abcd"[j] for j in np.flatnonzero(row)} for row in cover],
        lambda cover: pd.Series([set(np.flatnonzero(row)) for row in cover]),
    ]
    for form in forms:
        assert metrics.compare(*map(form, covers)) == expected
        assert metrics.compare(covers[0], form(covers[1])) == expected
    clusters = [[set(np.flatnonzero(column)) for column in cover.T] for cover in covers]
    assert metrics.compare(*clusters, n_items=30) == expected
    assert metrics.compare(clusters[0], covers[1]) == expected


@pytest.mark.parametrize("cover", [np.eye(4), np.ones((4, 2)), np.zeros((4, 2)), np.ones((1, 1))])
def test_equal_covers_score_one(cover):
    scores = metrics.compare(cover, cover[:, ::-1])
    assert scores.pop("coverage") == cover.any()
    assert set(scores.values()) == {1}


def test_an_empty_cover_scores_zero():
    assert set(metrics.compare(TRUE, []).values()) == {0}


@pytest.mark.parametrize(
    ("truth", "found", "message"),
    [
        (np.eye(3), np.eye(4), "3 items, found has 4"),
        (np.eye(2), np.full((2, 2), 0.4), "found must be a matrix of 0 and 1"),
        ([[0, 1], [2]], np.eye(2), "truth must be"),
        (np.eye(3), [{0, 7}], "item numbers from 0 to 2"),
        ([{0}, {0, 1}], [{1}, {0}], "could be each cluster's items"),
        ({"a": {1}}, {"a": {1}}, "A cover must be"),
    ],
)
def test_bad_covers_are_refused(truth, found, message):
    with pytest.raises(ValueError, match=message):
        metrics.omega(truth, found)


def test_nmi_points_to_the_overlapping_form():
    with pytest.raises(ValueError, match="overlapping_nmi"):
        metrics.nmi(TRUE, FOUND)
    with pytest.raises(ValueError, match="variant"):
        metrics.overlapping_nmi(TRUE, FOUND, "max")


def test_many_different_items_are_counted_without_listing_pairs():
    truth, found = np.random.default_rng(0).random((2, 100_000, 50)) < 0.03
    assert metrics.pairwise_precision(truth, found) == pytest.approx(1 - 0.9991**50, rel=0.03)


def test_hopeless_pair_counts_are_refused(monkeypatch):
    monkeypatch.setattr(pair_counts, "MAX_STEPS", 10)
    with pytest.raises(ValueError, match="random sample"):
        metrics.omega(TRUE, FOUND)


@pytest.mark.parametrize(
    "labels",
    [
        ["a", "a", "b", -1, -1],
        ["a", "a", "b", np.nan, np.nan],
        pd.Series(["a", "a", "b", None, None], dtype="string"),
        pd.Series([["a"], ["a"], ["b"], [], []]),
    ],
)
def test_items_without_a_label_are_in_no_cluster(labels):
    assert metrics.matched_f1(labels, [0, 0, 1, -1, -1]) == 1
