"""Two stray quotation marks look like one orderly cell, which has swallowed the rows between."""

from __future__ import annotations

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

SUSPECTS = 1000
"""Cells looked at in each column."""


def swallowed(columns: list[pa.ChunkedArray], separator: str) -> str | None:
    """The first two lines of a cell whose lines are rows of the table, if there is one."""
    if len(columns) < 2:
        return None
    bare = re.escape(separator) + r"[^ ]"
    for place, column in enumerate(columns):
        has_lines = pc.match_substring_regex(column, r"[\r\n]").fill_null(False)
        rows = np.flatnonzero(has_lines.to_numpy())
        rows = rows[pc.match_substring_regex(column.filter(has_lines), bare).to_numpy()]
        for row in rows[:SUSPECTS].tolist():
            cells = [other[row].as_py() or "" for other in columns]
            lines = cells[place].splitlines()
            if len(lines) > 1 and _are_rows(lines, place, separator, columns, row):
                return "\n".join(lines[:2])
    return None


def _are_rows(
    lines: list[str], place: int, separator: str, columns: list[pa.ChunkedArray], row: int
) -> bool:
    """Whether each line has the cells that a row has on either side of this column."""
    parted = re.compile(
        re.escape(separator) + ("" if separator == "\t" else r"(?! |(?<=\d,)\d{3}\b\D)")
    )
    after = len(columns) - 1 - place

    def is_like(cell: str, side: int) -> bool:
        near = columns[side][max(row - 30, 0) : row + 30].fill_null("").to_pylist()
        return bool(cell) and re.sub(r"\d", "0", cell) in {re.sub(r"\d", "0", one) for one in near}

    found = []
    for number, line in enumerate(lines):
        parts = parted.split(line)
        left, right = place * (number > 0), after * (number < len(lines) - 1)
        if line and len(parts) <= left + right:
            return False
        sides = [*range(left), *range(-right, 0)]
        if line and sides:
            found.append(any(is_like(parts[side], side) for side in sides[:5]))
        if len(found) > 20:
            break
    return sum(found) > 0.75 * len(found)
