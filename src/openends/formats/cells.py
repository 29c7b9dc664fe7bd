"""Any table file as a grid of text, exactly as typed."""

from __future__ import annotations

import re
from os import PathLike
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from openends.formats import limits
from openends.formats.archives import is_archive, unpacked
from openends.formats.delimited import is_list, text_columns
from openends.formats.gathering import Grid, column_as_text, gather
from openends.formats.statistical import read_statistical, statistical_kind

NOT_A_TABLE = re.compile(
    rb'(?:\xef\xbb\xbf)?\s*(?:<(?:\?xml|!doctype|html|table|svg)|%PDF-|\[?\s*\{\s*")', re.IGNORECASE
)
"""Some survey tools save a web page under the name of a workbook."""


def read_rows(path: str | PathLike[str]) -> list[list[str]]:
    """Every row of a table that is not empty, headers included, as equally long lists of text."""
    grid = read_grid(Path(path))
    return [row for row in (grid.names or [], *grid.rows()) if "".join(row).strip()]


def read_grid(
    path: Path, encoding: str | None = None, sheet: str | None = None, prefer: str = ""
) -> Grid:
    """Read CSV, TSV, plain lines, a workbook, SPSS, Stata or Parquet, also from a zip.

    The content tells which. `sheet` names a workbook's sheet, or a zip's file.
    """
    if first_bytes(path).startswith(b"PK") and is_archive(path):
        with unpacked(path, sheet) as (table, sheet):
            return _read_table(table, encoding, sheet, prefer)
    return _read_table(path, encoding, sheet, prefer)


def _read_table(path: Path, encoding: str | None, sheet: str | None, prefer: str) -> Grid:
    start = first_bytes(path)
    if start.startswith(b"PAR1"):
        grid = _read_parquet(path)
    elif kind := statistical_kind(start):
        grid = read_statistical(path, kind, encoding)
    elif start.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        from openends.formats.workbooks import sheet_rows

        rows, sheets = sheet_rows(path, sheet, prefer)
        grid = Grid(gather(path, rows), sheets=sheets)
    elif NOT_A_TABLE.match(start):
        raise ValueError(
            f"{path.name} holds HTML, XML, JSON or PDF, and no table, whatever its name says. "
            "Export or save the responses as CSV or XLSX."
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
