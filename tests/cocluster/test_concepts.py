from itertools import combinations

import concepts
import numpy as np
import pytest
from scipy import sparse

from openends.cocluster import Trawling, TruncatedWarning, formal_concepts
from openends.cocluster.incidence import Incidence


def brute_force(X, min_rows, min_columns):
    """Close every subset of the columns."""
    found = set()
    for size in range(1, X.shape[1] + 1):
        for subset in combinations(range(X.shape[1]), size):
            rows = np.flatnonzero(X[:, subset].all(axis=1))
            columns = np.flatnonzero(X[rows].all(axis=0))
            if len(rows) >= min_rows and len(columns) >= min_columns:
                found.add((tuple(rows.tolist()), tuple(columns.tolist())))
    return found


@pytest.mark.parametrize("seed", range(40))
def test_concepts_and_cores_match_brute_force(seed, as_set):
    random = np.random.default_rng(seed)
    X = random.random((random.choice([7, 20, 150]), 8)) < random.uniform(0.2, 0.8)
    least = random.integers(1, 5, 2).tolist()
    expected = brute_force(X, *least)
    found = formal_concepts(X, *least)
    assert as_set(found) == expected and len(found) == len(expected)
    assert as_set(Trawling(*least, expansion=None, select=False).fit(X).blocks_) == expected


@pytest.mark.parametrize("share", [0, 0.3, 0.8, 1])
def test_shared_columns_match_a_count(share, monkeypatch):
    monkeypatch.setattr("openends.cocluster.incidence.BATCH", 3)
    random = np.random.default_rng(0)
    X = random.random((60, 300)) < random.random((60, 1)) ** 4
    sets = random.random((200, 60)) < 0.05
    found = Incidence(sparse.csr_array(X)).shared_by_each(sparse.csr_array(sets), share)
    counts = sets.astype(int) @ X
    assert np.array_equal(found.toarray(), (counts >= share * sets.sum(1)[:, None]) & (counts > 0))


def test_concepts_that_outgrow_a_batch_are_all_listed(as_set, monkeypatch):
    monkeypatch.setattr("openends.cocluster.concepts.BATCH", 4)
    X = np.random.default_rng(0).random((150, 8)) < 0.6
    assert as_set(formal_concepts(X)) == brute_force(X, 1, 1)


def test_concepts_match_an_independent_library(as_set):
    X = np.random.default_rng(0).random((70, 25)) < 0.25
    context = concepts.Context(
        [f"r{n}" for n in range(70)], [f"c{n}" for n in range(25)], X.tolist()
    )
    expected = {
        tuple(tuple(int(name[1:]) for name in side) for side in concept)
        for concept in context.lattice
        if concept.extent and concept.intent
    }
    assert as_set(formal_concepts(X)) == expected


def test_pruning_a_sparse_graph_loses_no_core(as_set):
    random = np.random.default_rng(0)
    X = random.random((400, 400)) < 0.01
    for _ in range(60):
        X[np.ix_(*(random.choice(400, random.integers(2, 5)) for _ in "fc"))] = True
    expected = as_set(formal_concepts(X, 3, 2))
    assert len(expected) > 30
    assert as_set(Trawling(3, 2, expansion=None, select=False).fit(X).blocks_) == expected


def test_an_explosion_stops_at_the_limit():
    assert len(formal_concepts(1 - np.eye(5), max_concepts=30)) == 30
    with pytest.warns(TruncatedWarning, match="Raise max_concepts"):
        assert len(formal_concepts(1 - np.eye(60), max_concepts=500)) == 500
    with pytest.warns(TruncatedWarning):  # Here the search is long, though little is listed.
        assert len(formal_concepts(1 - np.eye(60), 31, 30, max_concepts=500)) == 0


def test_expansion_and_popular_centres(as_set):
    X = np.zeros((40, 40), bool)
    X[:4, :4] = X[4, :3] = X[5, :2] = X[:, 39] = True
    model = Trawling(4, 4, max_in_degree=20).fit(X)
    assert as_set(model.blocks_) == {((0, 1, 2, 3, 4), (0, 1, 2, 3))}
