"""Values of any type, and rows of any width, as columns of text."""

from __future__ import annotations

import datetime
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from openends.formats import limits

TEXT = pa.large_string()
NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"


@dataclass(frozen=True)
class Grid:
    """Columns of text. A cell is null where its row of a text file was too short to have it."""

    columns: list[pa.ChunkedArray]
    names: list[str] | None = None
    """The column names, in formats that keep them apart from the cells."""
    texts: dict[str, str] = field(default_factory=dict)
    """The questions' wording, in formats that have a place for it."""
    closed: frozenset[str] = frozenset()
    """The columns that the format marks as holding no typed text."""
    is_list: bool = False
    """Whether this is one item a line, with no header."""
    sheets: list[str] = field(default_factory=list)
    """A workbook's sheet, followed by those that it was chosen over."""

    def rows(self, limit: int | None = None) -> list[list[str]]:
        cells = (column[:limit].fill_null("").to_pylist() for column in self.columns)
        return [list(row) for row in zip(*cells, strict=True)]


def as_text(value: object) -> str:
    """A cell as a person would type it: 7 and not 7.0, and a date without its midnight."""
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return str(value).upper() if isinstance(value, bool) else str(value)


def column_as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """`as_text` for each value. Arrow does it where it would write the same."""
    kind, types = column.type, pa.types
    if types.is_dictionary(kind):
        return column_as_text(column.cast(kind.value_type))
    if types.is_string(kind) or kind == TEXT or types.is_integer(kind):
        return column.cast(TEXT).fill_null("")
    if types.is_timestamp(kind) and not kind.tz:
        midnight = r"(?: 00:00:00)?(?:\.0+)?$"
        return pc.replace_substring_regex(column.cast(TEXT), midnight, "").fill_null("")
    if types.is_floating(kind):
        values = pc.unique(column := column.cast(pa.float64()))
        texts = pa.array(map(as_text, values.to_pylist()), TEXT)
        return pa.chunked_array([texts]).take(pc.index_in(column, values))
    return pa.chunked_array([list(map(as_text, column.to_pylist()))], TEXT)


def gather(path: Path, rows: Iterator[list[str]]) -> list[pa.ChunkedArray]:
    """Turn rows into columns a batch at a time, so that few Python strings are ever alive."""
    columns: list[list[pa.Array]] = []
    height, size = 0, 1
    while batch := list(islice(rows, size)):
        widths = np.fromiter(map(len, batch), np.int64, len(batch))
        width = max(widths.max(), len(columns), 1)
        limits.check_shape(path, height + len(batch), width)
        columns += [[pa.nulls(height, TEXT)] for _ in range(width - len(columns))]
        cells, starts = pa.array(batch, pa.list_(TEXT)).values, widths.cumsum() - widths
        widest, absent = widths.max(), pa.nulls(len(batch), TEXT)
        for position, column in enumerate(columns[:widest]):
            column.append(cells.take(pa.array(starts + position, mask=widths <= position)))
        for column in columns[widest:]:
            column.append(absent)
        height, size = height + len(batch), min(4 * size, 4096, 2**20 // max(widest, 1))
    return [pa.chunked_array(column, TEXT) for column in columns]
