"""Find the themes among clauses: many small groups first, then merge the closest."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from openends import progress
from openends.coding.arrays import PIECE, Flags, Floats, Indices, directions, merges, moments
from openends.coding.discovery.engines import cluster
from openends.coding.reading.space import Sample
from openends.compiled import in_threads, spans
from openends.text.vectors import Vectors, normalize, unit_rows

DIMENSIONS = 96
NEIGHBOURS = 15
MOST_GROUPS = 64
SIZE_POWER = 0.25  # 1 is Ward's linkage, which evens sizes out. People's codes are uneven.
MERGE_LIMIT = 0.265  # Left to itself, merging stops at this cost.
CRISP = 0.7  # The share of neighbours in the same group past which finer themes are kept.
KEPT = 0.9  # The share of groups that become codes. The loosest are leftovers, not themes.


class Found(NamedTuple):
    votes: Floats
    """Clauses × themes: in how many of the clusterings the clause fell in the theme."""
    words: Flags | None


def discover(
    sample: Sample, n_codes: int | None, engine: Any, seed: int, clauses: Flags | None = None
) -> Found:
    """Group the sample's clauses, or some of them."""
    progress.report("Finding the themes")
    rows = np.flatnonzero(np.ones(len(sample.weights)) if clauses is None else clauses)
    weights, counts = sample.weights[rows], sample.block.counts[sample.block.owners[rows]]
    words = _weighted(sample.block.words, sample.content)[rows]
    vectors = _principal(_mixed(sample, rows, words), weights, sample.subject)
    graph = _neighbours(vectors)
    smooth = directions(graph @ (graph @ vectors))  # Averaging twice draws each theme together.

    # Groups of two sizes vote, so that a theme does not hang on where one clustering drew a line.
    k = min(MOST_GROUPS, round(1.2 * counts.sum() ** 0.5))
    k = min(max(k, 2 * n_codes + 4) if n_codes else k, len(np.unique(smooth, axis=0)))
    runs = [
        cluster(engine, smooth, words, weights, n, seed) for n in ([k, k // 2] if k > 9 else [k])
    ]
    fine, small = runs[0].members, np.hstack([run.members for run in runs]).astype(np.float32)

    sums, sizes = (small.T * weights) @ vectors, weights @ small
    steps = list(merges(len(sizes), partial(_merge_costs, sums, sizes)))
    kept = KEPT if clauses is None else 1
    if n_codes:
        count = np.ceil(n_codes / kept)
    else:
        count = _natural_count(steps, graph, fine, weights, counts.sum())
    merged = next(step for _, step in steps if step.shape[1] <= min(count, fine.shape[1]))
    tightness = np.linalg.norm(merged.T @ sums, axis=1) / (sizes @ merged)
    people = counts @ small @ merged
    merit = tightness * people**SIZE_POWER
    themes = merged[:, np.argsort(-merit, kind="stable")[: n_codes or round(kept * len(merit))]]

    votes = np.zeros((len(sample.weights), themes.shape[1]), np.float32)
    votes[rows] = small @ themes
    named = [run.words for run in runs if run.words is not None]
    return Found(votes, np.hstack(named) @ themes if named else None)


def _natural_count(
    steps: list[tuple[float, Flags]], graph: sparse.csr_array, small: Flags, weights: Floats, n: int
) -> int:
    """Where merging starts to cost too much.

    If the small groups are crisp, people keep finer themes too, as far as `n` mentions allow.
    """

    def count_at(limit: float) -> int:
        return next((step.shape[1] + 1 for cost, step in steps if cost > limit), 1)

    links = (small.T * weights) @ (graph @ small.astype(np.float32))
    finer = count_at(MERGE_LIMIT * (CRISP * links.sum() / np.trace(links)) ** 3)
    return max(count_at(MERGE_LIMIT), min(finer, round(n**0.5 / 2)), round(0.65 * n ** (1 / 3)))


def _merge_costs(sums: Floats, sizes: Floats, joined: Flags) -> Floats:
    centres, shares = unit_rows(joined.T @ sums), sizes @ joined / sizes.sum()
    return (1 - centres @ centres.T) * (1 / shares[:, None] + 1 / shares) ** -SIZE_POWER


def _weighted(words: sparse.csr_array, content: Flags) -> sparse.csr_array:
    """Function words count little, and so do words that make up much of the survey."""
    shares = words.sum(0) / max(words.nnz, 1)
    weights = np.where(content, 1, 0.1) / (1 + 100 * shares)
    return words @ sparse.diags_array(weights.astype(np.float32))


def _mixed(sample: Sample, rows: Indices, words: sparse.csr_array) -> Vectors:
    """Each clause, plus the mean of the clauses that share its words."""
    weights = sample.weights[rows]
    mixed = words @ normalize((sample.block.words.T * sample.weights) @ sample.vectors)
    normalize(mixed)
    mixed -= weights @ mixed / (weights.sum() + 1)
    normalize(mixed)
    for part in spans(len(rows), PIECE):
        mixed[part] += sample.vectors[rows[part]]
    return mixed


def _principal(vectors: Vectors, weights: Floats, subject: Vectors) -> Vectors:
    """Along the main axes, less the subject's: repeating the question's words is no theme."""
    echoes = np.linalg.qr(subject.T).Q
    rest = np.eye(len(echoes)) - echoes @ echoes.T
    axes = np.linalg.eigh(rest @ moments(vectors, weights) @ rest)[1][:, -DIMENSIONS:]
    return directions(vectors @ (rest @ axes).astype(np.float32))


def _neighbours(vectors: Vectors) -> sparse.csr_array:
    """Clauses × clauses, with a 1 for each one's nearest."""
    n = len(vectors)
    k = min(NEIGHBOURS, 1 + n // 16)

    def nearest(part: slice) -> np.ndarray:
        return np.argpartition(vectors[part] @ vectors.T, -k, axis=1)[:, -k:].copy()

    columns = np.concatenate(in_threads(nearest, spans(n, 32))).ravel()
    return sparse.csr_array((np.ones(n * k, np.float32), columns, np.arange(n + 1) * k), (n, n))
