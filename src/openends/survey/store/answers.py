"""The distinct answers to a question: of one wave, as they are stored, and of all waves."""

from __future__ import annotations

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from openends.survey.store.blobs import Blob

if TYPE_CHECKING:
    from openends.coding.reading.distinct import Distinct

CHUNK = 50_000


def distinct_of(texts: pa.Array | pa.ChunkedArray) -> Distinct:
    """Which of the texts are the same answer, for the study as for the coder."""
    from openends.coding.reading.distinct import distinct

    parts = (texts[start : start + CHUNK].to_pylist() for start in range(0, len(texts), CHUNK))
    return distinct(chain.from_iterable(parts))


def keys(texts: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Answers are the same if their keys are."""
    marks, _, which = distinct_of(texts)
    return pa.array(marks[which])


class AnswerList(Blob):
    """Those of one wave, in order of appearance.

    The table `answers` has them for people and queries. This packed form opens five times faster.
    """

    @classmethod
    def of_answers(cls, texts: pa.Array, counts: ArrayLike, copies: ArrayLike) -> AnswerList:
        return cls.of_table(pa.table({"text": texts, "count": counts, "copies": copies}))

    @property
    def texts(self) -> pa.Array:
        return self.table(["text"])[0].combine_chunks()

    @cached_property
    def counts(self) -> NDArray[np.int32]:
        return self.table(["count"])[0].to_numpy()

    @property
    def copies(self) -> NDArray[np.int32]:
        """The first answer in its group of near copies, or -1."""
        return self.table(["copies"])[0].to_numpy()

    def write_rows(self, db: sqlite3.Connection, batch: int) -> None:
        if db.execute("SELECT 1 FROM answers WHERE batch = ?", [batch]).fetchone():
            return
        ids, query = count(), f"INSERT INTO answers VALUES ({batch}, ?4, ?1, ?2, nullif(?3, -1))"
        for part in self.table().to_batches(CHUNK):
            columns = (part[name].to_pylist() for name in ("text", "count", "copies"))
            db.executemany(query, zip(*columns, ids, strict=False))


@dataclass(frozen=True)
class Answers:
    """Those of all waves, one after another. An answer's id is its position."""

    texts: pa.Array
    counts: NDArray[np.int32]
    waves: NDArray[np.intp]
    copies: NDArray[np.intp]
    """The id of the first answer in its group of near copies, or -1."""
    boxes: NDArray[np.intp]
    """Boxes by rows of the exports: the answer in each, or -1."""

    @classmethod
    def join(cls, lists: Sequence[AnswerList], boxes: Sequence[Blob]) -> Answers:
        sizes = [len(own.counts) for own in lists]
        grids = [np.array([c.to_numpy() for c in own.table().columns], np.intp) for own in boxes]
        for grid, first in zip(grids[1:], np.cumsum(sizes), strict=False):
            grid[grid >= 0] += first
        width = max(map(len, grids))
        grids = [np.pad(g, [(0, width - len(g)), (0, 0)], constant_values=-1) for g in grids]
        waves = np.repeat(np.arange(len(lists)), sizes)
        copies = np.concatenate([own.copies for own in lists])
        copies = np.where(copies < 0, -1, copies + np.cumsum([0, *sizes])[waves])
        texts = pa.concat_arrays([own.texts for own in lists]) if lists[1:] else lists[0].texts
        counts = np.concatenate([own.counts for own in lists])
        return cls(texts, counts, waves, copies, np.hstack(grids))

    def __len__(self) -> int:
        return len(self.counts)
