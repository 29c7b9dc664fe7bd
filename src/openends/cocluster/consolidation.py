"""Whole communities of an undirected graph, from the dense pieces that trawling finds.

A real community is seldom one dense block: it has several, and a fringe. So nodes move to where
they have more links than their degrees explain, as under modularity, but may be in several places.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from openends import progress
from openends.cocluster.blocks import Blocks, members, sizes
from openends.cocluster.cover import is_notable, log_choose
from openends.cocluster.store import LinkStore

_ROUNDS = 8


class _Ties(NamedTuple):
    """How firm each set is, and the nodes that may belong to it."""

    inside: NDArray[np.float64]  # For each set: its edges,
    usual: NDArray[np.float64]  # and its members' mean gain.
    number: NDArray[np.integer]  # For each set and node: which they are,
    node: NDArray[np.integer]
    gain: NDArray[np.float64]  # the links between them beyond those that degrees explain,
    is_sure: NDArray[np.bool_]  # and whether the node belongs, whatever its other sets.


def consolidate(store: LinkStore, sets: sparse.csr_array) -> sparse.csr_array:
    """Move nodes and drop rival sets until they rest. Keep those that are unlikely by chance."""
    for done in range(_ROUNDS + 1):
        progress.report("Settling communities", done, _ROUNDS)
        sets = Blocks(sets, sets).at_least(3, 3).largest_first().rows
        if not sets.shape[0]:
            return sets
        ties, size = _ties(store, sets), sizes(sets)
        # Each piece gets one move to grow before it has to compete.
        keep = _unrivalled(sets, ties.usual) if done else np.ones(len(size), bool)
        moved = _moved(ties, keep, store.n_nodes)
        if done == _ROUNDS or (done and not (moved != sets).nnz):
            break
        sets = moved
    n = store.n_nodes
    pairs, all_pairs, ways = size * (size - 1) / 2, n * (n - 1) / 2, log_choose(n, size)
    return sets[keep & is_notable(pairs, ties.inside, all_pairs, store.n_edges, ways)]


def _ties(store: LinkStore, sets: sparse.csr_array) -> _Ties:
    """Take as many sets at a time as have links that fit in memory."""
    volumes = sets @ store.degrees.astype(float)
    starts = np.flatnonzero(np.diff(volumes.cumsum() // max(store.budget // 2, 1), prepend=-1))
    parts = [
        _some_ties(store, sets[start:stop], volumes[start:stop], start)
        for start, stop in pairwise([*starts.tolist(), len(volumes)])
    ]
    return _Ties(*map(np.concatenate, zip(*parts, strict=True)))


def _some_ties(
    store: LinkStore, sets: sparse.csr_array, volumes: NDArray[np.float64], first: int
) -> _Ties:
    """A node is sure if it links to three quarters of a set, or gains half as much as members do.

    Otherwise it may belong if over a third of its links go there.
    """
    counts, size = store.links_from(sets).tocoo(), sizes(sets)
    (number, node), links = counts.coords, counts.data
    degree, total = store.degrees[node], store.degrees.sum(dtype=float)
    is_member = sets[number, node] if len(node) else np.zeros(0, bool)
    gain = links - degree * (volumes[number] - is_member * degree) / (total - degree)
    inside = np.bincount(number, links * is_member, len(size)) / 2
    usual = np.bincount(number, gain * is_member, len(size)) / size
    is_sure = (4 * links >= 3 * (size[number] - is_member)) | (gain > usual.clip(0)[number] / 2)
    may = is_sure | ((3 * links > degree) & (gain >= 0))
    return _Ties(inside, usual, number[may] + first, node[may], gain[may], is_sure[may])


def _moved(ties: _Ties, keep: NDArray[np.bool_], n_nodes: int) -> sparse.csr_array:
    """Put each node in the kept sets that it is sure of, and in the one where it gains most."""
    best, is_kept = np.zeros(n_nodes), keep[ties.number]
    np.maximum.at(best, ties.node, ties.gain * is_kept)
    belongs = is_kept & (ties.is_sure | (ties.gain >= best[ties.node]))
    places = ties.number[belongs], ties.node[belongs]
    return sparse.csr_array((belongs[belongs], places), shape=(len(keep), n_nodes))


def _unrivalled(sets: sparse.csr_array, merit: NDArray[np.float64]) -> NDArray[np.bool_]:
    """From the best down, keep each set unless it and a kept one share over half of the smaller."""
    size, listed, holders = sizes(sets), list(members(sets)), sets.T.tocsr()
    is_beaten = np.zeros(len(size), bool)
    for number in np.argsort(-merit.round(9), kind="stable"):
        if not is_beaten[number]:
            others, shared = np.unique(holders[listed[number]].indices, return_counts=True)
            is_beaten[others[2 * shared > np.minimum(size[others], size[number])]] = True
            is_beaten[number] = False
    return ~is_beaten
