"""Picks, from the many blocks that a search meets, the few that say something new."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaln, rel_entr

from openends.cocluster.blocks import Block, Blocks, sizes
from openends.cocluster.incidence import Incidence, Ints, arrays
from openends.compiled import kernel

NOVELTY = 0.25  # The least share of a block's ones that no other block may have.
_TINY = 1000  # Ones that are too few to beat chance.


class Cover:
    """A growing choice of blocks. Each has enough ones of its own, and too many to be chance.

    `whole` is the rows, columns and ones of the full matrix, if `ones` is only a part of it.
    """

    def __init__(self, ones: Incidence, whole: tuple[int, int, int] | None = None) -> None:
        self.ones = ones
        self.whole = whole or (*ones.shape, len(ones.items))
        self.chosen: list[Block] = []
        self._covered = np.zeros(len(ones.items), bool)

    def all_novel(self, blocks: Blocks) -> Blocks:
        """The blocks that are worth expanding now."""
        return blocks[np.fromiter(self._novel(blocks), np.intp)]

    def _novel(self, blocks: Blocks) -> Iterator[int]:
        """Their numbers, each judged when its turn comes."""
        ones, sides = self.ones, (*arrays(blocks.rows), *arrays(blocks.columns))
        state, number = (ones.starts, ones.items, self._covered, ones.scratch), -1
        while (number := _next_novel(*state, *sides, number + 1)) < len(blocks):
            yield number

    def grow(self, cores: Blocks, expand: Callable[[Block], Block | None], limit: int) -> None:
        """Expand each promising core in turn, until more than `limit` blocks are chosen."""
        heights, widths = sizes(cores.rows), sizes(cores.columns)
        cores = cores[self._is_notable(heights, widths, cores.areas, 1)]
        for number in self._novel(cores):
            if not (block := expand(cores.at(number))):
                continue
            rows, columns = block
            cells = self.ones.cells(rows, columns)
            novelty = 1 - np.count_nonzero(self._covered[cells]) / len(cells)
            if novelty >= NOVELTY and self._is_notable(
                len(rows), len(columns), len(cells), novelty
            ):
                self._covered[cells] = True
                self.chosen.append((rows, columns))
                if len(self.chosen) > limit:
                    return

    def _is_notable(self, height: Any, width: Any, ones: Any, novelty: float) -> Any:
        n, m, total = self.whole
        ways = log_choose(n, height) + log_choose(m, width)
        return is_notable(height * width, ones, n * m, total, ways, novelty)

    def blocks(self) -> Blocks:
        """The choice, largest first, less any block that later ones made needless."""
        blocks = Blocks.of(self.chosen, self.ones.shape).largest_first()
        return drop_redundant(self.ones, blocks, reversed(range(len(blocks))))


@kernel
def _next_novel(
    starts: Ints,
    items: Ints,
    covered: NDArray[np.bool_],
    inside: Ints,
    row_bounds: Ints,
    rows: Ints,
    column_bounds: Ints,
    columns: Ints,
    number: int,
) -> int:
    """The first block from `number` on that has enough ones of its own in up to 32 of its rows."""
    while number < len(row_bounds) - 1:
        low, high, ones, taken = row_bounds[number], row_bounds[number + 1], 0, 0
        for at in range(column_bounds[number], column_bounds[number + 1]):
            inside[columns[at]] = 1
        for at in range(low, high, (high - low) // 32 + 1):
            for cell in range(starts[rows[at]], starts[rows[at] + 1]):
                ones += inside[items[cell]]
                taken += inside[items[cell]] * covered[cell]
        for at in range(column_bounds[number], column_bounds[number + 1]):
            inside[columns[at]] = 0
        if taken <= (1 - NOVELTY) * ones:
            break
        number += 1
    return number


def is_notable(
    cells: Any, ones: Any, all_cells: float, all_ones: float, ways: Any, novelty: float = 1
) -> Any:
    """Whether a block is unlikely by chance, or has a tenth of all the ones.

    The expected number of such blocks, in a matrix as dense as the rest, is at most Chernoff's
    bound for one times the number of `ways` to choose it, which is given as a logarithm. It must
    be under 1 in 20, and only the block's novel share counts.
    A tiny or full matrix cannot beat chance, hence the second test. It is not for thin blocks of
    a larger matrix, as noise has those too.
    """
    rest, density = (all_ones - ones + 0.5) / (all_cells - cells + 1), ones / cells
    evidence = novelty * cells * (rel_entr(density, rest) + rel_entr(1 - density, 1 - rest))
    is_major = (10 * novelty * ones >= all_ones) & ((density > 0.5) | (all_ones < _TINY))
    return (density > rest) & (evidence >= ways + np.log(20)) | is_major


def log_choose(n: int, k: Any) -> Any:
    return -betaln(n - k + 1, k + 1) - np.log(n + 1)


def drop_redundant(ones: Incidence, blocks: Blocks, worst_first: Iterable[int]) -> Blocks:
    """Drop, in the order given, each block that has too few ones of its own."""
    listed, times = list(blocks), np.zeros(len(ones.items), np.int32)
    for block in listed:
        times[ones.cells(*block)] += 1
    keep = np.ones(len(listed), bool)
    for number in worst_first:
        cells = ones.cells(*listed[number])
        if np.count_nonzero(times[cells] == 1) < NOVELTY * max(len(cells), 1):
            times[cells] -= 1
            keep[number] = False
    return blocks[keep]
