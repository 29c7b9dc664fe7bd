"""Sketches of sets and weighted rows, and the search for similar ones.

Rows come as a sparse or dense matrix, whose nonzero columns are the set, or as lists of tokens.
"""

from openends.hashing.exact import jaccard, weighted_jaccard
from openends.hashing.lsh import LSHIndex, choose_bands
from openends.hashing.minhash import MinHasher
from openends.hashing.search import near_copies, similar_pairs
from openends.hashing.weighted import WeightedMinHasher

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
