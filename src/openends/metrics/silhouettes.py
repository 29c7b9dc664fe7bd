"""The silhouette, for clusters that overlap."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from openends.compiled import spans
from openends.metrics.covers import Cover, read_cover
from openends.metrics.dissimilarity import check_rows, check_square
from openends.metrics.space import Metric, PointSpace


def silhouette(
    X: ArrayLike, found: Cover, metric: Metric = "euclidean", average: str = "memberships"
) -> float:
    """The mean of (b - a) / max(a, b) over memberships. On a partition it is Rousseeuw's.

    a is the item's mean dissimilarity to the cluster's other members, and b the least such mean
    over the clusters that the item is not in. Outliers are left out. A membership counts as 0 if
    the item is alone in the cluster, or in every cluster. `metric` may be "precomputed".

    With `average="clusters"` every cluster counts the same, as in the neo-k-medoids paper.
    """
    if average not in ("memberships", "clusters"):
        raise ValueError(f"average must be 'memberships' or 'clusters'. Got {average!r}.")
    rows = check_rows(X)
    cover = read_cover(found, rows.shape[0])
    if metric == "precomputed":
        check_square(rows)
    space = None if metric == "precomputed" else PointSpace(rows, metric)
    n, sizes = rows.shape[0], cover.sum(axis=0)
    sums, own = np.zeros(cover.shape), np.empty(n)
    for block in spans(n, 2**22 // n):
        costs = rows[:, block].T if space is None else space.between(block)
        sums += costs.T @ sparse.csc_array(cover[block])
        own[block] = costs[:, block].diagonal()
    items, clusters = cover.nonzero()
    a = (sums[items, clusters] - own[items]) / np.maximum(sizes[clusters] - 1, 1)
    sums[items, clusters] = np.inf
    b = (sums / sizes).min(axis=1, initial=np.inf)[items]
    scored = (sizes[clusters] > 1) & (b < np.inf) & (np.maximum(a, b) > 0)
    a, b = a[scored], b[scored]
    parts = len(items) if average == "memberships" else sizes[clusters[scored]] * len(sizes)
    return float(((b - a) / np.maximum(a, b) / parts).sum())
