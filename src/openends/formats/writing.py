"""CSV that a spreadsheet will not run."""

from __future__ import annotations

import codecs
import os
from collections.abc import Iterable

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from openends.files import atomic

FORMULA = r"^(?:[\t\r]|\s*[=+\-@])"
SIGNS = "=+-@\t\r\n\f "
"""What a formula can start with. Only such cells are tried with the slower expression."""
PLAIN_NUMBER = r"^-\d+(?:[.,]\d+)?$"


def write_csv(frames: pd.DataFrame | Iterable[pd.DataFrame], path: str | os.PathLike[str]) -> None:
    """Write a table, or its parts in turn, as UTF-8 with a byte-order mark.

    Text that a spreadsheet would run as a formula gets an apostrophe in front.
    """
    with atomic(path) as draft, draft.open("wb") as file:
        file.write(codecs.BOM_UTF8)
        for part, frame in enumerate([frames] if isinstance(frames, pd.DataFrame) else frames):
            names = _defuse(pa.array(map(str, frame.columns), pa.string())).to_pylist()
            columns = [_defuse(pa.array(column)) for _, column in frame.items()]
            options = pyarrow.csv.WriteOptions(include_header=part == 0, batch_size=16_384)
            pyarrow.csv.write_csv(pa.table(columns, names), file, options)


def as_typed(cell: str) -> str:
    """A cell without the apostrophe that `write_csv` put before it."""
    is_defused = cell[:1] == "'" and cell[1:].lstrip(" \n").startswith(tuple("=+-@\t\r"))
    return cell[1:] if is_defused else cell


def _defuse(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if column.type not in (pa.string(), pa.large_string()):
        return column
    firsts = pc.binary_slice(column.cast(pa.large_binary()), 0, 1)
    suspects = pc.is_in(firsts, pa.array([sign.encode() for sign in SIGNS], pa.large_binary()))
    if not pc.any(suspects).as_py():
        return column
    texts = column.filter(suspects)
    runs = pc.and_not(*(pc.match_substring_regex(texts, p) for p in (FORMULA, PLAIN_NUMBER)))
    texts = pc.if_else(runs, pc.binary_replace_slice(texts, 0, 0, "'"), texts)
    return pc.replace_with_mask(column, suspects, texts)
