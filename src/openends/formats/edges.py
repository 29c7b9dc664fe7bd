"""Lists of pairs, such as a graph's edges or users and their items, read a block at a time."""

from __future__ import annotations

import csv
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from openends import progress
from openends.errors import Fixable
from openends.formats.cells import first_bytes, read_grid
from openends.formats.delimited import open_text, sniff
from openends.formats.edge_layout import HEAD, WEIGHT_FORM, EdgeLayout, EdgeRows, find_layout
from openends.formats.matrix_market import is_matrix_market, read_matrix_market

MAX_BYTES = 2**36
MAX_LINE = 10_000  # Characters.

_BLOCK = 2**22  # Characters read at a time.
_DETECTED = 2**26  # A larger file is taken for UTF-8, as detection would have to hold all of it.
_COMMENT = r'^(?:%|#+(?:[\s,;]|$)|"?sep=.?"?$|[\s,;|"]*$)'


def read_edges(
    path: str | Path,
    encoding: str | None = None,
    columns: Sequence[str] = (),
    sheet: str | None = None,
) -> Iterator[pa.Table]:
    """Yield tables of `source` and `target`, as text, and `weight`. A weight of 0 is no edge.

    Cells are parted by tabs, semicolons, commas, bars or spaces. Comments, empty lines and a
    header are skipped. Workbooks, Parquet and Matrix Market files are read too. `columns` are
    the header's names for the two sides, and maybe for the weight.
    """
    path = Path(path)
    if len(columns) not in (0, 2, 3):
        raise Fixable("Name one column for each side of a pair, and maybe a weight.", "columns")
    if not _is_large(path) and is_matrix_market(path):
        X = read_matrix_market(path).tocoo()
        names = (pa.array(numbers + 1).cast(pa.string()) for numbers in X.coords)
        yield pa.table([*names, X.data], ["source", "target", "weight"])
        return
    blocks = _blocks(path, encoding, sheet)
    if first := next(blocks, None):
        layout = find_layout(path, first, columns)
        yield from (_edges(path, rows, layout) for rows in chain([first], blocks))


def looks_like_pairs(path: Path, encoding: str | None = None) -> bool:
    """Whether a file is headed as pairs, or starts as two columns of names that recur."""
    try:
        rows = next(_blocks(path, encoding), None)
        if rows is None or not 2 <= (layout := find_layout(path, rows)).width <= 4:
            return False
    except ValueError:
        return False
    data = rows.cells.filter(rows.lines > layout.header)
    whole = data.filter(pc.equal(pc.list_value_length(data), layout.width))
    if len(whole) < max(0.8 * len(data), 1):
        return False
    columns = [pc.list_element(whole, place) for place in range(layout.width)]
    names = [columns[layout.source], columns[layout.target]]
    extras = [c for place, c in enumerate(columns) if place not in (layout.source, layout.target)]
    if any(pc.mean(pc.count_substring(side.unique(), " ")).as_py() >= 4 for side in columns):
        return False  # Somebody wrote sentences.
    numeric = rf"^(?:[^\pL]*|{WEIGHT_FORM})$"
    return layout.has_roles or (
        all(pc.mean(pc.match_substring_regex(extra, numeric)).as_py() > 0.9 for extra in extras)
        and all(len(side.unique()) < 0.9 * len(side) for side in names)
        and pc.mean(pc.equal(names[1], "")).as_py() < 0.1
    )


