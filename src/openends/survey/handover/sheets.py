"""Workbooks in which text is always text."""

from __future__ import annotations

import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import xlsxwriter
from rich.cells import cell_len
from xlsxwriter.chart import Chart
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.format import Format as CellFormat
from xlsxwriter.worksheet import Worksheet

from openends import progress
from openends.files import atomic
from openends.formats.headings import tidy
from openends.survey.handover.column import DataColumn

MOST_ROWS, MOST_COLUMNS, LONGEST_TEXT = 1_048_575, 16_384, 32_767
HEADING = {
    "bold": True,
    "font_color": "#FFFFFF",
    "bg_color": "#1F4E5F",
    "text_wrap": True,
    "valign": "top",
}


class Book:
    """Sheets are written from top to bottom, a row at a time."""

    def __init__(self, workbook: xlsxwriter.Workbook) -> None:
        self._workbook = workbook
        self._styles: dict[frozenset[tuple[str, Any]], CellFormat] = {}

    def style(self, **properties: Any) -> CellFormat:
        key = frozenset(properties.items())
        if key not in self._styles:
            self._styles[key] = self._workbook.add_format(properties)
        return self._styles[key]

    def sheet(self, wanted: str) -> Worksheet:
        """A new sheet, under the nearest name that Excel allows."""
        stem = tidy(re.sub(r"[\[\]:*?/\\']", " ", wanted))
        taken = {sheet.name.lower() for sheet in self._workbook.worksheets()}
        names = (stem[:31], *(f"{stem[:25]} ({n})" for n in range(2, len(taken) + 3)))
        sheet = self._workbook.add_worksheet(next(n for n in names if n.lower() not in taken))
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        return sheet

    def chart(self, kind: str) -> Chart:
        return self._workbook.add_chart({"type": kind})

    def table(self, name: str, columns: Sequence[DataColumn], wrap: bool = False) -> Worksheet:
        """A header with filters over plain rows, continued on further sheets if they are many."""
        columns = [p for one in columns for p in one.typed().pieces(2 * LONGEST_TEXT, "utf-16-le")]
        if len(columns) > MOST_COLUMNS:
            raise ValueError(
                f"Excel holds {MOST_COLUMNS:,} columns. Choose fewer questions, or CSV."
            )
        height = len(columns[0].values)
        widths = [_width(column, wrap) for column in columns]
        sheets = {first: self.sheet(name) for first in range(0, height or 1, MOST_ROWS)}
        for first, sheet in sheets.items():
            last = min(first + MOST_ROWS, height)
            sheet.freeze_panes(1, 1)
            sheet.autofilter(0, 0, last - first, len(columns) - 1)
            for position, (column, width) in enumerate(zip(columns, widths, strict=True)):
                sheet.set_column(position, position, width, self._wrapped(column) if wrap else None)
                sheet.write_string(0, position, column.name, self.style(**HEADING))
            for start in range(first, last, 2000):
                progress.report(f"Writing {name.lower()}", start, height)
                rows = _rows(columns, slice(start, min(start + 2000, last)))
                for row, values in enumerate(rows, start - first + 1):
                    if wrap:
                        sheet.set_row(row, max(map(text_height, map(str, values), widths)))
                    _write_row(sheet, row, values)
        return sheets[0]

    def _wrapped(self, column: DataColumn) -> CellFormat:
        """An empty column is for typing in, where `1,2` must not turn into a number."""
        form = "@" if (column.values == "").all() else "General"
        return self.style(text_wrap=True, valign="top", align="left", num_format=form)


@contextmanager
def workbook(path: Path) -> Iterator[Book]:
    """The rows wait in a private temporary folder, which goes whether or not the write succeeds."""
    with atomic(path) as draft, tempfile.TemporaryDirectory() as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        book = xlsxwriter.Workbook(draft, options)
        try:
            yield Book(book)
        finally:
            try:
                book.close()
            except FileCreateError as error:
                raise error.args[0] from error


def _width(column: DataColumn, wrap: bool) -> float:
    """Wide enough for most cells."""
    lengths = column.values[:300].astype(str).str.len().fillna(0)
    usual = lengths.quantile(0.9) if lengths.any() else 30 * wrap
    return min(max(usual + 3, min(len(column.name) + 4, 24), 10), 80 if wrap else 50)


def text_height(text: str, width: float) -> float:
    """Not every program fits a row to its wrapped text."""
    return min(15 * (1 + cell_len(text) // (width - 2)), 409)


def _rows(columns: Sequence[DataColumn], rows: slice) -> Iterator[tuple[Any, ...]]:
    cells = (column.values[rows].to_numpy(object, na_value="").tolist() for column in columns)
    return zip(*cells, strict=True)


def _write_row(sheet: Worksheet, row: int, values: Sequence[object]) -> None:
    for position, value in enumerate(values):
        if not isinstance(value, str):
            sheet.write_number(row, position, value)
        elif value:
            sheet.write_string(row, position, value)
