"""Text files as columns of cells: CSV, TSV, or one answer a line."""

from __future__ import annotations

import codecs
import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice, pairwise
from pathlib import Path
from typing import TextIO

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.csv

from openends.errors import Fixable
from openends.formats import limits
from openends.formats.gathering import TEXT, gather
from openends.formats.quotation import swallowed

SEPARATORS = "\t;,|"
NO_SEPARATOR = "\ufdd0"  # Unicode keeps this code point out of all text.


@contextmanager
def open_text(path: Path, encoding: str | None = None) -> Iterator[TextIO]:
    """Open a file in the given encoding, or the one that its bytes suggest."""
    encoding = (
        encoding
        or chardet.detect(
            path.read_bytes(),
            encoding_era=chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC,
            max_bytes=limits.LIMITS["bytes"],
            prefer_superset=True,
        )["encoding"]
    )
    try:
        with path.open(encoding=encoding or "utf-8", newline="") as file:
            yield file
    except UnicodeError as error:
        problem = f"is not {encoding} text" if encoding else "is a binary file"
        raise Fixable(
            f"{path.name} {problem}. Give a CSV, Excel, SPSS, Stata or Parquet file, "
            "or name the text's encoding.",
            "encoding",
        ) from error
    except LookupError as error:
        raise ValueError(f"{encoding!r} is not an encoding. Try utf-8 or cp1252.") from error


