"""PowerPoint's own charts and tables, in the colours of the deck's theme."""

from __future__ import annotations

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import xlsxwriter
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import (
    XL_CHART_TYPE,
    XL_LABEL_POSITION,
    XL_LEGEND_POSITION,
    XL_MARKER_STYLE,
    XL_TICK_LABEL_POSITION,
    XL_TICK_MARK,
)
from pptx.enum.dml import MSO_THEME_COLOR as COLOUR
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.slide import Slide
from pptx.util import Pt

from openends.survey.handover.deck.fitting import Box, clean, cut, fitted, wrapped
from openends.survey.tables.records import Base
from openends.wording import PERCENT

Colour = tuple[COLOUR, float]
"""One of the theme's, and how much lighter."""

ACCENTS: list[Colour] = [(getattr(COLOUR, f"ACCENT_{n}"), 0) for n in range(1, 7)]
DARK: Colour = COLOUR.ACCENT_1, -0.5
GREY: Colour = COLOUR.TEXT_1, 0.7
THIN_BAR, BAR, LEGEND = 20, 32, 26
"""The least heights of a bar whose label has one line or two, and that of a legend."""
LABELS = 0.38
"""Their share of a chart's width."""
FIRST_COLUMN, BOLD = 0.3, 0.86
"""The least share of a table's width for its labels, and how much less text fits in bold."""
ROW, HEAD, COLUMN = 19, 40, 66
"""Of a table: its rows' heights, and a column's least width."""


@dataclass(frozen=True)
class Series:
    name: str
    values: Sequence[float | None]
    colour: Colour
    shades: Sequence[Colour] = ()
    """For each bar, if they differ."""
    labels: Sequence[str] = ()
    """In place of the values."""
    suffix: str = ""
    """What follows the name, however much of that is cut."""


class TextSafeData(CategoryChartData):
    """python-pptx would store a label that starts with = as a formula, and an address as a link."""

    @property
    def xlsx_blob(self) -> bytes:
        content = io.BytesIO()
        with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
            sheet, form = book.add_worksheet(), book.add_format({"num_format": self.number_format})
            for row, category in enumerate(self.categories, 1):
                sheet.write_string(row, 0, category.label)
            for column, series in enumerate(self, 1):
                sheet.write_string(0, column, series.name)
                sheet.write_column(1, column, series.values, form)
        return content.getvalue()


def legend_height(series: int) -> float:
    """Three names fit a line."""
    return 0 if series < 2 else LEGEND + 18 * (series > 3)


def are_short(names: Sequence[str], box: Box) -> bool:
    """Whether each fits one line beside its bar."""
    return all(len(wrapped(name, 0.9 * LABELS * box.width, 12)) == 1 for name in names)


def bars(
    slide: Slide,
    box: Box,
    names: Sequence[str],
    series: Sequence[Series],
    span: tuple[float, float],
    form: str = "0%",
    opposed: bool = False,
) -> None:
    """Bars from top to bottom. `opposed` series share their lines, on either side of zero."""
    legend = legend_height(len(series))
    box = box._replace(height=min(box.height, legend + len(names) * (24 + 20 * len(series))))
    width, size = 0.9 * LABELS * box.width, 12 if are_short(names, box) else 10
    # LibreOffice breaks no label by itself.
    names = ["\n".join(wrapped(cut(name, width, size, 2), width, size)[:2]) for name in names]
    chart = _chart(slide, box, XL_CHART_TYPE.BAR_CLUSTERED, names, series, form, size)
    _place(chart, LABELS, legend / box.height, 1 - LABELS, 1 - legend / box.height)
    chart.category_axis.reverse_order = True
    chart.category_axis.tick_label_position = XL_TICK_LABEL_POSITION.LOW
    chart.value_axis.visible = False
    every_label = parse_xml(f'<c:tickLblSkip {nsdecls("c")} val="1"/>')
    chart.category_axis._element.insert_element_before(every_label, "c:noMultiLvlLbl")
    margin = (0.3 if any(one.labels for one in series) else 0.12) * (span[1] - span[0] or 1)
    chart.value_axis.minimum_scale = span[0] - margin * (span[0] < 0)
    chart.value_axis.maximum_scale = span[1] + margin
    plot = chart.plots[0]
    plot.gap_width, plot.overlap, plot.vary_by_categories = 45, 100 * opposed, False
    for drawn, one in zip(plot.series, series, strict=True):
        _paint(drawn.format.fill, one.colour)
        drawn.invert_if_negative = False
        labels = drawn.data_labels
        labels.show_value, labels.position = True, XL_LABEL_POSITION.OUTSIDE_END
        labels.number_format = PERCENT if form == "0%" else form
        labels.number_format_is_linked = False
        _style(labels.font, 11)
        for place, shade in enumerate(one.shades):
            if shade != one.colour:
                _paint(drawn.points[place].format.fill, shade)
        for point in drawn._element.xpath("c:dPt/c:idx"):  # Or PowerPoint whitens negative bars.
            point.addnext(parse_xml(f'<c:invertIfNegative {nsdecls("c")} val="0"/>'))
        for place, text in enumerate(one.labels):
            label = drawn.points[place].data_label
            label.text_frame.text, label.position = text, XL_LABEL_POSITION.OUTSIDE_END
            label.text_frame.word_wrap = False
            _style(label.text_frame.paragraphs[0].runs[0].font, 11)


