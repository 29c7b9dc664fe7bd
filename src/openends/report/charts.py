"""What the templates cannot read off a table: shades, positions, and the answers behind a cell."""

from __future__ import annotations

import math
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from openends.survey.summary.figures import movers
from openends.survey.summary.records import Figures
from openends.survey.tables.records import Estimate, Line, Row, Table

Where = dict[str, Any]
"""The filter that finds the answers behind a number."""

SHADES = 4
MOST_TRACES = 12
TOP, FLOOR = 26, 96
"""Where the highest share and zero lie, in percent of a small chart's height."""
FEWEST_EFFECTS, MOST_EFFECTS = 3, 10
"""For each group of a trait. Between the two, as many as are significant."""


def kind(line: Line) -> str:
    """One of net, nested (a code in a net), code and state."""
    return "nested" if line.net and line.kind == "code" else line.kind


def where(line: Line) -> Where:
    return {"status" if line.kind == "state" else line.kind: line.key}


def in_group(column: str, value: str, columns: Container[str]) -> Where:
    return {"group": (column, value)} if column in columns else {"wave": value}


def in_columns(table: Table, columns: Container[str]) -> list[Where]:
    """`columns` are the export's. A table by none of them is by wave."""
    return [{}, *(in_group(table.by, base.name, columns) for base in table.bases[1:])]


def _highest(rows: Iterable[Row], columns: Iterable[int]) -> float:
    columns = list(columns)
    return max((row.cells[n].percent or 0 for row in rows for n in columns), default=0) or 1


def shades(table: Table) -> list[list[int]]:
    """For each cell, from 0 to `SHADES`. A small base has none."""
    large = [n for n, base in enumerate(table.bases) if not base.small]
    step = _highest(table.rows, large) / SHADES
    return [
        [round((cell.percent or 0) / step) * (n in large) for n, cell in enumerate(row.cells)]
        for row in table.rows
    ]


@dataclass(frozen=True)
class Dot:
    wave: str
    percent: float
    change: int
    """The sign of a significant change since the wave before, or else 0."""
    x: float
    y: float
    joined: bool
    """Whether the wave before has a share too."""


def traces(table: Table) -> list[tuple[Line, list[Dot]]]:
    """A trend as small charts, all on one scale from zero."""
    rows, waves = movers(table)[:MOST_TRACES], [base.name for base in table.bases[1:]]
    highest = _highest(rows, range(1, len(table.bases)))

    def dots(row: Row) -> Iterator[Dot]:
        for n, (before, cell) in enumerate(pairwise(row.cells)):
            if (percent := cell.percent) is not None:
                x = round(8 + 84 * n / max(len(waves) - 1, 1), 1)
                y = round(FLOOR - (FLOOR - TOP) * percent / highest, 1)
                change = int(math.copysign(cell.significant, cell.change or 0))
                yield Dot(waves[n], percent, change, x, y, n > 0 and before.percent is not None)

    return [(row.line, list(dots(row))) for row in rows]


@dataclass(frozen=True)
class IntervalChart:
    subject: str
    """The wording of the trait or the score."""
    title: str
    effects: list[tuple[Line, Estimate]]
    where: Where


def trait_charts(figures: Figures) -> list[IntervalChart]:
    """The clearest differences of each group."""
    found, charts = figures.prevalence, []
    for n, term in enumerate(found.terms if found else ()):
        assert found
        effects = [(line, some[n]) for line, some in found.effects.items() if line.kind == "code"]
        effects.sort(key=lambda pair: pair[1].p)
        significant = sum(estimate.significant for _, estimate in effects)
        effects = effects[: min(max(significant, FEWEST_EFFECTS), MOST_EFFECTS)]
        effects.sort(key=lambda pair: -pair[1].value)
        title = f"{term.level} (n = {term.count:,}), against {term.reference}"
        group = in_group(term.trait, term.level, figures.wording)
        charts.append(IntervalChart(figures.heading(term.trait), title, effects, group))
    return charts


def score_charts(figures: Figures) -> list[IntervalChart]:
    if not (found := figures.scores):
        return []
    effects = [(row.line, row.difference) for row in found.rows]
    return [IntervalChart(figures.heading(found.score), f"Mean {found.mean:.1f}", effects, {})]


def reach(charts: Iterable[IntervalChart]) -> float:
    """The difference at the edge of charts that share a scale."""
    ends = (max(-one.low, one.high) for chart in charts for _, one in chart.effects)
    return max(ends, default=0) or 1
