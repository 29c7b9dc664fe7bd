"""Where a sheet of codes starts, and which of its columns holds what."""

from __future__ import annotations

import re
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from openends.coding.codebook import label_key
from openends.formats.gathering import Grid
from openends.formats.headings import words_of
from openends.survey.intake.layout import TITLE

HEADINGS = {
    "number": (r"(?:code )?(?:number|num|no|nr|id|value)|nummer|n[uú]m[eé]ro", r"codes?"),
    "label": (
        r"(?:code |value )?(?:labels?|name)|bezeichnung|etiqueta|libell[eé]",
        r"sub ?(?:code|theme|topic|category)",
        r"codes?|c[oó]digo|tags?",
        r"themes?|topics?|thema|th[eè]me|tema",
        r"categor(?:y|ies)|kategorie|cat[eé]gor[ií][ea]",
        r"(?:code )?(?:description|text)",
    ),
    "net": (
        r"nets?(?: name| label)?|(?:code )?group|parent(?: code)?|gruppe|groupe|grupo",
        r"categor(?:y|ies)|kategorie|themes?|topics?|codes?",
    ),
    "description": (
        r"(?:code )?(?:description|definition)s?|beschreibung|descripci[oó]n|d[eé]finition",
        r"notes?|comments?|memo|meaning",
    ),
    "keywords": (r"key ?words?",),
    "question": (r"question|frage|pregunta",),
    "role": (r"role|rolle|r[oô]le?",),
    "aliases": (r"alias(?:es)?|synonyms?|spellings?|also known as|aka",),
    "always": (r"always(?: \w+){0,2}|(?:include|rule) (?:words|terms)",),
    "never": (r"never(?: \w+){0,2}|exclude (?:words|terms)",),
}
"""The headings of each field, the surest first. A column serves one field."""
TALLIES = re.compile(r"(?:weighted )?(?:count|percent|share|n|base|respondents|frequency|total)|")
"""Columns of results, which a codebook may carry along."""
EXAMPLE = re.compile(r"(?:example|quote|beispiel|exemple|ejemplo)(?P<plural>.*[se]$)?.*")
NAMED_SO = re.compile(
    r"(?i)\bcode ?(?:book|frame|list|plan)|\bcodes (?:for|of)\b|\bcoding (?:frame|scheme)|"
    r"\b(?:survey|wave)\b.*\b(?:19|20)\d\d\b|^Q\d+\b.*\?$"
)
WHOLE_NUMBER = re.compile(r"(\d{1,9})(?:[.,]0*)?")
NET_LINE = re.compile(r"NET[: ]+(.+)|(?i:net: *)(.+)|(.+?) *(?:\((?i:net)\)| NET)|#+ +(.+)")


class CodebookColumns(NamedTuple):
    start: int
    """The first row of codes."""
    fields: dict[str, int]
    examples: dict[int, bool]
    """The columns of examples, each with whether a cell may hold several."""
    unknown: list[str]
    """The headings of the filled columns that were not understood."""


def find_columns(path: Path, rows: list[list[str]]) -> CodebookColumns:
    start, fields = _find_fields(path, rows)
    headings = [words_of(cell) for cell in rows[start - 1]] if start else []
    examples = {
        n: bool(m["plural"]) for n, name in enumerate(headings) if (m := EXAMPLE.fullmatch(name))
    }
    known = {*fields.values(), *examples}
    unknown = [
        rows[start - 1][n]
        for n, name in enumerate(headings)
        if n not in known and not TALLIES.fullmatch(name) and any(row[n] for row in rows[start:])
    ]
    return CodebookColumns(start, fields, examples, unknown)


def untitled(grid: Grid) -> list[list[str]]:
    """The filled rows, without a first line that is a title: one that says so, or stands apart."""
    rows = [grid.names, *grid.rows()] if grid.names else grid.rows()
    places = [n for n, row in enumerate(rows) if "".join(row).strip()]
    if len(places) > 2 and len(first := [c for c in rows[places[0]] if c.strip()]) == 1:
        gaps = [after - before > 1 for before, after in pairwise(places)]
        is_apart = gaps[0] and not any(gaps[1:]) and not NET_LINE.fullmatch(first[0])
        if is_apart or NAMED_SO.search(first[0]) or (gaps[0] and TITLE.search(first[0])):
            del places[0]
    return [rows[n] for n in places]


def _find_fields(path: Path, rows: list[list[str]]) -> tuple[int, dict[str, int]]:
    """The first row of codes, and the column of each field."""
    for start, row in enumerate(rows[:20], 1):
        fields = _named_fields(row, rows[start:])
        is_first = start == 1 or (start == 2 and len(row) == 1 and " " in rows[0][0])
        if "label" in fields and (is_first or len(fields) > 1 or label_key(row[0]) == "label"):
            return start, fields
    start = int(len(rows) > 2 and not rows[0][0].isdigit() and _are_numbers(rows[1:], 0))
    order = ["number"] * (len(rows[0]) > 1 and _are_numbers(rows[start:], 0)) + ["label"]
    if len(rows[0]) > len(order) + 1:
        raise ValueError(f"{path.name} has no column of labels. Head that column 'label'.")
    fields = dict(zip([*order, "description"], range(len(rows[0])), strict=False))
    return start * ("number" in fields), fields


def _named_fields(row: list[str], below: list[list[str]]) -> dict[str, int]:
    names = ["number" if cell == "#" else words_of(cell[:100]) for cell in row]
    fields: dict[str, int] = {}
    for field, patterns in HEADINGS.items():
        for position in (
            n for p in patterns for n, name in enumerate(names) if re.fullmatch(p, name)
        ):
            fits = names[position] == field or _are_numbers(below, position) == (field == "number")
            if fits and position not in fields.values():
                fields[field] = position
                break
    return fields


def _are_numbers(rows: list[list[str]], position: int) -> bool:
    cells = [row[position] for row in rows if row[position]]
    return sum(bool(WHOLE_NUMBER.fullmatch(cell)) for cell in cells) > len(cells) / 2
