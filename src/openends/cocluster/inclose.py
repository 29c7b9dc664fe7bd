"""In-Close2 (Andrews 2011), on bitsets.

Bitsets span one region at a time: a set of rows, and the columns that enough of them have.
So memory follows the largest region, not rows × columns. The caller lends all the arrays but the
bitsets, because allocation and lists are what numba takes longest to compile.
"""

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from openends.bits import count_bits
from openends.cocluster.incidence import Ints
from openends.compiled import kernel

Longs = NDArray[np.int64]

WHOLE, CUT, NO_ROOM = range(3)
_PATIENCE = 32  # Concepts too narrow to list that may be passed, for each that may be listed.
_MAX_WORDS = 2**25  # The bitsets of a region's columns take at most 256 MiB.


@kernel
def mine(
    starts: Ints,
    items: Ints,
    bounds: Ints,
    members: Ints,
    firsts: Ints,
    settings: tuple[int, int, int, int],
    counts: Ints,
    scratch: Longs,
    out: Ints,
    ends: Longs,
    cut: NDArray[np.bool_],
) -> int:
    """Mine regions while `out` has room, and return how many. `cut` marks those left unfinished.

    `settings` are the fewest rows and columns of a concept, and the most concepts and columns of
    a region. The lines of `out` take each concept's height, width and region; its rows; and its
    columns, up to `ends`.
    """
    min_rows, min_columns, _, fullest = settings
    columns = scratch[0]
    for region in range(len(firsts)):
        rows, first = members[bounds[region] : bounds[region + 1]], firsts[region]
        earlier, n = _columns(starts, items, rows, first, min_rows, fullest, counts, columns)
        if n - earlier < min_columns:
            continue
        before, n_words, state = (ends[0], ends[1], ends[2]), (len(rows) + 63) // 64, CUT
        if n * n_words <= _MAX_WORDS:
            bits = np.empty((n + (n if n < len(rows) else len(rows)) + 2, n_words), np.int64)
            _fill(starts, items, rows, columns, n, counts, bits)
            state = _in_close(bits, rows, n, earlier, region, settings, scratch, out, ends)
        if state == NO_ROOM:
            ends[0], ends[1], ends[2] = before
            return region
        cut[region] = state == CUT
    return len(firsts)


@register_jitable
def _columns(
    starts: Ints,
    items: Ints,
    rows: Ints,
    first: int,
    min_rows: int,
    fullest: int,
    counts: Ints,
    out: Longs,
) -> tuple[int, int]:
    """List the `fullest` columns before `first`, then of the rest. Return where each part ends."""
    n, earlier, is_repeat = 0, 0, False
    for at in range(len(rows)):
        for cell in range(starts[rows[at]], starts[rows[at] + 1]):
            out[n] = column = items[cell]
            counts[column] += 1
            n += counts[column] == min_rows
    for place in range(n):
        lacking, is_later = len(rows) - counts[out[place]], out[place] >= first
        out[place] |= is_later << 62 | lacking << 31
        earlier += not is_later
        is_repeat |= lacking == 0 and not is_later
    for at in range(len(rows)):
        for cell in range(starts[rows[at]], starts[rows[at] + 1]):
            counts[items[cell]] = 0
    if is_repeat:
        return 0, 0
    gap = n
    while gap > 1:  # Shell's sort, which compiles in a tenth of the time that numba's own takes.
        gap = gap * 3 // 8 | 1
        for end in range(gap, n):
            value, at = out[end], end
            while at >= gap and out[at - gap] > value:
                out[at] = out[at - gap]
                at -= gap
            out[at] = value
    before = earlier if earlier < fullest else fullest
    total = before + (n - earlier if n - earlier < fullest else fullest)
    for place in range(total):
        out[place] = out[place if place < before else place - before + earlier] & (2**31 - 1)
    return before, total


@register_jitable
def _fill(
    starts: Ints, items: Ints, rows: Ints, columns: Longs, n: int, places: Ints, bits: Longs
) -> None:
    """Line j < n marks the rows that have column j, and line n all the rows."""
    for line in range(n + 1):
        for word in range(bits.shape[1]):
            bits[line, word] = 0
    for place in range(n):
        places[columns[place]] = n - place
    for at in range(len(rows)):
        bits[n, at >> 6] |= 1 << (at & 63)
        for cell in range(starts[rows[at]], starts[rows[at] + 1]):
            bits[n - places[items[cell]], at >> 6] |= 1 << (at & 63)
    for place in range(n):
        places[columns[place]] = 0


@register_jitable
def _in_close(
    bits: Longs,
    rows: Ints,
    n: int,
    start: int,
    region: int,
    settings: tuple[int, int, int, int],
    scratch: Longs,
    out: Ints,
    ends: Longs,
) -> int:
    """List a region's concepts, depth first. Line n + d of `bits` is the extent at depth d."""
    min_rows, min_columns, limit, _ = settings
    columns = scratch[0]
    joined = scratch[1]  # The line at which each column joined the intent, or 0.
    following = scratch[2]  # For each depth, the next column to try.
    for j in range(n):
        joined[j] = 0
    line = n
    for _ in range(_PATIENCE * limit + 1):
        height, width, children = _overlap(bits, line, line), 0, 0
        for j in range(n):
            if j >= start and not joined[j]:
                common = _overlap(bits, line, j)
                joined[j] = line * (common == height)
                children += min_rows <= common < height
            width += joined[j] > 0
        following[line - n] = start if children and width + children >= min_columns else n

        if width >= min_columns:
            if limit == 0:
                return CUT
            limit, room = limit - 1, out.shape[1]
            if ends[0] + 3 > room or ends[1] + height >= room or ends[2] + width >= room:
                return NO_ROOM
            head, end = ends[0], ends[1]
            out[0, head], out[0, head + 1], out[0, head + 2] = height, width, region
            for at in range(len(rows)):
                out[1, end] = rows[at]
                end += bits[line, at >> 6] >> (at & 63) & 1
            ends[0], ends[1], end = head + 3, end, ends[2]
            for j in range(n):
                out[2, end] = columns[j]
                end += joined[j] > 0
            ends[2] = end

        while True:  # Go on to the next child whose rows have no earlier column in common.
            start = following[line - n]
            following[line - n] += 1
            if start == n:
                if line == n:
                    return WHOLE
                for j in range(n):
                    joined[j] *= joined[j] < line
                line -= 1
            elif not joined[start] and _overlap(bits, line, start) >= min_rows:
                for word in range(bits.shape[1]):
                    bits[line + 1, word] = bits[line, word] & bits[start, word]
                j = 0
                while j < start and (joined[j] or not _holds(bits, j, line + 1)):
                    j += 1
                if j == start:
                    break
        line += 1
    return CUT


@register_jitable
def _holds(bits: Longs, outer: int, inner: int) -> bool:
    word = 0
    while word < bits.shape[1] and not bits[inner, word] & ~bits[outer, word]:
        word += 1
    return word == bits.shape[1]


@register_jitable
def _overlap(bits: Longs, i: int, j: int) -> int:
    total = 0
    for word in range(bits.shape[1]):
        total += count_bits(bits[i, word] & bits[j, word])
    return total
