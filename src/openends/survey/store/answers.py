"""The distinct answers to a question: of one wave, as they are stored, and of all waves."""

from __future__ import annotations

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from openends.formats.gathering import TEXT
from openends.survey.store.blobs import Blob, checksum
from openends.survey.store.database import check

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


@dataclass(frozen=True)
class AnswerList:
    """Those of one wave, in order of appearance. It never changes."""

    digest: str
    texts: pa.Array = field(compare=False, repr=False)
    counts: NDArray[np.int32] = field(compare=False, repr=False)
    copies: NDArray[np.int32] = field(compare=False, repr=False)
    """The first answer in its group of near copies, or -1."""

    @classmethod
    def of(cls, texts: Sequence[pa.Array], counts: ArrayLike, copies: ArrayLike) -> AnswerList:
        joined = pa.concat_arrays([pa.array([], TEXT), *(part.cast(TEXT) for part in texts)])
        counts, copies = np.ascontiguousarray(counts, "<i4"), np.ascontiguousarray(copies, "<i4")
        lengths = pc.binary_length(joined).to_numpy().astype("<i4")
        letters = memoryview(joined.buffers()[2] or b"")[: lengths.sum()]
        return cls(checksum(letters, lengths, counts, copies), joined, counts, copies)

    @classmethod
    def read(cls, db: sqlite3.Connection, batch: int, digest: str) -> AnswerList:
        """Rows come four times faster as one value, joined by a byte that UTF-8 does not use."""
        query = """
            SELECT CAST(group_concat(text, x'ff') AS BLOB), group_concat(
                CASE WHEN count != 1 OR near_copy_of NOT NULL
                THEN printf('%d,%d,%d', answer, count, ifnull(near_copy_of, -1)) END
            ) FROM answers WHERE batch = ? AND answer >= ? AND answer < ?"""
        texts: list[pa.Array] = []
        unusual = []
        while True:
            first = CHUNK * len(texts)
            joined, numbers = db.execute(query, [batch, first, first + CHUNK]).fetchone()
            if joined is None:
                break
            texts.append(pc.split_pattern(pa.array([joined], pa.large_binary()), b"\xff").flatten())
            unusual += [numbers] if numbers else []
        counts, copies = np.ones(size := sum(map(len, texts))), np.full(size, -1)
        ids, *values = np.fromstring(",".join(unusual), int, sep=",").reshape(-1, 3).T
        counts[ids], copies[ids] = values
        found = cls.of(texts, counts, copies)
        check(found.digest, digest)
        return found

    def write(self, db: sqlite3.Connection, batch: int) -> None:
        if db.execute("SELECT 1 FROM answers WHERE batch = ?", [batch]).fetchone():
            return
        for first in range(0, len(self.texts), CHUNK):
            part = slice(first, first + CHUNK)
            columns = (column[part].tolist() for column in (self.texts, self.counts, self.copies))
            rows = zip(range(first, first + CHUNK), *columns, strict=False)
            db.executemany(f"INSERT INTO answers VALUES ({batch}, ?, ?, ?, nullif(?, -1))", rows)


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
        sizes = [len(own.texts) for own in lists]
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
