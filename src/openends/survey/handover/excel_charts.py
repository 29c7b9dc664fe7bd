"""Excel's own charts of a question's tables. They refer to the cells, and follow an edit there."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from xlsxwriter.chart import Chart
from xlsxwriter.worksheet import Worksheet

from openends.survey.handover.excel_tables import Placed, TableSheet
from openends.survey.handover.sheets import Book
from openends.survey.summary.figures import movers
from openends.wording import PERCENT

COLOURS = "#0C6B66", "#E3855C", "#5B9BD5", "#C9A227", "#7D5BA6", "#8B918E"
CODE_COLOUR = "#4AA39A"
WIDTH, ROW = 900, 20
"""In pixels."""
MOST_BARS = 60
FONT = {"size": 9}
SHARES = {"num_format": "0%", "min": 0, "major_gridlines": {"visible": False}}


def add_charts(book: Book, name: str, tables: TableSheet) -> Worksheet:
    sheet, top, breaks = book.sheet(name), 0, []
    sheet.hide_gridlines(2)
    sheet.set_portrait()
    for placed in tables.placed:
        for chart, height in _charts(book, tables, placed):
            # Only a reference is sure to be read as text, whatever a label looks like.
            title = {"name": [tables.sheet.name, placed.head, 0], "data": [placed.title]}
            chart.set_title(title | {"name_font": {"size": 13}})
            chart.set_size({"width": WIDTH, "height": height})
            sheet.insert_chart(top, 0, chart, {"description": placed.title})
            breaks.append(top := top + height // ROW + 2)
    sheet.set_h_pagebreaks(breaks[:-1])
    return sheet


def _charts(book: Book, tables: TableSheet, placed: Placed) -> Iterator[tuple[Chart, int]]:
    """A chart with its height, if the table is small enough to make one."""
    table, sheet = placed.table, tables.sheet.name
    groups = range(1, len(table.bases)) or range(1)
    if table is tables.figures.trend:
        yield _lines(book, sheet, placed), 420
    elif len(groups) <= len(COLOURS) and (not table.by or table in tables.figures.groups):
        size = max(MOST_BARS // len(groups), 1)
        for first in range(0, len(table.rows), size):
            rows = range(first, min(first + size, len(table.rows)))
            yield (
                _bars(book, sheet, placed, rows, groups),
                110 + len(rows) * (12 + 12 * len(groups)),
            )


def _series(
    sheet: str, placed: Placed, rows: Sequence[int], columns: Sequence[int]
) -> dict[str, Any]:
    """With the values beside the reference, for viewers that do not look it up."""
    cells = (placed.table.rows[row].cells[column] for row in rows for column in columns)
    corners = placed.first + rows[0], columns[0] + 1, placed.first + rows[-1], columns[-1] + 1
    return {
        "values": [sheet, *corners],
        "values_data": [(cell.percent or 0) / 100 for cell in cells],
    }


def _bars(book: Book, sheet: str, placed: Placed, rows: range, groups: range) -> Chart:
    chart, table = book.chart("bar"), placed.table
    lines = [table.rows[row].line for row in rows]
    for column, colour in zip(groups, COLOURS, strict=False):
        fills = [colour if table.by or line.kind == "net" else CODE_COLOUR for line in lines]
        chart.add_series(
            _series(sheet, placed, rows, [column])
            | {
                "name": [sheet, placed.head, column + 1],
                "name_data": [table.bases[column].heading],
                "categories": [sheet, placed.first + rows[0], 0, placed.first + rows[-1], 0],
                "categories_data": [line.heading for line in lines],
                "fill": {"color": colour},
                "points": [{"fill": {"color": fill}} for fill in fills],
                "data_labels": {"value": True, "num_format": PERCENT, "font": FONT},
                "gap": 50,
            }
        )
    highest = max(row.cells[column].percent or 0 for row in table.rows for column in groups)
    chart.set_y_axis({"reverse": True, "num_font": FONT, "interval_unit": 1})
    chart.set_x_axis(SHARES | {"visible": False, "max": 1.1 * highest / 100 or 1})
    chart.set_legend({"position": "top"} if table.by else {"none": True})
    return chart


def _lines(book: Book, sheet: str, placed: Placed) -> Chart:
    chart, table = book.chart("line"), placed.table
    waves = range(1, len(table.bases))
    for row, colour in zip(movers(table), COLOURS, strict=False):
        place = table.rows.index(row)
        chart.add_series(
            _series(sheet, placed, [place], waves)
            | {
                "name": [sheet, placed.first + place, 0],
                "name_data": [row.line.label],
                "categories": [sheet, placed.head, 2, placed.head, len(table.bases)],
                "categories_data": [base.heading for base in table.bases[1:]],
                "line": {"color": colour},
                "marker": {"type": "circle", "fill": {"color": colour}, "border": {"none": True}},
            }
        )
    chart.set_y_axis(SHARES)
    chart.set_legend({"position": "bottom"})
    return chart
