"""Rows of any width, as columns of text."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa

from openends.survey import limits

TEXT = pa.large_string()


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
