"""Whole communities of an undirected graph, from the dense pieces that trawling finds.

A real community is seldom one dense block: it has several, and a fringe. So nodes move to where
they have more links than their degrees explain, as under modularity, but may be in several places.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from openends import progress
from openends.cocluster.blocks import Blocks, members, sizes
from openends.cocluster.cover import is_notable, log_choose
from openends.cocluster.store import LinkStore

_ROUNDS = 8


@dataclass(frozen=True)
class _Ties:
    """One entry for each set and each node that has links into it."""

    number: NDArray[np.integer]
    node: NDArray[np.integer]
    links: NDArray[np.integer]
    is_member: NDArray[np.bool_]
    gain: NDArray[np.float64]
    """The links beyond those that the degrees explain."""

    def of_members(self, values: NDArray[np.number], n_sets: int) -> NDArray[np.float64]:
        return np.bincount(self.number, values * self.is_member, n_sets).astype(float)


def consolidate(store: LinkStore, sets: sparse.csr_array) -> sparse.csr_array:
    """Move nodes and drop rival sets until they rest. Keep those that are unlikely by chance."""
    for done in range(_ROUNDS + 1):
        progress.report("Settling communities", done, _ROUNDS)
        sets = Blocks(sets, sets).at_least(3, 3).largest_first().rows
        if not sets.shape[0]:
            return sets
        ties, size = _ties(store, sets), sizes(sets)
        usual = ties.of_members(ties.gain, len(size)) / size
        # Each piece gets one move to grow before it has to compete.
        keep = _unrivalled(sets, usual) if done else np.ones(len(size), bool)
        moved = _moved(store, sets, ties, usual, keep)
        if done == _ROUNDS or (done and not (moved != sets).nnz):
            break
        sets = moved
    n, inside = store.n_nodes, ties.of_members(ties.links, len(size)) / 2
    pairs, all_pairs = size * (size - 1) / 2, n * (n - 1) / 2
    return sets[keep & is_notable(pairs, inside, all_pairs, store.n_edges, log_choose(n, size))]


def _ties(store: LinkStore, sets: sparse.csr_array) -> _Ties:
    links = store.links_from(sets).tocoo()
    number, node = links.coords
    degree, total = store.degrees[node], store.degrees.sum(dtype=float)
    is_member = sets[number, node]
    volume = (sets @ store.degrees.astype(float))[number] - is_member * degree
    return _Ties(
        number, node, links.data, is_member, links.data - degree * volume / (total - degree)
    )


def _moved(
    store: LinkStore,
    sets: sparse.csr_array,
    ties: _Ties,
    usual: NDArray[np.float64],
    keep: NDArray[np.bool_],
) -> sparse.csr_array:
    """Put each node in the kept sets that it is tied to, that it fits, or that are its home.

    Tied is linked to three quarters of a set. To fit is to gain half as much as members do.
    Home is where it gains most, if over a third of its links go there.
    """
    best, is_kept = np.zeros(store.n_nodes), keep[ties.number]
    np.maximum.at(best, ties.node, ties.gain * is_kept)
    is_tied = 4 * ties.links >= 3 * (sizes(sets)[ties.number] - ties.is_member)
    fits = ties.gain > usual.clip(0)[ties.number] / 2
    is_home = (ties.gain >= best[ties.node]) & (3 * ties.links > store.degrees[ties.node])
    belongs = is_kept & (is_tied | fits | is_home)
    places = ties.number[belongs], ties.node[belongs]
    return sparse.csr_array((belongs[belongs], places), shape=sets.shape)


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
