import tempfile
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from openends import metrics, progress
from openends.cocluster import Trawling, TruncatedWarning, find_communities, formal_concepts


@pytest.fixture(scope="module")
def web():
    """Twenty cores among random links."""
    random = np.random.default_rng(0)
    cores = [random.choice(1500, 9, replace=False).tolist() for _ in range(20)]
    links = [link for core in cores for link in product(core[:5], core[5:])]
    return np.vstack([links, random.integers(1500, size=(7000, 2))]), cores


def named(found):
    return [tuple(tuple(found.nodes[side].tolist()) for side in block) for block in found.blocks]


@pytest.mark.parametrize("directed", [True, False])
def test_passes_over_disk_change_nothing(web, directed, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    edges, cores = web
    steps = []
    with progress.listen(lambda step, *_: steps.append(step)):
        small = find_communities(edges, directed, memory=0.001 if directed else 0.0025)
    assert steps.count("Searching the graph in parts") > 3
    assert named(small) == named(find_communities(edges[::-1], directed))
    assert all(any(set(core) <= set(found) for found in small) for core in cores)
    assert not list(tmp_path.iterdir())


def test_every_core_is_listed_from_disk(web, as_set):
    edges = web[0]
    X = np.zeros((1500, 1500), bool)
    X[tuple(edges[edges[:, 0] != edges[:, 1]].T)] = True
    exact = Trawling(2, 3, expansion=None, select=False)
    found = find_communities(edges, True, exact, memory=0.001)
    assert set(named(found)) == as_set(formal_concepts(X, 2, 3))


def test_overlapping_communities_are_recovered():
    random = np.random.default_rng(0)
    truth = [range(25 * k, 25 * k + 32) for k in range(6)]
    edges = [pair for nodes in truth for pair in combinations(nodes, 2) if random.random() < 0.6]
    found = find_communities(edges + random.integers(157, size=(150, 2)).tolist())
    assert metrics.overlapping_nmi(list(map(set, truth)), list(map(set, found)), n_items=157) > 0.95
    assert found.coverage == 1


def test_loops_repeats_and_direction_do_not_matter():
    edges = [*combinations("abcde", 2), *combinations("efgh", 2)]
    messy = pd.DataFrame([*edges, *(edge[::-1] for edge in edges), *edges, ("a", "a"), ("z", "z")])
    found = find_communities(messy)
    assert list(found) == list(find_communities(iter(edges))) == [list("abcde"), list("efgh")]
    assert (found.n_nodes, found.n_edges) == (9, 16)


@pytest.mark.parametrize("edges", [[], [(1, 1)], [(1, 2), (2, 3)]])
@pytest.mark.parametrize("directed", [True, False])
def test_graphs_without_communities(edges, directed):
    assert list(find_communities(edges, directed)) == []


def test_what_does_not_fit_names_the_way_out(web):
    edges = np.vstack([web[0], [(fan, 0) for fan in range(1500)]])
    with pytest.raises(ValueError, match="Raise memory, or set max_in_degree"):
        find_communities(edges, True, memory=0.001)
    assert len(find_communities(edges, True, Trawling(max_in_degree=100), memory=0.001)) >= 20
    cliques = [pair for k in range(30) for pair in combinations(range(8 * k, 8 * k + 8), 2)]
    with pytest.warns(TruncatedWarning, match="Raise memory"):
        assert 0 < len(find_communities(cliques, memory=0.0002)) < 30


def test_a_missing_name_is_refused():
    with pytest.raises(ValueError, match="Edge 1 "):
        find_communities([("a", "b"), ("c", None)])


def test_a_random_graph_has_no_communities():
    links = np.triu(np.random.default_rng(0).random((500, 500)) < 0.1)
    assert not len(find_communities(np.argwhere(links)))


def test_edges_may_be_floats_or_a_sparse_matrix():
    assert list(find_communities([(1.0, 2), (2, 3), (3, 1)])) == [[1, 2, 3]]
    assert list(find_communities(sparse.csr_array(np.ones((4, 4))))) == [[0, 1, 2, 3]]
    with pytest.raises(ValueError, match="as sparse"):
        find_communities(np.ones((4, 4)))
