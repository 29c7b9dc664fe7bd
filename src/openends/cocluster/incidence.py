"""Where the ones of a matrix are, and the two questions that every search asks of them."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from openends.cocluster.blocks import Members, as_sets, sizes
from openends.compiled import in_threads, kernel, spans

Ints = NDArray[np.int32]


class Incidence:
    """The nonzero pattern of a matrix. `T` answers the same questions with sides exchanged."""

    def __init__(self, X: sparse.csr_array, transposed: sparse.csr_array | None = None) -> None:
        X.sort_indices()
        self._transposed = transposed
        self.sets = as_sets(sizes(X), X.indices, X.shape[1])
        self.shape: tuple[int, int] = X.shape
        self.starts: Ints = self.sets.indptr.astype(np.int32, copy=False)
        self.items: Ints = self.sets.indices.astype(np.int32, copy=False)
        self._scratch = np.zeros(X.shape[1], np.int32)

    @cached_property
    def T(self) -> "Incidence":
        known = self._transposed
        return Incidence(self.sets.T.tocsr() if known is None else known, self.sets)

    def shared(self, rows: Members, share: float) -> Members:
        """The columns that at least `share` of the rows have."""
        return _shared(self.starts, self.items, rows, share, self._scratch)

    def shared_by_each(self, sets: sparse.csr_array, share: float) -> sparse.csr_array:
        """`shared` for many sets of rows, on all cores."""
        starts, rows = sets.indptr.astype(np.int32), sets.indices.astype(np.int32, copy=False)

        def some(at: slice) -> tuple[Ints, Ints]:
            bounds, counts = starts[at.start : at.stop + 1], np.zeros_like(self._scratch)
            return _shared_by_each(self.starts, self.items, bounds, rows, share, counts)

        n = sets.shape[0]
        parts = in_threads(some, spans(n, max(n // 8, 1024)) or [slice(0, 0)])
        lengths, items = map(np.concatenate, zip(*parts, strict=True))
        return as_sets(lengths, items, self.shape[1])

    def cells(self, rows: Members, columns: Members) -> Ints:
        """The ones inside a block, numbered in the order of the matrix's storage."""
        return _cells(self.starts, self.items, rows, columns, self._scratch)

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


@kernel
def sort(values: NDArray[np.int64]) -> None:
    """Shell's sort, in place. It compiles in a tenth of the time that numba's own takes."""
    gap = len(values)
    while gap > 1:
        gap = gap * 3 // 8 | 1
        for end in range(gap, len(values)):
            value, at = values[end], end
            while at >= gap and values[at - gap] > value:
                values[at] = values[at - gap]
                at -= gap
            values[at] = value


@kernel
def _shared(starts: Ints, items: Ints, rows: Ints, share: float, counts: Ints) -> Ints:
    """A column that few rows may lack is in one of the shortest rows, so only they propose any."""
    need = max(int(np.ceil(share * len(rows) - 1e-9)), 1)
    order = np.empty(len(rows), np.int64)
    for place, row in enumerate(rows):
        order[place] = np.int64(starts[row + 1] - starts[row]) << 32 | row
    sort(order)
    proposed = [np.int32(0) for _ in range(0)]
    for place in range(len(rows)):
        row = order[place] & 0xFFFFFFFF
        first, last = starts[row], starts[row + 1]
        is_open = place <= len(rows) - need
        if is_open or last - first < 16 * len(proposed):
            for column in items[first:last]:
                if counts[column]:
                    counts[column] += 1
                elif is_open:
                    counts[column] = 1
                    proposed.append(column)
        else:
            for column in proposed:
                low, size = first, last - first
                while size > 1:
                    low += size // 2 * (items[low + size // 2] <= column)
                    size -= size // 2
                counts[column] += size > 0 and items[low] == column
    found, n = np.empty(len(proposed), np.int64), 0
    for column in proposed:
        found[n] = column
        n += counts[column] >= need
        counts[column] = 0
    sort(found[:n])
    return found[:n].astype(np.int32)


@kernel
def _shared_by_each(
    starts: Ints, items: Ints, bounds: Ints, rows: Ints, share: float, counts: Ints
) -> tuple[Ints, Ints]:
    lengths, found = np.empty(len(bounds) - 1, np.int32), [np.int32(0) for _ in range(0)]
    for at in range(len(lengths)):
        columns = _shared(starts, items, rows[bounds[at] : bounds[at + 1]], share, counts)
        lengths[at] = len(columns)
        found.extend(columns)
    return lengths, np.array(found)


@kernel
def _cells(starts: Ints, items: Ints, rows: Ints, columns: Ints, inside: Ints) -> Ints:
    room = 1
    for row in rows:
        room += min(starts[row + 1] - starts[row], len(columns))
    for column in columns:
        inside[column] = 1
    cells, n = np.empty(room, np.int32), 0
    for row in rows:
        for cell in range(starts[row], starts[row + 1]):
            cells[n] = cell
            n += inside[items[cell]]
    for column in columns:
        inside[column] = 0
    return cells[:n]
