"""Gather clauses that say the same into many small groups."""

from typing import Any

import numpy as np
from scipy import sparse

from openends.coding.arrays import directions, moments
from openends.coding.discovery.engines import Clusters, cluster
from openends.coding.reading.space import Sample
from openends.text.vectors import Vectors, normalize

DIMENSIONS = 96
MOST_GROUPS = 64


def group(sample: Sample, n_codes: int | None, engine: Any, seed: int) -> Clusters:
    """About as many groups as the square root of the clauses, and more than there are codes."""
    block = sample.block
    k = min(MOST_GROUPS, round(1.5 * block.counts[block.owners].sum() ** 0.5))
    words = _weighted_words(sample)
    vectors = _kin(sample, words)
    vectors += sample.vectors
    vectors = _along_main_axes(sample, vectors)
    return cluster(engine, vectors, words, sample.weights, max(k, 2 * (n_codes or 0)), seed)


def _weighted_words(sample: Sample) -> sparse.csr_array:
    """Function words count little, and so do words that make up much of the survey."""
    words = sample.block.words
    shares = words.sum(0) / max(words.nnz, 1)
    weights = np.where(sample.content, 1, 0.1) / (1 + 100 * shares)
    return words @ sparse.diags_array(weights.astype(np.float32))


def _kin(sample: Sample, words: sparse.csr_array) -> Vectors:
    """For each clause, the mean of the clauses that share its words."""
    weights = sample.weights
    kin = normalize(words @ normalize((sample.block.words.T * weights) @ sample.vectors))
    kin -= weights @ kin / (weights.sum() + 1)
    return normalize(kin)


def _along_main_axes(sample: Sample, vectors: Vectors) -> Vectors:
    """Less the subject's."""
    spread = sample.off_subject(sample.off_subject(moments(vectors, sample.weights)).T)
    axes = sample.off_subject(np.linalg.eigh(spread)[1][:, -DIMENSIONS:].T)
    return directions(vectors @ axes.T.astype(np.float32))
