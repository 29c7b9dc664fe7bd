"""A survey tool's export as one row a respondent, with every cell as it was typed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from openends import progress
from openends.formats.cells import Grid, read_grid
from openends.formats.gathering import TEXT, as_text
from openends.formats.headings import listed, match_column, tidy, unique
from openends.survey.intake.headers import Header, find_header


@dataclass(frozen=True)
class Export:
    table: pd.DataFrame
    """Text only, never missing, under unique column names."""
    questions: Mapping[str, str]
    """Each column's full wording, or its name again."""
    typed: frozenset[str] = frozenset()
    """The columns that the file marks as text boxes."""
    closed: frozenset[str] = frozenset()
    """The columns that the file marks as holding no typed text."""
    notes: tuple[str, ...] = ()
    """What the analyst should know about the file."""
    sheets: tuple[str, ...] = ()
    """A workbook's sheets that could have been meant, the one that was read first."""

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> Export:
        """Take a DataFrame as an export."""
        names = unique(tidy(str(name)) for name in frame.columns)
        columns = (
            cells.fillna("")
            if cells.dtype == "str"
            else cells.astype(object).where(cells.notna(), "").map(as_text).astype(str)
            for _, cells in frame.reset_index(drop=True).items()
        )
        table = pd.DataFrame(dict(zip(names, columns, strict=True)))
        return cls(table, dict(zip(names, names, strict=True)))

    @classmethod
    def headed(cls, questions: Mapping[str, str]) -> Export:
        """Columns with their wording, and no rows."""
        return cls(pd.DataFrame(columns=list(questions), dtype=str), questions)

    def renamed(self, names: Mapping[str, str]) -> Export:
        """The same export with a new name for each column."""
        return replace(
            self,
            table=self.table.rename(columns=names),
            questions={names[name]: text for name, text in self.questions.items()},
            typed=frozenset(map(names.__getitem__, self.typed)),
            closed=frozenset(names[name] for name in self.closed if name in names),
        )

    def without(self, rows: np.ndarray, *notes: str) -> Export:
        """The export less the rows of a mask, with notes on why."""
        table = self.table[~rows].reset_index(drop=True) if rows.any() else self.table
        return replace(self, table=table, notes=(*self.notes, *notes))

    def column(self, name: str) -> str:
        """The column that a user means by a name, a question, or a part of only one of them."""
        return match_column(name, self.questions)


def read_export(
    path: str | PathLike[str], encoding: str | None = None, sheet: str | None = None
) -> Export:
    """Read CSV, TSV, a workbook, SPSS, Parquet or one answer a line.

    The header may follow a title, and may span the rows that Qualtrics and SurveyMonkey write.
    """
    path = Path(path)
    progress.report(f"Reading {path.name}")
    grid = read_grid(path, encoding, sheet, prefer="coded answers$")
    if names := ["answer"] if grid.is_list else grid.names:
        header = Header(0, 0, [*map(tidy, names)], [tidy(grid.texts.get(n, n)) for n in names])
        columns = dict(enumerate(grid.columns))
    else:
        head = grid.rows(60)
        if not any(tidy("".join(row)) for row in head):
            raise ValueError(f"{path.name} is empty, or starts with 60 empty rows. Check the file.")
        header = find_header(head)
        typed_names = head[header.top] if header.end > header.top else []
        columns = _respondents(_body(path, grid, header), typed_names)
    names = unique(header.names[position] for position in columns)
    texts = (header.texts[position] for position in columns)
    table = pa.table([column.fill_null("") for column in columns.values()], names).to_pandas()
    if header.skipped:
        table = table.replace(header.skipped, "")
    return Export(
        table,
        {name: text or name for name, text in zip(names, texts, strict=True)},
        frozenset(name for name, n in zip(names, columns, strict=True) if n in header.typed),
        grid.closed,
        tuple(_notes(table, grid.sheets)),
        tuple(grid.sheets),
    )


def _is_filled(column: pa.ChunkedArray) -> np.ndarray:
    is_empty = pc.or_(pc.equal(column, ""), pc.utf8_is_space(column))
    return ~is_empty.fill_null(True).to_numpy()


def _body(path: Path, grid: Grid, header: Header) -> dict[int, pa.ChunkedArray]:
    """The cells under the header, by position, without columns that have neither name nor data."""
    columns = {}
    for position, whole in enumerate(grid.columns):
        column = whole[header.end :]
        if header.names[position] or (filled := _is_filled(column)).any():
            if not whole[header.top].is_valid and not header.names[position]:
                raise ValueError(
                    f"Row {header.end + filled.argmax() + 1:,} of {path.name} has more cells than "
                    "the header. Put quotation marks around text that holds the separator."
                )
            columns[position] = column
    return columns


def _respondents(
    columns: dict[int, pa.ChunkedArray], names: list[str]
) -> dict[int, pa.ChunkedArray]:
    """Drop the rows that are nobody: spacing, a sum at the foot, the header again further down.

    An empty row is somebody who answered nothing, unless all others have a number or a date.
    """
    if len(columns) < 2:
        return columns
    keep = reduce(np.logical_or, map(_is_filled, columns.values()))
    is_empty = ~keep
    if names:
        repeats = (pc.equal(column, pa.scalar(names[n], TEXT)) for n, column in columns.items())
        again = reduce(pc.and_, repeats).fill_null(False).to_numpy()
        keep &= ~again | again.all()
    if is_empty.any() and not any(
        pc.all(pc.match_substring_regex(column.filter(keep).fill_null(""), r"\d")).as_py()
        for column in columns.values()
    ):
        keep |= is_empty & list(columns.values())[-1].is_valid().to_numpy()
    if keep.any():
        last = np.flatnonzero(keep)[-1]
        foot = [tidy(column[last].as_py() or "") for column in columns.values()]
        keep[last] = not re.fullmatch(
            r"(?:grand )?(?:totals?|sum|summe)[\d\W]*", " ".join(foot), re.I
        )
    return columns if keep.all() else {n: column.filter(keep) for n, column in columns.items()}


def _notes(table: pd.DataFrame, sheets: list[str]) -> Iterator[str]:
    if len(sheets) > 1:
        yield f"Only the fullest sheet, {sheets[0]!r}, was read, and not {listed(sheets[1:])}."
    marks = {"Status": "Survey Preview", "DistributionChannel": "preview"}
    previews = max(
        (table[name] == mark).sum() if name in table else 0 for name, mark in marks.items()
    )
    if previews:
        yield f"{previews:,} of the rows are Qualtrics previews. Delete any that should not count."
