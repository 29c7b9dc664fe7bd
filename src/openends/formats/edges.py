"""Lists of pairs, such as a graph's edges or users and their items, read a block at a time."""

from __future__ import annotations

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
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
from openends.formats.gathering import NUMBER
from openends.formats.headings import match_column, words_of
from openends.formats.matrix_market import is_matrix_market, read_matrix_market

MAX_BYTES = 2**36
MAX_LINE = 10_000  # Characters.

_BLOCK = 2**22  # Characters read at a time.
_HEAD = 200  # Lines that tell the layout.
_WIDEST = 5  # With more cells a line, the first two are unlikely to be the pair.
_DETECTED = 2**26  # A larger file is taken for UTF-8, as detection would have to hold all of it.
_COMMENT = r'^(?:%|#+(?:[\s,;]|$)|"?sep=.?"?$|[\s,;|"]*$)'
_NUMBER = NUMBER.replace(r"\.", "[.,]")
_SOURCE = r"source|src|from|fan|user|customer|client|person|sender|citing|follower|row|doc(ument)?"
_TARGET = r"target|dst|dest(ination)?|to|cent(re|er)|item|product|movie|recipient|cited|col(umn)?"
_WEIGHT = r"weight|count|rating|score|value|quantity|qty|amount"
_ROLES = [re.compile(rf"({role})( ?(node|vertex))?( ?(id|name))?") for role in (_SOURCE, _TARGET)]


@dataclass(frozen=True)
class _Rows:
    cells: pa.ListArray
    lines: NDArray[np.int64]  # Where each row is in the file, from 1.


@dataclass(frozen=True)
class _Layout:
    width: int
    source: int = 0
    target: int = 1
    weight: int | None = None
    header: int = 0  # Its line. Nothing up to there is data.
    has_roles: bool = False  # Whether it names the two sides, as in `user,item`.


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
        layout = _layout(path, first, columns)
        yield from (_edges(path, rows, layout) for rows in chain([first], blocks))


def looks_like_pairs(path: Path, encoding: str | None = None) -> bool:
    """Whether a file is headed as pairs, or starts as two columns of names that recur."""
    try:
        rows = next(_blocks(path, encoding), None)
        if rows is None or not 2 <= (layout := _layout(path, rows)).width <= 4:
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
    numeric = rf"^(?:[^\pL]*|{_NUMBER})$"
    return layout.has_roles or (
        all(pc.mean(pc.match_substring_regex(extra, numeric)).as_py() > 0.9 for extra in extras)
        and all(len(side.unique()) < 0.9 * len(side) for side in names)
        and pc.mean(pc.equal(names[1], "")).as_py() < 0.1
    )


def _is_large(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 2**31


def _blocks(path: Path, encoding: str | None, sheet: str | None = None) -> Iterator[_Rows]:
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
                separator = separator or sniff(lines[:_HEAD].to_pylist()) or " "
                yield _split(path, lines, numbers[keep], separator, '"' in text)


def _table_blocks(path: Path, sheet: str | None) -> Iterator[_Rows]:
    grid = read_grid(path, sheet=sheet)
    rows = [grid.names or [], *grid.rows()]
    numbers = np.flatnonzero([bool("".join(row).strip()) for row in rows])
    if len(numbers):
        cells = pa.array(rows, pa.list_(pa.string())).take(numbers)
        yield _Rows(_trimmed(cells), numbers + bool(grid.names))


def _split(
    path: Path, lines: pa.Array, numbers: NDArray[np.int64], separator: str, has_quotes: bool
) -> _Rows:
    if not has_quotes:
        if separator == " ":
            return _Rows(pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines)), numbers)
        return _Rows(_trimmed(pc.split_pattern(lines, separator)), numbers)
    rows: list[list[str]] = []
    for text, number in zip(lines.to_pylist(), numbers, strict=True):
        if separator == " ":
            text = text.replace("\t", " ").strip()
        try:
            rows += csv.reader([text], delimiter=separator, skipinitialspace=True, strict=True)
        except csv.Error as error:
            raise _malformed(path, number, "has a stray quotation mark", "Remove it") from error
    return _Rows(_trimmed(pa.array(rows, pa.list_(pa.string()))), numbers)


