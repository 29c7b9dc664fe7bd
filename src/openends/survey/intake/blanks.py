"""What a file writes where it has no value, such as NA, -99 or "skipped" in any language."""

from __future__ import annotations

import re
from collections import Counter

import numpy as np
import pandas as pd

from openends import missing
from openends.formats.gathering import NUMBER
from openends.survey.intake.layout import shape
from openends.survey.intake.numbers import LABELLED, is_missing_code
from openends.survey.intake.samples import count_words
from openends.text import non_answer

SAMPLE = 2000
Column = Counter[str]


def without_markers(table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The table with empty cells in place of its markers, and those markers."""
    some = table.iloc[:: max(1, len(table) // SAMPLE)]
    columns = {name: Counter(cells.tolist()) for name, cells in some.items()}
    found = _markers(list(columns.values()))
    emptied, used = {}, set()
    for name, column in columns.items() if found else ():
        own = [marker for marker in found if not _is_a_value(marker, column)]
        if (is_marker := table[name].isin(own)).any():
            emptied[name] = table[name].mask(is_marker, "")
            used |= set(table[name][is_marker].unique())
    return table.assign(**emptied), sorted(used)


def _markers(columns: list[Column]) -> set[str]:
    """A word is a marker if it fills the gaps among free text, and in another column too."""
    among_numbers: Column = Counter()
    for column in columns:
        among_numbers.update({word: column[word] for word in _among_numbers(column)})
    found = {v for column in columns for v in column if _is_written_by_programs(v)}
    is_unasked = any(column.total() == column[missing.R_MARKER] > 5 for column in columns)
    if among_numbers[missing.R_MARKER] > 1 or is_unasked:
        found.add(missing.R_MARKER)
    for column in columns:
        for word in _fillers(column):
            is_shared = sum(word in other for other in columns) > 1
            if _is_marker(word, column, is_shared, word in among_numbers):
                found.add(word)
    return found


def _among_numbers(column: Column) -> list[str]:
    """The few words in a column of numbers or dates."""
    words = []
    for value in filter(None, column):
        words += [value] * (shape(value) != "number")
        if len(words) > 3:
            return []
    return words if len(column) - ("" in column) > len(words) + 1 else []


def _fillers(column: Column) -> list[str]:
    """The short values that a varied column repeats, and that nobody else types."""
    if len(column) <= 12 and sum(n == 1 for n in column.values()) < max(5, len(column) - 3):
        return []
    fillers = []
    for value, times in column.most_common(4):
        if value and times >= max(3, 0.03 * column.total()) and count_words(value) <= 4:
            word = re.compile(rf"(?i)(?<!\w){re.escape(value)}(?!\w)")
            is_sign = not any(map(str.isalnum, value))
            uses = sum(n for other, n in column.items() if not is_sign and word.search(other))
            fillers += [value] * (uses <= 1.05 * times)
    return fillers


def _is_marker(word: str, column: Column, is_shared: bool, is_among_numbers: bool) -> bool:
    """A top brand is also repeated across columns, but not among sentences or numbers."""
    replaces_gaps, said = column[word] >= 2 * column[""], non_answer(word)
    if word == missing.R_MARKER:
        return replaces_gaps
    texts = [value for value in column if value and value != word]
    if not is_shared or sum(shape(text) == "text" for text in texts) < len(texts) / 2:
        return False
    if is_among_numbers or said == "blank":
        return replaces_gaps if said == "nothing" else said != "dont_know"
    repeats = sorted(column[text] for text in texts)
    stands_out = column[word] >= max(0.1 * column.total(), 4 * repeats[-2:][0])
    is_prose = sum(map(count_words, texts)) > 3 * len(texts)
    return not said and replaces_gaps and stands_out and is_prose


def _is_written_by_programs(value: str) -> bool:
    """Such as NULL, -99, or `-99 = Skipped` from SPSS."""
    number, label = match.groups() if (match := re.match(LABELLED, value)) else (value, "")
    return bool(missing.MARKER.fullmatch(number)) and non_answer(label) != "dont_know"


def _is_a_value(marker: str, column: Column) -> bool:
    """Whether a marker such as -9 or 999 lies within the range of a column of numbers."""
    if not re.fullmatch(NUMBER, marker):
        return False
    numbers = [value for value in column if value != marker and re.fullmatch(NUMBER, value)]
    if len(numbers) < (len(column) - 2) / 2 or not numbers:
        return False
    return not is_missing_code(np.array([marker, *numbers], float))[0]
