"""Formal concepts: the maximal blocks of ones."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from openends.cocluster.blocks import Blocks, as_sets, sizes, warn_truncated
from openends.cocluster.incidence import BATCH, Incidence, arrays
from openends.cocluster.inclose import mine
from openends.hashing.matrix import nonnegative_csr

SAMPLE = 64  # Concepts to look at in a region, when only its largest are wanted.
_FULLEST = 256  # And the columns to look at there, on either side of its first.


def formal_concepts(
    X: Any, min_rows: int = 1, min_columns: int = 1, max_concepts: int = 100_000
) -> Blocks:
    """Return every maximal block of nonzeros of at least the given size, largest first.

    Their number can be exponential. Past `max_concepts`, a `TruncatedWarning` ends the search.

    >>> [(r.tolist(), c.tolist()) for r, c in formal_concepts([[1, 1, 0], [1, 1, 1]])]
    [([0, 1], [0, 1]), ([1], [0, 1, 2])]
    """
    if min(min_rows, min_columns, max_concepts) < 1:
        raise ValueError("min_rows, min_columns and max_concepts must be 1 or more.")
    ones = Incidence(nonnegative_csr(X))
    found = by_first_column(ones, np.arange(ones.shape[1]), min_rows, min_columns, max_concepts)
    return gather(found, ones.shape, max_concepts, "max_concepts")


def gather(
    batches: Iterator[tuple[Blocks, bool]], shape: tuple[int, int], limit: int, parameter: str
) -> Blocks:
    """Collect distinct blocks, largest first. Stop and warn past `limit`, or at a cut batch."""
    parts, total, cut = [Blocks.of([], shape)], 0, False
    for blocks, cut in batches:
        parts.append(blocks)
        if (total := total + len(blocks)) > limit:
            parts = [Blocks.join(parts).largest_first()]
            total = len(parts[0])
        if cut or total > limit:
            break
    if cut or total > limit:
        warn_truncated(f"{min(total, limit):,} blocks", parameter)
    return Blocks.join(parts).largest_first()[:limit]


def by_first_column(
    ones: Incidence,
    columns: NDArray[np.integer],
    min_rows: int,
    min_columns: int,
    limit: int | None,
) -> Iterator[tuple[Blocks, bool]]:
    """The concepts whose first column is one of `columns`."""
    columns = columns[sizes(ones.T.sets)[columns] >= min_rows]
    return in_regions(ones, ones.T.sets[columns], columns, min_rows, min_columns, limit)


def in_regions(
    ones: Incidence,
    regions: sparse.csr_array,
    firsts: NDArray[np.integer],
    min_rows: int,
    min_columns: int,
    limit: int | None,
) -> Iterator[tuple[Blocks, bool]]:
    """Yield each region's concepts that have no column before its first, in batches.

    With each batch comes whether a region in it was cut short at `limit`. With no limit, a region
    with more than `SAMPLE` concepts gives only the largest of that many, and none counts as cut.
    Then only its fullest columns are searched, so a block may lack some that it could have.
    """
    regions.sort_indices()
    (bounds, rows), width = arrays(regions), ones.shape[1]
    settings = min_rows, min_columns, limit or SAMPLE, width if limit else _FULLEST
    firsts, room, done = firsts.astype(np.int32), BATCH, 0
    scratch = ones.scratch, np.empty((3, width + 1), np.int64)
    while done < len(firsts):
        out, ends = np.empty((3, room), np.int32), np.zeros(3, np.int64)
        todo, cut = (bounds[done:], rows, firsts[done:]), np.zeros(len(firsts) - done, bool)
        count = mine(ones.starts, ones.items, *todo, settings, *scratch, out, ends, cut)
        if not count:
            room *= 4
            continue
        done, cut = done + count, cut[:count]
        lengths, extents, intents = (line[:end].copy() for line, end in zip(out, ends, strict=True))
        heights, widths, region = lengths.reshape(-1, 3).T
        blocks = Blocks(as_sets(heights, extents, ones.shape[0]), as_sets(widths, intents, width))
        if limit is None and cut.any():
            order = np.lexsort((-blocks.areas, region))
            is_largest = np.diff(region[order], prepend=-1) > 0
            blocks = blocks[order[is_largest | ~cut[region[order]]]]
        yield blocks, limit is not None and bool(cut.any())
