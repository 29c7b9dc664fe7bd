"""All similar pairs of rows, and groups of near copies."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from openends.compiled import in_threads, spans
from openends.hashing import lsh
from openends.hashing.exact import similarities
from openends.hashing.matrix import nonnegative_csr
from openends.hashing.minhash import CHUNK, draw_keys, minhash
from openends.hashing.sets import Analyzer, Rows, Sets, as_rows, concatenate, count, to_sets
from openends.hashing.weighted import icws

Pairs = tuple[NDArray[np.int64], NDArray[np.float64]]

_REACH = 16  # Rows that `near_copies` tries in each bucket, which keeps it linear.


def similar_pairs(
    X: Any,
    threshold: float = 0.8,
    *,
    weighted: bool = False,
    analyzer: Analyzer | None = None,
    n_hashes: int = 128,
    recall: float = 0.95,
    max_pairs: int = lsh.MAX_PAIRS,
    random_state: Any = 0,
) -> Pairs:
    """Return the pairs (i, j), i < j, of Jaccard similarity `threshold` or more, and their values.

    Every candidate is verified exactly, so no pair is false. A pair right at the threshold is
    found with probability `recall`, and closer ones more surely. `X` is a matrix or token lists,
    or texts with an `analyzer`. With `weighted`, it is a matrix and its values count.

    >>> similar_pairs([["a", "b", "c"], ["x"], ["a", "b", "c", "d"]], 0.5)
    (array([[0, 2]]), array([0.75]))
    """
    rows = nonnegative_csr(X) if weighted else as_rows(X, analyzer)
    keys = draw_keys(n_hashes, random_state)
    found, total = [], 0
    for batch in _search(rows, threshold, keys, recall, weighted, reach=count(rows)):
        found.append(batch)
        lsh.check_pair_count(total := total + len(batch[0]), max_pairs)
    pairs, values = map(np.concatenate, zip(*found, strict=True))
    order = np.lexsort(pairs.T[::-1])
    return pairs[order], values[order]


def near_copies(
    X: Any,
    threshold: float = 0.8,
    *,
    analyzer: Analyzer | None = None,
    n_hashes: int = 128,
    recall: float = 0.95,
    random_state: Any = 0,
) -> NDArray[np.int64]:
    """Return each row's group of near copies, numbered from 0 in order of appearance, or -1.

    A group is joined by verified pairs, as in `similar_pairs`, but they are never all listed:
    the time stays linear when thousands of rows are alike. Empty rows are in no group.

    >>> near_copies([["a", "b", "c"], ["x"], ["c", "b", "a"]])
    array([ 0, -1,  0])
    """
    from scipy.sparse.csgraph import connected_components

    rows = as_rows(X, analyzer)
    n = count(rows)
    groups = np.arange(n)
    keys = draw_keys(n_hashes, random_state)
    for pairs, _ in _search(rows, threshold, keys, recall, weighted=False, reach=_REACH):
        links = sparse.coo_array((np.ones(len(pairs), bool), groups[pairs].T), shape=(n, n))
        groups = connected_components(links, directed=False)[1][groups]
    copied = np.bincount(groups)[groups] > 1
    labels = np.full(n, -1)
    labels[copied] = np.unique(groups[copied], return_inverse=True)[1]
    return labels


def _search(
    rows: Rows,
    threshold: float,
    keys: NDArray[np.uint64],
    recall: float,
    weighted: bool,
    reach: int,
) -> Iterator[Pairs]:
    """Yield verified pairs in batches. Of a signature, only band keys and low bytes are kept."""
    n, n_hashes = count(rows), len(keys)
    bands, width = lsh.choose_bands(threshold, n_hashes, recall)
    buckets, sketches = np.empty((n, bands), np.uint64), np.empty((n, n_hashes), np.uint8)

    def sketch(at: slice) -> Sets:
        sets, signatures = to_sets(rows[at]), np.empty((at.stop - at.start, n_hashes), np.uint32)
        (icws if weighted else minhash)(sets, keys, signatures)
        buckets[at], sketches[at] = lsh.band_keys(signatures, bands, width), signatures
        return sets if weighted else sets._replace(weights=np.empty(0))

    sets = concatenate(in_threads(sketch, spans(n, CHUNK) or [slice(0, 0)]))
    # A pair at the threshold falls five standard deviations short about once in a million.
    mean = n_hashes * threshold
    min_equal = int(mean - 5 * (mean * (1 - threshold)) ** 0.5 - 2)
    for pairs in lsh.candidates(buckets, sketches, min_equal, reach):
        values = similarities(sets, pairs, weighted)
        yield pairs[values >= threshold], values[values >= threshold]
