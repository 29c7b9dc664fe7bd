"""Spreadsheet files as rows of cells."""

from __future__ import annotations

import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from openends.formats import limits
from openends.formats.gathering import as_text

FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?r=["\']([A-Za-z]+)(\d+)["\'][^>/]*>')
SHARED_CELL = re.compile(rb't=["\']s["\'][^>]*>\s*<(?:\w+:)?v>(\d+)')


def sheet_rows(
    path: Path, sheet: str | None = None, prefer: str = ""
) -> tuple[Iterator[list[str]], list[str]]:
    """The rows of the named sheet, or else of one that `prefer` matches, or of the fullest.

    With them come the names of the sheets that could have been meant, that one first.
    """
    try:
        if zipfile.is_zipfile(path):
            _check_expansion(path)
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
            names = _candidates(path, book, sheet, prefer)
            sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
            fullest = max(sheets, key=lambda one: one.height * one.width, default=None)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise ValueError(
            f"{path.name} is not a workbook that can be read ({error}). "
            "Unpack it, remove its password, or export it again."
        ) from error
    if not (fullest and fullest.height):
        return iter(()), []
    rows = ([c if type(c) is str else as_text(c) for c in row] for row in fullest.iter_rows())
    return rows, sorted(names, key=lambda name: name != fullest.name)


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
    """Refuse a small archive that would grow to gigabytes.

    It can unpack to them, span them with two far-apart cells, or repeat one long text.
    """
    with zipfile.ZipFile(path) as archive:
        limits.check(path, "bytes when unpacked", sum(m.file_size for m in archive.infolist()))
        parts = [name for name in archive.namelist() if name.endswith(".xml")]
        lengths = [
            len(text)
            for name in parts
            if "sharedstrings" in name.lower()
            for block in _blocks(archive, name, b"si>")
            for text in re.split(rb"</(?:\w+:)?si>|<si/>", block)[:-1]
        ]
        long_texts = {str(n).encode(): size for n, size in enumerate(lengths) if size > 300}
        size = 0
        for name in (name for name in parts if "sheets/" in name):
            rows = columns = 0
            for block in _blocks(archive, name, b"row>"):
                if cells := FILLED_CELL.findall(block):
                    rows = max(rows, int(cells[-1][1][:12]))
                    columns = max(columns, *map(_column_number, {letters for letters, _ in cells}))
                    limits.check(path, "cells in a sheet", rows * columns)
                if long_texts:
                    size += sum(long_texts.get(n, 0) for n in SHARED_CELL.findall(block))
                    limits.check(path, "bytes when unpacked", size)


def _blocks(archive: zipfile.ZipFile, name: str, end: bytes) -> Iterator[bytes]:
    """A member in parts that stop after an `end`, where there is one."""
    with archive.open(name) as member:
        rest = b""
        while more := member.read(2**22):
            block, found, rest = (rest + more).rpartition(end)
            if not found and len(rest) > 2**25:
                block, rest = rest, b""
            yield block + found
        yield rest


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters[:8].upper()[::-1]))
