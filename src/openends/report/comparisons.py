"""The charts that compare waves and groups. Only columns that the analyst named get into them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from openends.report.grids import Grid, Trend, grid, trend
from openends.report.intervals import Effects, prevalence, score
from openends.survey import tables
from openends.survey.tables.groups import means_waves

if TYPE_CHECKING:
    from openends.survey import Study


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
    wanted, wording, found = study.preferences, study.column_texts, Comparisons()

    @contextmanager
    def attempt(chart: str) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            found.problems.append(f"No {chart}. {error}")

    if len(study.waves) > 1:
        found.trend = trend(tables.trend(study, question), masked)
    for column in wanted.get("by") or ():
        with attempt("table by group"):
            if not (found.trend and means_waves(study, column)):
                found.tables.append(grid(tables.crosstab(study, question, column), wording, masked))
    if traits := wanted.get("traits"):
        with attempt("chart of who mentions what"):
            found.prevalence = prevalence(
                tables.prevalence(study, question, traits), wording, masked
            )
    if rating := wanted.get("score"):
        with attempt("chart against the score"):
            found.score = score(tables.scores(study, question, rating), wording, masked)
    return found
