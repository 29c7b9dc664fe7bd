"""Normalised mutual information, for partitions and for covers."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import entr

from openends.compiled import spans
from openends.metrics.covers import Cover, read_covers


def nmi(truth: Cover, found: Cover, *, n_items: int | None = None) -> float:
    """2I / (H(truth) + H(found)), for partitions. An item in no cluster is one of its own."""
    covers = read_covers(truth, found, n_items)
    if not all(map(is_partition, covers)):
        raise ValueError("nmi needs each item in one cluster at most. Use overlapping_nmi.")
    if covers.equal or covers.empty:
        return float(covers.equal)
    n = covers.n_items

    def entropy(sizes: NDArray) -> float:
        return float(entr(sizes / n).sum() + (n - sizes.sum()) * entr(1 / n))

    apart = sum(entropy(cover.sum(axis=0)) for cover in covers)
    return min(max(2 - 2 * entropy(covers.shared().data) / apart, 0.0), 1.0) if apart else 1.0


def overlapping_nmi(
    truth: Cover, found: Cover, variant: str = "lfk", *, n_items: int | None = None
) -> float:
    """Mutual information between covers, with each cluster as a yes-or-no variable.

    "lfk" is that of Lancichinetti, Fortunato and Kertész (2009). "mgh" is that of McDaid, Greene
    and Hurley (2011), which does not flatter covers with very few clusters.
    """
    if variant not in ("lfk", "mgh"):
        raise ValueError(f"variant must be 'lfk' or 'mgh'. Got {variant!r}.")
    covers = read_covers(truth, found, n_items)
    if covers.equal or covers.empty:
        return float(covers.equal)
    n, shared = covers.n_items, covers.shared()
    x, y = (cover.sum(axis=0) for cover in covers)
    own = [_entropy(x, n), _entropy(y, n)]
    left = [_unexplained(shared, x, y, n), _unexplained(sparse.csr_array(shared.T), y, x, n)]
    if variant == "lfk":
        ratios = [
            np.divide(rest, whole, out=np.ones(len(whole)), where=whole > 0).mean()
            for rest, whole in zip(left, own, strict=True)
        ]
        return float(1 - sum(ratios) / 2)
    largest = max(own[0].sum(), own[1].sum())
    mutual = (own[0] - left[0]).sum() + (own[1] - left[1]).sum()
    return float(mutual / 2 / largest) if largest else 0.0


def is_partition(cover: sparse.csr_array) -> bool:
    return bool((np.diff(cover.indptr) <= 1).all())


def _entropy(sizes: NDArray, n: int) -> NDArray:
    return entr(sizes / n) + entr((n - sizes) / n)


def _unexplained(shared: sparse.csr_array, x: NDArray, y: NDArray, n: int) -> NDArray:
    """For each cluster of size x, its least entropy given one cluster of the other cover."""

    def given(both: NDArray | int, x: NDArray, y: NDArray) -> NDArray:
        agree = entr(both / n) + entr((n - x - y + both) / n)
        differ = entr((x - both) / n) + entr((y - both) / n)
        return np.where(agree > differ, agree + differ - _entropy(y, n), np.inf)

    least = _entropy(x, n)
    pairs = shared.tocoo()
    for at in spans(pairs.nnz, 2**18):
        row, column = pairs.row[at], pairs.col[at]
        np.minimum.at(least, row, given(pairs.data[at], x[row], y[column]))
    # Disjoint clusters can inform on each other too, but only if they hold half of the items.
    for columns in spans(len(y), 2**20 // len(x)):
        rows = np.flatnonzero(x + y[columns].max() >= n / 2)
        apart = shared[rows][:, columns].toarray() == 0
        row, column = np.nonzero(apart)
        np.minimum.at(least, rows[row], given(0, x[rows[row]], y[columns][column]))
    return np.maximum(least, 0)
