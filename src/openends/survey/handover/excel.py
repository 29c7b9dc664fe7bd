"""The client's workbook: coded answers, the codebook, formatted tables and the methods."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
from xlsxwriter.worksheet import Worksheet

from openends.coding.codebook import Codebook
from openends.survey import tables
from openends.survey.handover.column import Column
from openends.survey.handover.contents import Contents
from openends.survey.handover.layouts import Layout
from openends.survey.handover.sheets import HEADING, Book, workbook
from openends.survey.tables.groups import means_waves
from openends.survey.tables.methods import methods

Styled = tuple[object, dict[str, Any]]
"""A cell's value, and what it adds to the style of its line."""

NET: dict[str, Any] = {"bold": True, "bg_color": "#E8F0F2"}
QUIET: dict[str, Any] = {"font_color": "#5F6B70"}


def write_excel(contents: Contents, layout: Layout, by: Sequence[str], path: Path) -> None:
    study = contents.study
    results = [list(_results(contents, one.question.name, by)) for one in contents.questions]
    columns = contents.columns(layout)
    with workbook(path) as book:
        book.table("Coded answers", columns)
        codebooks = {one.question.name: contents.codebook(one) for one in contents.questions}
        book.table("Codebook", codebook_columns(codebooks), wrap=True)
        for responses, some in zip(contents.questions, results, strict=True):
            sheet = book.sheet(f"Tables {contents.short_name(responses)}")
            page = _Page(book, sheet, study.column_texts)
            page.line(responses.question.text, bold=True, font_size=14)
            for result in some:
                page.add(result)
        notes = {
            "question": [one.question.text for one in contents.questions],
            "methods": [methods(study, one.question.name) for one in contents.questions],
        }
        book.table(
            "Methods", [Column(k, pd.Series(v, dtype=str)) for k, v in notes.items()], wrap=True
        )


def codebook_columns(codebooks: dict[str, Codebook]) -> list[Column]:
    """A sheet that `read_codebook` reads back."""
    rows = [
        (
            question,
            code.number,
            code.label,
            code.net,
            code.description,
            " | ".join(code.examples[:3]),
        )
        for question, codebook in codebooks.items()
        for code in codebook
    ]
    frame = pd.DataFrame(
        rows, columns=["question", "number", "label", "net", "description", "examples"]
    )
    return [
        Column(name, cells, verbatim=True)
        for name, cells in frame.items()
        if name in ("number", "label") or (cells != "").any()
    ]


def _results(
    contents: Contents, question: str, by: Sequence[str]
) -> Iterator[tables.Table | tables.Prevalence | tables.Scores]:
    study, wanted = contents.study, contents.study.preferences
    yield tables.crosstab(study, question)
    if len(study.waves) > 1:
        yield tables.trend(study, question)
    for column in by:
        if not means_waves(study, column) or len(study.waves) == 1:
            yield tables.crosstab(study, question, column)
    with suppress(ValueError):  # A question can have too few answers for either.
        if wanted.get("traits"):
            yield tables.prevalence(study, question, wanted["traits"])
    with suppress(ValueError):
        if wanted.get("score"):
            yield tables.scores(study, question, wanted["score"])


class _Page:
    """Tables under one another on a sheet."""

    def __init__(self, book: Book, sheet: Worksheet, wording: Mapping[str, str]) -> None:
        self.book, self.sheet, self.wording, self.row = book, sheet, wording, 0
        sheet.hide_gridlines(2)
        sheet.set_column(0, 0, 44)
        sheet.set_column(1, 60, 15)

    def line(self, label: str, *cells: Styled, **style: Any) -> None:
        self.sheet.write_string(self.row, 0, label, self.book.style(**style))
        for position, (value, own) in enumerate(cells, 1):
            write = self.sheet.write_string if isinstance(value, str) else self.sheet.write_number
            look = style | {"indent": 0, "align": "right"} | own
            write(self.row, position, value, self.book.style(**look))
        self.row += 1

    def add(self, result: tables.Table | tables.Prevalence | tables.Scores) -> None:
        self.row += 1
        if isinstance(result, tables.Table):
            self._table(result)
        elif isinstance(result, tables.Prevalence):
            self._prevalence(result)
        else:
            self._scores(result)
        self.sheet.set_row(self.row, 13 * (1 + len(result.note) // 100))
        look = self.book.style(**QUIET, font_size=9, text_wrap=True, valign="top")
        self.sheet.merge_range(self.row, 0, self.row, 4, "", look)
        self.sheet.write_string(self.row, 0, result.note, look)
        self.row += 1

    def _head(self, title: str, *names: str) -> None:
        self.line(title, *((name, {}) for name in names), **HEADING)

    def _theme(self, line: tables.Line, *cells: Styled) -> None:
        style = {"net": NET, "state": QUIET}.get(line.kind, {"indent": int(bool(line.net))})
        self.line(f"NET {line.label}" if line.kind == "net" else line.label, *cells, **style)

    def _table(self, table: tables.Table) -> None:
        names = [base.heading for base in table.bases]
        title = f"By {self.wording.get(table.by, table.by)}" if table.by else "All answers"
        self._head(title, *names, *["Count"] * (not table.by))
        room = max((len(cell.marks) for row in table.rows for cell in row.cells), default=0)
        for label, sizes in table.base_rows().items():
            self.line(
                label,
                *((size, {"num_format": "#,##0" + _after("", room)}) for size in sizes),
                **QUIET,
            )
        for row in table.rows:
            cells = [_percent(cell, room) for cell in row.cells]
            if not table.by and row.cells[0].count is not None:
                cells.append((row.cells[0].count, {"num_format": "#,##0"}))
            self._theme(row.line, *cells)

    def _prevalence(self, result: tables.Prevalence) -> None:
        for position, term in enumerate(result.terms):
            trait = self.wording.get(term.trait, term.trait)
            title = f"{trait}: {term.level} against {term.reference}"
            self._head(title, "Points", "Low", "High", "p")
            for line, estimates in result.effects.items():
                self._theme(line, *_estimate(estimates[position], "+0.0;-0.0"))

    def _scores(self, result: tables.Scores) -> None:
        title = f"Against {self.wording[result.score]}"
        self._head(title, "Count", "Mean", "Others", "Difference", "Low", "High", "p")
        for row in result.rows:
            means = ((mean, {"num_format": "0.00"}) for mean in (row.mean, row.others))
            self._theme(
                row.line, (row.count, {}), *means, *_estimate(row.difference, "+0.00;-0.00")
            )


def _percent(cell: tables.Cell, room: int) -> Styled:
    if cell.percent is None:
        return cell.placeholder, {}
    bold = {"bold": True} if cell.marks else {}
    return cell.percent / 100, {"num_format": "0.0%" + _after(cell.marks, room), **bold}


def _after(marks: str, room: int) -> str:
    """Marks as the end of a number format, so that cells stay numbers, padded to line up."""
    return f'" {marks}"' + "_A" * (room - len(marks)) if room else ""


def _estimate(estimate: tables.Estimate, form: str) -> list[Styled]:
    return [
        (estimate.value, {"num_format": form, "bold": estimate.significant}),
        (estimate.low, {"num_format": form}),
        (estimate.high, {"num_format": form}),
        (estimate.p, {"num_format": "0.000"}),
    ]
