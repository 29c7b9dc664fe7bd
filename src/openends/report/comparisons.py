"""The charts that compare waves and groups. Only columns that the analyst named get into them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from openends.report.rows import Row, Where, row_of
from openends.survey import tables
from openends.survey.tables import records

if TYPE_CHECKING:
    from openends.survey import Study

MOST_LINES = 12
FEWEST_EFFECTS, MOST_EFFECTS = 3, 10
"""For each group of a trait. Between the two, as many as are significant."""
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


@dataclass(frozen=True)
class Effect:
    row: Row
    estimate: float
    low: float
    high: float


@dataclass(frozen=True)
class Intervals:
    title: str
    effects: list[Effect]
    reach: float
    """The difference at either edge of the chart."""

    def x(self, value: float) -> float:
        return round(50 + 48 * value / self.reach, 1)


@dataclass(frozen=True)
class Effects:
    charts: list[Intervals]
    note: str


@dataclass
class Comparisons:
    trend: Trend | None = None
    tables: list[Grid] = field(default_factory=list)
    prevalence: Effects | None = None
    score: Effects | None = None
    problems: list[str] = field(default_factory=list)
    """Why a chart that was asked for cannot be drawn for this question."""


def compare(study: Study, question: str, masked: bool) -> Comparisons:
    """The trend, and what the study's preferences `by`, `traits` and `score` ask for."""
    wanted, found = study.preferences, Comparisons()

    @contextmanager
    def attempt(chart: str) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            found.problems.append(f"No {chart}. {error}")

    if len(study.waves) > 1:
        found.trend = _trend(tables.trend(study, question), masked)
    for column in wanted.get("by") or ():
        with attempt("table by group"):
            table = tables.crosstab(study, question, column)
            if not (found.trend and table.by == "wave"):
                found.tables.append(_grid(table, _wording(study, table.by), masked))
    if traits := wanted.get("traits"):
        with attempt("chart of who mentions what"):
            found.prevalence = _prevalence(tables.prevalence(study, question, traits), masked)
    if score := wanted.get("score"):
        with attempt("chart against the score"):
            found.score = _score(study, tables.scores(study, question, score), masked)
    return found


def _wording(study: Study, column: str) -> str:
    return study.column_texts.get(column) or column


def _where(column: str, value: str) -> Where:
    return {"wave": value} if column == "wave" else {"group": (column, value)}


def _change(cell: records.Cell) -> int:
    return int(math.copysign(1, cell.change or 0)) if cell.significant else 0


def _highest(rows: Iterable[records.Row], columns: Iterable[int]) -> float:
    columns = list(columns)
    return max((row.cells[n].percent or 0 for row in rows for n in columns), default=0) or 1


def _grid(table: records.Table, title: str, masked: bool) -> Grid:
    columns = [
        Column(base.name, base.letter, base.small, _where(table.by, base.name) if n else {})
        for n, base in enumerate(table.bases)
    ]
    highest = _highest(table.rows, (n for n, base in enumerate(table.bases) if not base.small))

    def cell(found: records.Cell, column: Column) -> Cell:
        shade = 0 if column.small else min(round(SHADES * (found.percent or 0) / highest), SHADES)
        return Cell(found.percent, found.marks, shade)

    bases: dict[str, list[float]] = {"Base": [base.count for base in table.bases]}
    if table.weighted:
        bases["Weighted base"] = [base.weighted for base in table.bases]
        bases["Effective base"] = [base.effective for base in table.bases]
    rows = [(row_of(row.line, masked), list(map(cell, row.cells, columns))) for row in table.rows]
    return Grid(title, columns, rows, bases, table.note)


def _trend(table: records.Table, masked: bool) -> Trend:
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
    return Trend(waves, lines, _grid(table, "Waves", masked))


def _effect(line: records.Line, found: records.Estimate, masked: bool, **where: object) -> Effect:
    row = row_of(line, masked)
    label = row.label + " (net)" * (line.kind == "net")
    return Effect(Row(label, line.kind, row.where | where), found.value, found.low, found.high)


def _on_one_scale(charts: dict[str, list[Effect]], note: str) -> Effects:
    effects = [effect for some in charts.values() for effect in some]
    reach = max((max(-effect.low, effect.high) for effect in effects), default=0) or 1
    return Effects([Intervals(title, some, reach) for title, some in charts.items() if some], note)


def _prevalence(found: records.Prevalence, masked: bool) -> Effects:
    charts = {}
    for n, term in enumerate(found.terms):
        lines = [line for line in found.effects if line.kind == "code"]
        lines.sort(key=lambda line: found.effects[line][n].p)
        significant = sum(found.effects[line][n].significant for line in lines)
        lines = lines[: min(max(significant, FEWEST_EFFECTS), MOST_EFFECTS)]
        where = _where(term.trait, term.level)
        effects = [_effect(line, found.effects[line][n], masked, **where) for line in lines]
        title = f"{term.trait}: {term.level} ({term.count:,}), against {term.reference}"
        charts[title] = sorted(effects, key=lambda effect: -effect.estimate)
    return _on_one_scale(charts, f"The clearest differences of each group. {found.note}")


def _score(study: Study, found: records.Scores, masked: bool) -> Effects:
    effects = [_effect(row.line, row.difference, masked) for row in found.rows]
    title = f"{_wording(study, found.score)} (mean {found.mean:.1f})"
    return _on_one_scale({title: effects}, found.note)