def _is_large(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 2**31


def _blocks(path: Path, encoding: str | None, sheet: str | None = None) -> Iterator[EdgeRows]:
    start = b"" if _is_large(path) else first_bytes(path)
    if (size := path.stat().st_size) > MAX_BYTES:
        raise ValueError(f"{path.name} is past the limit of {MAX_BYTES:,} bytes. Split the graph.")
    if start.startswith(b"\x1f\x8b"):
        raise ValueError(f"{path.name} is compressed. Unpack it first, with gunzip.")
    if start.startswith((b"PAR1", b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        yield from _table_blocks(path, sheet)
        return
    separator, done, line = None, 0, 1
    with open_text(path, encoding or ("utf-8" if size > _DETECTED else None)) as file:
        while text := file.read(_BLOCK):
            progress.report(f"Reading {path.name}", min(done, size), size)
            text += file.readline(MAX_LINE + 2)
            if "\0" in text:
                raise UnicodeError
            done += len(text)
            text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\ufeff", "")
            text = unicodedata.normalize("NFC", text)
            lines = pc.split_pattern(pa.array([text.removesuffix("\n")]), "\n").values
            numbers, line = np.arange(line, line + len(lines)), line + len(lines)
            if (long := pc.utf8_length(lines).to_numpy() > MAX_LINE).any():
                problem = f"is past the limit of {MAX_LINE:,} characters"
                raise _malformed(path, numbers[long.argmax()], problem, "Put one pair on each line")
            keep = ~pc.match_substring_regex(lines, _COMMENT).to_numpy(zero_copy_only=False)
            if keep.any():
                lines = lines.filter(keep)
                if "{" in text:  # NetworkX ends each line with the edge's attributes.
                    lines = pc.replace_substring_regex(lines, r"\s+\{.*\}\s*$", "")
                separator = separator or sniff(lines[:HEAD].to_pylist()) or " "
                yield _split(path, lines, numbers[keep], separator, '"' in text)


def _table_blocks(path: Path, sheet: str | None) -> Iterator[EdgeRows]:
    grid = read_grid(path, sheet=sheet)
    rows = [grid.names or [], *grid.rows()]
    numbers = np.flatnonzero([bool("".join(row).strip()) for row in rows])
    if len(numbers):
        cells = pa.array(rows, pa.list_(pa.string())).take(numbers)
        yield EdgeRows(_trimmed(cells), numbers + bool(grid.names))


def _split(
    path: Path, lines: pa.Array, numbers: NDArray[np.int64], separator: str, has_quotes: bool
) -> EdgeRows:
    if not has_quotes:
        if separator == " ":
            return EdgeRows(pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines)), numbers)
        return EdgeRows(_trimmed(pc.split_pattern(lines, separator)), numbers)
    rows: list[list[str]] = []
    for text, number in zip(lines.to_pylist(), numbers, strict=True):
        if separator == " ":
            text = text.replace("\t", " ").strip()
        try:
            rows += csv.reader([text], delimiter=separator, skipinitialspace=True, strict=True)
        except csv.Error as error:
            raise _malformed(path, number, "has a stray quotation mark", "Remove it") from error
    return EdgeRows(_trimmed(pa.array(rows, pa.list_(pa.string()))), numbers)


def _trimmed(cells: pa.ListArray) -> pa.ListArray:
    return pa.ListArray.from_arrays(cells.offsets, pc.utf8_trim_whitespace(cells.values))


def _edges(path: Path, rows: EdgeRows, layout: EdgeLayout) -> pa.Table:
    cells, lines = rows.cells, rows.lines
    widths = pc.list_value_length(cells).to_numpy()
    keep = lines > layout.header
    for at in np.flatnonzero(keep & (widths != layout.width)):
        row = cells[at].as_py()
        needed = max(layout.target, layout.source, layout.weight or 0) + 1
        if not any(row) or row[0].startswith("#"):  # With the right cells, it would be a hashtag.
            keep[at] = False
        elif any(row[layout.width :]) or len(row) < needed:
            problem = f"has {len(row)} of the {layout.width} cells that a line needs here"
            advice = (
                "Give one pair a line, and put quotation marks around names that hold the separator"
            )
            raise _malformed(path, lines[at], problem, advice)
    if not keep.all():
        cells, lines = cells.filter(keep), lines[keep]
    names = [pc.list_element(cells, place) for place in (layout.source, layout.target)]
    for side in names:
        if (at := pc.index(side, "").as_py()) >= 0:
            raise _malformed(path, lines[at], "lacks a name", "Fill it in or remove the line")
    weights = np.ones(len(lines))
    if layout.weight is not None:
        text = pc.list_element(cells, layout.weight)
        text = pc.if_else(pc.equal(text, ""), "1", text)
        text = pc.if_else(pc.match_substring_regex(text, f"^{WEIGHT_FORM}$"), text, "nan")
        weights = pc.replace_substring(text, ",", ".").cast(pa.float64()).to_numpy()
        if (bad := ~((weights >= 0) & (weights < np.inf))).any():
            at = bad.argmax()
            kind = "negative" if weights[at] < 0 else "not a number"
            problem = f"has the weight {cells[at][layout.weight].as_py()[:40]!r}, which is {kind}"
            raise _malformed(path, lines[at], problem, "Weights must be 0 or more")
    return pa.table([*names, weights], ["source", "target", "weight"]).filter(weights > 0)


def _malformed(path: Path, line: int, problem: str, advice: str) -> ValueError:
    return ValueError(f"Line {line:,} of {path.name} {problem}. {advice}.")
