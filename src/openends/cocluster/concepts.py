"""Formal concepts, the maximal blocks of ones, by In-Close2 (Andrews 2011) on bitsets.

Bitsets span one region at a time: a set of rows, and the columns that enough of them have.
So memory follows the largest region, not rows × columns.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from openends.cocluster.blocks import Blocks, as_sets, sizes, warn_truncated
from openends.cocluster.incidence import Incidence, Ints, sort
from openends.compiled import kernel
from openends.hashing.matrix import nonnegative_csr

Bits = NDArray[np.uint64]

SAMPLE = 64  # Concepts to look at in a region, when only its largest are wanted.
_FULLEST = 256  # And the columns to look at there, on either side of its first.
_PATIENCE = 32  # Concepts too narrow to list that may be passed, for each that may be listed.
_MAX_WORDS = 2**25  # The bitsets of a region take at most 256 MiB.
_BATCH = 2**20  # Row and column numbers that the kernel gathers before it hands them over.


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
    bounds, rows = regions.indptr.astype(np.int32), regions.indices.astype(np.int32, copy=False)
    least, firsts = (min_rows, min_columns), firsts.astype(np.int32)
    effort = (SAMPLE, _FULLEST) if limit is None else (limit, ones.shape[1])
    counts, done = np.zeros(ones.shape[1], np.int32), 0
    while done < len(firsts):
        todo = bounds[done:], rows, firsts[done:]
        lengths, extents, intents, cut = _mine(
            ones.starts, ones.items, *todo, *least, *effort, counts
        )
        done += len(cut)
        heights, widths, region = lengths.reshape(-1, 3).T
        blocks = Blocks(
            as_sets(heights, extents, ones.shape[0]), as_sets(widths, intents, ones.shape[1])
        )
        if limit is None and cut.any():
            order = np.lexsort((-blocks.areas, region))
            is_largest = np.diff(region[order], prepend=-1) > 0
            blocks = blocks[order[is_largest | ~cut[region[order]]]]
        yield blocks, limit is not None and bool(cut.any())


@kernel
def _mine(
    starts: Ints,
    items: Ints,
    bounds: Ints,
    members: Ints,
    firsts: Ints,
    min_rows: int,
    min_columns: int,
    limit: int,
    fullest: int,
    counts: Ints,
) -> tuple[Ints, Ints, Ints, NDArray[np.bool_]]:
    """Mine regions until a batch is full.

    Returns each concept's height, width and region; all their rows; all their columns; and
    for each region done, whether it was cut short.
    """
    lengths = [np.int32(0) for _ in range(0)]
    extents, intents = lengths.copy(), lengths.copy()
    cut, region = np.zeros(len(firsts), np.bool_), 0
    while region < len(firsts) and len(extents) + len(intents) < _BATCH:
        rows = members[bounds[region] : bounds[region + 1]]
        columns, earlier = _columns(starts, items, rows, firsts[region], min_rows, fullest, counts)
        if len(columns) - earlier >= min_columns:
            cut[region] = len(columns) * len(rows) > 64 * _MAX_WORDS or not _in_close(
                _bitsets(starts, items, rows, columns, counts),
                rows,
                columns,
                (earlier, min_rows, min_columns, limit, region),
                (lengths, extents, intents),
            )
        region += 1
    return np.array(lengths), np.array(extents), np.array(intents), cut[:region]


@kernel
def _columns(
    starts: Ints, items: Ints, rows: Ints, first: int, min_rows: int, fullest: int, counts: Ints
) -> tuple[Ints, int]:
    """A region's columns: the `fullest` before `first`, then of the rest; and where they part."""
    frequent = [np.int32(0) for _ in range(0)]
    for row in rows:
        for column in items[starts[row] : starts[row + 1]]:
            counts[column] += 1
            if counts[column] == min_rows:
                frequent.append(column)
    order, earlier, is_repeat = np.empty(len(frequent), np.int64), 0, False
    for place, column in enumerate(frequent):
        lacking = len(rows) - counts[column]
        order[place] = (column >= first) << 62 | lacking << 31 | column
        earlier += 1 if column < first else 0
        if column < first and lacking == 0:
            is_repeat = True
    for row in rows:
        for column in items[starts[row] : starts[row + 1]]:
            counts[column] = 0
    sort(order)
    before, after = min(earlier, fullest), 0 if is_repeat else min(len(order) - earlier, fullest)
    columns = np.empty(before + after, np.int32)
    for place in range(len(columns)):
        columns[place] = order[place if place < before else place - before + earlier] & (2**31 - 1)
    return columns, before


