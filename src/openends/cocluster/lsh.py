"""Scalable overlapping co-clustering by hashing (de França 2012)."""

from math import inf
from numbers import Integral
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils import check_random_state

from openends import progress
from openends.cocluster.base import CoClusterer
from openends.cocluster.blocks import Blocks, sizes, thinned, warn_truncated
from openends.cocluster.hbl import HBLCoClust
from openends.cocluster.incidence import Incidence
from openends.cocluster.partition import groups
from openends.cocluster.seeds import distinct, find_buckets
from openends.compiled import spans
from openends.lazy import from_extra
from openends.parameters import check_number

_LINKS = 2  # How many others of a row's co-clusters each one is linked to,
_LINKED = 48  # and how many of a row's are linked at all.
_ROUNDS = 5
_SIZEABLE = 0.1  # Of the largest block's area.
_MOST = 50


class LSHCoclustering(CoClusterer):
    """Many small co-clusters from hashing, merged by METIS into `n_clusters` that may overlap.

    Rows in one bucket are a seed. It takes the columns that `min_fraction` of them have, then
    every row that has all of those. METIS cuts the graph of these co-clusters, which shared rows
    link, into parts of like size, and then each moves to the part that its rows favour. Some rows
    may be in none.

    Parameters
    ----------
    n_clusters : int, "auto" or None, default="auto"
        The most parts. "auto" counts the sizeable blocks of `HBLCoClust`. None skips the merge
        and gives the small co-clusters; all else needs the extra `metis`.
    n_bands, key_length : int, default=100 and 2
        Each band groups the rows by `key_length` MinHashes.
    min_fraction : float, default=0.8
    min_votes : float, default=0.5
        A row or column joins each part that has at least this share as many of its co-clusters
        as its best part has. With 0, a part is the union of its co-clusters.
    max_coclusters : int, default=1_000_000
        Past this many small co-clusters, the largest go on, with a `TruncatedWarning`.
    random_state : int, RandomState or None, default=0
    """

    def __init__(
        self,
        n_clusters: int | Literal["auto"] | None = "auto",
        n_bands: int = 100,
        key_length: int = 2,
        min_fraction: float = 0.8,
        min_votes: float = 0.5,
        max_coclusters: int = 1_000_000,
        random_state: Any = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_bands = n_bands
        self.key_length = key_length
        self.min_fraction = min_fraction
        self.min_votes = min_votes
        self.max_coclusters = max_coclusters
        self.random_state = random_state

    def _check(self) -> None:
        self._check_counts("n_bands", "key_length", "max_coclusters")
        if self.n_clusters is not None:
            check_number("n_clusters", self.n_clusters, Integral, 1, inf, "auto")
        self._check_shares("min_fraction", "min_votes")

    def _find(self, X: sparse.csr_array) -> Blocks:
        ones, random = Incidence(X), check_random_state(self.random_state)
        buckets = find_buckets(ones, self.n_bands, self.key_length, self.min_fraction, random)
        seeds = Blocks.join(list(buckets)) if self.n_clusters else distinct(buckets)
        if len(seeds) > self.max_coclusters:
            warn_truncated(f"{self.max_coclusters:,} small co-clusters", "max_coclusters")
            seeds = seeds[np.argsort(-seeds.areas, kind="stable")[: self.max_coclusters]]
        k = _count(X, random) if self.n_clusters == "auto" else self.n_clusters
        progress.report("Completing co-clusters")
        if self.n_clusters:
            # Buckets sample a row's co-clusters well enough, and all of them outgrow the matrix.
            ones = ones.without(rows=np.bincount(seeds.rows.indices, minlength=X.shape[0]) > 0)
        small = Blocks(seeds.rows + ones.T.shared_by_each(seeds.columns, 1.0), seeds.columns)
        if k is None or len(small) <= k:
            return small.largest_first()
        progress.report("Merging co-clusters")
        parts = _refined(small.rows, _partition(small.rows, k, random))
        votes = (_vote(sets, parts, self.min_votes) for sets in (small.rows, small.columns))
        return Blocks(*votes).at_least(1, 1)


def _count(X: sparse.csr_array, random: np.random.RandomState) -> int:
    """How many sizeable blocks it takes to cover the matrix."""
    areas = HBLCoClust(random_state=random).fit(X).blocks_.areas
    return int(np.clip(np.count_nonzero(areas >= _SIZEABLE * areas.max(initial=0)), 1, _MOST))


def _partition(rows: sparse.csr_array, k: int, random: np.random.RandomState) -> NDArray[np.intp]:
    """Label the co-clusters with METIS.

    Linking all pairs that share a row would be quadratic. Instead, each of a row's co-clusters
    is linked to a few others at random, so a link's expected weight still grows with shared rows.
    """
    pymetis = from_extra("pymetis", "metis", "Merging co-clusters")

    n = rows.shape[0]
    held = thinned(rows.T.tocsr(), _LINKED)
    counts = sizes(held)
    first, count = np.repeat(held.indptr[:-1], counts), np.repeat(counts, counts)
    graph = sparse.csr_array((n, n), dtype=np.int64)
    for _ in range(_LINKS):
        partners = held.indices[first + (random.random_sample(held.nnz) * count).astype(np.int32)]
        apart = partners != held.indices
        links = np.ones(apart.sum(), np.int64), (held.indices[apart], partners[apart])
        graph += sparse.csr_array(links, shape=(n, n))
    graph += graph.T
    weights = np.bincount(held.indices, 1 / count, n)  # Each row weighs 1 in all.
    cut = pymetis.part_graph(
        k,
        pymetis.CSRAdjacency(graph.indptr.astype(np.int64), graph.indices.astype(np.int64)),
        vweights=np.ceil(weights * (100 / weights.mean())).astype(np.int64),
        eweights=graph.data if graph.nnz else None,
        recursive=n < 30 * k,  # The direct method leaves parts of a small graph empty.
        options=pymetis.Options(seed=random.randint(2**31 - 1), ufactor=300),
    )
    return np.asarray(cut.vertex_part, np.intp)


def _refined(rows: sparse.csr_array, parts: NDArray[np.intp]) -> NDArray[np.intp]:
    """Move each co-cluster to the part that its rows favour, so that parts may differ in size."""
    for _ in range(_ROUNDS):
        votes = normalize(normalize(_ballots(rows, parts), "l1").T, "l1")
        pieces = spans(len(parts), 2**22 // votes.shape[1])
        parts = np.concatenate([(rows[at] @ votes).toarray().argmax(axis=1) for at in pieces])
    return parts


def _ballots(sets: sparse.csr_array, parts: NDArray[np.intp]) -> sparse.csr_array:
    """Parts × items: how many of a part's co-clusters hold the item."""
    return groups(parts).astype(np.float32) @ sets


def _vote(sets: sparse.csr_array, parts: NDArray[np.intp], least: float) -> sparse.csr_array:
    votes = _ballots(sets, parts)
    votes.data = votes.data >= least * votes.max(axis=0).toarray().ravel()[votes.indices]
    votes.eliminate_zeros()
    return votes
