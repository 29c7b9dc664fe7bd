"""Measures over pairs of items: pairwise precision and recall, Omega and extended BCubed."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from openends.metrics.covers import Cover, Covers, read_covers


class PairScores(NamedTuple):
    precision: float
    recall: float
    f: float
    """Their harmonic mean."""

    @classmethod
    def of(cls, precision: float, recall: float) -> "PairScores":
        return cls(
            float(precision), float(recall), _ratio(2 * precision * recall, precision + recall)
        )


def pairwise(truth: Cover, found: Cover, *, n_items: int | None = None) -> PairScores:
    """Precision, recall and F of the pairs of items that share a cluster."""
    return PairTally(read_covers(truth, found, n_items)).pairwise()


def pairwise_precision(truth: Cover, found: Cover, *, n_items: int | None = None) -> float:
    """Of the pairs that share a found cluster, the share that also share a true class."""
    return pairwise(truth, found, n_items=n_items).precision


def pairwise_recall(truth: Cover, found: Cover, *, n_items: int | None = None) -> float:
    """Of the pairs that share a true class, the share that also share a found cluster."""
    return pairwise(truth, found, n_items=n_items).recall


def pairwise_f(truth: Cover, found: Cover, *, n_items: int | None = None) -> float:
    """The harmonic mean of pairwise precision and recall."""
    return pairwise(truth, found, n_items=n_items).f


def omega(truth: Cover, found: Cover, *, n_items: int | None = None) -> float:
    """Agreement beyond chance on how many clusters a pair shares: adjusted Rand, for covers."""
    return PairTally(read_covers(truth, found, n_items)).omega()


def bcubed(truth: Cover, found: Cover, *, n_items: int | None = None) -> PairScores:
    """Extended BCubed (Amigó et al., 2009). An item in no cluster is one of its own."""
    return PairTally(read_covers(truth, found, n_items), by_item=True).bcubed()


def bcubed_precision(truth: Cover, found: Cover, *, n_items: int | None = None) -> float:
    """How far the clusters that an item shares with others are backed by shared classes."""
    return bcubed(truth, found, n_items=n_items).precision


def bcubed_recall(truth: Cover, found: Cover, *, n_items: int | None = None) -> float:
    """How far the classes that an item shares with others are backed by shared clusters."""
    return bcubed(truth, found, n_items=n_items).recall


def bcubed_f(truth: Cover, found: Cover, *, n_items: int | None = None) -> float:
    """The harmonic mean of BCubed precision and recall."""
    return bcubed(truth, found, n_items=n_items).f


class PairTally:
    """The pairs of two covers, counted once for all the measures. BCubed needs `by_item`."""

    def __init__(self, covers: Covers, by_item: bool = False) -> None:
        from openends.metrics.pair_counts import Patterns, count_pairs

        self._covers = covers
        self._trivial = float(covers.equal) if covers.equal or covers.empty else None
        if self._trivial is not None:
            return
        groups = Patterns.of(sparse.hstack(covers, format="csr"))
        weights = np.ones((len(groups.sizes), 3 if by_item else 1))
        self._partners: list[NDArray] = []
        for side, cover in enumerate(covers if by_item else (), 1):
            own = Patterns.of(cover)
            _, others = count_pairs(own, 0, np.ones((len(own.sizes), 0)))
            self._partners.append(others[own.of_item] + 1)
            weights[groups.of_item, side] = 1 / self._partners[-1]
        self._tally, _ = count_pairs(groups, covers.truth.shape[1], weights)
        self._pairs = self._tally[..., 0].round()

    def pairwise(self) -> PairScores:
        if self._trivial is not None:
            return PairScores.of(self._trivial, self._trivial)
        both = self._pairs[1:, 1:].sum()
        return PairScores.of(
            _ratio(both, self._pairs[:, 1:].sum()), _ratio(both, self._pairs[1:].sum())
        )

    def omega(self) -> float:
        if self._trivial is not None:
            return self._trivial
        pairs, n = self._pairs, self._pairs.sum()
        size = min(pairs.shape)
        chance = pairs.sum(axis=1)[:size] @ pairs.sum(axis=0)[:size]
        return _ratio(pairs.trace() * n - chance, n * n - chance)

    def bcubed(self) -> PairScores:
        if self._trivial is not None:
            return PairScores.of(self._trivial, self._trivial)
        shared = np.indices(self._pairs.shape)
        own = np.array([np.maximum(np.diff(cover.indptr), 1) for cover in self._covers])
        recall, precision = (
            (self._tally[..., side + 1] * shared.min(axis=0) / np.maximum(shared[side], 1)).sum()
            + (own.min(axis=0) / own[side] / self._partners[side]).sum()  # Each item with itself.
            for side in (0, 1)
        )
        return PairScores.of(
            *(min(total / self._covers.n_items, 1) for total in (precision, recall))
        )


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else 0.0
