"""Which of a co-cluster's columns say most about it."""

from typing import Any

import numpy as np
from scipy.special import rel_entr

from openends.cocluster.blocks import Blocks, Members, members, sizes
from openends.cocluster.incidence import Incidence
from openends.hashing.matrix import nonnegative_csr


def telling_columns(X: Any, blocks: Blocks) -> list[Members]:
    """Return each co-cluster's columns, those first that are most common in it and rare outside."""
    ones = Incidence(nonnegative_csr(X)).sets
    overall = np.bincount(ones.indices, minlength=ones.shape[1]) / max(ones.shape[0], 1)
    counts = blocks.rows.astype(np.int32) @ ones
    # Adding the columns themselves keeps a place for those that no row of the block has.
    counts = (counts * blocks.columns + blocks.columns).tocsr().sorted_indices()
    inside = (counts.data - 1) / np.repeat(sizes(blocks.rows), sizes(counts))
    scores = np.split(rel_entr(inside, overall[counts.indices]), counts.indptr[1:-1])
    return [
        columns[np.argsort(-score, kind="stable")]
        for columns, score in zip(members(counts), scores, strict=False)
    ]
