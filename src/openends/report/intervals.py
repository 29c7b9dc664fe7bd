"""Differences between groups, or in a score, as charts of intervals."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from openends.report.rows import Row, in_group, row_of
from openends.survey.tables import records

FEWEST_EFFECTS, MOST_EFFECTS = 3, 10
"""For each group of a trait. Between the two, as many as are significant."""


@dataclass(frozen=True)
class Effect:
    row: Row
    estimate: float
    low: float
    high: float


@dataclass(frozen=True)
class Intervals:
    subject: str
    """The wording of the trait or the score."""
    title: str
    effects: list[Effect]


@dataclass(frozen=True)
class Effects:
    """Charts on one scale."""

    charts: list[Intervals]
    note: str

    @cached_property
    def _reach(self) -> float:
        effects = (effect for chart in self.charts for effect in chart.effects)
        return max((max(-effect.low, effect.high) for effect in effects), default=0) or 1

    def x(self, value: float) -> float:
        """Where a difference lies, in percent of a chart's width."""
        return round(50 + 48 * value / self._reach, 1)


def prevalence(found: records.Prevalence, wording: Mapping[str, str], masked: bool) -> Effects:
    charts = []
    for n, term in enumerate(found.terms):
        lines = [line for line in found.effects if line.kind == "code"]
        lines.sort(key=lambda line: found.effects[line][n].p)
        significant = sum(found.effects[line][n].significant for line in lines)
        lines = lines[: min(max(significant, FEWEST_EFFECTS), MOST_EFFECTS)]
        where = in_group(term.trait, term.level, wording)
        effects = [_effect(line, found.effects[line][n], masked, **where) for line in lines]
        effects.sort(key=lambda effect: -effect.estimate)
        title = f"{term.level} (n = {term.count:,}), against {term.reference}"
        charts.append(Intervals(wording.get(term.trait) or term.trait, title, effects))
    return Effects(charts, f"The clearest differences of each group. {found.note}")


def score(found: records.Scores, wording: Mapping[str, str], masked: bool) -> Effects:
    effects = [_effect(row.line, row.difference, masked) for row in found.rows]
    chart = Intervals(wording.get(found.score) or found.score, f"Mean {found.mean:.1f}", effects)
    return Effects([chart], found.note)


def _effect(line: records.Line, found: records.Estimate, masked: bool, **where: object) -> Effect:
    row = row_of(line, masked)
    label = row.label + " (net)" * (line.kind == "net")
    return Effect(Row(label, line.kind, row.where | where), found.value, found.low, found.high)
