"""Files that say which items are in which clusters."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import filterfalse
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from openends.datasets.bare_tables import name_column, read_table
from openends.errors import Fixable
from openends.formats import limits
from openends.formats.arrays import read_array
from openends.formats.delimited import open_text
from openends.formats.headings import listed
from openends.formats.writing import as_typed
from openends.metrics.covers import as_matrix, from_labels
from openends.missing import is_missing
from openends.survey.intake.columns import named_id
from openends.survey.intake.exports import Export

LABEL_NAMES = (
    r"(?:co.?)?clusters?",
    "codes?",
    "labels?",
    "class(?:es)?",
    "groups?|communit(?:y|ies)",
)
TICKS = {"1", "true", "yes", "x"}
NO_TICKS = {"", "0", "false", "no"}
LINE_SUFFIXES = (".communities", ".cmty", ".cnl")


@dataclass(frozen=True)
class CoverFile:
    name: str
    cover: sparse.csr_array
    ids: pd.Index | None = None
    """Without names, items are known by their order."""
    lists_all: bool = True
    """Whether items in no cluster are listed too."""


def read_cover(
    path: Path,
    column: str | None = None,
    lines: bool = False,
    header: bool | None = None,
    encoding: str | None = None,
) -> CoverFile:
    """Read a column of labels joined by ; or |, columns of 0 and 1, or one cluster a line.

    Rows with the same ID are one item.
    """
    if (array := read_array(path, "Y")) is not None:
        return CoverFile(path.name, as_matrix(array, path.name))
    if lines or path.suffix.lower() in LINE_SUFFIXES:
        return _read_lines(path, encoding)
    export = read_table(path, header, encoding, None)
    table = export.table
    if "question" in table and table["question"].nunique() > 1:
        raise ValueError(f"{path.name} holds several questions. Measure agreement on it instead.")
    column = export.column(column) if column else _label_column(export)
    id = name_column(export)
    id = id if id == table.columns[0] or id == named_id(export) else None  # Not a label column.
    if not id and table.shape[1] == 2 and not _are_ticks(table):
        id = next(name for name in table if name != column) if column else table.columns[0]
    if id and (id == column or id == "row" or _is_prose(table[id])):
        table, id = table if id == column else table.drop(columns=id), None
    cells = table[[column] if column else [name for name in table if name != id]]
    cells = cells.apply(_key)
    if cells.shape[1] == 1:
        cover = _labels(cells.iloc[:, 0])
    elif _are_ticks(cells):
        ticks = [value for value in _values(cells) if _plain(value) in TICKS]
        cover = sparse.csr_array(cells.isin(ticks).to_numpy())
    else:
        raise Fixable(
            f"It is not clear which of {listed(cells)} holds the clusters in {path.name}. Name "
            "that column, or say that each line is a cluster.",
            "column",
            cells,
        )
    if not id:
        return CoverFile(path.name, cover)
    return _by_id(path, cover, pd.Index(_key(table[id].map(as_typed))))


def align(truth: CoverFile, found: CoverFile, n_items: int | None) -> tuple[Any, Any, list[str]]:
    """Both covers over the same items, by ID if both have IDs. Also returns notes for the user."""
    files = [truth, found]
    for side, (own, other) in enumerate((files, files[::-1])):
        if own.ids is None and other.ids is not None and not other.lists_all:
            own = CoverFile(own.name, own.cover, pd.RangeIndex(own.cover.shape[0]).astype(str))
            if not other.ids.isin(own.ids).all():
                raise ValueError(
                    f"{own.name} has no IDs, so {other.name} must number its rows from 0."
                )
            files[side] = own
    truth, found = files
    if truth.ids is None or found.ids is None:
        sizes = [file.cover.shape[0] for file in files]
        if sizes[0] != sizes[1]:
            raise ValueError(
                f"{truth.name} has {sizes[0]:,} items and {found.name} has {sizes[1]:,}. "
                "Give both an id column, or the same rows."
            )
        ids, places = pd.RangeIndex(sizes[0]), [np.arange(sizes[0])] * 2
        notes = ["Items were matched by row order."]
    else:
        numbers, ids = truth.ids.append(found.ids).factorize()
        if len(ids) == len(truth.ids) + len(found.ids) and len(truth.ids) and len(found.ids):
            raise ValueError(
                f"{truth.name} and {found.name} have no ID in common. Check the files."
            )
        places = np.split(numbers, [len(truth.ids)])
        notes = [
            f"{file.name} lacks {len(ids) - len(at):,} of the items, which count as in no cluster."
            for file, at in zip(files, places, strict=True)
            if file.lists_all and len(at) < len(ids)
        ]
    if n_items is not None and n_items < len(ids):
        raise Fixable(f"The files name {len(ids):,} items, more than {n_items:,}.", "items")
    first, second = (
        _gather(file.cover, at, n_items or len(ids)) for file, at in zip(files, places, strict=True)
    )
    return first, second, notes


def joined(cover: Any) -> pd.Series:
    """Each item's clusters as `read_cover` reads them: numbers from 1, joined by `;`."""
    cover = sparse.csr_array(cover).sorted_indices()
    lists = pa.ListArray.from_arrays(cover.indptr, pa.array(cover.indices + 1).cast(pa.string()))
    return pc.binary_join(lists, ";").to_pandas()


