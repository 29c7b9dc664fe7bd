"""Whole communities of an undirected graph, from the dense pieces that trawling finds.

A real community is seldom one dense block: it has several, and a fringe. So nodes move to where
they have more links than their degrees explain, as under modularity, but may be in several places.
"""

import numpy as np
from scipy import sparse

from openends import progress
from openends.cocluster.blocks import Blocks, members, sizes
from openends.cocluster.cover import is_notable, log_choose
from openends.cocluster.store import LinkStore

_ROUNDS = 8


def consolidate(store: LinkStore, sets: sparse.csr_array) -> sparse.csr_array:
    """Move nodes and merge sets until they rest. Keep those that are unlikely by chance."""
    for done in range(_ROUNDS):
        if not sets.shape[0]:
            return sets
        progress.report("Settling communities", done, _ROUNDS)
        before, sets = sets, _merge(_move(store, sets))
        if sets.shape == before.shape and not (sets != before).nnz:
            break
    n, size = store.n_nodes, sizes(sets)
    inside = (store.links_from(sets) * sets).sum(axis=1) / 2
    pairs, all_pairs = size * (size - 1) / 2, n * (n - 1) / 2
    return sets[is_notable(pairs, inside, all_pairs, store.n_edges, log_choose(n, size))]


def _move(store: LinkStore, sets: sparse.csr_array) -> sparse.csr_array:
    """Keep each node in the sets that it is tied to, that it fits like a member, or that are home.

    Tied is linked to three quarters of the set. The gain is the links beyond what degrees
    explain, and a member's is at least half the usual. Home has the most gain and many links.
    """
    links = store.links_from(sets).tocoo()
    number, node = links.coords
    degree, total = store.degrees[node], store.degrees.sum(dtype=float)
    is_member = sets[number, node]
    volume = (sets @ store.degrees.astype(float))[number] - is_member * degree
    gain = links.data - degree * volume / (total - degree)
    usual = (np.bincount(number, gain * is_member, sets.shape[0]) / sizes(sets))[number]
    best = np.zeros(store.n_nodes)
    np.maximum.at(best, node, gain)
    is_tied = 4 * links.data >= 3 * (sizes(sets)[number] - is_member)
    is_home = (gain >= best[node]) & (3 * links.data > degree)
    belongs = is_tied | is_home | (gain > usual.clip(0) / 2)
    moved = sparse.csr_array((belongs[belongs], (number[belongs], node[belongs])), shape=sets.shape)
    return moved[sizes(moved) > 2]


def _merge(sets: sparse.csr_array) -> sparse.csr_array:
    """Add each set, from the largest down, to an earlier one that holds over half of it."""
    merged: list[list[int]] = []
    homes: dict[int, list[int]] = {}
    for nodes in map(np.ndarray.tolist, members(Blocks(sets, sets).largest_first().rows)):
        met, counts = np.unique(
            [h for node in nodes for h in homes.get(node, ())], return_counts=True
        )
        if 2 * counts.max(initial=0) > len(nodes):
            home = int(met[counts.argmax()])
        else:
            home = len(merged)
            merged.append([])
        for node in nodes:
            if home not in homes.setdefault(node, []):
                homes[node].append(home)
                merged[home].append(node)
    found = [(np.sort(nodes),) * 2 for nodes in merged]
    return Blocks.of(found, (sets.shape[1],) * 2).largest_first().rows
