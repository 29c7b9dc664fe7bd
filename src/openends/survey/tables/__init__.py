"""Codes counted and compared. Each function takes a study and returns plain values."""

from openends.survey.tables.choices import choose
from openends.survey.tables.counts import crosstab, pairs, trend
from openends.survey.tables.effects import prevalence, scores
from openends.survey.tables.records import (
    Base,
    Cell,
    Estimate,
    Line,
    Pair,
    Prevalence,
    Row,
    ScoreRow,
    Scores,
    Table,
    Term,
)

__all__ = [
    "Base",
    "Cell",
    "Estimate",
    "Line",
    "Pair",
    "Prevalence",
    "Row",
    "ScoreRow",
    "Scores",
    "Table",
    "Term",
    "choose",
    "crosstab",
    "pairs",
    "prevalence",
    "scores",
    "trend",
]
