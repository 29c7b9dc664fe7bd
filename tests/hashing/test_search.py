import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from openends.hashing import (
    LSHIndex,
    MinHasher,
    choose_bands,
    jaccard,
    near_copies,
    similar_pairs,
    weighted_jaccard,
)


@pytest.fixture(scope="module")
def rows():
    """Families of rows that differ more and more, and some empty ones."""
    random = np.random.default_rng(0)
    rows = [[], []]
    for base in random.integers(5000, size=(80, 40)):
        for share in np.linspace(0, 0.35, 8):
            changed = np.where(random.random(40) < share, random.integers(5000, size=40), base)
            rows.append(list(map(str, changed)))
    return rows


def as_set(pairs):
    return set(map(tuple, pairs.tolist()))


def test_bands_follow_from_the_threshold():
    assert [choose_bands(t) for t in (0.5, 0.8, 1)] == [(42, 3), (18, 7), (1, 128)]
    with pytest.raises(ValueError, match="Raise n_hashes"):
        choose_bands(0.01)


@pytest.mark.parametrize("threshold", [0.3, 0.5, 0.8, 1.0])
def test_pairs_are_exact_and_nearly_all_are_found(rows, threshold):
    rows = rows + rows[:10]
    exact = jaccard(rows)
    truth = as_set(np.argwhere(np.triu(exact >= threshold, 1)))
    pairs, values = similar_pairs(rows, threshold)
    assert as_set(pairs) <= truth
    assert len(as_set(pairs)) == len(pairs) >= 0.97 * len(truth) > 0
    assert (values == exact[tuple(pairs.T)]).all()


def test_weighted_pairs():
    random = np.random.default_rng(0)
    X = np.repeat(sparse.random(40, 200, 0.1, random_state=0).toarray(), 5, axis=0)
    X *= random.uniform(0.5, 1.5, X.shape)
    truth = as_set(np.argwhere(np.triu(weighted_jaccard(X) >= 0.7, 1)))
    found = as_set(similar_pairs(X, 0.7, weighted=True)[0])
    assert found <= truth
    assert len(found) >= 0.95 * len(truth) > 100


def test_the_index_gives_just_the_rows_that_share_a_band(rows):
    signatures = MinHasher().fit_transform(rows)
    index = LSHIndex(0.6).add(signatures[:100])
    assert index.query(signatures[500])[0].size == 0
    index.add(signatures[100:])
    bands = signatures[:, : index.bands * index.rows].reshape(len(rows), index.bands, index.rows)
    share = (bands[:, None] == bands).all(axis=3).any(axis=2)
    share[:2] = False  # The empty rows.
    assert [found.tolist() for found in index.query(signatures)] == [
        np.flatnonzero(line).tolist() for line in share
    ]
    assert index.pairs().tolist() == np.argwhere(np.triu(share, 1)).tolist()


def test_near_copies_are_the_components_of_the_pairs(rows):
    pairs = similar_pairs(rows, 0.6)[0]
    groups = near_copies(rows, 0.6)
    assert (groups[pairs[:, 0]] == groups[pairs[:, 1]]).all()
    assert np.flatnonzero(groups >= 0).tolist() == np.unique(pairs).tolist()
    assert groups.max() + 1 >= 80


def test_thousands_of_copies_make_groups_but_too_many_pairs():
    rows = [[*"abcdefghij"], [*"klmnopqrst"]] * 10_000
    assert near_copies(rows).tolist() == [0, 1] * 10_000
    with pytest.raises(ValueError, match="Raise max_pairs"):
        similar_pairs(rows, max_pairs=1000)


@pytest.mark.parametrize("X", [[], [[]], [["a"]], sparse.csr_array((3, 4))])
def test_nothing_to_pair(X):
    assert similar_pairs(X)[0].shape == (0, 2)
    assert (near_copies(X) == -1).all()


def test_a_missing_text_resembles_nothing():
    tokens = pd.Series([None, "a b", None, "b a"]).str.split()
    assert near_copies(tokens).tolist() == [-1, 0, -1, 0]
