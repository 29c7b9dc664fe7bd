"""Texts, tables of categories, pairs and matrices, each as a sparse matrix with names."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from openends import progress
from openends.datasets.bare_tables import NUMBERS, has_index, is_no_number, numbered, read_table
from openends.errors import Fixable
from openends.formats import limits
from openends.formats.arrays import read_array
from openends.formats.edges import looks_like_pairs, read_edges
from openends.formats.gathering import NUMBER
from openends.formats.headings import listed
from openends.hashing.matrix import nonnegative_csr
from openends.survey.intake.columns import named_id
from openends.survey.intake.exports import Export, read_sheet
from openends.survey.intake.groups import REST, group_cells
from openends.survey.intake.numbers import read_numbers
from openends.survey.intake.openness import is_open
from openends.survey.intake.personal import is_personal
from openends.survey.intake.questions import open_questions

MAX_CATEGORIES = 50  # A table of numbers with more different ones holds amounts.


@dataclass(frozen=True)
class NamedMatrix:
    X: sparse.csr_array
    rows: Sequence[str]
    columns: Sequence[str]
    kind: str
    """How the file was read: "texts", "table", "pairs" or "matrix"."""
    texts: Sequence[str] | None = None
    notes: tuple[str, ...] = ()


def read_matrix(
    path: str | Path,
    kind: str | None = None,
    columns: Sequence[str] = (),
    id: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    header: bool | None = None,
) -> NamedMatrix:
    """Read a file as `kind`, or as what it looks like. `columns` and `id` are names in a table."""
    path = Path(path)
    if (X := read_array(path, "X")) is not None:
        limits.check(path, "rows", max(X.shape))
        X = nonnegative_csr(X[:, None] if X.ndim == 1 else X)
        return NamedMatrix(X, numbered(X.shape[0]), numbered(X.shape[1]), "matrix")
    if kind == "pairs" or (
        not (kind or columns or id or sheet) and looks_like_pairs(path, encoding)
    ):
        return _pairs(path, read_edges(path, encoding, columns, sheet))
    export = read_sheet(path, encoding, sheet)
    if header is not None or _is_bare(export):
        export = read_table(path, header, encoding, sheet)
    if export.table.empty:
        raise ValueError(f"{path.name} has a header but no rows. Export it again with its rows.")
    id = export.column(id) if id else named_id(export)
    if kind in (None, "texts") and (open_ones := _open_columns(export, columns, kind == "texts")):
        return _texts(export.unmarked(), open_ones, id)
    chosen = [export.column(name) for name in columns]
    id = id or _name_column(export, chosen)
    cells = export.table[chosen or [name for name in export.table if name != id]]
    rows = _row_names(export, id)
    if kind == "matrix" or (kind is None and _holds_amounts(cells)):
        return _amounts(cells, rows, export.notes)
    return _categories(export, export.unmarked().table[list(cells)], rows, choose=not chosen)


def _is_bare(export: Export) -> bool:
    """Whether numbers stand where the header would, or are parted by spaces."""
    if export.table.shape[1] > 1:
        return all(NUMBERS.fullmatch(t) or is_no_number(t) for t in export.questions.values())
    ends = export.table.iloc[-3:, 0].str.contains(rf"(?:\s+{NUMBER}){{2}}\s*$")
    return bool(len(ends) and ends.all())


def _row_names(export: Export, id: str | None) -> list[str]:
    return export.table[id].tolist() if id else numbered(len(export.table))


def _ones(rows: Any, columns: Any, shape: tuple[int, int], values: Any = 1.0) -> sparse.csr_array:
    return sparse.csr_array((np.broadcast_to(values, len(rows)), (rows, columns)), shape=shape)


def _pairs(path: Path, edges: Iterable[pa.Table]) -> NamedMatrix:
    parts, total = [], 0
    for part in edges:
        parts.append(part)
        limits.check(path, "cells", total := total + 3 * len(part))
    if not total:
        raise ValueError(f"{path.name} holds no pairs. Give two names on each line.")
    table = pa.concat_tables(parts).to_pandas()
    (rows, sources), (columns, targets) = (
        pd.factorize(table[side], sort=True) for side in ("source", "target")
    )
    X = _ones(rows, columns, (len(sources), len(targets)), table["weight"])
    return NamedMatrix(X, sources.tolist(), targets.tolist(), "pairs")


def _open_columns(export: Export, names: Sequence[str], insist: bool) -> list[str]:
    try:
        questions = open_questions(export, names)
    except ValueError:
        if insist:
            raise
        return []
    insist |= len(names or export.table.columns) == 1
    return [c for q in questions if insist or is_open(export, q.columns) for c in q.columns]


def _texts(export: Export, columns: list[str], id: str | None) -> NamedMatrix:
    """Rows × words, without function words, non-answers and words that only one row has."""
    from openends.text import function_words_of, non_answer, words

    progress.report("Counting words")
    boxes = export.table[columns].to_numpy().tolist()
    texts = [" | ".join(filter(None, map(str.strip, row))) for row in boxes]
    said = [[w for box in row if not non_answer(box) for w in words(box)] for row in boxes]
    numbers, vocabulary = pd.factorize(np.array([*chain(*said)], object), sort=True)
    rows = np.repeat(np.arange(len(said)), list(map(len, said)))
    X = _ones(rows, numbers, (len(said), len(vocabulary)))
    empty = function_words_of(texts)
    keep = np.bincount(X.indices, minlength=X.shape[1]) > 1
    keep &= np.array([word not in empty for word in vocabulary], bool)
    notes = (*export.notes, f"Took the words of {listed(columns)}.")
    names = _row_names(export, id)
    return NamedMatrix(X[:, keep], names, vocabulary[keep].tolist(), "texts", texts, notes)


def _name_column(export: Export, chosen: list[str]) -> str | None:
    """The first column in which nearly all cells differ, and are neither amounts nor addresses."""
    for place, (name, cells) in enumerate(export.table.items()):
        if name in chosen or cells.nunique() <= 0.9 * len(cells) or cells.str.contains("@").any():
            continue
        numbers = read_numbers(cells, name)
        is_serial = place == 0 and cells.str.isdigit().all() and (np.diff(numbers) > 0).all()
        is_name = np.isnan(numbers).mean() > 0.5 and (place == 0 or not is_personal(export, name))
        is_index = place == 0 and has_index(export.table)
        if (is_serial or is_name or is_index) and len(export.table.columns) > 1:
            return name
    return None


def _holds_amounts(cells: pd.DataFrame) -> bool:
    """Whether the cells are ticks, counts or weights, and not numbers that stand for categories."""
    values = pd.Series(cells.to_numpy().ravel(), dtype=str).str.strip().value_counts()
    numbers = read_numbers(values.index.where(values.index != "", "0"), "The table")
    if values[np.isnan(numbers)].sum() > 0.02 * values.sum():
        return False
    zeros = values[numbers == 0].sum() / values.sum()
    return bool(np.nanmax(numbers) <= 1 or zeros >= 0.5 or len(values) > MAX_CATEGORIES)


def _amounts(cells: pd.DataFrame, rows: list[str], notes: tuple[str, ...]) -> NamedMatrix:
    columns = []
    for name, column in cells.items():
        numbers = read_numbers(column.where(column.str.strip() != "", "0"), name)
        if (bad := ~((numbers >= 0) & (numbers < np.inf))).any():
            raise Fixable(
                f"Row {bad.argmax() + 1:,} of the data has {column.iloc[bad.argmax()][:40]!r} in "
                f"column {name!r}. A matrix holds numbers of 0 or more; for categories, read "
                "the file as a table.",
                "kind",
                ["table"],
            )
        columns.append(sparse.csr_array(numbers[None]))
    return NamedMatrix(sparse.vstack(columns).T.tocsr(), rows, list(cells), "matrix", notes=notes)


def _categories(export: Export, cells: pd.DataFrame, rows: list[str], choose: bool) -> NamedMatrix:
    """One column for each value, choice in a list or band of numbers. A blank cell sets none."""
    parts, names, skipped = [], [], []
    for name, column in cells.items():
        try:
            groups = group_cells(column.str.normalize("NFC"), name)
        except ValueError:
            if not choose:
                raise
            groups = None
        if groups is None or (choose and is_personal(export, name)):
            skipped.append(name)
            continue
        kept = [place for place, value in enumerate(groups.names) if value != REST]
        parts.append(sparse.csr_array(groups.members[kept]).T)
        names += [f"{name} = {groups.names[place]}" for place in kept]
    if not names:
        raise Fixable("No column holds texts or categories. Name the columns.", "columns", cells)
    note = f"Left out, as personal, empty or too varied: {listed(skipped, 4)}."
    notes = (*export.notes, *[note] * bool(skipped))
    return NamedMatrix(sparse.hstack(parts, "csr", float), rows, names, "table", notes=notes)
