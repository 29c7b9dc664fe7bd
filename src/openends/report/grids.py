"""A table by group or by wave as a shaded grid, and a trend as small charts."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from openends.report.rows import Row, Where, in_group, row_of
from openends.survey.tables import records

MOST_LINES = 12
SHADES = 4
TOP, FLOOR = 26, 96
"""Where the highest share and zero lie, in percent of a small chart's height."""


@dataclass(frozen=True)
class Column:
    label: str
    letter: str
    small: bool
    where: Where


@dataclass(frozen=True)
class Cell:
    percent: float | None
    mark: str
    shade: int


@dataclass(frozen=True)
class Grid:
    title: str
    columns: list[Column]
    rows: list[tuple[Row, list[Cell]]]
    bases: dict[str, list[float]]
    note: str


@dataclass(frozen=True)
class Point:
    wave: str
    percent: float
    change: int
    """The sign of a significant change since the wave before, or else 0."""
    x: float
    y: float


@dataclass(frozen=True)
class Trace:
    row: Row
    points: list[Point]
    floor: int = FLOOR


@dataclass(frozen=True)
class Trend:
    waves: list[str]
    lines: list[Trace]
    table: Grid


def _change(cell: records.Cell) -> int:
    return int(math.copysign(1, cell.change or 0)) if cell.significant else 0


def _highest(rows: Iterable[records.Row], columns: Iterable[int]) -> float:
    columns = list(columns)
    return max((row.cells[n].percent or 0 for row in rows for n in columns), default=0) or 1


def grid(table: records.Table, wording: Mapping[str, str], masked: bool) -> Grid:
    """`wording` has the export's columns. A table by none of them is by wave."""
    columns = [
        Column(
            base.name, base.letter, base.small, in_group(table.by, base.name, wording) if n else {}
        )
        for n, base in enumerate(table.bases)
    ]
    highest = _highest(table.rows, (n for n, base in enumerate(table.bases) if not base.small))

    def cell(found: records.Cell, column: Column) -> Cell:
        shade = 0 if column.small else min(round(SHADES * (found.percent or 0) / highest), SHADES)
        return Cell(found.percent, found.marks, shade)

    rows = [(row_of(row.line, masked), list(map(cell, row.cells, columns))) for row in table.rows]
    return Grid(wording.get(table.by, "Waves"), columns, rows, table.base_rows(), table.note)


def trend(table: records.Table, masked: bool) -> Trend:
    waves = [base.name for base in table.bases[1:]]
    rows = [row for row in table.rows if row.line.kind == "code" or row.line.key == "other"]
    rows.sort(key=lambda row: (not any(map(_change, row.cells)), -(row.cells[0].percent or 0)))
    rows = rows[:MOST_LINES]
    highest = _highest(rows, range(1, len(table.bases)))

    def point(n: int, cell: records.Cell) -> Point:
        percent = cell.percent or 0
        x, y = 8 + 84 * n / max(len(waves) - 1, 1), FLOOR - (FLOOR - TOP) * percent / highest
        return Point(waves[n], percent, _change(cell), round(x, 1), round(y, 1))

    lines = [
        Trace(
            row_of(row.line, masked),
            [point(n, cell) for n, cell in enumerate(row.cells[1:]) if cell.percent is not None],
        )
        for row in rows
    ]
    return Trend(waves, lines, grid(table, {}, masked))
