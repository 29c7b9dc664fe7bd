"""How many pairs of items share t true classes and s found clusters, without listing the pairs.

Items with the same memberships form one group. Let P(G) be the sum of xᵗyˢ over the pairs of a
list G of groups. Since xᵗ = 1 + (x - 1)(1 + x + … + xᵗ⁻¹),

    P(G) = |pairs of G| + Σ over clusters c of (x - 1) · P(members of c, counting later clusters)

with y for x where c is a found cluster. Each list is split in this way while that is cheaper than
comparing its groups directly, so the time is about linear where items have few memberships.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from openends.compiled import kernel
from openends.metrics.covers import row_hashes

MAX_STEPS = 1e12
"""About a quarter of an hour."""


class Patterns(NamedTuple):
    """The distinct rows of a cover."""

    rows: sparse.csr_array
    sizes: NDArray
    of_item: NDArray

    @classmethod
    def of(cls, cover: sparse.csr_array) -> "Patterns":
        _, first, inverse, sizes = np.unique(
            row_hashes(cover), return_index=True, return_inverse=True, return_counts=True
        )
        return cls(cover[first], sizes.astype(np.float64), inverse)


def count_pairs(groups: Patterns, split: int, weights: NDArray) -> tuple[NDArray, NDArray]:
    """Tally the ordered pairs of different items. Columns before `split` are the true classes.

    `weights` has a row for each group, and a pair counts as the weights of its first item. Returns
    the tally by t, s and weight, and for each group how many other items share a cluster with one
    of its items.
    """
    rows, sizes = groups.rows, groups.sizes
    lengths = np.diff(rows.indptr)
    if np.minimum(2.0 ** np.minimum(lengths, 60), len(sizes) * lengths / 2).sum() > MAX_STEPS:
        raise ValueError(
            f"{len(sizes):,} different items in {lengths.mean():.0f} clusters each are too many to "
            "compare in pairs. Measure a random sample of the items."
        )
    t = rows[:, :split].sum(axis=1)
    s = lengths - t
    shape = int(t.max(initial=0)) + 1, int(s.max(initial=0)) + 1
    depth = int(np.clip(np.sqrt(2**21 / np.prod(shape)), 1, 24))  # Bounds the tally's memory.
    tally = np.zeros((min(shape[0], depth), min(shape[1], depth), *shape, weights.shape[1]))
    strangers = np.zeros(len(sizes))
    starts, columns = rows.indptr.astype(np.int64), rows.indices.astype(np.int32, copy=False)
    weighed = weights * sizes[:, None]
    _split_lists(starts, columns, rows.shape[1], split, depth, sizes, weighed, tally, strangers)
    for _ in range(2):  # Horner's rule in (x - 1), then in (y - 1).
        total = tally[-1]
        for term in tally[-2::-1]:
            total = term - np.diff(total, axis=-3, prepend=0)
        tally = total.swapaxes(-3, -2)
    np.add.at(tally, (t, s), weights * (sizes * (sizes - 1))[:, None])
    return tally, sizes.sum() - sizes - strangers + (sizes - 1) * (lengths > 0)


@kernel
def _split_lists(
    starts: NDArray,
    columns: NDArray,
    n_columns: int,
    split: int,
    depth: int,
    sizes: NDArray,
    weights: NDArray,
    tally: NDArray,
    strangers: NDArray,
) -> None:
    """Add to `tally[a, b]` the coefficients that (x - 1)ᵃ(y - 1)ᵇ multiplies."""
    n, n_weights = weights.shape
    # A list is a stretch of entries: a group, and the stretch of `columns` that it has left.
    entries = np.empty((n + 2 * len(columns), 3), np.int32)
    for g in range(n):
        entries[g, 0], entries[g, 1], entries[g, 2] = g, starts[g], starts[g + 1]
    counts, seen = np.zeros(n_columns, np.int64), np.empty(n_columns + 1, np.int64)
    marks = np.zeros(n_columns, np.int64)
    stack = [(0, 0, 0, n, n)]
    while stack:
        a, b, low, high, top = stack.pop()
        m, sign = high - low, 1 - 2 * ((a + b) % 2)
        n_seen, left, squares, subsets = 0, 0, 0, 0.0
        if m > 8 and max(a, b) + 1 < depth:
            for e in range(low, high):
                left += entries[e, 2] - entries[e, 1]
                subsets += 1 << min(entries[e, 2] - entries[e, 1], 60)
                for p in range(entries[e, 1], entries[e, 2]):
                    c = columns[p]
                    seen[n_seen] = c
                    n_seen += counts[c] == 0
                    squares += 2 * counts[c] + 1
                    counts[c] += 1
        if subsets and min(squares + 4 * left, 4 * subsets) < m * m:
            if top + left > len(entries):
                entries = np.concatenate((entries, np.empty((top + left, 3), np.int32)))
            end = top
            for c in seen[:n_seen]:
                if counts[c] > 1:
                    stack.append(
                        (a + (c < split), b + (c >= split), end, end + counts[c], top + left)
                    )
                counts[c], end = end, end + counts[c]
            total = 0.0
            for e in range(low, high):
                total += sizes[entries[e, 0]]
            for e in range(low, high):
                g, stop = entries[e, 0], entries[e, 2]
                strangers[g] += sign * (total - sizes[g])
                for w in range(n_weights):
                    tally[a, b, 0, 0, w] += weights[g, w] * (total - sizes[g])
                for p in range(entries[e, 1], stop):
                    place = counts[columns[p]]
                    entries[place, 0], entries[place, 1], entries[place, 2] = g, p + 1, stop
                    counts[columns[p]] += 1
        else:
            for e in range(low, high):
                g = entries[e, 0]
                for p in range(entries[e, 1], entries[e, 2]):
                    marks[columns[p]] = 1 if columns[p] < split else 1 << 32
                for other in range(low, e):
                    h, both = entries[other, 0], 0
                    for p in range(entries[other, 1], entries[other, 2]):
                        both += marks[columns[p]]
                    for w in range(n_weights):
                        pairs = weights[g, w] * sizes[h] + weights[h, w] * sizes[g]
                        tally[a, b, both & 0xFFFFFFFF, both >> 32, w] += pairs
                    strangers[g] += sign * sizes[h] * (both == 0)
                    strangers[h] += sign * sizes[g] * (both == 0)
                for p in range(entries[e, 1], entries[e, 2]):
                    marks[columns[p]] = 0
        for c in seen[:n_seen]:
            counts[c] = 0
