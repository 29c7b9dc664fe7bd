"""Codes counted and compared. Each function takes a snapshot and returns plain values."""

from openends.survey.tables.choices import choose
from openends.survey.tables.counts import crosstab
from openends.survey.tables.effects import prevalence, scores
from openends.survey.tables.published import trend
from openends.survey.tables.records import Cell, Line, Pair, Prevalence, Row, Scores, Table
from openends.survey.tables.together import pairs
from openends.survey.tables.trust import Precision, accuracy, precision

__all__ = [
    "Cell",
    "Line",
    "Pair",
    "Precision",
    "Prevalence",
    "Row",
    "Scores",
    "Table",
    "accuracy",
    "choose",
    "crosstab",
    "pairs",
    "precision",
    "prevalence",
    "scores",
    "trend",
]
