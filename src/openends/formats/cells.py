"""Any table file as a grid of text, exactly as typed."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from openends.errors import Fixable
from openends.formats import limits
from openends.formats.delimited import is_list, text_columns
from openends.formats.gathering import TEXT, as_text, column_as_text, gather

NOT_A_TABLE = re.compile(
    rb'(?:\xef\xbb\xbf)?\s*(?:<(?:\?xml|!doctype|html|table)|\[?\s*\{\s*")', re.IGNORECASE
)
"""Some survey tools save a web page under the name of a workbook."""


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


def read_rows(
    path: str | PathLike[str],
    encoding: str | None = None,
    sheet: str | None = None,
    prefer: str = "",
) -> list[list[str]]:
    """Every row of a table that is not empty, headers included, as equally long lists of text."""
    grid = read_grid(Path(path), encoding, sheet, prefer)
    rows = [grid.names, *grid.rows()] if grid.names else grid.rows()
    return [row for row in rows if "".join(row).strip()]


def read_grid(
    path: Path, encoding: str | None = None, sheet: str | None = None, prefer: str = ""
) -> Grid:
    """Read CSV, TSV, plain lines, a workbook, SPSS or Parquet. The content tells which."""
    start = first_bytes(path)
    if start.startswith(b"PAR1"):
        grid = _read_parquet(path)
    elif (is_portable := b"SPSSPORT" in start[456:]) or start.startswith((b"$FL2", b"$FL3")):
        grid = _read_spss(path, encoding, is_portable)
    elif start.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        from openends.formats.workbooks import sheet_rows

        rows, sheets = sheet_rows(path, sheet, prefer)
        grid = Grid(gather(path, rows), sheets=sheets)
    elif NOT_A_TABLE.match(start):
        raise ValueError(
            f"{path.name} holds HTML, XML or JSON, whatever its name says. "
            "Open it in a spreadsheet and save it as CSV or XLSX."
        )
    else:
        columns = text_columns(path, encoding)
        grid = Grid(columns, is_list=len(columns) == 1 and is_list(path))
    for column in grid.columns:
        if (pc.max(pc.binary_length(column)).as_py() or 0) > 10_000:
            limits.check(path, "characters in a cell", pc.max(pc.utf8_length(column)).as_py())
    return grid


def first_bytes(path: Path) -> bytes:
    """The start of a file that exists and is within the size limit."""
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Name a file in it.")
    if not path.exists():
        raise FileNotFoundError(f"There is no file {path}. Check the name and the folder.")
    if not path.is_file():
        raise OSError(f"{path} is a pipe or a device. Save its content to a file first.")
    limits.check(path, "bytes", path.stat().st_size)
    with path.open("rb") as file:
        return file.read(512)


def _read_parquet(path: Path) -> Grid:
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path) as file:
            about = file.metadata
            limits.check_shape(path, about.num_rows, about.num_columns)
            groups = map(about.row_group, range(about.num_row_groups))
            limits.check(path, "bytes when unpacked", sum(one.total_byte_size for one in groups))
            batches, size = [], 0
            for batch in file.iter_batches(1024):  # Repeated text grows far past its stated size.
                batches.append(batch)
                limits.check(path, "bytes when unpacked", size := size + batch.nbytes)
            table = pa.Table.from_batches(batches, file.schema_arrow)
        return Grid(list(map(column_as_text, table.columns)), table.column_names)
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"{path.name} is a damaged Parquet file. Export it again.") from error


def _read_spss(path: Path, encoding: str | None, is_portable: bool) -> Grid:
    """Values that the file marks as missing are blank. Others are shown by their labels."""
    import pyreadstat

    read: Any = (
        pyreadstat.read_por if is_portable else partial(pyreadstat.read_sav, encoding=encoding)
    )
    try:
        _, about = read(path, metadataonly=True)
        limits.check_shape(path, about.number_rows or 0, about.number_columns or 0)
        values, about = read(path, output_format="dict")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise Fixable(
            f"{path.name} is not an SPSS file that can be read ({error}). "
            "Export it again, or name its encoding.",
            "encoding",
        ) from error
    columns = [
        _labelled(values.pop(name), about.variable_value_labels.get(name, {}))
        for name in about.column_names
    ]
    numeric = (name for name, kind in about.readstat_variable_types.items() if kind != "string")
    texts = {name: text for name, text in about.column_names_to_labels.items() if text}
    return Grid(columns, about.column_names, texts, frozenset(numeric))


def _labelled(cells: list[Any], labels: dict[Any, str]) -> pa.ChunkedArray:
    encoded = pa.array(cells, from_pandas=True).dictionary_encode()
    values = encoded.dictionary.to_pylist()
    labels = {value: _numbered(value, label) for value, label in labels.items()}
    texts = pa.array([as_text(labels.get(value, value)) for value in values], TEXT)
    return pa.chunked_array([texts.take(encoded.indices).fill_null("")])


def _numbered(value: object, label: str) -> str:
    """A value keeps its number, which orders it, serves as a score and goes back to SPSS."""
    number = as_text(value)
    if isinstance(value, str) or label == number:
        return label
    return f"{number} = " + re.sub(rf"^{re.escape(number)} ?[-–=:.)] ?(?=[^\d ])", "", label)
