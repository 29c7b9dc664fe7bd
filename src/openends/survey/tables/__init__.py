"""Codes counted and compared. Each function takes a snapshot and returns plain values."""

from openends.survey.tables.choices import choose
from openends.survey.tables.counts import crosstab
from openends.survey.tables.effects import prevalence, scores
from openends.survey.tables.published import trend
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
from openends.survey.tables.together import pairs
from openends.survey.tables.trust import Precision, Trust, accuracy, precision

__all__ = [
    "Base",
    "Cell",
    "Estimate",
    "Line",
    "Pair",
    "Precision",
    "Prevalence",
    "Row",
    "ScoreRow",
    "Scores",
    "Table",
    "Term",
    "Trust",
    "accuracy",
    "choose",
    "crosstab",
    "pairs",
    "precision",
    "prevalence",
    "scores",
    "trend",
]
