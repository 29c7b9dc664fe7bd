"""Spreadsheet files as rows of cells."""

from __future__ import annotations

import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from openends.errors import Fixable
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
        may_merge = _inspect(path) if zipfile.is_zipfile(path) else True
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
            names = _candidates(path, book, sheet, prefer)
            sheets = (book.get_sheet_by_name(name, load_merged_cells=may_merge) for name in names)
            fullest = max(sheets, key=lambda one: one.height * one.width, default=None)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise ValueError(
            f"{path.name} is not a workbook that can be read ({error}). "
            "Unpack it, remove its password, or export it again."
        ) from error
    if not (fullest and fullest.height):
        if sheet is not None:
            problem = f"The sheet {names[0]!r} of {path.name} is empty. Choose another."
            raise Fixable(problem, "sheet", book.sheet_names)
        return iter(()), []
    rows: Iterator[list[str]]
    rows = ([c if type(c) is str else as_text(c) for c in row] for row in fullest.iter_rows())
    rows = _unmerged(path, rows, fullest) if may_merge else rows
    return rows, sorted(names, key=lambda name: name != fullest.name)


def _unmerged(path: Path, rows: Iterator[list[str]], sheet: CalamineSheet) -> Iterator[list[str]]:
    """A cell that is merged over several rows holds for each of them."""
    starts, left = defaultdict(list), (sheet.start or (0, 0))[1]
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        if bottom > top and 0 <= column - left < sheet.width:
            starts[top].append((column - left, bottom))
    held: list[tuple[int, int, str]] = []
    size = 0
    for number, row in enumerate(rows):
        held = [one for one in held if one[1] >= number]
        for column, _, text in held:
            row[column] = row[column] or text
            limits.check(path, "bytes when unpacked", size := size + len(text))
        held += [(column, bottom, row[column]) for column, bottom in starts.get(number, ())]
        yield row


def _candidates(path: Path, book: CalamineWorkbook, sheet: str | None, prefer: str) -> list[str]:
    if sheet is not None:
        if named := [name for name in book.sheet_names if name.casefold() == sheet.casefold()]:
            return named
        known = ", ".join(book.sheet_names)
        problem = f"{path.name} has no sheet {sheet!r}. Its sheets are: {known}."
        raise Fixable(problem, "sheet", book.sheet_names)
    shown = [
        one.name
        for one in book.sheets_metadata
        if one.typ == SheetTypeEnum.WorkSheet and one.visible == SheetVisibleEnum.Visible
    ]
    return [name for name in shown if re.match(prefer, name, re.IGNORECASE)] or shown


def _inspect(path: Path) -> bool:
    """Whether any cells are merged. A small archive that would grow to gigabytes is refused.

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
        size, merges = 0, False
        for name in (name for name in parts if "sheets/" in name):
            rows = columns = 0
            for block in _blocks(archive, name, b"row>"):
                merges = merges or b"mergeCell" in block
                if cells := FILLED_CELL.findall(block):
                    rows = max(rows, int(cells[-1][1][:12]))
                    columns = max(columns, *map(_column_number, {letters for letters, _ in cells}))
                    limits.check(path, "cells in a sheet", rows * columns)
                if long_texts:
                    size += sum(long_texts.get(n, 0) for n in SHARED_CELL.findall(block))
                    limits.check(path, "bytes when unpacked", size)
    return merges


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
