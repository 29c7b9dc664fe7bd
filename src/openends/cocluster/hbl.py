"""HBLCoClust (de França 2014): dense blocks, enumerated around seeds from hashing."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from openends import progress
from openends.cocluster.base import CoClusterer
from openends.cocluster.blocks import Block, Blocks, sizes, thinned, warn_truncated
from openends.cocluster.concepts import gather, in_regions
from openends.cocluster.cover import Cover
from openends.cocluster.incidence import Incidence
from openends.cocluster.seeds import distinct, find_buckets

_ROUNDS = 4
_REGION = 64  # When selecting, a region has at most this many times `min_rows` rows.


class HBLCoClust(CoClusterer):
    """Overlapping blocks of a promised density, in binary or one-hot data. It finds their number.

    Frequent columns are dropped, hashing gives seeds, the rows that have a seed's columns make a
    region, and In-Close2 lists its blocks of ones. Rows and then columns join a block where they
    fill `density` of it, and blocks with equal columns become one.

    Parameters
    ----------
    min_rows, min_columns : int, default=3 and 2
    density : float, default=0.8
        The paper's ρ. Every row of a co-cluster has at least this share of its columns.
    max_frequency : float, default=1.0
        Columns that a greater share of the rows have are ignored.
    n_bands, key_length : int, default=100 and 2
        Each band groups the rows by `key_length` MinHashes. More bands find smaller blocks.
    select : bool, default=True
        Keep only co-clusters that are unlikely by chance, and have a quarter of their ones to
        themselves. False keeps them all, as the paper does, which often makes thousands.
    max_coclusters : int, default=10_000
        Past this, the search stops with a `TruncatedWarning`.
    random_state : int, RandomState or None, default=0

    Examples
    --------
    >>> X = np.zeros((12, 12))
    >>> X[:6, :6] = X[4:, 5:] = 1
    >>> HBLCoClust().fit(X).get_indices(1)
    (array([0, 1, 2, 3, 4, 5], dtype=int32), array([0, 1, 2, 3, 4, 5], dtype=int32))
    """

    def __init__(
        self,
        min_rows: int = 3,
        min_columns: int = 2,
        density: float = 0.8,
        max_frequency: float = 1.0,
        n_bands: int = 100,
        key_length: int = 2,
        select: bool = True,
        max_coclusters: int = 10_000,
        random_state: Any = 0,
    ) -> None:
        self.min_rows = min_rows
        self.min_columns = min_columns
        self.density = density
        self.max_frequency = max_frequency
        self.n_bands = n_bands
        self.key_length = key_length
        self.select = select
        self.max_coclusters = max_coclusters
        self.random_state = random_state

    def _check(self) -> None:
        self._check_counts("min_rows", "min_columns", "n_bands", "key_length", "max_coclusters")
        self._check_shares("density", "max_frequency")

    def _find(self, X: sparse.csr_array) -> Blocks:
        ones, limit = Incidence(X), self.max_coclusters
        ones = ones.without(columns=sizes(ones.T.sets) > self.max_frequency * X.shape[0])
        seeds = distinct(find_buckets(ones, self.n_bands, self.key_length, 1.0, self.random_state))
        settle = partial(self._settle, ones, set())
        if not self.select:
            settled = (
                (Blocks.of(list(filter(None, map(settle, concepts))), X.shape), cut)
                for batch in _batches(seeds)
                for concepts, cut in self._concepts(ones, _holders(ones, batch), limit)
            )
            return gather(settled, X.shape, limit, "max_coclusters")
        cover = Cover(ones)
        for batch in _batches(seeds):
            regions = thinned(_holders(ones, cover.all_novel(batch)), _REGION * self.min_rows)
            for concepts, _ in self._concepts(ones, regions, None):
                novel = cover.all_novel(concepts)
                cores = Blocks(_holders(ones, novel), novel.columns)
                cover.grow(cores.largest_first(), settle, limit)
            if len(cover.chosen) > limit:
                warn_truncated(f"{limit:,} co-clusters", "max_coclusters")
                break
        return cover.blocks()[:limit]

    def _concepts(
        self, ones: Incidence, regions: sparse.csr_array, limit: int | None
    ) -> Iterator[tuple[Blocks, bool]]:
        firsts = np.zeros(regions.shape[0], np.int32)
        return in_regions(ones, regions, firsts, self.min_rows, self.min_columns, limit)

    def _settle(self, ones: Incidence, met: set[int], concept: Block) -> Block | None:
        """Take the rows that fill the columns, then the columns that fill those rows, and again.

        The rows are chosen last and follow from the columns alone. So the density always holds,
        and blocks with equal columns are equal, which merges them. Columns that were `met` on the
        way before would lead to nothing new.
        """
        columns = concept[1]
        rows = ones.T.shared(columns, self.density)
        for _ in range(_ROUNDS):
            new_columns = ones.shared(rows, self.density)
            if len(new_columns) < self.min_columns or np.array_equal(new_columns, columns):
                break
            if (mark := hash(new_columns.tobytes())) in met:
                return None
            met.add(mark)
            new_rows = ones.T.shared(new_columns, self.density)
            if len(new_rows) < self.min_rows:
                break
            rows, columns = new_rows, new_columns
        return rows, columns


def _holders(ones: Incidence, blocks: Blocks) -> sparse.csr_array:
    """All the rows that have each block's columns."""
    return ones.T.shared_by_each(blocks.columns, 1.0)


def _batches(seeds: Blocks) -> Iterator[Blocks]:
    """Small at first, when each block found makes most of the next seeds needless."""
    done = 0
    while done < len(seeds):
        progress.report("Growing seeds", done, len(seeds))
        size = min(done // 4 + 4, 4096)
        yield seeds[done : done + size]
        done += size
