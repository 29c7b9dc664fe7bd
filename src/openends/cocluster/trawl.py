"""The steps of trawling, which run on a matrix or on parts of a graph on disk."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from math import inf
from numbers import Integral, Real

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from openends import progress
from openends.cocluster.blocks import Block, Blocks, fingerprints, sizes
from openends.cocluster.concepts import by_first_column
from openends.cocluster.cover import Cover
from openends.cocluster.incidence import Incidence
from openends.parameters import check_number

STALL = 0.05  # Pruning ends with a round that removes less than this share of the links.


@dataclass(eq=False, repr=False)
class Trawl:
    """The parameters are those of `Trawling`, which adds scikit-learn's interface to this."""

    min_fans: int = 3
    min_centres: int = 3
    expansion: float | None = 0.7
    max_in_degree: int | None = None
    select: bool = True
    max_cores: int = 1_000_000

    def _check(self) -> None:
        for name in ("min_fans", "min_centres", "max_cores"):
            check_number(name, getattr(self, name), Integral, 1, inf)
        if self.max_in_degree is not None:
            check_number("max_in_degree", self.max_in_degree, Integral, 1, inf)
        if self.expansion is not None:
            check_number("expansion", self.expansion, Real, 0, 1)

    def cores(self, links: Incidence, firsts: NDArray[np.integer]) -> Iterator[tuple[Blocks, bool]]:
        """Yield, as `in_regions` does, the maximal cores whose first centre is among `firsts`."""
        i, j, left = self.min_fans, self.min_centres, links

        def closed(centres: sparse.csr_array) -> Blocks:
            fans = links.T.shared_by_each(centres, 1.0)
            cores = Blocks(fans, links.shared_by_each(fans, 1.0))
            return cores[np.isin(cores.columns.indices[cores.columns.indptr[:-1]], firsts)]

        while before := len(left.items):
            progress.report("Pruning", len(links.items) - before, len(links.items))
            left, by_fans = _include_or_exclude(left, j, i)
            left, by_centres = _include_or_exclude(left.T, i, j)
            left = left.T
            yield closed(sparse.vstack([by_fans.columns, by_centres.rows], "csr")), False
            if len(left.items) > (1 - STALL) * before:
                break
        progress.report("Listing cores")
        # Here a core may lack nodes that are gone, and so its true first centre. Then it was
        # reported when the first of them went.
        for cores, cut in by_first_column(
            left, firsts, i, j, None if self.select else self.max_cores
        ):
            yield closed(cores.columns), cut

    def communities(
        self, links: Incidence, cores: Blocks, whole: tuple[int, int, int] | None = None
    ) -> Blocks:
        """Expand the cores, largest first. `whole` is as for `Cover`."""
        progress.report("Expanding cores")
        expand = partial(self._expand, links)
        if not self.select:
            return Blocks.of(list(map(expand, cores)), links.shape).largest_first()
        cover = Cover(links, whole)
        cover.grow(cores, expand, len(cores))
        return cover.blocks()

    def _expand(self, links: Incidence, core: Block) -> Block:
        if self.expansion is None:
            return core
        fans, centres = core
        return links.T.shared(centres, self.expansion), links.shared(fans, self.expansion)


def _include_or_exclude(links: Incidence, degree: int, needed: int) -> tuple[Incidence, Blocks]:
    """Remove each row with `degree` links or fewer, and report the cores among them.

    A row with fewer is in no core. One with just that many is in a core only if `needed` rows
    have all of its links.
    """
    degrees = sizes(links.sets)
    columns = links.sets[degrees == degree]
    columns = columns[np.unique(fingerprints(columns), return_index=True)[1]]
    cores = Blocks(links.T.shared_by_each(columns, 1.0), columns).at_least(needed, degree)
    return links.without(rows=degrees <= degree), cores