def _read_lines(path: Path, encoding: str | None) -> CoverFile:
    """One cluster a line. The items stay in Arrow, as there may be many millions."""
    items, sizes = [], [np.zeros(1, np.int32)]
    with open_text(path, encoding) as file:
        while block := file.readlines(2**20):
            lines = pc.replace_substring_regex(pa.array(block), "[,;\ufeff]", " ")
            words = pc.utf8_split_whitespace(lines)
            is_item = pc.not_equal(words.values, "")
            items.append(words.values.filter(is_item))
            sizes.append(np.bincount(words.value_parent_indices().filter(is_item)).astype(np.int32))
            limits.check(path, "rows", sum(map(len, sizes)) - 1)
            limits.check(path, "cells", sum(map(len, items)))
    names = pa.chunked_array(items, pa.string()).dictionary_encode().combine_chunks()
    del items
    starts = np.unique(np.concatenate(sizes).cumsum(dtype=np.int32))  # Without the empty lines.
    parts = np.ones(len(names), bool), names.indices.to_numpy(), starts
    cover = sparse.csc_array(parts, shape=(len(names.dictionary), len(starts) - 1))
    return _by_id(path, cover, pd.Index(_key(names.dictionary.to_pandas())), lists_all=False)


def _label_column(export: Export) -> str | None:
    named = (n for p in LABEL_NAMES for n in export.table if re.fullmatch(p, n.casefold()))
    return next(named, None)


def _key(cells: pd.Series) -> pd.Series:
    if cells.str.isascii().all():  # The same result, without a Python string for each cell.
        return cells.str.strip().str.lower()
    return cells.str.normalize("NFKC").str.strip().str.casefold()


def _is_prose(cells: pd.Series) -> bool:
    """Two people may say the same, so what they said cannot name them."""
    named = str(cells.name).casefold() in ("answer", "comment", "response", "text")
    return named or cells.head(100).str.count(" ").mean() > 3


def _are_ticks(cells: pd.DataFrame) -> bool:
    return all(_plain(value) in TICKS | NO_TICKS for value in _values(cells))


def _values(cells: pd.DataFrame) -> set[str]:
    return {value for name in cells for value in cells[name].unique()}


def _plain(label: str) -> str:
    """A label without quotation marks, and a whole number as such: NumPy saves 1.000e+00."""
    label = label.strip().strip("'\"").casefold()
    is_whole = re.fullmatch(r"-?\d+\.(?:0|\d+e\+\d+)", label) and float(label).is_integer()
    return str(int(float(label))) if is_whole else label


def _labels(cells: pd.Series) -> sparse.csr_array:
    """A label may have a comma, so commas join only whole numbers and Python's lists."""
    rows, values = pd.factorize(cells)
    if all(re.fullmatch(r"\[.*\]|\{.*\}|set\(\)|", value, re.DOTALL) for value in values):
        item = r"""'[^']*'|"[^"]*"|[^\s,]+"""
        lists = (re.findall(item, value.removeprefix("set")[1:-1]) for value in values)
    else:
        marks = "[;|,]" if all(re.fullmatch(r"[-\d\s,;|]*", value) for value in values) else "[;|]"
        lists = (re.split(marks, value) for value in values)
    parts = (set(map(_plain, labels)) - {"-1"} for labels in lists)
    return from_labels(sorted(filterfalse(is_missing, labels)) for labels in parts)[rows]


def _by_id(path: Path, cover: sparse.csr_array, ids: pd.Index, lists_all: bool = True) -> CoverFile:
    if (ids == "").any():
        raise ValueError(f"Row {(ids == '').argmax() + 1:,} of {path.name}'s data has no ID.")
    # A column of whole numbers that once had a gap is saved as 7.0.
    places, distinct = pd.factorize(ids.str.replace(r"^(\d+)\.0$", r"\1", regex=True))
    return CoverFile(path.name, _gather(cover, places, len(distinct)), distinct, lists_all)


def _gather(cover: sparse.csr_array, places: Any, n: int) -> sparse.csr_array:
    """Move each row to its place among `n`, uniting those that meet."""
    rows, columns = cover.nonzero()
    places = places.astype(np.int32)
    return sparse.csr_array(
        (np.ones(len(rows), bool), (places[rows], columns)), (n, cover.shape[1])
    )
