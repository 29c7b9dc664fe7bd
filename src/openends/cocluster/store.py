"""A graph's links in DuckDB, which moves to disk whatever does not fit in memory."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from openends import progress
from openends.cocluster.incidence import Incidence
from openends.cocluster.trawl import STALL

Nodes = NDArray[np.intp]
Subgraph = tuple[Nodes, Incidence]  # Sorted nodes, and the links between their places in that list.

_ENGINE_SHARE = 0.3  # Of the memory. The rest is for subgraphs, and for Python and its libraries.
_LINKS_PER_GIB = 5_000_000


class TooLargeError(ValueError):
    """A subgraph does not fit the memory allowed."""


@contextmanager
def open_store(batches: Iterable[Any], directed: bool, memory: float) -> Iterator["LinkStore"]:
    """Load Arrow tables of `source` and `target`. All files are gone afterwards."""
    import duckdb

    with TemporaryDirectory(prefix="openends-") as folder:
        settings: dict[str, Any] = {
            "memory_limit": f"{max(int(1024 * _ENGINE_SHARE * memory), 256)}MiB",
            "temp_directory": folder,
            "threads": max(int(memory), 1),  # Each needs room of its own.
            "preserve_insertion_order": False,
            "autoinstall_known_extensions": False,
        }
        try:
            with duckdb.connect(config=settings) as connection:
                connection.execute("set enable_progress_bar = false")
                yield LinkStore(connection, batches, directed, int(_LINKS_PER_GIB * memory))
        except (duckdb.OutOfMemoryException, duckdb.IOException) as error:
            cause = str(error).splitlines()[0]
            raise OSError(
                f"The graph needs more memory or more temporary disk ({cause}). "
                "Allow more memory, or point TMPDIR to a disk with room."
            ) from error


class LinkStore:
    """Distinct links between nodes numbered in order of name.

    An undirected edge is held both ways, and each of its nodes links to itself, so that a clique
    is a core. No other self-loop is held. At most `budget` links are brought into memory at once.
    """

    def __init__(
        self, connection: Any, batches: Iterable[Any], directed: bool, budget: int
    ) -> None:
        self._db, self.budget = connection, budget
        for batch in batches:
            connection.register("batch", batch)
            self._run("create table if not exists raw as select source, target from batch limit 0")
            self._run("insert into raw select source, target from batch")
        self._run("create table if not exists raw (source varchar, target varchar)")
        progress.report("Numbering the nodes")
        self._run(
            """create table named as select source as name from raw union select target from raw;
            create table nodes as select name,
                (row_number() over (order by try_cast(name as bigint), name) - 1)::int as id
                from named;
            drop table named;
            create table half as select id as fan, target from raw join nodes on source = name;
            drop table raw;
            create table given as select fan, id as centre from half join nodes on target = name
                where fan <> id;
            drop table half"""
        )
        progress.report("Dropping repeated edges")
        mirrored = """union all select centre, fan from given
            union all select id, id from nodes"""
        self._run(
            f"""create table links as select distinct * from
                (select fan, centre from given {"" if directed else mirrored});
            drop table given"""
        )
        self.n_nodes, self.n_links = self._count("nodes"), self._count("links")
        self.n_edges = self.n_links if directed else (self.n_links - self.n_nodes) // 2

    @cached_property
    def degrees(self) -> NDArray[np.int32]:
        """Each node's links to others."""
        nodes, counts = self._fetch(
            "select fan, count(*)::int from links where fan <> centre group by 1"
        )
        degrees = np.zeros(self.n_nodes, np.int32)
        degrees[nodes] = counts
        return degrees

    def names(self, nodes: Nodes) -> NDArray[Any]:
        self._offer("wanted", id=nodes)
        return self._fetch("select name from nodes semi join wanted using (id) order by id")[0]

    def drop_popular(self, max_in_degree: int, both_ways: bool) -> None:
        """Remove the links to nodes that have too many, and maybe those from them too."""
        self._run(
            f"""create table popular as
                select centre from links group by 1 having count(*) > {max_in_degree:d};
            delete from links
                where centre in (from popular) or ({both_ways} and fan in (from popular))"""
        )
        self.n_links = self._count("links")

    def parts(self, min_fans: int, min_centres: int) -> Iterator[tuple[Subgraph, Nodes]]:
        """Yield subgraphs, each with some centres, every core of which lies whole in it.

        Passes over the links prune nodes of low degree until the rest fits, or no longer shrinks.
        Then each further pass fetches all links of the fans of the next few centres.
        """
        table, count = "links", self.n_links
        while count > self.budget:
            progress.report(f"Pruning {count:,} links on disk")
            for side, least, name in (("fan", min_centres, "half"), ("centre", min_fans, "pruned")):
                self._run(
                    f"""create or replace table {name} as from {table} semi join
                    (select {side} from {table} group by 1 having count(*) >= {least:d})
                    using ({side})"""
                )
                table = name
            self._run("drop table half")
            before, count = count, self._count(table)
            if count > (1 - STALL) * before:
                break
        if count <= self.budget:
            nodes, links = self._subgraph(f"from {table}")
            yield (nodes, links), np.arange(len(nodes))
            return
        size = max(self.budget * 3 // 4, 1)
        (ends,) = self._fetch(
            f"""select max(centre) + 1 as stop from (
                select centre, sum(work) over (order by centre) // {size} as part
                from (select centre, sum(degree) as work from pruned
                      join (select fan, count(*) as degree from pruned group by 1) using (fan)
                      group by 1)
            ) group by part order by stop"""
        )
        todo = list(zip([0, *ends[:-1].tolist()], ends.tolist(), strict=True))[::-1]
        while todo:
            start, stop = todo.pop()
            progress.report("Searching the graph in parts", start, int(ends[-1]))
            try:
                nodes, links = self._subgraph(
                    f"""from pruned semi join
                    (from pruned where centre >= {start} and centre < {stop}) using (fan)"""
                )
            except TooLargeError:
                if stop - start == 1:
                    raise
                todo += [((start + stop) // 2, stop), (start, (start + stop) // 2)]
                continue
            yield (nodes, links), np.arange(*nodes.searchsorted([start, stop]))
            del nodes, links

    def around(self, fans: Nodes, centres: Nodes, min_fans: int, min_centres: int) -> Nodes:
        """The nodes that link to `min_centres` of the centres, or that `min_fans` fans link to."""
        self._offer("fans", fan=fans)
        self._offer("centres", centre=centres)
        query = f"""select fan from links semi join centres using (centre)
                group by 1 having count(*) >= {min_centres:d}
            union select centre from links semi join fans using (fan)
                group by 1 having count(*) >= {min_fans:d} order by 1"""
        return self._fetch(query)[0]

    def among(self, nodes: Nodes, limited: bool = True) -> Incidence:
        """The links between the given sorted nodes."""
        self._offer("wanted", id=nodes)
        query = "from links where fan in (from wanted) and centre in (from wanted)"
        return self._subgraph(query, nodes, limited)[1]

    def links_from(self, sets: sparse.csr_array) -> sparse.csr_array:
        """Sets × nodes: how many of each set link to each other node. 1 counts only for a leaf."""
        number, fan = sets.tocoo().coords
        self._offer("members", number=number, fan=fan)
        self._offer("leaves", id=np.flatnonzero(self.degrees == 1))
        number, node, count = self._fetch(
            """select number, centre, count(*)::int from members join links using (fan)
            where fan <> centre group by 1, 2 having count(*) > 1 or centre in (from leaves)"""
        )
        return sparse.csr_array((count, (number, node)), shape=sets.shape)

    def _subgraph(self, query: str, nodes: Nodes | None = None, limited: bool = True) -> Subgraph:
        fans, centres = self._fetch(f"{query} limit {self.budget + 1}" if limited else query)
        if limited and len(fans) > self.budget:
            raise TooLargeError(
                f"The links around one popular node are more than the {self.budget:,} that fit. "
                "Raise memory, or set max_in_degree to leave such nodes out."
            )
        if nodes is None:
            is_used = np.zeros(self.n_nodes, bool)
            is_used[fans] = is_used[centres] = True
            nodes = np.flatnonzero(is_used)
        places = np.empty(self.n_nodes, np.int32)
        places[nodes] = np.arange(len(nodes))
        links = np.ones(len(fans), bool), (places[fans], places[centres])
        return nodes, Incidence(sparse.csr_array(links, shape=(len(nodes), len(nodes))))

    def _offer(self, table: str, **columns: NDArray[np.integer]) -> None:
        import pyarrow as pa

        self._db.register(table, pa.table({k: v.astype(np.int32) for k, v in columns.items()}))

    def _run(self, query: str) -> None:
        self._db.execute(query)

    def _fetch(self, query: str) -> list[NDArray[Any]]:
        return list(self._db.execute(query).fetchnumpy().values())

    def _count(self, table: str) -> int:
        return int(self._fetch(f"select count(*) from {table}")[0][0])
