"""The columns that are not answers to code: IDs, closed questions and weights."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd

from openends.formats.headings import words_of
from openends.survey.intake.exports import Export
from openends.survey.intake.personal import MEMBER, is_personal

ID_NAMES = (
    r"(?:response|respondent|resp|submission|antwort) ?id",
    r"id|uuid|(?:meta )?instance id|#",
    r"(?:participant|case|record|interview|entry|subject|row|review|ticket|comment|answer|user|"
    r"customer) ?(?:id|no|nr|number)|respondent(?: no| number)?|record|serial|case|nr|no|pid|rid",
)
SERIAL = r"[A-Za-z_:-]*\d[A-Za-z\d_:-]*"


def id_column(export: Export) -> str | None:
    """The respondents' ID: a column named so, or else a first one of serial numbers."""
    if (name := named_id(export)) or export.table.shape[1] < 2:
        return name
    first = export.table.columns[0]
    if first == "column 1" or not _is_serial(export.table[first]):
        return None
    return first if MEMBER.fullmatch(words_of(first)) or not is_personal(export, first) else None


def named_id(export: Export) -> str | None:
    """The column that the survey tool or the analyst named as the respondent's ID, if any."""
    for pattern in ID_NAMES:
        for name in export.table.columns:
            headers = (words_of(header) or header for header in (name, export.questions[name]))
            if any(map(re.compile(pattern).fullmatch, headers)) and _tells_apart(
                export.table, name
            ):
                return name
    return None


def _tells_apart(table: pd.DataFrame, name: str) -> bool:
    """Whether most rows, or nearly all different ones, have a value of their own. No address."""
    distinct = table[name].nunique()
    is_own = distinct > len(table) / 2 or distinct > max(10, 0.9 * len(table.drop_duplicates()))
    return is_own and not table[name].str.contains("@").any()


def _is_serial(cells: pd.Series) -> bool:
    """Numbers that only rise or fall, or codes of one form. Ages and dates are neither."""
    values = cells.head(5000).str.removesuffix(".0").drop_duplicates()
    serials = values[values.str.fullmatch(SERIAL)]
    if len(serials) < max(8, 0.6 * min(len(cells), 5000), 0.9 * len(values)):
        return False
    lengths = serials.str.len()
    if serials.str.isdigit().all() and lengths.max() < 16:
        steps = np.diff(serials.astype(np.int64))
        return bool((steps > 0).all() or (steps < 0).all() or lengths.min() == lengths.max() > 5)
    is_date = serials.head(20).str.fullmatch(r"[\d:T-]+Z?|\d+-?[A-Za-z]{3}-?\d+").all()
    stems = serials.str.replace(r"\d+$", "", regex=True)
    return not is_date and (lengths.nunique() == 1 or stems.nunique() == 1)


def closed_columns(export: Export, most: int = 30) -> list[str]:
    """The columns with few values, which can head a table."""
    return [
        name
        for name, cells in export.table.items()
        if 2 <= cells[cells != ""].nunique() <= min(most, (cells != "").sum() / 2)
        and not is_personal(export, name)
    ]


def weight_columns(export: Export) -> list[str]:
    """The columns whose names suggest weights. None is used unless the analyst says so."""
    pattern = re.compile(r"weight|\bwg?t\b|gewicht|poids|ponder|\bpeso\b")
    return [name for name in export.table if len(name) < 30 and pattern.search(words_of(name))]
