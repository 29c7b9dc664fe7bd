"""Sketches of sets and weighted rows, and the search for similar ones.

Rows come as a sparse or dense matrix, whose nonzero columns are the set, or as lists of tokens.
"""

from typing import TYPE_CHECKING

from openends.lazy import on_first_use

if TYPE_CHECKING:
    from openends.hashing.exact import jaccard, weighted_jaccard
    from openends.hashing.hashers import MinHasher, WeightedMinHasher
    from openends.hashing.lsh import LSHIndex, choose_bands
    from openends.hashing.search import near_copies, similar_pairs

__all__ = [
    "LSHIndex",
    "MinHasher",
    "WeightedMinHasher",
    "choose_bands",
    "jaccard",
    "near_copies",
    "similar_pairs",
    "weighted_jaccard",
]
__getattr__ = on_first_use(
    __name__,
    exact=["jaccard", "weighted_jaccard"],
    hashers=["MinHasher", "WeightedMinHasher"],
    lsh=["LSHIndex", "choose_bands"],
    search=["near_copies", "similar_pairs"],
)
