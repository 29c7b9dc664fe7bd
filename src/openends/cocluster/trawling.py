"""Trawling (Kumar, Raghavan, Rajagopalan and Tomkins 1999): communities from a graph's cores."""

import numpy as np
from scipy import sparse

from openends.cocluster.base import CoClusterer
from openends.cocluster.blocks import Blocks, sizes
from openends.cocluster.concepts import gather
from openends.cocluster.incidence import Incidence
from openends.cocluster.trawl import Trawl


class Trawling(Trawl, CoClusterer):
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

    def _find(self, X: sparse.csr_array) -> Blocks:
        links = Incidence(X)
        if self.max_in_degree is not None:
            links = links.without(columns=sizes(links.T.sets) > self.max_in_degree)
        cores = gather(
            self.cores(links, np.arange(X.shape[1])), X.shape, self.max_cores, "max_cores"
        )
        return self.communities(links, cores)
