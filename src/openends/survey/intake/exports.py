"""A survey tool's export as one row a respondent, with every cell as it was typed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from openends import progress
from openends.errors import Fixable
from openends.formats.cells import read_grid
from openends.formats.gathering import TEXT, Grid, as_text
from openends.formats.headings import listed, match_column, tidy, unique
from openends.survey.intake.blanks import without_markers
from openends.survey.intake.headers import Header, find_header
from openends.survey.intake.layout import are_footers

HEAD = 60
"""The rows at either end of a sheet that show its layout."""
MOST_FOOTERS = 10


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

    @cached_property
    def judged(self) -> dict[tuple[str, ...], str | None]:
        """What `why_not_open` has said of its columns."""
        return {}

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

    def unmarked(self) -> Export:
        """The export with blanks where it had markers for "no value"."""
        table, markers = without_markers(self.table)
        notes = [f"Read as blank, as the file's mark for no value: {listed(markers)}."]
        return replace(self, table=table, notes=(*self.notes, *notes * bool(markers)))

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
    path: str | PathLike[str],
    encoding: str | None = None,
    sheet: str | None = None,
    header: int | None = None,
) -> Export:
    """Read a survey's responses. What the file writes for "no value" is blank."""
    return read_sheet(path, encoding, sheet, header).unmarked()


def read_sheet(
    path: str | PathLike[str],
    encoding: str | None = None,
    sheet: str | None = None,
    header: int | None = None,
) -> Export:
    """Read any table, without its titles and footers, and with every cell as it is.

    `header` is the header's row, counted from 1 as in a spreadsheet, or 0 if there is none.
    """
    path = Path(path)
    progress.report(f"Reading {path.name}")
    grid = read_grid(path, encoding, sheet, prefer="coded answers$")
    notes = []
    if names := ["answer"] if grid.is_list and not header else grid.names:
        found = Header(0, 0, [*map(tidy, names)], [tidy(grid.texts.get(n, n)) for n in names])
        columns = dict(enumerate(grid.columns))
    else:
        found = _header(path, grid, header)
        typed_names = grid.rows(found.end)[found.top :]
        columns, feet = _respondents(_body(path, grid, found), typed_names)
        if header is None and any(map("".join, grid.rows(found.top))):
            notes.append(f"Took row {found.top + 1} as the header, and those above as titles.")
        notes += [f"Left out, as a footer: {listed(feet, 3)}."] * bool(feet)
    names = unique(found.names[position] for position in columns)
    texts = (found.texts[position] for position in columns)
    table = pa.table([column.fill_null("") for column in columns.values()], names).to_pandas()
    return Export(
        table,
        {name: text or name for name, text in zip(names, texts, strict=True)},
        frozenset(name for name, n in zip(names, columns, strict=True) if n in found.typed),
        grid.closed,
        (*notes, *_notes(table, grid.sheets)),
        tuple(grid.sheets),
    )


def _header(path: Path, grid: Grid, row: int | None) -> Header:
    head = grid.rows((row or 0) + HEAD)
    if not any(tidy("".join(cells)) for cells in head):
        raise ValueError(f"{path.name} is empty, or starts with {HEAD} empty rows. Check the file.")
    if row is None:
        return find_header(head)
    if row == 0:
        return Header.absent(0, len(grid.columns))
    if not 0 < row <= len(head) or not tidy("".join(head[row - 1])):
        raise Fixable(f"Row {row} of {path.name} is empty, so it is not the header.", "header")
    return find_header(head, row - 1)


def _is_filled(column: pa.ChunkedArray) -> np.ndarray:
    is_empty = pc.or_(pc.equal(column, ""), pc.utf8_is_space(column))
    return ~is_empty.fill_null(True).to_numpy()


def _body(path: Path, grid: Grid, header: Header) -> dict[int, pa.ChunkedArray]:
    """The cells under the header, by position, without columns that have neither name nor data."""
    columns = {}
    for position, whole in enumerate(grid.columns):
        column = whole[header.end :]
        if header.names[position] or (filled := _is_filled(column)).any():
            if header.end and not whole[header.top].is_valid and not header.names[position]:
                raise ValueError(
                    f"Row {header.end + filled.argmax() + 1:,} of {path.name} has more cells than "
                    "the header. Put quotation marks around text that holds the separator."
                )
            columns[position] = column
    return columns


def _respondents(
    columns: dict[int, pa.ChunkedArray], header: list[list[str]]
) -> tuple[dict[int, pa.ChunkedArray], list[str]]:
    """Drop the rows that are nobody: spacing, footers, the header again further down.

    An empty row is somebody who answered nothing, unless all others have a number or a date,
    or it trails after rows that all fill some column. Also returns what the footers say.
    """
    if not columns:
        return columns, []
    filled = np.array([_is_filled(column) for column in columns.values()])
    keep = np.logical_or.reduce(filled)
    is_empty = ~keep
    for names in header if len(columns) > 1 else ():
        repeats = (pc.equal(column, pa.scalar(names[n], TEXT)) for n, column in columns.items())
        again = reduce(pc.and_, repeats).fill_null(False).to_numpy()
        keep &= ~again | again.all()
    feet = _footers(list(columns.values()), np.flatnonzero(keep))
    keep[list(feet)] = False
    if len(columns) == 1 and not feet:
        return columns, []
    if feet or (keep.sum() > 2 and filled[:, keep].all(axis=1).any()):
        is_empty[np.flatnonzero(keep).max(initial=0) :] = False
    if is_empty.any() and not any(
        pc.all(pc.match_substring_regex(column.filter(keep).fill_null(""), r"\d")).as_py()
        for column in columns.values()
    ):
        keep |= is_empty & list(columns.values())[-1].is_valid().to_numpy()
    if not keep.all():
        columns = {n: column.filter(keep) for n, column in columns.items()}
    return columns, list(feet.values())


def _footers(columns: list[pa.ChunkedArray], filled: np.ndarray) -> dict[int, str]:
    """The longest run of last rows that are sums or notes, with what each says."""
    places = filled[-HEAD:].tolist()
    start = min(places, default=0)
    cells = [column[start:].take(filled[-HEAD:] - start) for column in columns]
    rows = [[tidy(cell) for cell in row] for row in Grid(cells).rows()]
    for first in range(max(len(rows) - MOST_FOOTERS, 0), len(rows)):
        is_apart = first > 0 and places[first] > places[first - 1] + 1
        if are_footers(rows[first:], rows[:first], is_apart):
            return {places[n]: tidy(" ".join(rows[n])) for n in range(first, len(rows))}
    return {}


def _notes(table: pd.DataFrame, sheets: list[str]) -> Iterator[str]:
    if len(sheets) > 1:
        yield f"Only the fullest sheet, {sheets[0]!r}, was read, and not {listed(sheets[1:])}."
    if table.shape[1] == 1:  # With more columns, such a file is refused.
        lines = table.iloc[:, 0].str.count("[\r\n]+")
        if (lines > 0).sum() <= 3 and (lines >= 4).any():
            yield (
                f"Row {lines.argmax() + 1:,} of the data has {lines.max() + 1:,} lines, and counts "
                "as one answer. If they are several, remove the stray quotation marks around them."
            )
    marks = {"Status": "Survey Preview", "DistributionChannel": "preview"}
    previews = max(
        (table[name] == mark).sum() if name in table else 0 for name, mark in marks.items()
    )
    if previews:
        yield f"{previews:,} of the rows are Qualtrics previews. Delete any that should not count."
