"""Tables that, unlike survey exports, often lack a header or names for their rows."""

from __future__ import annotations

import csv
import re
from pathlib import Path

import pandas as pd
import pyarrow as pa

from openends.errors import Fixable
from openends.formats.cells import read_grid
from openends.formats.headings import tidy, unique
from openends.missing import is_missing
from openends.survey.intake.columns import named_id
from openends.survey.intake.exports import Export, read_sheet
from openends.survey.intake.headers import find_header

NUMBERS = re.compile(r"[-+−]?[.,]?\d[\d\s.,;|eE+-]*")
"""A cell that holds a number, or several."""


def read_table(path: Path, header: bool | None, encoding: str | None, sheet: str | None) -> Export:
    """Like `read_sheet`, for tables that often have no header, or spaces between numbers."""
    grid = read_grid(path, encoding, sheet)
    if grid.names:
        return Export.from_frame(pa.table(grid.columns, grid.names).to_pandas())
    table = pa.table(grid.columns, numbered(len(grid.columns))).to_pandas().fillna("")
    if not (table.head(60) != "").any(axis=None):
        raise ValueError(f"{path.name} is empty. Check the file.")
    spaced = len(grid.columns) == 1 and table["1"].tail(3).str.contains(r"\d\s+[-.\d]").any()
    if spaced:
        table = _split_at_spaces(table["1"])
    head = table.head(60).to_numpy().tolist()
    top = 0 if NUMBERS.fullmatch(head[0][0]) else find_header(head).top  # A triangle has no title.
    if header is None:
        header = _has_header(path, [row for row in head[top:] if "".join(row).strip()], table)
    if header and not spaced and not grid.is_list and not head[top][0].isdigit():
        export = read_sheet(path, encoding, sheet)
    else:
        body = table[top + header :].reset_index(drop=True)
        if body.shape[1] > 1:
            filled = body != ""
            body = body.loc[filled.any(axis=1), filled.any(axis=0)].reset_index(drop=True)
        names = [head[top][table.columns.get_loc(c)] if header else "" for c in body.columns]
        names = unique(map(tidy, names))
        notes = () if header else (f"{path.name} seems to have no header.",)
        export = Export(
            body.set_axis(names, axis=1), dict(zip(names, names, strict=True)), notes=notes
        )
    if export.table.empty:
        raise ValueError(f"{path.name} has a header but no rows. Check the file.")
    return export


def name_column(export: Export) -> str | None:
    """The ID, or else a column of different texts, or a first one that `has_index`."""
    names = list(export.table)
    if (name := named_id(export)) or len(names) == 1:
        return name
    is_corner = has_index(export.table)
    for name, cells in export.table.items():
        is_text = (
            sum(bool(cell.strip()) and not NUMBERS.fullmatch(cell.strip()) for cell in cells[:20])
            > min(len(cells), 20) / 2
        )
        if (is_text or (is_corner and name == names[0])) and cells.nunique() > len(cells) / 2:
            return name
    return None


def has_index(table: pd.DataFrame) -> bool:
    """Whether the first column alone has no name, or counts the rows of a long table."""
    first, *others = table
    if first == "column 1" and others[:1] not in ([], ["column 2"]):
        return True
    if not len(table) > table.shape[1] > 2:
        return False
    counts = numbered(len(table))
    return table[first].tolist() in (counts, ["0", *counts[:-1]])


def is_no_number(cell: str) -> bool:
    """Whether a cell stands where a program had no finite number to write."""
    return is_missing(cell) or cell.lstrip("-") in ("inf", "Inf")


def numbered(n: int) -> list[str]:
    return [str(number) for number in range(1, n + 1)]


def _split_at_spaces(lines: pd.Series) -> pd.DataFrame:
    """NumPy starts its header with #. R quotes names, and leaves none above the rows' names."""
    lines = lines.str.replace("\t", " ").str.strip().str.removeprefix("#").str.strip()
    rows = [next(csv.reader([line], delimiter=" ", skipinitialspace=True)) for line in lines]
    if len(rows[0]) == len(rows[-1]) - 1 and not any(map(NUMBERS.fullmatch, rows[0])):
        rows[0].insert(0, "")
    width = max(map(len, rows))
    return pd.DataFrame([row + [""] * (width - len(row)) for row in rows], dtype=str)


def _has_header(path: Path, head: list[list[str]], table: pd.DataFrame) -> bool:
    """Whether the first row differs in kind from those below it."""
    columns = [[cell.strip() for cell in column] for column in zip(*head, strict=True)]
    columns = [column for column in columns if any(column)]
    numeric = [
        column
        for column in columns
        if sum(bool(NUMBERS.fullmatch(cell)) for cell in column[1:])
        > sum(map(bool, column[1:])) / 2
    ]
    if not numeric:  # A label comes again further down; a column's name does not.
        return (table.iloc[:, -1].str.strip() == columns[-1][0]).sum() < 2
    first = [column[0] for column in numeric]
    if columns[0][0].casefold() in ("", "id") or any(
        re.search(r"[^\W\deE]", cell) and not is_no_number(cell) for cell in first
    ):
        return True
    counts_up = first == numbered(max(len(first), 3)) or first == ["0", *numbered(len(first) - 1)]
    are_years = first == sorted({cell for cell in first if re.fullmatch(r"(19|20)\d\d", cell)})
    if len(first) > 1 and (counts_up or are_years):
        below = [cell for column in numeric for cell in column[1:]]
        if len(first) > 2 and first[-1] not in below:
            return True
        if set(first + below) != {"0", "1"}:
            raise Fixable(
                f"The first row of {path.name} ({', '.join(first[:3])}) could be names or data. "
                "Say whether it is a header.",
                "header",
            )
    return False
