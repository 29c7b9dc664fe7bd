"""The tables and the page of `openends cocluster` and `openends communities`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from openends import progress
from openends.cocluster import Blocks, Communities, telling_columns
from openends.cocluster.blocks import coverage, sizes
from openends.cocluster.incidence import Incidence
from openends.datasets.covers import joined
from openends.datasets.matrices import NamedMatrix
from openends.errors import Fixable
from openends.files import atomic
from openends.formats.writing import write_csv
from openends.report.picture import draw
from openends.report.render import render

DRAWN = 30  # Co-clusters in the picture.
LISTED = 200  # On the page.
FILES = {
    "coclusters": ["coclusters.html", "coclusters.csv", "rows.csv", "columns.csv"],
    "communities": ["communities.html", "communities.csv", "nodes.csv"],
}
_NAMED = 10  # Members that stand for a co-cluster.
_QUOTED = 3


@dataclass(frozen=True)
class Entry:
    """One co-cluster, with the names of its most telling rows and columns."""

    number: int
    n_rows: int
    n_columns: int
    density: float
    rows: list[str]
    columns: list[str]


@dataclass(frozen=True)
class Findings:
    name: str
    """A key of `FILES`."""
    X: sparse.csr_array
    blocks: Blocks
    sides: tuple[str, ...]
    """What a row is called, and a column. An undirected graph has one side only."""
    entries: list[Entry]
    stats: dict[str, int]
    shares: dict[str, float]
    tables: dict[str, pd.DataFrame]
    has_quotes: bool = False

    @property
    def nouns(self) -> tuple[str, str]:
        is_graph = self.name == "communities"
        return ("community", "communities") if is_graph else ("co-cluster", "co-clusters")


def of_matrix(matrix: NamedMatrix, blocks: Blocks) -> Findings:
    blocks = blocks[np.argsort(-sizes(blocks.rows), kind="stable")]
    sides = ("text", "word") if matrix.texts else ("row", "column")
    entries = _entries(matrix.X, blocks, matrix.texts or matrix.rows, matrix.columns)
    rows = pd.DataFrame({"id": matrix.rows, "clusters": joined(blocks.rows.T)})
    tables = {
        "rows.csv": rows.assign(text=matrix.texts) if matrix.texts else rows,
        "columns.csv": pd.DataFrame({"id": matrix.columns, "clusters": joined(blocks.columns.T)}),
    }
    stats = dict(zip(sides, matrix.X.shape, strict=True))
    shares = dict(zip(sides, map(coverage, (blocks.rows, blocks.columns)), strict=True))
    quoted = bool(matrix.texts)
    return Findings("coclusters", matrix.X, blocks, sides, entries, stats, shares, tables, quoted)


def of_graph(found: Communities) -> Findings:
    blocks, names = found.blocks, list(map(str, found.nodes))
    nodes = pd.DataFrame({"id": names, "clusters": joined((blocks.rows + blocks.columns).T)})
    if found.directed:
        nodes = nodes.assign(fan_in=joined(blocks.rows.T), centre_in=joined(blocks.columns.T))
    return Findings(
        "communities",
        found.links,
        blocks,
        ("fan", "centre") if found.directed else ("node",),
        _entries(found.links, blocks, names, names, loops=not found.directed),
        {"node": found.n_nodes, "edge": found.n_edges},
        {"node": found.coverage},
        {"nodes.csv": nodes},
    )


def _entries(
    X: sparse.csr_array,
    blocks: Blocks,
    rows: Sequence[str],
    columns: Sequence[str],
    loops: bool = False,
) -> list[Entry]:
    """With `loops`, the diagonal is full by convention, and does not count for the density."""
    if not len(blocks):
        return []
    ones = Incidence(X)
    best_rows = telling_columns(X.T, Blocks(blocks.columns, blocks.rows))
    entries: list[Entry] = []
    for block, down, across in zip(blocks, best_rows, telling_columns(X, blocks), strict=True):
        height, width = map(len, block)
        density = (len(ones.cells(*block)) - loops * height) / max(height * (width - loops), 1)
        named_rows = list(dict.fromkeys(rows[row] for row in down[: 100 * _NAMED]))[:_NAMED]
        named_columns = [_brief(columns[column]) for column in across[:_NAMED]]
        entries.append(Entry(len(entries) + 1, height, width, density, named_rows, named_columns))
    return entries


def _brief(name: str) -> str:
    """A long name without its middle, since a category's value is at the end."""
    return name if len(name) <= 80 else f"{name[:36].rstrip()} … {name[-41:].lstrip()}"


def check_folder(folder: Path, name: str, source: Path) -> None:
    """Refuse, before any work, to replace a file that an earlier run did not write."""
    page, *tables = (folder / file for file in FILES[name])
    is_ours = page.is_file() and b'content="openends' in page.read_bytes()[:1000]
    for path in (page, *tables):
        if path.exists() and (
            not is_ours or path.stat().st_mtime > page.stat().st_mtime or path.samefile(source)
        ):
            raise Fixable(
                f"{path} is not as openends left it. Move it, or name another folder.", "out"
            )


def write(found: Findings, folder: Path, title: str, notes: Sequence[str]) -> None:
    """Write the tables, then the page. `check_folder` relies on that order."""
    progress.report("Writing the results")
    page, summary = FILES[found.name][:2]
    shown = found.blocks[:DRAWN]
    html = render(
        "coclusters.html",
        found=found,
        title=title,
        notes=notes,
        picture=draw(found.X, shown.rows, shown.columns) if len(shown) else None,
        entries=found.entries[:LISTED],
        shared=_shared(found.blocks.rows[:LISTED]),
        quoted=_QUOTED,
        summary=summary,
    )
    folder.mkdir(parents=True, exist_ok=True)
    try:
        for file, table in {summary: _summary(found), **found.tables}.items():
            write_csv(table, folder / file)
        with atomic(folder / page) as draft:
            draft.write_text(html, "utf-8")
    finally:  # After a failure too, what was written is ours to replace.
        if (folder / page).exists():
            (folder / page).touch()


def _summary(found: Findings) -> pd.DataFrame:
    sides = [f"{side}s" for side in found.sides]
    header = ["cluster", *sides, "density", *(f"top_{side}" for side in sides)]
    shown, lines = _QUOTED if found.has_quotes else _NAMED, []
    for entry in found.entries:
        counts = [entry.n_rows, entry.n_columns][: len(sides)]
        tops = ["; ".join(entry.rows[:shown]), "; ".join(entry.columns)][: len(sides)]
        lines.append([entry.number, *counts, round(entry.density, 4), *tops])
    return pd.DataFrame(lines, columns=header)


def _shared(rows: sparse.csr_array) -> list[list[tuple[int, int]]]:
    """For each co-cluster, the three others that share most of its rows, and how many."""
    counts = (rows.astype(np.int32) @ rows.T).toarray() - np.diag(sizes(rows))
    return [
        [(other + 1, line[other]) for other in np.argsort(-line, kind="stable")[:3] if line[other]]
        for line in counts
    ]
