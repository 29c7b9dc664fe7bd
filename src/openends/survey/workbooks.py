"""Spreadsheet files as rows of cells."""

from __future__ import annotations

import datetime
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from openends.survey import limits

FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?r=["\']([A-Za-z]+)(\d+)["\'][^>/]*>')


def sheet_rows(path: Path, sheet: str | None = None, prefer: str = "") -> Iterator[list[str]]:
    """The rows of the named sheet, or else of one that `prefer` matches, or of the fullest."""
    try:
        if zipfile.is_zipfile(path):
            _check_expansion(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            sheets = map(book.get_sheet_by_name, _candidates(path, book, sheet, prefer))
            fullest = max(sheets, key=lambda one: one.height * one.width, default=None)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise ValueError(
            f"{path.name} is not a workbook that can be read ({error}). "
            "Unpack it, remove its password, or export it again."
        ) from error
    if fullest and fullest.height:
        for row in fullest.iter_rows():
            yield [cell if type(cell) is str else as_text(cell) for cell in row]


def as_text(value: object) -> str:
    """A cell as a person would type it: 7 and not 7.0, and a date without its midnight."""
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value).upper() if isinstance(value, bool) else str(value)


def _candidates(path: Path, book: CalamineWorkbook, sheet: str | None, prefer: str) -> list[str]:
    if sheet is not None:
        if named := [name for name in book.sheet_names if name.casefold() == sheet.casefold()]:
            return named
        known = ", ".join(book.sheet_names)
        raise ValueError(f"{path.name} has no sheet {sheet!r}. Its sheets are: {known}.")
    shown = [
        one.name
        for one in book.sheets_metadata
        if one.typ == SheetTypeEnum.WorkSheet and one.visible == SheetVisibleEnum.Visible
    ]
    return [name for name in shown if re.match(prefer, name, re.IGNORECASE)] or shown


def _check_expansion(path: Path) -> None:
    """A small archive can unpack to gigabytes, and two far-apart cells can span billions."""
    with zipfile.ZipFile(path) as archive:
        limits.check(path, "bytes when unpacked", sum(m.file_size for m in archive.infolist()))
        for name in archive.namelist():
            if "sheets/" in name and name.endswith(".xml"):
                with archive.open(name) as member:
                    _check_span(path, member)


def _check_span(path: Path, xml: IO[bytes]) -> None:
    rows = columns = 0
    rest = b""
    while block := xml.read(2**22):
        if cells := FILLED_CELL.findall(rest + block):
            rows = max(rows, int(cells[-1][1][:12]))
            columns = max(columns, *map(_column_number, {letters for letters, _ in cells}))
            limits.check(path, "cells in a sheet", rows * columns)
        rest = block[-200:]


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[:8].upper()[::-1]))