def lines(slide: Slide, box: Box, names: Sequence[str], series: Sequence[Series]) -> None:
    names = [cut(name, 0.6 * box.width / min(len(names), 12), 11, 2) for name in names]
    chart = _chart(slide, box, XL_CHART_TYPE.LINE_MARKERS, names, series, "0%", 11)
    chart.has_legend, chart.legend.include_in_layout = True, False
    chart.legend.position = XL_LEGEND_POSITION.RIGHT
    chart.value_axis.minimum_scale, chart.value_axis.tick_labels.number_format = 0, "0%"
    for drawn, one in zip(chart.plots[0].series, series, strict=True):
        drawn.smooth, drawn.marker.style, drawn.marker.size = False, XL_MARKER_STYLE.CIRCLE, 7
        drawn.format.line.width = Pt(2.25)
        for fill in (
            drawn.format.line.fill,
            drawn.marker.format.fill,
            drawn.marker.format.line.fill,
        ):
            _paint(fill, one.colour)


def _chart(
    slide: Slide,
    box: Box,
    kind: XL_CHART_TYPE,
    names: Sequence[str],
    series: Sequence[Series],
    form: str,
    size: float,
) -> Any:
    data = TextSafeData(number_format=form)
    data.categories = names
    room = (
        box.width / (4 if kind == XL_CHART_TYPE.LINE_MARKERS else min(max(len(series), 2), 3)) - 30
    )
    for one in series:
        data.add_series(cut(one.name, room - 7 * len(one.suffix), size, 1) + one.suffix, one.values)
    frame: Any = slide.shapes.add_chart(kind, *map(Pt, box), data)  # type: ignore[call-arg, arg-type]
    frame.element.xpath(".//p:cNvPr")[0].set("descr", clean(f"Chart of {', '.join(names)}"))
    chart = frame.chart
    chart.has_title, chart.has_legend = False, len(series) > 1
    _style(chart.font, size)
    if chart.has_legend:
        chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.TOP, False
    chart.value_axis.has_major_gridlines = False
    chart.category_axis.major_tick_mark = XL_TICK_MARK.NONE
    _paint(chart.category_axis.format.line.fill, GREY)
    return chart


def _place(chart: Any, *shares: float) -> None:
    """Fix the bars' area, so that the labels have the room that they were cut for."""
    area = chart._chartSpace.chart.plotArea
    for old in area.xpath("c:layout"):
        area.remove(old)
    sides = "".join(
        f'<c:{side} val="{share:.4f}"/>' for side, share in zip("xywh", shares, strict=True)
    )
    modes = '<c:layoutTarget val="inner"/><c:xMode val="edge"/><c:yMode val="edge"/>'
    layout = f"<c:layout {nsdecls('c')}><c:manualLayout>{modes}{sides}</c:manualLayout></c:layout>"
    area.insert(0, parse_xml(layout))


def grid(
    slide: Slide, box: Box, heads: Sequence[Base], rows: Sequence[Sequence[tuple[str, bool]]]
) -> None:
    """A column of labels, and one for each base. A cell is its text, and whether that is bold."""
    width = min(1.6 * COLUMN, (1 - FIRST_COLUMN) * box.width / len(heads))
    widths = [min(box.width - width * len(heads), 0.55 * box.width), *[width] * len(heads)]
    height = min((box.height - HEAD) // len(rows), 1.3 * ROW)
    names = [f"{cut(base.name, BOLD * (width - 8), 10, 2)} {base.marks}" for base in heads]
    rows = [[(name, True) for name in ("", *names)], *rows]
    size = box._replace(width=sum(widths), height=HEAD + height * (len(rows) - 1))
    table: Any = slide.shapes.add_table(len(rows), len(widths), *map(Pt, size)).table
    table.horz_banding = False
    for column, points in zip(table.columns, widths, strict=True):
        column.width = Pt(points)
    for n, (row, texts) in enumerate(zip(table.rows, rows, strict=True)):
        row.height = Pt(height if n else HEAD)
        for place, (cell, (text, bold)) in enumerate(zip(row.cells, texts, strict=True)):
            cell.margin_top = cell.margin_bottom = Pt(1)
            cell.margin_left = cell.margin_right = Pt(4)
            cell.vertical_anchor = MSO_ANCHOR.MIDDLE
            paragraph = cell.text_frame.paragraphs[0]
            paragraph.alignment = PP_ALIGN.CENTER if place else PP_ALIGN.LEFT
            inner = Box(0, 0, (widths[place] - 8) * (BOLD if bold else 0.95), row.height.pt)
            sizes = 12 if height > 1.1 * ROW else 10, 7 if n and place else 10
            run, (text, points) = paragraph.add_run(), fitted(text, inner, *sizes)
            run.text, run.font.size, run.font.bold = text or " ", Pt(points), bold


def _paint(fill: Any, colour: Colour) -> None:
    fill.solid()
    fill.fore_color.theme_color, fill.fore_color.brightness = colour


def _style(font: Any, size: float) -> None:
    font.size, font.color.theme_color = Pt(size), COLOUR.TEXT_1
