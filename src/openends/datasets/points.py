"""Tables of numbers and matrices of dissimilarities, with or without names."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from scipy import linalg, sparse

from openends.datasets.bare_tables import name_column, numbered, read_table
from openends.errors import Fixable
from openends.formats.arrays import read_array
from openends.formats.headings import listed
from openends.survey.intake.numbers import read_numbers, read_weights


@dataclass(frozen=True)
class Numbers:
    X: Any
    ids: list[str]
    columns: list[str]
    weights: NDArray | None = None
    notes: tuple[str, ...] = ()
    named: bool = False
    """Whether `ids` come from the file. If not, they count the rows from 1."""

    def under(self, metric: str | None) -> tuple[Numbers, str]:
        """These numbers, ready for a metric, and that metric. Without one, they suggest it."""
        metric = (metric or ("precomputed" if self._is_dissimilarity() else "euclidean")).lower()
        ready = self._as_dissimilarity() if metric == "precomputed" else self
        ready._check_complete()
        return ready, metric

    def _is_dissimilarity(self) -> bool:
        """Whether this is square, with a zero diagonal or with the same names on both sides."""
        if sparse.issparse(self.X) or self.X.shape[0] != self.X.shape[1]:
            return False
        rounding = 1e-6 * np.fmax.reduce(self.X, axis=None)
        if len(self.X) > 2 and not (self.X.diagonal() > rounding).any():
            return not (-rounding > self.X).any()
        return self._order() is not None

    def _as_dissimilarity(self) -> Numbers:
        """Put the columns in the order of the rows, and mirror a triangle beside gaps or zeros."""
        if sparse.issparse(self.X) or self.X.shape[0] != self.X.shape[1]:
            return self
        order = self._order()
        X = self.X if order is None else self.X[:, order]
        if np.isnan(X).any():
            X = np.where(np.isnan(X), X.T, X)
            np.fill_diagonal(X, np.nan_to_num(X.diagonal()))
        elif 0 in linalg.bandwidth(X):
            X = X + X.T - np.diag(X.diagonal())
        if (X.diagonal() >= X.max(axis=1)).all() and (X.diagonal() > X.min(axis=1)).all():
            raise ValueError(
                "The diagonal holds the highest values, so these are similarities. Turn them into "
                "dissimilarities, for instance by subtracting each from the highest."
            )
        return replace(self, X=X, columns=self.columns if order is None else self.ids)

    def _check_complete(self) -> None:
        if not sparse.issparse(self.X) and not (finite := np.isfinite(self.X)).all():
            row, column = np.unravel_index(finite.argmin(), finite.shape)
            raise Fixable(
                f"Row {row + 1:,} of the data has no number in {self.columns[column]!r}. "
                "Fill it in, remove the row, or choose other columns.",
                "columns",
                self.columns,
            )

    def _order(self) -> NDArray | None:
        columns = pd.Index([name.casefold() for name in self.columns])
        ids = [name.strip().casefold() for name in self.ids]
        return columns.get_indexer(ids) if sorted(columns) == sorted(set(ids)) else None


def read_points(
    path: Path,
    columns: Sequence[str] = (),
    id: str | None = None,
    weight: str | None = None,
    header: bool | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Numbers:
    """The numeric columns of a table, or the array in a NumPy, SciPy or Matrix Market file."""
    if (X := read_array(path, "X")) is not None:
        if columns or id or weight:
            raise ValueError(f"{path.name} has no named columns. Name none.")
        X = X[:, None] if X.ndim == 1 else X
        names = [f"column {number + 1}" for number in range(X.shape[1])]
        return Numbers(X.astype(np.result_type(X.dtype, np.float32)), numbered(X.shape[0]), names)
    export = read_table(path, header, encoding, sheet)
    table, weight = export.table, weight and export.column(weight)
    chosen = [export.column(name) for name in columns]
    id = export.column(id) if id else name_column(export)
    names = chosen or [name for name in table if name not in (id, weight)]
    names = [
        name for name in names if chosen or (table[name] != "").any() or len(names) == len(table)
    ]
    values = _numbers(table[names])
    texts = [
        name
        for name in names
        if not chosen and np.isfinite(values[name]).sum() < (table[name] != "").sum() / 2
    ]
    if not (names := [name for name in names if name not in texts]):
        raise ValueError(f"{path.name} has no column of numbers. Texts are coded, not clustered.")
    notes = [f"Took {id!r} as the rows' names."] if id else []
    notes += [f"Left out, as they hold text: {listed(texts)}."] if texts else []
    return Numbers(
        np.column_stack([values[name] for name in names]),
        table[id].tolist() if id else numbered(len(table)),
        names,
        read_weights(table[weight], weight) if weight else None,
        (*export.notes, *notes),
        bool(id),
    )


def _numbers(table: pd.DataFrame) -> dict[str, NDArray[np.float64]]:
    """The whole table shows whether the comma in 1,200 or the point in 1.200 groups thousands."""
    sample = pd.Series(table.head(200).to_numpy().ravel(), dtype=str).str.strip()
    grouped = {mark: rf"-?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+" for mark in ".,"}
    groups = {mark: sample.str.fullmatch(grouped[mark]) for mark in ".,"}
    decimal = [m for m in ".," if (sample.str.fullmatch(rf"-?[\d.,]*[{m}]\d+") & ~groups[m]).any()]
    if not decimal and groups[","].any():
        raise ValueError(
            f"{sample[groups[',']].iloc[0]} could have a decimal comma or a thousands separator. "
            "Save the numbers with decimal points and without separators."
        )
    unused = [mark for mark in ".," if decimal and mark not in decimal and groups[mark].any()]
    values = {}
    for name, cells in table.items():
        for mark in unused:
            cells = cells.mask(
                cells.str.strip().str.fullmatch(grouped[mark]), cells.str.replace(mark, "")
            )
        try:
            values[name] = pa.array(cells).cast(pa.float64()).to_numpy()  # Far faster, if enough.
        except pa.ArrowInvalid:
            values[name] = read_numbers(cells, name)
    return values
