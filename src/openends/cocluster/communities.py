"""Overlapping communities of an edge list, which may be larger than memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil, inf
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from openends.cocluster.blocks import Blocks, warn_truncated
from openends.cocluster.concepts import gather
from openends.cocluster.consolidation import consolidate
from openends.cocluster.store import LinkStore, TooLargeError, open_store
from openends.cocluster.trawl import Trawl


@dataclass(frozen=True)
class Communities:
    """Communities, largest first. Iterating gives the names of each one's members."""

    nodes: NDArray[Any]
    """The names of the nodes that are in some community, in order."""
    blocks: Blocks
    """Each one's fans and centres, by their places in `nodes`. Undirected, they are equal."""
    links: sparse.csr_array
    """The links between `nodes`."""
    directed: bool
    n_nodes: int
    n_edges: int
    """In the whole graph, without self-loops and repeats."""

    def __len__(self) -> int:
        return len(self.blocks)

    def __iter__(self) -> Iterator[list[Any]]:
        return (self.nodes[np.union1d(*block)].tolist() for block in self.blocks)

    @property
    def coverage(self) -> float:
        """The share of the nodes that are in some community."""
        return len(self.nodes) / max(self.n_nodes, 1)


def find_communities(
    edges: Any, directed: bool = False, trawling: Trawl | None = None, memory: float = 2
) -> Communities:
    """Trawl a graph for communities, in about `memory` GiB, with passes over disk past that.

    `edges` is pairs of names, a table with them in its first two columns, a sparse matrix of links,
    or an iterator of Arrow tables with `source` and `target`. Without direction, the trawled blocks
    are then consolidated into whole communities, unless `trawling`, a `Trawling`, has
    `select=False`.

    >>> from itertools import combinations
    >>> list(find_communities([*combinations("abcde", 2), *combinations("efgh", 2)]))
    [['a', 'b', 'c', 'd', 'e'], ['e', 'f', 'g', 'h']]
    """
    trawling = trawling or Trawl()
    trawling._check()
    if not 0 < memory < inf:
        raise ValueError(f"memory must be a number of GiB above 0, not {memory}.")
    with open_store(_batches(edges), directed, memory) as store:
        if trawling.max_in_degree is not None:
            store.drop_popular(trawling.max_in_degree + (not directed), both_ways=not directed)
        shape = store.n_nodes, store.n_nodes
        cores = gather(_cores(store, trawling), shape, trawling.max_cores, "max_cores")
        blocks = _expand(store, trawling, cores)
        if trawling.select and not directed:
            members = consolidate(store, blocks.rows + blocks.columns)
            blocks = Blocks(members, members).largest_first()
        elif not directed:
            blocks = Blocks(*[blocks.rows + blocks.columns] * 2).largest_first()
        nodes = np.union1d(blocks.rows.indices, blocks.columns.indices)
        links = store.among(nodes, limited=False).sets
        return Communities(
            store.names(nodes), blocks.within(nodes), links, directed, store.n_nodes, store.n_edges
        )


def _batches(edges: Any) -> Iterator[Any]:
    import pandas as pd
    import pyarrow as pa

    if isinstance(edges, Iterator):
        first = next(edges, None)
        if isinstance(first, pa.Table | pa.RecordBatch):
            yield first
            yield from edges
            return
        edges = [] if first is None else [first, *edges]
    if sparse.issparse(edges):
        edges = np.column_stack(edges.nonzero())
    elif isinstance(edges, np.ndarray) and edges.shape[-1] > 3:
        raise ValueError("An array needs a row for each edge. Pass a matrix of links as sparse.")
    elif isinstance(edges, pa.Table):
        edges = edges.to_pandas()
    table = pd.DataFrame(edges if hasattr(edges, "shape") else list(edges)).iloc[:, :2]
    if not len(table):
        return
    if (lacking := table.notna().sum(axis=1).to_numpy() < 2).any():
        raise ValueError(f"Edge {lacking.argmax()} (counting from 0) lacks a source or a target.")
    table = table.convert_dtypes()  # 1.0 is the node 1.
    if not all(map(pd.api.types.is_integer_dtype, table.dtypes)):
        table = table.astype(str)
    yield pa.Table.from_pandas(table.set_axis(["source", "target"], axis=1), preserve_index=False)


def _cores(store: LinkStore, trawling: Trawl) -> Iterator[tuple[Blocks, bool]]:
    for (nodes, links), firsts in store.parts(trawling.min_fans, trawling.min_centres):
        for cores, cut in trawling.cores(links, firsts):
            yield cores.beyond(nodes, store.n_nodes), cut
        del nodes, links  # Before the next part is fetched.


def _expand(store: LinkStore, trawling: Trawl, cores: Blocks) -> Blocks:
    """Expand in the subgraph of the nodes that could join. If it does not fit, use fewer cores."""
    share, wanted = trawling.expansion or 1, len(cores)
    least = [max(ceil(share * n - 1e-9), 1) for n in (trawling.min_fans, trawling.min_centres)]
    while True:
        nodes = store.around(
            np.unique(cores.rows.indices), np.unique(cores.columns.indices), *least
        )
        try:
            links = store.among(nodes)
            break
        except TooLargeError:
            if len(cores) == 1:
                raise
            cores = cores[: len(cores) // 2]
    if len(cores) < wanted:
        warn_truncated(f"the largest {len(cores):,} of {wanted:,} cores", "memory")
    whole = store.n_nodes, store.n_nodes, store.n_links
    return trawling.communities(links, cores.within(nodes), whole).beyond(nodes, store.n_nodes)
