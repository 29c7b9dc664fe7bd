"""Trawling (Kumar, Raghavan, Rajagopalan and Tomkins 1999): communities from a graph's cores."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from openends import progress
from openends.cocluster.base import CoClusterer
from openends.cocluster.blocks import Block, Blocks, fingerprints, sizes
from openends.cocluster.concepts import by_first_column, gather
from openends.cocluster.cover import Cover
from openends.cocluster.incidence import Incidence

STALL = 0.05  # Pruning ends with a round that removes less than this share of the links.


class Trawling(CoClusterer):
    """Communities in a directed graph, whose rows are fans that link to columns, the centres.

    An (i, j) core is i fans that all link to j centres. Pruning and inclusion-exclusion settle
    the nodes of low degree, and In-Close2 lists the maximal cores of what remains. Each then
    takes in the nodes that link to enough of it. For an edge list, see `find_communities`.

    Parameters
    ----------
    min_fans, min_centres : int, default=3
        i and j.
    expansion : float or None, default=0.7
        A node joins if it is linked with this share of the core's other side. None keeps cores.
    max_in_degree : int, optional
        Centres with more fans are ignored, as too popular to mark a community.
    select : bool, default=True
        Keep only communities that are unlikely by chance, and have a quarter of their links to
        themselves. False keeps every maximal core, of which a dense graph has far too many.
    max_cores : int, default=1_000_000
        Past this, the search stops with a `TruncatedWarning`.
    """

    def __init__(
        self,
        min_fans: int = 3,
        min_centres: int = 3,
        expansion: float | None = 0.7,
        max_in_degree: int | None = None,
        select: bool = True,
        max_cores: int = 1_000_000,
    ) -> None:
        self.min_fans = min_fans
        self.min_centres = min_centres
        self.expansion = expansion
        self.max_in_degree = max_in_degree
        self.select = select
        self.max_cores = max_cores

    def _check(self) -> None:
        self._check_counts("min_fans", "min_centres", "max_cores", *self._given("max_in_degree"))
        self._check_shares(*self._given("expansion"))

    def _find(self, X: sparse.csr_array) -> Blocks:
        links = Incidence(X)
        if self.max_in_degree is not None:
            links = links.without(columns=sizes(links.T.sets) > self.max_in_degree)
        cores = gather(
            self.cores(links, np.arange(X.shape[1])), X.shape, self.max_cores, "max_cores"
        )
        return self.communities(links, cores)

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
