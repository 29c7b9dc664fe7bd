"""Where an export's header is, and what it says."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate

from openends.formats.headings import tidy
from openends.formats.headings import unique as unique

QUALTRICS_NAMES = {"startdate", "enddate", "responseid", "recordeddate", "v1"}
SURVEYMONKEY_MARKS = {"open-ended response", "response"}


@dataclass(frozen=True)
class Header:
    top: int
    """The row of the names. Anything above it is a title."""
    end: int
    """The first row of data."""
    names: list[str]
    texts: list[str]
    typed: frozenset[int] = frozenset()
    """The columns that the survey tool marks as text boxes."""
    skipped: str = ""
    """What the survey tool may write where a respondent skipped a question."""


def find_header(head: list[list[str]]) -> Header:
    """Read the header from a table's first rows, of which at least one is not empty."""
    positions = [position for position, row in enumerate(head) if tidy("".join(row))]
    rows = [[tidy(cell) for cell in head[position]] for position in positions]
    titles = _count_titles(rows)
    positions, rows = positions[titles:], rows[titles:]
    top, names = positions[0], rows[0]
    if _is_data(rows):
        return Header(top, top, [""] * len(names), [""] * len(names))
    for depth in (1, 2):
        if len(rows) > depth and any("ImportId" in cell[:12] for cell in rows[depth]):
            typed = (n for n, cell in enumerate(rows[depth]) if re.search(r"_TEXT['\"]", cell))
            end = positions[depth] + 1
            return Header(top, end, names, rows[depth - 1], frozenset(typed), skipped="-99")
    if len(rows) > 1 and _is_surveymonkey(names, rows[1]):
        questions: Iterable[str] = accumulate(names, lambda before, name: name or before)
        names = [
            f"{question} - {part}" if part and part.lower() not in SURVEYMONKEY_MARKS else question
            for question, part in zip(questions, rows[1], strict=True)
        ]
        typed = (n for n, part in enumerate(rows[1]) if part.lower() == "open-ended response")
        return Header(top, positions[1] + 1, names, names, frozenset(typed))
    if len(rows) > 1 and _is_wording(names, rows[1], rows[2:]):
        return Header(top, positions[1] + 1, names, rows[1])
    return Header(top, top + 1, names, names)


def _count_titles(rows: list[list[str]]) -> int:
    """Titles and notes stop in the left half of the table, or hold a single cell."""
    used = [position for position, cells in enumerate(zip(*rows, strict=True)) if any(cells)]
    for count, row in enumerate(rows[:20]):
        filled = [place for place, position in enumerate(used, 1) if row[position]]
        if len(rows) > count + 1 and _is_surveymonkey(row, rows[count + 1]) and len(filled) > 1:
            return count
        if len(filled) < len(used) and _is_under_bands(rows[count:], used):
            continue
        if filled[-1] > len(used) / 2 and (len(filled) > 1 or len(used) < 3):
            return 0 if row[used[filled[0] - 1]].isdigit() else count
    return 0


def _is_under_bands(rows: list[list[str]], used: list[int]) -> bool:
    """Whether the second row is the header, and the first only names groups of its columns."""
    if len(rows) < 3 or not rows[0][used[0]] or not all(rows[1][position] for position in used):
        return False
    numeric = _numeric_columns(rows[2:])
    return bool(numeric) and not any(re.search(r"^\W*\d", cell) for cell in rows[1])


def _numeric_columns(rows: list[list[str]]) -> list[int]:
    columns = enumerate(zip(*rows, strict=True))
    return [n for n, cells in columns if all(re.fullmatch(r"[\d\W]+", cell) for cell in cells)]


def _is_data(rows: list[list[str]]) -> bool:
    """A file without a header starts with numbered rows. A header of 0, 1, 2 is pandas' own."""
    return (
        len(rows) > 1
        and all(row[0].isdigit() for row in rows)
        and not all(cell.isdigit() for cell in rows[0])
    )


def _is_surveymonkey(names: list[str], parts: list[str]) -> bool:
    has_id = re.fullmatch(r"respondent.?id", names[0], re.IGNORECASE)
    marks = {part.lower() for part in parts}
    return "open-ended response" in marks or bool(
        not parts[0] and ("response" in marks or (has_id and "" in names))
    )


def _is_wording(names: list[str], second: list[str], rest: list[list[str]]) -> bool:
    """Whether the second row has words where every respondent has a number, an ID or a date."""
    numeric = [n for n, name in enumerate(names) if name.lower() in QUALTRICS_NAMES]
    numeric += _numeric_columns(rest)
    from_qualtrics = any(name.lower() in QUALTRICS_NAMES for name in names if name != "V1") or (
        "responseid" in map(str.lower, second)
    )
    asks = any(cell.endswith("?") for cell in second)
    return (
        bool(numeric)
        and all(re.fullmatch(r"\D+|.*\?|.*[a-z]{3} [a-z]{3}.*", second[n]) for n in numeric)
        and (from_qualtrics or (asks and all(second) and not any(map(str.isdigit, second))))
    )
