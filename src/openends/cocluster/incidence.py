"""Where the ones of a matrix are, and the two questions that every search asks of them."""

from functools import cached_property
from itertools import chain
from math import ceil

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from openends.cocluster.blocks import Members, as_sets, sizes
from openends.compiled import in_threads, kernel, spans

Ints = NDArray[np.int32]

BATCH = 2**20  # Row or column numbers that a kernel gathers before it hands them over.


class Incidence:
    """The nonzero pattern of a matrix. `T` answers the same questions with sides exchanged."""

    def __init__(self, X: sparse.csr_array, transposed: sparse.csr_array | None = None) -> None:
        X.sort_indices()
        self._transposed = transposed
        self.sets = as_sets(sizes(X), X.indices, X.shape[1])
        self.shape: tuple[int, int] = X.shape
        self.starts, self.items = arrays(self.sets)
        self.scratch = np.zeros(X.shape[1], np.int32)  # Kernels count in it, and leave it all 0.

    @cached_property
    def T(self) -> "Incidence":
        known = self._transposed
        return Incidence(self.sets.T.tocsr() if known is None else known, self.sets)

    def shared(self, rows: Members, share: float) -> Members:
        """The columns that at least `share` of the rows have."""
        bounds, ends = np.array([0, len(rows)], np.int32), np.empty(1, np.int32)
        out = np.empty(self.shape[1] + 1, np.int32)
        _shared(self.starts, self.items, bounds, rows, float(share), self.scratch, ends, out)
        found = out[: ends[0]].copy()
        found.sort()
        return found

    def shared_by_each(self, sets: sparse.csr_array, share: float) -> sparse.csr_array:
        """`shared` for many sets of rows, on all cores."""
        bounds, rows = arrays(sets)
        n, width = sets.shape[0], self.shape[1]
        lengths = np.empty(n, np.int32)

        def some(at: slice) -> list[Ints]:
            counts, out = np.zeros(width, np.int32), np.empty(width + BATCH, np.int32)
            start, found = at.start, []
            while start < at.stop:
                ends = lengths[start : at.stop]
                done = _shared(
                    self.starts, self.items, bounds[start:], rows, float(share), counts, ends, out
                )
                found.append(out[: ends[done - 1]].copy())
                ends[:done] = np.diff(ends[:done], prepend=0)
                start += done
            return found

        parts = chain(*in_threads(some, spans(n, max(n // 8, 1024))))
        found = as_sets(lengths, np.concatenate([rows[:0], *parts]), width)
        found.sort_indices()
        return found

    def cells(self, rows: Members, columns: Members) -> Ints:
        """The ones inside a block, numbered in the order of the matrix's storage."""
        out = np.empty(min(len(rows) * len(columns), len(self.items)) + 1, np.int32)
        return out[: _cells(self.starts, self.items, rows, columns, self.scratch, out)]

    def without(
        self, rows: NDArray[np.bool_] | None = None, columns: NDArray[np.bool_] | None = None
    ) -> "Incidence":
        """A copy in which the marked rows and columns are empty."""
        X = self.sets.copy()
        if rows is not None:
            X.data &= ~np.repeat(rows, sizes(X))
        if columns is not None:
            X.data &= ~columns[X.indices]
        X.eliminate_zeros()
        return Incidence(X)


def arrays(sets: sparse.csr_array) -> tuple[Ints, Ints]:
    """Where each set starts, and their items, in the one type that the kernels are compiled for."""
    return sets.indptr.astype(np.int32, copy=False), sets.indices.astype(np.int32, copy=False)


@kernel
def _shared(
    starts: Ints,
    items: Ints,
    bounds: Ints,
    rows: Ints,
    share: float,
    counts: Ints,
    ends: Ints,
    out: Ints,
) -> int:
    """List the shared columns of one set after another while `out` has room. Return how many.

    If m rows may lack a column, it is in one of any m + 1. So only that many short rows propose
    columns, and the others only count those.
    """
    end = 0
    for number in range(len(ends)):
        if end + len(counts) >= len(out):
            return number
        low, high, begin = bounds[number], bounds[number + 1], end
        need = ceil(share * (high - low) - 1e-9) or 1
        proposers, short, seen = high - low - need + 1, 0, 0
        while seen < proposers:
            short, seen = 2 * short + 2, 0
            for at in range(low, high):
                seen += starts[rows[at] + 1] - starts[rows[at]] <= short
        for proposing in (True, False):
            left = proposers
            for at in range(low, high):
                first, last = starts[rows[at]], starts[rows[at] + 1]
                proposes = left > 0 and last - first <= short
                left -= proposes
                if proposes != proposing:
                    continue
                if proposing:
                    for cell in range(first, last):
                        out[end] = column = items[cell]
                        end += counts[column] == 0
                        counts[column] += 1
                elif last - first < 16 * (end - begin):
                    for cell in range(first, last):
                        counts[items[cell]] += counts[items[cell]] > 0
                else:
                    for place in range(begin, end):
                        cell, size = first, last - first
                        while size > 1:
                            cell += size // 2 * (items[cell + size // 2] <= out[place])
                            size -= size // 2
                        counts[out[place]] += items[cell] == out[place]
        proposed, end = end, begin
        for place in range(begin, proposed):
            out[end] = column = out[place]
            end += counts[column] >= need
            counts[column] = 0
        ends[number] = end
    return len(ends)


@kernel
def _cells(starts: Ints, items: Ints, rows: Ints, columns: Ints, inside: Ints, out: Ints) -> int:
    for column in columns:
        inside[column] = 1
    n = 0
    for row in rows:
        for cell in range(starts[row], starts[row + 1]):
            out[n] = cell
            n += inside[items[cell]]
    for column in columns:
        inside[column] = 0
    return n
