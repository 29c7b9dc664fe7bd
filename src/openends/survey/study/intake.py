"""Turns an export into a wave, and each question's columns into a batch of distinct answers."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from openends import progress
from openends.survey.columns import id_column
from openends.survey.exports import Export, read_export
from openends.survey.numbers import read_weights
from openends.survey.study import copies
from openends.survey.study.blobs import Blob
from openends.survey.study.editing import clean
from openends.survey.study.respondents import TEXT
from openends.survey.study.state import Batch, Wave

Source: TypeAlias = str | PathLike[str] | Export | pd.DataFrame


def read(source: Source, encoding: str | None, sheet: str | None) -> tuple[Export, str]:
    """The export, and the name of its file if it has one."""
    if isinstance(source, pd.DataFrame):
        return Export.from_frame(source), ""
    if isinstance(source, Export):
        return source, ""
    return read_export(source, encoding, sheet), Path(source).name


def make_wave(export: Export, name: str, file: str, id: str | None, weight: str | None) -> Wave:
    table = export.table
    id, weight = export.column(id) if id else id_column(export), weight and export.column(weight)
    weights = None
    if weight:
        weights = Blob.of_table(pa.table({"weight": read_weights(table[weight], weight)}))
    stored = Blob.of_table(pa.table({name: _cells(export, name) for name in table}))
    headers = Blob.of_json([(name, export.questions[name]) for name in table])
    return Wave(clean(name), file, len(table), stored, headers, id, weight or None, weights)


def _cells(export: Export, column: str) -> pa.ChunkedArray:
    return pa.chunked_array(export.table[column]).cast(TEXT)


def keys(texts: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Answers are the same if their keys are."""
    return pc.utf8_lower(pc.utf8_trim_whitespace(texts))


def make_batch(export: Export, columns: Sequence[str], key: int) -> Batch:
    """Without columns, the question was not asked, and every row is blank."""
    progress.report("Finding repeats and near copies")
    rows = len(export.table)
    boxes = [_cells(export, name).combine_chunks() for name in columns]
    cells = pa.concat_arrays(boxes or [pa.repeat(pa.scalar("", TEXT), rows)])
    width = max(len(columns), 1)
    if width > 1:
        cells = cells.take(np.arange(len(cells)).reshape(width, rows).T.ravel())
    known_as = keys(cells)
    filled = np.flatnonzero(pc.binary_length(known_as).to_numpy())
    found = pc.dictionary_encode(known_as.take(filled)).indices.to_numpy()
    del known_as
    _, first, counts = np.unique(found, return_index=True, return_counts=True)
    texts = pc.utf8_trim_whitespace(cells.take(filled[first]))
    grid = np.full(len(cells), -1, np.int32)
    grid[filled] = found
    grid = np.ascontiguousarray(grid.reshape(rows, width).T)
    answers = {"text": texts, "count": counts.astype(np.int32), "copies": copies.find(texts, grid)}
    places = {str(box): answers_in_box for box, answers_in_box in enumerate(grid)}
    blobs = Blob.of_table(pa.table(answers)), Blob.of_table(pa.table(places))
    return Batch(key, tuple(columns), len(texts), *blobs)
