"""Turns an export into a wave, and each question's columns into a batch of distinct answers."""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from openends import progress
from openends.formats.gathering import TEXT
from openends.survey.intake.columns import id_column
from openends.survey.intake.exports import Export, read_export
from openends.survey.intake.numbers import read_weights
from openends.survey.store.answers import AnswerList, distinct_of
from openends.survey.store.blobs import Blob
from openends.survey.store.state import Batch, Wave
from openends.survey.study import near_copies
from openends.survey.study.wording import clean

Source: TypeAlias = str | PathLike[str] | Export | pd.DataFrame


def read(source: Source, **layout: Any) -> tuple[Export, str]:
    """The export, and the name of its file if it has one."""
    if isinstance(source, pd.DataFrame):
        return Export.from_frame(source).unmarked(), ""
    if isinstance(source, Export):
        return source, ""
    return read_export(source, **layout), Path(source).name.encode(errors="replace").decode()


def make_wave(export: Export, name: str, file: str, id: str | None, weight: str | None) -> Wave:
    table = export.table
    id, weight = export.column(id) if id else id_column(export), weight and export.column(weight)
    found = weights(table[weight], weight) if weight else None
    stored = Blob.of_table(pa.table({name: _cells(export, name) for name in table}))
    headers = Blob.of_json([(name, export.questions[name]) for name in table])
    return Wave(clean(name), file, len(table), stored, headers, id, weight or None, found)


def weights(cells: pd.Series, column: str) -> Blob:
    return Blob.of_table(pa.table({"weight": read_weights(cells, column)}))


def _cells(export: Export, column: str) -> pa.ChunkedArray:
    return pa.chunked_array(export.table[column]).cast(TEXT)


def make_batch(export: Export, columns: Sequence[str], key: int, near: bool = True) -> Batch:
    """Without columns, the question was not asked, and every row is blank.

    `near` says whether to look for near copies.
    """
    progress.report("Finding repeats and near copies")
    texts, counts, grid = _distinct(export, columns)
    _free_memory()
    groups = near_copies.find(texts, grid) if near else np.full(len(texts), -1, np.int32)
    boxes = pa.table({str(box): found for box, found in enumerate(grid)})
    batch = Batch(
        key, tuple(columns), AnswerList.of_answers(texts, counts, groups), Blob.of_table(boxes)
    )
    del texts
    _free_memory()
    return batch


def _distinct(export: Export, columns: Sequence[str]) -> tuple[pa.Array, NDArray, NDArray]:
    """The distinct answers in order of appearance, their counts, and which is in each box."""
    rows, width = len(export.table), max(len(columns), 1)
    chunks = [chunk for name in columns for chunk in _cells(export, name).chunks]
    cells = pa.concat_arrays(chunks or [pa.repeat(pa.scalar("", TEXT), rows)])
    if width > 1:
        cells = cells.take(np.arange(len(cells)).reshape(width, rows).T.ravel())
    # The blank comes first, so that it is -1 among the answers in order of appearance.
    typed = pa.concat_arrays([pa.array([""], TEXT), cells]).dictionary_encode()
    _, first, which = distinct_of(typed.dictionary)
    found = (first.argsort().argsort() - 1)[which][typed.indices.to_numpy()[1:]]
    speakers = _speakers(typed, which)[first.argsort()[1:]]
    texts = pc.utf8_trim_whitespace(typed.dictionary.take(speakers))
    grid = np.ascontiguousarray(found.reshape(rows, width).T, np.int32)
    return texts, np.bincount(found + 1, minlength=len(first))[1:].astype(np.int32), grid


def _speakers(typed: pa.DictionaryArray, which: NDArray[np.intp]) -> NDArray[np.intp]:
    """For each distinct answer, the way of typing it that is commonest and most careful."""
    lower, upper = (np.asarray(f(typed.dictionary)) for f in (pc.utf8_is_lower, pc.utf8_is_upper))
    merit = np.bincount(typed.indices) * np.select([lower, upper], [0.2, 0.6], 1)
    order = np.lexsort([-merit, which])
    return order[np.unique(which[order], return_index=True)[1]]


def _free_memory() -> None:
    """Arrow keeps what it has freed, which with a million answers is room that the coder needs."""
    pa.default_memory_pool().release_unused()