@kernel
def _bitsets(starts: Ints, items: Ints, rows: Ints, columns: Ints, places: Ints) -> Bits:
    """Line j + 1 marks the rows that have column j. Line 0 takes all other columns."""
    bits = np.zeros((len(columns) + 1, (len(rows) + 63) // 64), np.uint64)
    for place, column in enumerate(columns):
        places[column] = place + 1
    for at, row in enumerate(rows):
        for column in items[starts[row] : starts[row + 1]]:
            bits[places[column], at >> 6] |= np.uint64(1) << np.uint64(at & 63)
    for column in columns:
        places[column] = 0
    return bits[1:]


@kernel
def _in_close(
    bits: Bits,
    rows: Ints,
    columns: Ints,
    settings: tuple[int, int, int, int, int],
    out: tuple[list[np.int32], list[np.int32], list[np.int32]],
) -> bool:
    """List a region's concepts, depth first. Return whether that was all of them."""
    start, min_rows, min_columns, limit, region = settings
    lengths, extents, intents = out
    n_columns, n_words = bits.shape
    extent = np.zeros((min(n_columns, len(rows)) + 1, n_words), np.uint64)  # One for each depth.
    for at in range(len(rows)):
        extent[0, at >> 6] |= np.uint64(1) << np.uint64(at & 63)
    joined = np.zeros(n_columns, np.int64)  # The depth, plus 1, at which each joined the intent.
    queue = [0 for _ in range(0)]  # Depth × n_columns + column, of the children to visit.
    depth, patience = 0, _PATIENCE * limit
    while True:
        height = _overlap(extent, depth, extent, depth)
        queued, width = len(queue), 0
        for j in range(n_columns - 1, -1, -1):  # Backwards, so that the first child is on top.
            if j >= start and not joined[j]:
                common = _overlap(extent, depth, bits, j)
                if common == height:
                    joined[j] = depth + 1
                elif common >= min_rows:
                    queue.append((depth + 1) * n_columns + j)
            width += joined[j] > 0
        if width + len(queue) - queued < min_columns:  # No descendant can be wide enough.
            while len(queue) > queued:
                queue.pop()
        if width >= min_columns:
            if limit == 0:
                return False
            limit -= 1
            for at in range(len(rows)):
                if extent[depth, at >> 6] >> np.uint64(at & 63) & np.uint64(1):
                    extents.append(rows[at])
            for j in range(n_columns):
                if joined[j]:
                    intents.append(columns[j])
            for number in (height, width, region):
                lengths.append(np.int32(number))
        is_canonical = False
        while not is_canonical:
            if not queue:
                return True
            depth, j = divmod(queue.pop(), n_columns)
            for word in range(n_words):
                extent[depth, word] = extent[depth - 1, word] & bits[j, word]
            for other in range(n_columns):
                joined[other] *= joined[other] <= depth
            is_canonical, start = True, j
            for other in range(j):
                word = 0
                while word < n_words and not extent[depth, word] & ~bits[other, word]:
                    word += 1
                if word == n_words and not joined[other]:
                    is_canonical = False
                    break
        if (patience := patience - 1) < 0:
            return False


@kernel
def _overlap(a: Bits, i: int, b: Bits, j: int) -> np.int64:
    """The number of bits in both a[i] and b[j]. The compiler makes this one instruction a word."""
    total = np.int64(0)
    for word in range(a.shape[1]):
        x = a[i, word] & b[j, word]
        x -= (x >> np.uint64(1)) & np.uint64(0x5555555555555555)
        x = (x & np.uint64(0x3333333333333333)) + (
            x >> np.uint64(2) & np.uint64(0x3333333333333333)
        )
        x = (x + (x >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
        total += np.int64((x * np.uint64(0x0101010101010101)) >> np.uint64(56))
    return total