def text_columns(path: Path, encoding: str | None = None) -> list[pa.ChunkedArray]:
    """The columns of a text file. A cell is null where its row is too short to have it."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.LIMITS["characters in a line"]))
    with open_text(path, encoding) as file:
        head = list(islice(_lines(path, file), 300))
        if not head:
            return []
        if "\0" in head[0]:
            raise UnicodeError
        stated = re.fullmatch(r'"?sep=(.)"?\s*', head[0], re.IGNORECASE)
        separator = stated[1] if stated else sniff(head, is_list(path)) or NO_SEPARATOR
        first = _parse(head[bool(stated) :], separator)[:1]
        spaced = separator in ";,|" and _is_spaced(first)
        width = len(first[0]) if first else 1
        data = _as_utf8(path, file, width)
        has_gaps = any(not line.strip("\r\n") for line in head[:60])  # Arrow would skip them.
        is_plain = width > 1 and not (spaced or has_gaps)
        columns = _read_regular(data, separator, width) if is_plain else None
        breaks = max(data.count(b"\n", 0, -1), data.count(b"\r", 0, -2))
        del data
        columns = columns or gather(path, _rows(path, file, separator, bool(stated), spaced))
        if columns and breaks >= len(columns[0]) and (lines := swallowed(columns, separator)):
            first_line, second = lines.replace('"', '""').split("\n")
            pairs = enumerate(pairwise(line.rstrip("\r\n") for line in _lines(path, file)), 1)
            found = (n for n, (a, b) in pairs if a.endswith(first_line) and b.startswith(second))
            raise _stray(path, next(found, 1))
        return columns


def _stray(path: Path, line: int) -> ValueError:
    return ValueError(
        f"{path.name} has a stray quotation mark in the row that starts on line {line:,}. "
        "Close or remove it, or export the file again."
    )


def _as_utf8(path: Path, file: TextIO, width: int) -> bytearray:
    data, lines = bytearray(), 0
    file.seek(0)
    while part := file.read(2**20):
        data += part.encode()
        limits.check_shape(path, lines := lines + (part.count("\n") or part.count("\r")), width)
    return data


def _read_regular(data: bytearray, separator: str, width: int) -> list[pa.ChunkedArray] | None:
    """Most files have rows of one width and orderly quotation marks, and Arrow reads those fast.

    Arrow would take a stray mark as the start of a cell that swallows the next rows.
    """
    start = len(codecs.BOM_UTF8) * data.startswith(codecs.BOM_UTF8)
    text, edges = np.frombuffer(data, np.uint8)[start:], list(f'{separator}\r\n"'.encode())
    marks = 0
    for offset in range(0, len(text), 2**20):
        places = offset + np.flatnonzero(text[offset : offset + 2**20] == ord('"'))
        outside = places - 1 + 2 * ((marks + np.arange(len(places))) % 2)
        if not np.isin(text.take(outside, mode="clip"), edges).all():
            return None
        marks += len(places)
    if marks % 2 or not separator.isascii():
        return None
    names = [str(position) for position in range(width)]
    try:
        return pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(column_names=names),
            pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT)),
        ).columns
    except pa.ArrowInvalid:
        return None


def _rows(
    path: Path, file: TextIO, separator: str, stated: bool, spaced: bool
) -> Iterator[list[str]]:
    """A blank line is a row without cells."""
    # Lists and TSV often hold quotation marks as they were typed.
    is_bare = separator in (NO_SEPARATOR, "\t") and not _is_quoted(path, file, separator)
    reader = csv.reader(
        islice(_lines(path, file), stated, None),
        delimiter=separator,
        quoting=csv.QUOTE_NONE if is_bare else csv.QUOTE_MINIMAL,
        skipinitialspace=spaced,
        strict=True,
    )
    whole = 0
    try:
        for row in reader:
            whole = reader.line_num
            yield row
    except csv.Error as error:
        raise _stray(path, whole + 1 + stated) from error


def is_list(path: Path) -> bool:
    """Whether the name suggests one item a line, with no header."""
    return path.suffix.lower() in ("", ".txt", ".text", ".md")


def _lines(path: Path, file: TextIO) -> Iterator[str]:
    longest = limits.LIMITS["characters in a line"]
    file.seek(0)
    line = file.readline(longest + 1).lstrip("\ufeff")
    while line:
        if len(line) > 10_000:
            limits.check(path, "characters in a line", len(line))
        yield line
        line = file.readline(longest + 1)


def _is_quoted(path: Path, file: TextIO, separator: str) -> bool:
    """Whether quotation marks follow the rules of CSV from the first line to the last."""
    if separator == NO_SEPARATOR and is_list(path):
        return False
    try:
        deque(csv.reader(_lines(path, file), delimiter=separator, strict=True), maxlen=0)
    except csv.Error:
        return False
    return True


def sniff(head: list[str], expect_list: bool = False) -> str | None:
    """The separator that gives the most lines one width, if any makes a table at all."""
    unquoted = re.sub(r'"[^"\n]*"', "", "\n".join(head))
    marks = (mark for mark in SEPARATORS if mark in unquoted)
    fits = {mark: _fit(_parse(head, mark), expect_list and mark != "\t") for mark in marks}
    return max((mark for mark in fits if any(fits[mark])), key=fits.__getitem__, default=None)


def _is_spaced(rows: list[list[str]]) -> bool:
    """Whether a space follows every separator in the first row."""
    return bool(rows) and len(rows[0]) > 1 and all(cell[:1] == " " for cell in rows[0][1:])


def _parse(lines: Iterable[str], separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(row for row in csv.reader(lines, delimiter=separator) if "".join(row).strip())
    return rows


def _fit(rows: list[list[str]], expect_list: bool) -> tuple[int, int]:
    """How many rows share a width, and that width. Zeros if this is punctuation in prose."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0, 0
    width, count = max(widths.items(), key=lambda pair: pair[::-1])
    start = next(position for position, row in enumerate(rows) if len(row) >= width)
    spaced = _is_spaced(rows[start:])
    regular = count > 1 and count >= 0.8 * (len(rows) - start)
    terse = all(len(cell.split()) <= 3 for cell in rows[start])
    if expect_list:
        is_table = regular and not spaced and (terse or width > 3)
    elif len(rows[0]) > 1:
        is_table = regular or not _is_spaced(rows)
    else:
        is_table = regular and not spaced and start < 20
    return (count, width) if is_table else (0, 0)
