"""What an export's header says, in the one to three rows that survey tools give it."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass

from openends.formats.headings import tidy
from openends.survey.intake.layout import (
    MOST_TITLES,
    completes,
    count_titles,
    is_wording,
    likeness,
    shape,
)

QUALTRICS_NAMES = {"startdate", "enddate", "responseid", "recordeddate"}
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

    @classmethod
    def absent(cls, row: int, width: int) -> Header:
        return cls(row, row, [""] * width, [""] * width)


def find_header(head: list[list[str]], top: int | None = None) -> Header:
    """Read the header from a table's first rows, of which at least one is not empty.

    `top` is its first row, if that is known.
    """
    places = [n for n, row in enumerate(head) if tidy("".join(row)) and n >= (top or 0)]
    rows = [[tidy(cell) for cell in head[n]] for n in places]
    first = 0
    if top is None:
        gaps = [n > 0 and n - 1 not in places for n in places]
        marked = (n for n in range(min(len(rows) - 1, MOST_TITLES)) if _is_marked(*rows[n : n + 2]))
        first = next(marked, -1)
        first = count_titles(rows, gaps) if first < 0 else first
        if _is_data(rows[first:]):
            return Header.absent(places[first], len(rows[0]))
        if first and not gaps[first]:
            rows[first] = _under_groups(rows[first - 1], rows[first])
    depth, names, texts, typed = _read(rows[first:])
    return Header(places[first], places[first + depth - 1] + 1, names, texts, frozenset(typed))


def _read(rows: list[list[str]]) -> tuple[int, list[str], list[str], list[int]]:
    """The header's number of rows, its names, its wording, and its text boxes."""
    names, *below = rows
    for depth, row in enumerate(below[:2], 2):
        if any("ImportId" in cell[:12] for cell in row):
            typed = [n for n, cell in enumerate(row) if re.search(r"_TEXT['\"]", cell)]
            return depth, names, rows[depth - 2], typed
    if not below:
        return 1, names, names, []
    second, (fits, misfits) = below[0], likeness(below[0], below[1:])
    if _is_marked(names, second) or (not fits and completes(names, second, below[1:])):
        second = [part if n or names[0] else "" for n, part in enumerate(second)]
        questions = _spread(names)
        names = [
            question
            if part.lower() in ("", question.lower(), *SURVEYMONKEY_MARKS)
            else f"{question} - {part}".removeprefix(" - ")
            for question, part in zip(questions, second, strict=True)
        ]
        return (
            2,
            names,
            names,
            [n for n, p in enumerate(second) if p.lower() == "open-ended response"],
        )
    if _is_qualtrics(names, second) or (not fits and is_wording(names, second, misfits)):
        return 2, names, second, []
    if not second[0] and misfits == sum(map(bool, second)) and all(row[0] for row in below[1:]):
        return 2, names, names, []  # Units, as "years" under "Age".
    return 1, names, names, []


def _spread(titles: list[str]) -> list[str]:
    """A title holds for the untitled columns on its right."""
    last = ""
    return [last := title or last for title in titles]


def _is_marked(names: list[str], parts: list[str]) -> bool:
    """Whether two rows are SurveyMonkey's, whose second has options or the kind of answer."""
    has_id = re.fullmatch(r"respondent.?id", names[0], re.IGNORECASE)
    kinds = Counter(map(str.lower, parts))
    return sum(map(bool, names)) > 1 and bool(
        kinds["open-ended response"]
        or kinds["response"] > bool(parts[0])
        or (not parts[0] and has_id and "" in names)
    )


def _is_qualtrics(names: list[str], second: list[str]) -> bool:
    """Whether the second row has words where every respondent has an ID or a date."""
    own = [
        n
        for n, pair in enumerate(zip(names, second, strict=True))
        if QUALTRICS_NAMES & {*map(str.lower, pair)}
    ]
    return bool(own) and all(
        re.fullmatch(r"[\w ]+", second[n]) and shape(second[n]) == "text" and "_" not in second[n]
        for n in own
    )


def _under_groups(groups: list[str], names: list[str]) -> list[str]:
    """A name that says little, such as "1" or a second "Why?", takes its group's title."""
    uses, titles = Counter(names), _spread(groups)
    if sum(map(bool, groups)) < 2 and groups[0]:
        return names
    return [
        f"{title} - {name}" if title and name and (uses[name] > 1 or name.isdigit()) else name
        for title, name in zip(titles, names, strict=True)
    ]


def _is_data(rows: list[list[str]]) -> bool:
    """A file without a header starts with an ID or a date. A header of 0, 1, 2 is pandas' own."""
    first, *below = rows
    if not below or all(map(str.isdigit, first)) or shape(first[0]) == "text":
        return False
    return likeness(first[:1], [row[:1] for row in below]) == (True, 0)
