"""Find the themes among clauses: many small groups first, then merge the closest."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from openends import progress
from openends.coding.arrays import Flags, Floats, directions
from openends.coding.engines import Groups, cluster
from openends.coding.space import Sample
from openends.compiled import in_threads, spans
from openends.text.vectors import Vectors, unit_rows

DIMENSIONS = 96
LEXICAL = 0.6  # How much a clause's words, read alone, count beside the clause in context.
NEIGHBOURS = 15
MOST_GROUPS = 64
SIZE_POWER = 0.25  # 1 is Ward's linkage, which evens sizes out. People's codes are uneven.
MERGE_LIMIT = 0.265  # Left to itself, merging stops at this cost.
KEPT = 0.88  # The share of groups that become codes. The loosest are leftovers, not themes.


def discover(
    sample: Sample,
    n_codes: int | None,
    engine: Any,
    seed: int,
    clauses: Flags | None = None,
) -> Groups:
    """Group the sample's clauses, or some of them."""
    progress.report("Finding the themes")
    rows = np.flatnonzero(np.ones(len(sample.weights)) if clauses is None else clauses)
    weights = sample.weights[rows]
    words = _weighted(sample.block.words, sample.content)[rows]
    lexical = unit_rows(words @ sample.space.words(sample.block))
    lexical = unit_rows(lexical - weights @ lexical / (weights.sum() + 1))
    vectors = _principal(
        _without(sample.vectors[rows] + LEXICAL * lexical, sample.subject), weights
    )
    smooth = _smooth(vectors)
    k = max(min(MOST_GROUPS, round(1.2 * len(rows) ** 0.5)), 2 * (n_codes or 0) + 4 * bool(n_codes))
    fine = cluster(engine, smooth, words, weights, min(k, len(np.unique(smooth, axis=0))), seed)
    joined = np.eye(fine.members.shape[1], dtype=bool)[:, fine.members.any(0)]
    joined = joined @ _themes(fine.members @ joined, vectors, weights, n_codes, clauses is None)
    members = np.zeros((len(sample.weights), joined.shape[1]), bool)
    members[rows] = fine.members @ joined
    return Groups(members, None if fine.words is None else fine.words @ joined)


def _themes(
    members: Flags, vectors: Vectors, weights: Floats, n_codes: int | None, prune: bool
) -> Flags:
    """Small groups × themes."""
    sums, sizes = (members.T * weights) @ vectors, weights @ members
    kept = KEPT if prune else 1
    joined = np.eye(len(sizes), dtype=bool)
    for cost, merged in merges(sums, sizes):
        if merged.shape[1] * kept < n_codes if n_codes else cost > MERGE_LIMIT:
            break
        joined = merged
    merit = np.linalg.norm(joined.T @ sums, axis=1) / (sizes @ joined) ** (1 - SIZE_POWER)
    return joined[:, np.argsort(-merit, kind="stable")[: n_codes or round(kept * len(merit))]]


def merges(sums: Floats, sizes: Floats) -> Iterator[tuple[float, Flags]]:
    """Merge the two closest groups, again and again. Yields the cost, and old × new groups."""
    joined = np.eye(len(sizes), dtype=bool)
    while joined.shape[1] > 1:
        centres, shares = unit_rows(joined.T @ sums), sizes @ joined / sizes.sum()
        costs = (1 - centres @ centres.T) * (1 / shares[:, None] + 1 / shares) ** -SIZE_POWER
        np.fill_diagonal(costs, np.inf)
        kept, gone = sorted(np.unravel_index(costs.argmin(), costs.shape))
        both = joined[:, kept] | joined[:, gone]
        joined = np.delete(joined, gone, axis=1)
        joined[:, kept] = both
        yield float(costs.min()), joined


def _weighted(words: sparse.csr_array, content: Flags) -> sparse.csr_array:
    """Function words count little, and so do words that make up much of the survey."""
    shares = words.sum(0) / max(words.nnz, 1)
    weights = np.where(content, 1, 0.1) / (1 + 100 * shares)
    return words @ sparse.diags_array(weights.astype(np.float32))


def _without(vectors: Vectors, subject: Vectors) -> Vectors:
    """Repeating the question's words is no theme."""
    axes = np.linalg.qr(subject.T).Q
    return vectors - vectors @ axes @ axes.T


def _principal(vectors: Vectors, weights: Floats) -> Vectors:
    axes = np.linalg.eigh(((vectors.T * weights) @ vectors).astype(float))[1][:, -DIMENSIONS:]
    return directions(vectors @ axes)


def _smooth(vectors: Vectors) -> Vectors:
    """Average each clause with its nearest ones, twice, which draws themes together."""
    n = len(vectors)
    k = min(NEIGHBOURS, 1 + n // 16)

    def nearest(part: slice) -> np.ndarray:
        return np.argpartition(vectors[part] @ vectors.T, -k, axis=1)[:, -k:].copy()

    columns = np.concatenate(in_threads(nearest, spans(n, 256))).ravel()
    graph = sparse.csr_array((np.ones(n * k, np.float32), columns, np.arange(n + 1) * k), (n, n))
    return directions(graph @ (graph @ vectors))
