import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from datasketch import MinHash
from scipy import sparse
from sklearn.metrics import pairwise_distances
from sklearn.utils.estimator_checks import parametrize_with_checks

from openends.hashing import MinHasher, WeightedMinHasher, jaccard, weighted_jaccard
from openends.hashing.tokens import hash_tokens

METHODS = ["icws", "red-green"]


@parametrize_with_checks([MinHasher(8), WeightedMinHasher(8)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_exact_similarities_match_their_definitions():
    X = sparse.random(20, 30, 0.3, random_state=0).toarray()
    assert jaccard(X) == pytest.approx(1 - pairwise_distances(X > 0, metric="jaccard"))
    low, high = np.minimum(X[:, None], X[:5]), np.maximum(X[:, None], X[:5])
    assert weighted_jaccard(sparse.csc_array(X), X[:5]) == pytest.approx(low.sum(2) / high.sum(2))


def test_repeats_do_not_count_and_empty_sets_resemble_nothing():
    found = jaccard([["a", "a", "b"], []], [["b", "b", "c"], []])
    assert found.tolist() == [[1 / 3, 0], [0, 0]]


@pytest.mark.parametrize(("size", "shared"), [(1, 0), (2, 1), (3, 2), (30, 10), (500, 450)])
@pytest.mark.parametrize("form", ["tokens", "columns"])
def test_collision_rate_is_unbiased_with_binomial_variance(size, shared, form):
    rows = [range(size), range(size - shared, 2 * size - shared)]
    X = [[f"w{n}" for n in row] for row in rows]
    if form == "columns":
        X = np.array([np.isin(np.arange(2 * size), row) for row in rows])
    rates = [np.equal(*MinHasher(128, seed).fit_transform(X)).mean() for seed in range(200)]
    truth = shared / (2 * size - shared)
    variance = truth * (1 - truth) / 128
    assert abs(np.mean(rates) - truth) <= 4 * (variance / 200) ** 0.5
    assert np.var(rates) == pytest.approx(variance, rel=0.35)


def test_estimates_agree_with_datasketch():
    rows = [[f"w{n}" for n in range(start, start + 100)] for start in (0, 30)]
    theirs = MinHash.bulk([[token.encode() for token in row] for row in rows], num_perm=4096)
    ours = np.equal(*MinHasher(4096).fit_transform(rows)).mean()
    assert ours == pytest.approx(theirs[0].jaccard(theirs[1]), abs=0.04)


def test_a_union_is_the_slotwise_minimum():
    a, b, both = MinHasher().fit_transform([["x", "y"], ["z"], ["z", "y", "x", "x"]])
    assert (np.minimum(a, b) == both).all()


def test_a_signature_depends_on_neither_batch_nor_container():
    rows = [[f"w{n}", f"é{n % 7}", "long" * (n % 9)] for n in range(5000)]
    hasher = MinHasher(16).fit()
    expected = hasher.transform(rows)
    assert (hasher.transform(rows[4321:4322]) == expected[4321]).all()
    for container in (tuple, set, np.array):
        assert (hasher.transform(pd.Series(map(container, rows))) == expected).all()
    assert (hasher.transform(iter(rows)) == expected).all()
    assert (pickle.loads(pickle.dumps(hasher)).transform(rows) == expected).all()


def test_signatures_are_the_same_in_every_process():
    code = "from openends.hashing import *; print(MinHasher(4).fit_transform([['a', 'ü']]))"
    output = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert output.stdout.strip() == str(MinHasher(4).fit_transform([["a", "ü"]]))


def test_every_byte_of_a_token_counts():
    tokens = {"a" * n + c + "a" * m for n in range(20) for m in range(20) for c in "ab\0é😀\udc80"}
    assert len(set(hash_tokens([[*tokens, ""]])[1])) == len(tokens) + 1


def test_sets_of_other_things_count_as_text():
    a, b = MinHasher().fit_transform([{1, (2, 3)}, {"1", "(2, 3)"}])
    assert (a == b).all()


def test_texts_need_an_analyzer():
    with pytest.raises(ValueError, match="analyzer"):
        MinHasher().fit_transform(["a b", "c"])
    found = MinHasher(analyzer=str.split).fit_transform(["a b", None])
    assert (found == MinHasher().fit_transform([["b", "a"], []])).all()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "X", [[[1, 2, 0, 0.5], [2, 1, 1, 0.5]], [[0.001, 0], [0.004, 0]], [[900, 1, 0], [800, 0, 70]]]
)
def test_weighted_collision_rate_is_unbiased(method, X):
    truth = np.minimum(*X).sum() / np.maximum(*X).sum()
    rate = np.equal(*WeightedMinHasher(40_000, method=method).fit_transform(X)).mean()
    assert abs(rate - truth) < 4 * (truth * (1 - truth) / 40_000) ** 0.5


@pytest.mark.parametrize("method", METHODS)
def test_weighted_rows_are_hashed_alone_and_empty_ones_finish(method):
    X = sparse.random(600, 10, 0.2, "csr", random_state=0)
    hasher = WeightedMinHasher(16, method=method).fit(X)
    signatures = hasher.transform(X)
    assert (hasher.transform(X[::-7]) == signatures[::-7]).all()
    assert (signatures[np.diff(X.indptr) == 0] == 2**32 - 1).all()


def test_very_sparse_rows_need_icws():
    X = sparse.csr_array(([1.0, 2.0], ([0, 1], [5, 5])), shape=(2, 10**7))
    assert np.equal(*WeightedMinHasher(2000).fit_transform(X)).mean() == pytest.approx(
        0.5, abs=0.05
    )
    with pytest.raises(ValueError, match="method='icws'"):
        WeightedMinHasher(method="red-green", bounds=2).fit_transform(X)


def test_bad_values_are_named():
    with pytest.raises(ValueError, match=r"row 1, column 0 .* -2"):
        MinHasher().fit_transform(sparse.csr_array([[0, 1], [-2, 0]]))
    with pytest.raises(ValueError, match="Column 1 holds 3, above its bound of 2"):
        WeightedMinHasher(method="red-green").fit([[1, 2]]).transform([[1, 3]])
