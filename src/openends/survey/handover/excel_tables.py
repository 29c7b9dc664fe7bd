"""A question's tables, formatted, under one another on a sheet."""

from __future__ import annotations

from typing import Any, NamedTuple

from openends.survey.handover.sheets import HEADING, Book
from openends.survey.summary.records import Section
from openends.survey.tables.records import Cell, Estimate, Line, Prevalence, Scores, Table

Styled = tuple[object, dict[str, Any]]
"""A cell's value, and what it adds to the style of its line."""

NET: dict[str, Any] = {"bold": True, "bg_color": "#E8F0F2"}
QUIET: dict[str, Any] = {"font_color": "#5F6B70"}


class Placed(NamedTuple):
    """Where a table is on its sheet, for a chart to refer to."""

    table: Table
    title: str
    head: int
    first: int


class TableSheet:
    def __init__(self, book: Book, name: str, section: Section) -> None:
        self.book, self.sheet, self.figures = book, book.sheet(name), section.figures
        self.placed: list[Placed] = []
        self._row = 0
        self.sheet.hide_gridlines(2)
        self.sheet.set_column(0, 0, 44)
        self.sheet.set_column(1, 60, 15)
        self._line(section.text, bold=True, font_size=14)
        self._note(" ".join([section.caution, *self.figures.problems]).strip())
        for title, table in self.figures.titled():
            self._table(title, table)
        if self.figures.prevalence:
            self._prevalence(self.figures.prevalence)
        if self.figures.scores:
            self._scores(self.figures.scores)

    def _line(self, label: str, *cells: Styled, **style: Any) -> None:
        wrapped = {"text_wrap": True} if cells else {}
        self.sheet.write_string(self._row, 0, label, self.book.style(**style | wrapped))
        for position, (value, own) in enumerate(cells, 1):
            write = self.sheet.write_string if isinstance(value, str) else self.sheet.write_number
            look = style | {"indent": 0, "align": "right"} | own
            write(self._row, position, value, self.book.style(**look))
        self._row += 1

    def _note(self, note: str) -> None:
        """With an empty row after it."""
        if note:
            self.sheet.set_row(self._row, 13 * (1 + len(note) // 100))
            look = self.book.style(**QUIET, font_size=9, text_wrap=True, valign="top")
            self.sheet.merge_range(self._row, 0, self._row, 4, "", look)
            self.sheet.write_string(self._row, 0, note, look)
        self._row += 1 + bool(note)

    def _head(self, title: str, *names: str) -> None:
        self._line(title, *((name, {}) for name in names), **HEADING)

    def _theme(self, line: Line, *cells: Styled) -> None:
        style = {"net": NET, "state": QUIET}.get(line.kind, {"indent": int(bool(line.net))})
        self._line(line.heading, *cells, **style)

    def _table(self, title: str, table: Table) -> None:
        head, alone = self._row, len(table.bases) == 1
        columns = zip(*(row.cells for row in table.rows), strict=True)
        ranged = [n for n, cells in enumerate(columns) if any(cell.interval for cell in cells)]
        more = ["Count"] * alone + [f"{table.bases[n].name}: 95% interval" for n in ranged]
        self._head(title, *(base.heading for base in table.bases), *more)
        room = max((len(cell.marks) for row in table.rows for cell in row.cells), default=0)
        for label, sizes in table.base_rows().items():
            form = {"num_format": "#,##0" + _after("", room)}
            self._line(label, *((size, form) for size in sizes), **QUIET)
        self.placed.append(Placed(table, title, head, self._row))
        for row in table.rows:
            cells = [_percent(cell, room) for cell in row.cells]
            if alone and row.cells[0].count is not None:
                cells.append((row.cells[0].count, {"num_format": "#,##0"}))
            cells += [(row.cells[n].interval, QUIET) for n in ranged]
            self._theme(row.line, *cells)
        self._note(table.note)

    def _prevalence(self, result: Prevalence) -> None:
        for position, term in enumerate(result.terms):
            title = f"{self.figures.heading(term.trait)}: {term.level} against {term.reference}"
            self._head(title, "Points", "Low", "High", "p")
            for line, estimates in result.effects.items():
                self._theme(line, *_estimate(estimates[position], "+0.0;-0.0"))
        self._note(result.note)

    def _scores(self, result: Scores) -> None:
        title = f"Against {self.figures.heading(result.score)}"
        self._head(title, "Count", "Mean", "Others", "Difference", "Low", "High", "p")
        for row in result.rows:
            means = ((mean, {"num_format": "0.00"}) for mean in (row.mean, row.others))
            gap = _estimate(row.difference, "+0.00;-0.00")
            self._theme(row.line, (row.count, {}), *means, *gap)
        self._note(result.note)


def _percent(cell: Cell, room: int) -> Styled:
    if cell.percent is None:
        return cell.placeholder, {}
    bold = {"bold": True} if cell.marks else {}
    return cell.percent / 100, {"num_format": "0.0%" + _after(cell.marks, room), **bold}


def _after(marks: str, room: int) -> str:
    """Marks as the end of a number format, so that cells stay numbers, padded to line up."""
    return f'" {marks}"' + "_A" * (room - len(marks)) if room else ""


def _estimate(estimate: Estimate, form: str) -> list[Styled]:
    return [
        (estimate.value, {"num_format": form, "bold": estimate.significant}),
        (estimate.low, {"num_format": form}),
        (estimate.high, {"num_format": form}),
        (estimate.p, {"num_format": "0.000"}),
    ]
