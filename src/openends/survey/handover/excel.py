"""The client's workbook: contents and findings, coded answers, tables, charts, quotes, methods."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pandas as pd
from xlsxwriter.worksheet import Worksheet

from openends.coding.codebook import Codebook
from openends.survey.handover.column import DataColumn
from openends.survey.handover.contents import Contents
from openends.survey.handover.excel_charts import add_charts
from openends.survey.handover.excel_tables import QUIET, TableSheet
from openends.survey.handover.layouts import TONES, Layout
from openends.survey.handover.sheets import HEADING, Book, text_height, workbook
from openends.survey.summary.records import Summary

WIDTHS = 26, 110
"""Of the contents sheet's columns."""


def write_excel(summary: Summary, contents: Contents, layout: Layout, path: Path) -> None:
    columns = contents.columns(layout)
    codebooks = {one.responses.question.name: one.codebook for one in contents.questions}
    with workbook(path) as book:
        first = book.sheet("Contents")
        sheets = {
            book.table("Coded answers", columns): "The survey's rows, with their codes",
            book.table("Codebook", codebook_columns(codebooks), wrap=True): "What each code means",
        }
        for section, coded in zip(summary.sections, contents.questions, strict=True):
            tables = TableSheet(book, f"Tables {coded.short}", section)
            sheets[tables.sheet] = section.text
            if section.themes:
                sheets[add_charts(book, f"Charts {coded.short}", tables)] = section.text
        if quotes := _quotes(summary):
            sheets[book.table("Quotes", quotes, wrap=True)] = "Each code in respondents' words"
        notes = [(section.text, section.method) for section in summary.sections]
        notes += [("", note) for note in summary.notes]
        methods = book.table("Methods", _columns(["question", "methods"], notes), wrap=True)
        _write_contents(book, first, summary, sheets | {methods: "How the answers were coded"})


def codebook_columns(codebooks: Mapping[str, Codebook]) -> list[DataColumn]:
    """A sheet that `read_codebook` reads back."""
    rows = [
        (question, code.number, code.label, code.net, code.description, " | ".join(examples))
        for question, codebook in codebooks.items()
        for code in codebook
        for examples in [code.examples[:3]]
    ]
    names = ["question", "number", "label", "net", "description", "examples"]
    return _columns(names, rows, always=("number", "label"))


def _columns(
    names: Sequence[str], rows: Iterable[Sequence[object]], always: Sequence[str] = ()
) -> list[DataColumn]:
    """Without those that are empty."""
    return [
        DataColumn(name, cells, verbatim=True)
        for name, cells in pd.DataFrame(rows, columns=names).items()
        if name in always or (cells != "").any()
    ]


def _quotes(summary: Summary) -> list[DataColumn]:
    rows = []
    for section in summary.sections:
        for theme in section.themes:
            said = [(quote.text, TONES[quote.tone]) for quote in theme.quotes]
            said = [(theme.written, "A language model's summary")] * bool(theme.written) + said
            rows += [(section.name, theme.line.label, *one) for one in said]
    return _columns(["question", "code", "quote", "kind"], rows)


def _write_contents(
    book: Book, sheet: Worksheet, summary: Summary, sheets: Mapping[Worksheet, str]
) -> None:
    sheet.hide_gridlines(2)
    for position, width in enumerate(WIDTHS):
        sheet.set_column(position, position, width)
    sheet.write_string(0, 0, summary.title, book.style(bold=True, font_size=18))
    sheet.write_string(1, 0, summary.scope, book.style(**QUIET))
    rows = iter(range(3, 2**20))

    def line(text: str, **style: object) -> None:
        look, row = book.style(**{"text_wrap": True, "valign": "top"} | style), next(rows)
        sheet.set_row(row, text_height(text, sum(WIDTHS)))
        sheet.merge_range(row, 0, row, 1, "", look)
        sheet.write_string(row, 0, text, look)

    line("Contents", **HEADING)
    link = book.style(font_color="#0563C1", underline=1, valign="top")
    for (target, about), row in zip(sheets.items(), rows, strict=False):
        sheet.set_row(row, text_height(about, WIDTHS[1]))
        sheet.write_url(row, 0, f"internal:'{target.name}'!A1", link, target.name)
        sheet.write_string(row, 1, about, book.style(text_wrap=True, valign="top"))
    next(rows)
    line("Findings", **HEADING)
    for question, sentences in summary.findings:
        if question:
            line(question, bold=True)
        for sentence in sentences:
            line(sentence, indent=1)
    for caution in summary.cautions:
        line(caution, italic=True, **QUIET)
