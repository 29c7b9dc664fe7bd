"""A column of a hand-over file, with what formats other than CSV want to know about it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import pandas as pd

EXACT_NUMBER = r"0|-?[1-9]\d{0,14}|-?(?:0|[1-9]\d{0,5})\.\d{1,9}|"
"""Cells that lose nothing as numbers, unlike 007 or a number of 16 digits."""


@dataclass(frozen=True)
class DataColumn:
    name: str
    values: pd.Series
    label: str = ""
    variable: str = ""
    """A short name, for formats that need one."""
    meanings: dict[int, str] = field(default_factory=dict)
    member_of: tuple[str, str, str] | None = None
    """The multiple-response set that it is in: layout, short name and question."""
    verbatim: bool = False
    """An answer or an ID, which stays text even if it looks like a number."""
    is_weight: bool = False

    def typed(self) -> DataColumn:
        """The column as numbers, if all of its cells are, for formats that tell the two apart."""
        cells = self.values
        if self.verbatim or cells.dtype != "str" or not (cells != "").any():
            return self
        if not all(part.str.fullmatch(EXACT_NUMBER).all() for part in (cells[:50], cells)):
            return self
        return replace(self, values=cells.where(cells != "").astype(float))

    def pieces(self, most: int, encoding: str) -> list[DataColumn]:
        """Text of over `most` bytes goes on in further columns, so that none is cut off."""
        cells = self.values
        if cells.dtype != "str":
            return [self]
        heads, tails = {}, {}
        for row, text in cells[cells.str.len() > most // 4].items():
            if (head := text.encode(encoding)[:most].decode(encoding, "ignore")) != text:
                heads[row] = head.rstrip(" ") or head  # SPSS drops the spaces that end a text.
                tails[row] = text[len(heads[row]) :]
        if not heads:
            return [self]
        first = pd.Series(heads, dtype=str).reindex(cells.index).fillna(cells)
        more = pd.Series(tails, dtype=str).reindex(cells.index, fill_value="")
        name = self.name.removesuffix(" (continued)") + " (continued)"
        rest = DataColumn(name, more, name, verbatim=True)
        return [replace(self, values=first), *rest.pieces(most, encoding)]