def _trimmed(cells: pa.ListArray) -> pa.ListArray:
    return pa.ListArray.from_arrays(cells.offsets, pc.utf8_trim_whitespace(cells.values))


def _layout(path: Path, rows: _Rows, columns: Sequence[str] = ()) -> _Layout:
    head = rows.cells[:_HEAD].to_pylist()
    width = max(Counter(map(len, head)).items(), key=lambda pair: (pair[0] > 1, pair[1]))[0]
    if width < 2:
        return _Layout(2)
    used = [n for n in range(width) if any(row[n] for row in head if len(row) == width)]
    source, target, *extras = used if len(used) > 1 else range(width)
    whole = [at for at, row in enumerate(head) if len(row) == width and sum(map(bool, row)) > 1]
    if not whole:
        return _Layout(width, source, target)
    top, body = head[whole[0]], [head[at] for at in whole[1:]]
    start = rows.lines[whole[0]]
    if columns:
        source, target, *weights = (top.index(match_column(name, top)) for name in columns)
        return _Layout(width, source, target, weights[0] if weights else None, start)
    names = [words_of(cell) for cell in top]
    roles = [[n for n, name in enumerate(names) if role.fullmatch(name)] for role in _ROLES]
    if len(used) > _WIDEST and not all(roles):
        raise Fixable(
            f"Line {start:,} of {path.name} has {len(used):,} cells, so it is no plain pair. Save "
            "a matrix of links as Matrix Market, or name the pair's two columns.",
            "columns",
            top,
        )
    if has_index := bool(extras) and not top[source] and all(top[n] for n in used[1:]):
        source, target, *extras = used[1:]
    is_header = (
        all(roles)
        or has_index
        or _are_twins(names[source], names[target], [words_of(row[source]) for row in body])
        or _stands_out(top, body, [source, target])
        or any(_stands_out(top, body, [n]) for n in extras)
    )
    if all(roles):
        source, target = roles[0][0], roles[1][0]
    if is_header:
        weights = [n for n in used if re.fullmatch(_WEIGHT, names[n]) and n not in (source, target)]
        weight = weights[0] if weights else None
        return _Layout(width, source, target, weight, start, all(roles))
    weight = extras[0] if extras and re.fullmatch(_NUMBER, top[extras[0]]) else None
    has_title = whole[0] and start > rows.lines[whole[0] - 1] + 1  # An empty line follows it.
    return _Layout(width, source, target, weight, start - 1 if has_title else 0)


def _are_twins(first: str, second: str, below: list[str]) -> bool:
    """Whether two names are such as `person 1` and `person 2`, and the names below them are not."""
    twins = re.fullmatch(r"(\D{2,}?) ?(1,\1 ?2|a,\1 ?b|,\1)", f"{first},{second}")
    return bool(twins and not any(name.startswith(twins[1]) for name in below))


def _stands_out(top: list[str], body: list[list[str]], places: list[int]) -> bool:
    """Whether the top row has no number where all other rows have one, as in `17` or `u17`."""
    numbered = re.compile(r"\d").search
    return bool(body) and all(
        (not numbered(top[n]) and all(numbered(row[n]) for row in body))
        or (not top[n].isdigit() and all(row[n].isdigit() for row in body))
        for n in places
    )


def _edges(path: Path, rows: _Rows, layout: _Layout) -> pa.Table:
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
        text = pc.if_else(pc.match_substring_regex(text, f"^{_NUMBER}$"), text, "nan")
        weights = pc.replace_substring(text, ",", ".").cast(pa.float64()).to_numpy()
        if (bad := ~((weights >= 0) & (weights < np.inf))).any():
            at = bad.argmax()
            kind = "negative" if weights[at] < 0 else "not a number"
            problem = f"has the weight {cells[at][layout.weight].as_py()[:40]!r}, which is {kind}"
            raise _malformed(path, lines[at], problem, "Weights must be 0 or more")
    return pa.table([*names, weights], ["source", "target", "weight"]).filter(weights > 0)


def _malformed(path: Path, line: int, problem: str, advice: str) -> ValueError:
    return ValueError(f"Line {line:,} of {path.name} {problem}. {advice}.")
