"""`openends cocluster` and `openends communities`."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from openends.cli.compare import header_option
from openends.cli.group import main, progress_bar
from openends.cli.listing import say, shorten, table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from openends.report.coclusters import Findings

METHODS = {
    "patterns": "overlapping pattern search",
    "hbl": "HBLCoClust",
    "lsh": "LSH co-clustering",
    "trawling": "trawling",
    "information": "information-theoretic co-clustering",
    "block-values": "block value decomposition",
    "cross-associations": "cross-associations",
}
KINDS = {"texts": "texts", "table": "a table of categories", "pairs": "pairs", "matrix": "a matrix"}
OPTIONS = {  # The option for each parameter that the library's messages name.
    "memory": "--memory",
    "max_in_degree": "--max-in-degree",
    "max_cores": "--limit",
    "max_coclusters": "--limit",
    "max_clusters": "--limit",
}
PATH = click.Path(path_type=Path)
COUNT = click.IntRange(1)
SHOWN = 20


def _file_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--encoding", metavar="NAME", help="The text encoding. Default: detected."),
        click.option("--limit", metavar="N", type=COUNT, help="Where a search stops early."),
        click.option("--out", metavar="DIR", type=PATH, help="Default: named after FILE."),
        click.argument("file", type=PATH),
    ):
        command = option(command)
    return command


@main.command()
@_file_options
@click.option(
    "--as", "kind", type=click.Choice(list(KINDS)), help="What FILE is. Default: detected."
)
@click.option(
    "--column", "columns", metavar="NAME", multiple=True, help="A column to use; repeat it."
)
@click.option("--id", metavar="NAME", help="The column that names the rows. Default: detected.")
@click.option("--sheet", metavar="NAME", help="The workbook's sheet.")
@header_option
@click.option("--method", type=click.Choice(list(METHODS)), help="Default: patterns.")
@click.option("--clusters", metavar="K", type=COUNT, help="Their number. Default: chosen.")
def cocluster(
    file: Path,
    out: Path | None,
    limit: int | None,
    method: str | None,
    clusters: int | None,
    **reading: Any,
) -> None:
    """Find rows that belong together, and the columns that make them so.

    FILE holds texts, a table of categories or counts, pairs such as user and item, or a matrix
    saved as Matrix Market, .npy or .npz. Co-clusters may overlap.
    """
    out = out or Path(f"{file.stem}-coclusters")
    with progress_bar(), _noted() as notes:
        from openends.cocluster import Blocks
        from openends.cocluster.choice import choose
        from openends.datasets.matrices import read_matrix
        from openends.report import coclusters

        coclusters.check_folder(out, "coclusters", file)
        matrix = read_matrix(file, **reading)
        X, blocks = matrix.X, Blocks.of([], matrix.X.shape)
        # Pattern search gives one block of everything when no grid pays for itself.
        for tried in [method or "patterns"] if method or clusters else ["patterns", "hbl"]:
            model = choose(X, tried, clusters, words=matrix.kind == "texts")
            if limit:
                _set_limit(model, limit)
            if not X.nnz or len(blocks := model.fit(X).blocks_) > 1:
                break
        found = coclusters.of_matrix(matrix, blocks)
        notes += [f"Read {file.name} as {KINDS[matrix.kind]}, for {METHODS[tried]}.", *matrix.notes]
    _finish(found, out, file, notes)


@main.command()
@_file_options
@click.option(
    "--column", "columns", metavar="NAME", multiple=True, help="Each end of the edges: give two."
)
@click.option("--directed", is_flag=True, help="Keep those who link apart from those linked to.")
@click.option(
    "--core",
    metavar="I J",
    type=(COUNT, COUNT),
    default=(3, 3),
    help="The smallest core: I nodes that all link to J. Default: 3 3.",
)
@click.option("--max-in-degree", metavar="N", type=COUNT, help="Ignore nodes with more links.")
@click.option(
    "--memory",
    metavar="GIB",
    type=click.FloatRange(1),
    default=2.0,
    help="Past about this much, the work goes to disk. Default: 2.",
)
def communities(
    file: Path,
    out: Path | None,
    limit: int | None,
    encoding: str | None,
    columns: tuple[str, ...],
    directed: bool,
    core: tuple[int, int],
    max_in_degree: int | None,
    memory: float,
) -> None:
    """Find overlapping communities in a graph.

    FILE has one edge a line: two names, parted by spaces, tabs, commas or semicolons. It may be
    larger than memory.
    """
    out = out or Path(f"{file.stem}-communities")
    with progress_bar(), _noted() as notes:
        from openends.cocluster import find_communities
        from openends.cocluster.trawl import Trawl
        from openends.formats.edges import read_edges
        from openends.report import coclusters

        coclusters.check_folder(out, "communities", file)
        trawling = Trawl(*core, max_in_degree=max_in_degree, max_cores=limit or Trawl.max_cores)
        graph = find_communities(read_edges(file, encoding, columns), directed, trawling, memory)
        if not graph.n_nodes:
            raise ValueError(f"{file.name} holds no edges. Give two names on each line.")
        found = coclusters.of_graph(graph)
        notes.append(f"Read {file.name} as {'a directed' if directed else 'an undirected'} graph.")
    _finish(found, out, file, notes)


def _set_limit(model: Any, limit: int) -> None:
    if hasattr(model, "estimator") and model.estimator is model.n_clusters is None:
        from openends.cocluster import CrossAssociations

        model.set_params(estimator=CrossAssociations(limit))
    model.set_params(
        **{name: limit for name in model.get_params() if OPTIONS.get(name) == "--limit"}
    )


@contextmanager
def _noted() -> Iterator[list[str]]:
    """Turn the library's warnings into notes, and name options where it names parameters."""
    from openends.cocluster import TruncatedWarning
    from openends.cocluster.store import TooLargeError

    def as_options(message: object) -> str:
        return re.sub(r"(Raise|set) (\w+)", lambda m: f"{m[1]} {OPTIONS[m[2]]}", str(message))

    notes: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", TruncatedWarning)
        try:
            yield notes
        except TooLargeError as error:
            raise ValueError(as_options(error)) from error
    notes += dict.fromkeys(as_options(w.message) for w in caught if w.category is TruncatedWarning)


def _finish(found: Findings, out: Path, file: Path, notes: list[str]) -> None:
    from openends.report import coclusters
    from openends.wording import percent, plural

    with progress_bar():
        coclusters.write(found, out, file.name, notes)
    for note in notes:
        say(note)
    sides = found.sides
    say(
        f"Found {plural(len(found.entries), *found.nouns)} in "
        + " and ".join(plural(number, name) for name, number in found.stats.items())
        + ", covering "
        + " and ".join(
            f"{percent(100 * share)} of the {name}s" for name, share in found.shares.items()
        )
        + "."
    )
    if found.entries:
        say()
        lines = (
            [
                entry.number,
                *(f"{size:,}" for size in (entry.n_rows, entry.n_columns)[: len(sides)]),
                percent(100 * entry.density),
                shorten(", ".join(entry.columns), 60),
            ]
            for entry in found.entries[:SHOWN]
        )
        header = ["No.", *(f"{side.title()}s" for side in sides), "Dense", f"Top {sides[-1]}s"]
        table(header, lines, right=range(len(sides) + 2))
        say(f"... and {len(found.entries) - SHOWN:,} more\n" * (len(found.entries) > SHOWN))
    say(f"Wrote {', '.join(coclusters.FILES[found.name])} in {out}")
