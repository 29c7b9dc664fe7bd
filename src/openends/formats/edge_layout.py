"""Which cells of an edge list's lines are the pair and its weight, and whether it has a header."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from openends.errors import Fixable
from openends.formats.gathering import NUMBER
from openends.formats.headings import match_column, words_of

HEAD = 200  # Lines that tell the layout.
WEIGHT_FORM = NUMBER.replace(r"\.", "[.,]")

_WIDEST = 5  # With more cells a line, the first two are unlikely to be the pair.
_SOURCE = r"source|src|from|fan|user|customer|client|person|sender|citing|follower|row|doc(ument)?"
_TARGET = r"target|dst|dest(ination)?|to|cent(re|er)|item|product|movie|recipient|cited|col(umn)?"
_WEIGHT = r"weight|count|rating|score|value|quantity|qty|amount"
_ROLES = [re.compile(rf"({role})( ?(node|vertex))?( ?(id|name))?") for role in (_SOURCE, _TARGET)]


@dataclass(frozen=True)
class EdgeRows:
    cells: pa.ListArray
    lines: NDArray[np.int64]  # Where each row is in the file, from 1.


@dataclass(frozen=True)
class EdgeLayout:
    width: int
    source: int = 0
    target: int = 1
    weight: int | None = None
    header: int = 0  # Its line. Nothing up to there is data.
    has_roles: bool = False  # Whether it names the two sides, as in `user,item`.


def find_layout(path: Path, rows: EdgeRows, columns: Sequence[str] = ()) -> EdgeLayout:
    head = rows.cells[:HEAD].to_pylist()
    width = max(Counter(map(len, head)).items(), key=lambda pair: (pair[0] > 1, pair[1]))[0]
    if width < 2:
        return EdgeLayout(2)
    used = [n for n in range(width) if any(row[n] for row in head if len(row) == width)]
    source, target, *extras = used if len(used) > 1 else range(width)
    whole = [at for at, row in enumerate(head) if len(row) == width and sum(map(bool, row)) > 1]
    if not whole:
        return EdgeLayout(width, source, target)
    top, body = head[whole[0]], [head[at] for at in whole[1:]]
    start = rows.lines[whole[0]]
    if columns:
        source, target, *weights = (top.index(match_column(name, top)) for name in columns)
        return EdgeLayout(width, source, target, weights[0] if weights else None, start)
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
        return EdgeLayout(width, source, target, weight, start, all(roles))
    weight = extras[0] if extras and re.fullmatch(WEIGHT_FORM, top[extras[0]]) else None
    has_title = whole[0] and start > rows.lines[whole[0] - 1] + 1  # An empty line follows it.
    return EdgeLayout(width, source, target, weight, start - 1 if has_title else 0)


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
