"""Dissimilarities, and measures for clusters that overlap and leave items out.

`truth` and `found` may each be:

- a dense or sparse 0/1 matrix of items × clusters;
- one label for each item, with -1 or None for an item in no cluster;
- a set of labels for each item;
- a set of items for each cluster. Give `n_items`, or items that no set names are not counted.

Lists of sets are read as one per item when they are as long as the other cover, and as one per
cluster otherwise or when `n_items` is given. `from_labels` and `from_clusters` say it outright.

Empty clusters are dropped. Equal covers score 1; otherwise an empty cover scores 0.

>>> omega([{0, 1}, {1, 2, 3}, {4, 5}], [{0, 1, 2, 3}, {3, 4, 5}], n_items=6)
0.5
"""

from openends.metrics.covers import from_clusters, from_labels
from openends.metrics.dissimilarity import dissimilarities
from openends.metrics.information import nmi, overlapping_nmi
from openends.metrics.matching import average_f1, matched_f1, purity
from openends.metrics.pairs import (
    bcubed,
    bcubed_f,
    bcubed_precision,
    bcubed_recall,
    omega,
    pairwise,
    pairwise_f,
    pairwise_precision,
    pairwise_recall,
)
from openends.metrics.silhouettes import silhouette
from openends.metrics.space import METRICS
from openends.metrics.summary import compare, coverage

__all__ = [
    "METRICS",
    "average_f1",
    "bcubed",
    "bcubed_f",
    "bcubed_precision",
    "bcubed_recall",
    "compare",
    "coverage",
    "dissimilarities",
    "from_clusters",
    "from_labels",
    "matched_f1",
    "nmi",
    "omega",
    "overlapping_nmi",
    "pairwise",
    "pairwise_f",
    "pairwise_precision",
    "pairwise_recall",
    "purity",
    "silhouette",
]
