"""Sheets in which a person has coded some of the answers."""

from __future__ import annotations

import re
from collections.abc import Collection
from os import PathLike
from pathlib import Path

from openends.coding.codebook import Codebook
from openends.errors import Fixable
from openends.formats.headings import listed, words_of
from openends.formats.writing import as_typed
from openends.survey.intake.code_cells import (
    Labels,
    from_cells,
    from_ticks,
    number_columns,
    tick_columns,
)
from openends.survey.intake.columns import id_column
from openends.survey.intake.exports import Export, read_sheet
from openends.survey.intake.questions import BOX_SEPARATOR, OpenQuestion, open_questions

CODES_HEADING = re.compile(
    r"(?:.{0,200} )?(?:codes?|coding|labels?|themes?|topics?|tags?|categor(?:y|ies)|kategorien?|"
    r"c[oó]digos?|コード|编码|m(?:ention)?(?= \d))(?: \d+)?"
)
NOT_CODES = re.compile(r".*\b(?:zip|post|postal|area|country|product|promo|age|store) \w+")


def read_coded(
    path: str | PathLike[str],
    question: OpenQuestion | None = None,
    codebook: Codebook | None = None,
    encoding: str | None = None,
    ignore: Collection[str] = (),
) -> list[tuple[str, list[str] | str]]:
    """Each coded answer to `question` with its labels or status. Its boxes are joined by " | ".

    Codes stand in one cell, in columns such as `code 1` and `code 2`, or as 0/1 columns. Columns
    in `ignore`, the survey's own, are not taken for codes unless the sheet has no others.
    """
    sheet = read_sheet(path, encoding)
    try:
        sheet = _rows_of(sheet, question)
        boxes = _answer_columns(sheet, question, ignore)
        return [
            (text, labels)
            for some in _coded_together(sheet, boxes)
            for text, labels in zip(
                _texts(sheet, some), coded_rows(sheet, some, codebook, ignore), strict=True
            )
            if text and labels is not None
        ]
    except Fixable as error:
        raise Fixable(f"{Path(path).name}: {error}", error.setting, error.choices) from error
    except ValueError as error:
        raise ValueError(f"{Path(path).name}: {error}") from error


def _texts(sheet: Export, boxes: list[str]) -> list[str]:
    cells = zip(*(sheet.table[box].tolist() for box in boxes), strict=True)
    return [BOX_SEPARATOR.join(as_typed(box) for box in row if box.strip()) for row in cells]


def _coded_together(sheet: Export, boxes: list[str]) -> list[list[str]]:
    """All of a question's boxes at once, or one by one if each has columns of codes of its own."""
    headings = list(filter(_heads_codes, sheet.table))
    own = {box: _beside(sheet, [box], headings) for box in boxes}
    taken = [name for names in own.values() for name in names]
    if not all(own.values()) or len(set(taken)) < len(taken):
        return [boxes]
    return [[box] for box in boxes if (sheet.table[own[box]] != "").any(axis=None)] or [boxes]


def coded_rows(
    sheet: Export, boxes: Collection[str], codebook: Codebook | None, ignore: Collection[str] = ()
) -> list[Labels]:
    """The labels that each row has for the answers in `boxes`."""
    table = sheet.table
    candidates = [name for name in table if name not in boxes]
    candidates = [name for name in candidates if name not in ignore] or candidates
    names = _beside(sheet, boxes, candidates)
    numbers = number_columns(table, names, codebook)
    ticks = tick_columns(table, [name for name in names if name not in numbers], codebook)
    cells = [name for name in candidates if _heads_codes(name) or name in numbers]
    cells = [name for name in cells if name not in ticks and (table[name] != "").any()]
    if own := [name for name in cells if name in names]:
        rows = from_cells(table, own, codebook)
    else:
        answered = (table[list(boxes)] != "").any(axis="columns").to_numpy()
        rows = from_ticks(table, ticks if codebook or not cells else {}, answered)
    if all(row is None for row in rows):
        raise ValueError(
            "No answer is coded. Right after the answers, put labels in a column called 'codes', "
            "or give each code a 0/1 column."
        )
    return rows


def _rows_of(sheet: Export, question: OpenQuestion | None) -> Export:
    """Our own coded.csv has a line for each row and question."""
    if not {"question", "answer"} <= set(sheet.table) or sheet.table["question"].nunique() < 2:
        return sheet
    if question is None:
        raise ValueError(f"It codes {listed(sheet.table['question'].unique())}. Name one of them.")
    return Export(sheet.table[sheet.table["question"] == question.name], sheet.questions)


def _answer_columns(
    sheet: Export, question: OpenQuestion | None, ignore: Collection[str]
) -> list[str]:
    names = {text.casefold(): name for name, text in sheet.questions.items()}
    names |= {name.casefold(): name for name in sheet.table}
    for wanted in (question.columns, [question.name]) if question else ():
        if all(name.casefold() in names for name in wanted):
            return [names[name.casefold()] for name in wanted]
    if "answer" in names:
        return [names["answer"]]
    others = {id_column(sheet), "clause", *ignore, *filter(_heads_codes, sheet.table)}
    rest = sheet.table[[name for name in sheet.table if name not in others]]
    try:
        (found,) = open_questions(Export(rest, sheet.questions, sheet.typed, sheet.closed))
    except ValueError as error:
        name = question.name if question else "answer"
        raise ValueError(
            f"The answers are not clear to see. Head their column {name!r}."
        ) from error
    return list(found.columns)


def _heads_codes(name: str) -> bool:
    words = words_of(name)
    return (
        bool(CODES_HEADING.fullmatch(words))
        and not NOT_CODES.fullmatch(words)
        and not name.endswith("?")
    )


def _beside(sheet: Export, boxes: Collection[str], names: list[str]) -> list[str]:
    """Among several questions, a column is for the one in its name, or else the one before it."""
    try:
        found = [question.columns[0] for question in open_questions(sheet)]
    except ValueError:
        found = []
    ours = (name for name in names if _heads_codes(name) or words_of(name).endswith(" status"))
    stems = {words_of(name).rpartition(" ")[0] for name in ours}
    found += [name for name in sheet.table if words_of(name) in stems - {""}]
    order, own = list(sheet.table), next(iter(boxes))
    starts = {own, *(name for name in found if name not in boxes and not _heads_codes(name))}

    def owner(name: str) -> str | None:
        named = (start for start in starts if words_of(name).startswith(f"{words_of(start)} "))
        before = (start for start in reversed(order[: order.index(name)]) if start in starts)
        return max(named, key=len, default=None) or next(before, None)

    return [name for name in names if len(starts) == 1 or owner(name) == own]
