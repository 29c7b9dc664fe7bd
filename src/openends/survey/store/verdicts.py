"""What people and language models said about answers, and who was drawn for a random check.

It is a log that only grows. An author's latest verdict on an answer counts, and of several
authors of one source, the latest who has not withdrawn.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from openends.coding.mentions import SOURCES, by_answer, certain
from openends.survey.store.assignments import SILENT, UNSAID, Assignments
from openends.survey.store.blobs import checksum_of_json
from openends.survey.store.database import check
from openends.survey.store.records import CODED, STATUSES
from openends.survey.store.schema import MENTION_FIELDS
from openends.survey.store.state import Batch

GUESS = "guess"
"""Logged as if it were a source: what a person was shown for an answer of the random sample."""

RECORD = np.dtype(
    [
        *[("batch", "i4"), ("place", "i4"), ("generation", "i4"), ("status", "i1"), ("code", "i8")],
        *[("confidence", "f4"), ("start", "i4"), ("end", "i4"), ("tone", "i1"), ("answer", "i4")],
    ]
)
"""One for each code of a coded answer, and one for any other answer. `SILENT` withdraws."""
DRAW = np.dtype([("batch", "i4"), ("row", "i4"), ("chance", "f8")])
"""A row of a wave's export. A chance of 0 withdraws."""


@dataclass(frozen=True, eq=False)
class Verdicts:
    """What one author said at one time."""

    source: str
    author: str | None
    """None is the person who makes the step."""
    records: NDArray
    revision: int = 0


@dataclass(frozen=True, eq=False)
class Log:
    verdicts: tuple[Verdicts, ...] = ()
    draws: tuple[NDArray, ...] = ()

    @classmethod
    def join(cls, logs: Collection[Log]) -> Log:
        verdicts = tuple(entry for log in logs for entry in log.verdicts)
        return cls(verdicts, tuple(draws for log in logs for draws in log.draws))


class Said(NamedTuple):
    """What one source says now about the answers of a question."""

    layer: Assignments
    entries: Sequence[Verdicts]
    latest: NDArray[np.intp]
    """For each answer, the entry that speaks for it, or -1."""
    generations: NDArray[np.int32]
    """For each answer, that of the newest code which its author could choose."""

    @property
    def authors(self) -> NDArray[np.object_]:
        return np.array([*(entry.author or "" for entry in self.entries), None])[self.latest]

    @property
    def revisions(self) -> NDArray[np.intp]:
        return np.array([*(entry.revision for entry in self.entries), -1])[self.latest]


def locate(batches: Sequence[Batch], sizes: Sequence[int], ids: NDArray) -> tuple[NDArray, NDArray]:
    """From positions that run through all waves, each one's batch and position in it."""
    firsts = np.cumsum([0, *sizes])
    waves = np.searchsorted(firsts, ids, side="right") - 1
    return np.array([batch.key for batch in batches])[waves], ids - firsts[waves]


def position(
    batches: Sequence[Batch], sizes: Sequence[int], keys: NDArray, own: NDArray
) -> NDArray:
    """The inverse of `locate`, with -1 for what belongs to none of the batches."""
    found = np.full(len(keys), -1)
    for batch, first in zip(batches, np.cumsum([0, *sizes]), strict=False):
        np.add(own, first, out=found, where=keys == batch.key)
    return found


def joined(parts: Sequence[NDArray], dtype: np.dtype) -> NDArray:
    return np.frombuffer(b"".join(part.data for part in parts), dtype)


def encode(
    batches: Sequence[Batch], ids: NDArray, layer: Assignments, generation: ArrayLike
) -> NDArray:
    """The records which say that the answers `ids` are coded as the rows of `layer`."""
    repeats, sizes = np.maximum(layer.sizes, 1), [batch.size for batch in batches]
    records = np.zeros(repeats.sum(), RECORD)
    rows = np.repeat(np.arange(len(ids)), repeats)
    records["batch"], records["answer"] = (part[rows] for part in locate(batches, sizes, ids))
    records["place"] = np.arange(len(records)) - (repeats.cumsum() - repeats)[rows]
    records["status"] = layer.status[rows]
    records["generation"] = np.broadcast_to(generation, len(ids))[rows]
    coded = np.flatnonzero(records["status"] == CODED)
    for name in MENTION_FIELDS:
        records[name][coded] = layer.mentions[name]
    return records


def fold(batches: Sequence[Batch], entries: Sequence[Verdicts]) -> Said:
    """What these entries, all of one source, come to."""
    sizes, records = [b.size for b in batches], joined([e.records for e in entries], RECORD)
    ids = position(batches, sizes, records["batch"], records["answer"])
    entry = np.repeat(np.arange(len(entries)), [len(e.records) for e in entries])
    latest = np.full(sum(sizes) + 1, -1)  # Other questions' answers, -1, go to the spare entry.
    for name in {e.author for e in entries}:
        own = np.array([e.author == name for e in entries])[entry]
        last = np.full_like(latest, -1)
        np.maximum.at(last, ids[own], entry[own])
        last[ids[(entry == last[ids]) & (records["status"] == SILENT)]] = -1
        latest = np.maximum(latest, last)
    valid = (ids >= 0) & (entry == latest[ids])
    status, generations = np.full(sum(sizes), SILENT, np.int8), np.zeros(sum(sizes), np.int32)
    spoken = ids[valid]
    status[spoken], generations[spoken] = records["status"][valid], records["generation"][valid]
    coded = np.flatnonzero(valid & (records["status"] == CODED))
    source = next((e.source for e in entries if e.source in SOURCES), "coder")
    mentions = certain(ids[coded], 0, source=source)
    for name in MENTION_FIELDS:
        mentions[name] = records[name][coded]
    return Said(Assignments.of(status, by_answer(mentions)), entries, latest[:-1], generations)


def write(db: sqlite3.Connection, step: int, log: Log, person: str) -> str:
    """Store a step's log, and return its checksum."""
    verdicts = [
        (step, part, entry.source, person if entry.author is None else entry.author, *row)
        for part, entry in enumerate(log.verdicts)
        for row in _rows(entry.records)
    ]
    draws = [(step, *draw) for draw in joined(log.draws, DRAW).tolist()]
    db.executemany(f"INSERT INTO verdicts VALUES (?{', ?' * 13})", verdicts)
    db.executemany("INSERT INTO draws VALUES (?, ?, ?, ?)", draws)
    return checksum_of_json([verdicts, draws])


def read(db: sqlite3.Connection, step: int, revision: int, checksum: str) -> Log:
    verdicts, draws = (
        db.execute(f"SELECT * FROM {table} WHERE step = ? ORDER BY rowid", [step]).fetchall()
        for table in ("verdicts", "draws")
    )
    check(checksum_of_json([verdicts, draws]), checksum)
    entries = (
        Verdicts(source, author, _records([row[4:] for row in rows]), revision)
        for (_, source, author), rows in groupby(verdicts, lambda row: row[1:4])
    )
    return Log(tuple(entries), (np.array([row[1:] for row in draws], DRAW),) if draws else ())


def _rows(records: NDArray) -> Iterator[tuple[Any, ...]]:
    """A row for each different verdict, with its answers, so that deciding very many is quick."""
    keys = [records[name] for name in reversed(RECORD.names or ()) if name != "answer"]
    keys = [key.copy() for key in keys if (key != key[0]).any()]
    order = np.lexsort(keys) if keys else np.arange(len(records))
    starts = np.flatnonzero(np.any([np.diff(key[order]) != 0 for key in keys], axis=0)) + 1
    bounds = pa.array([0, *starts, len(order)], pa.int32())
    answers = pa.ListArray.from_arrays(bounds, pa.array(records["answer"][order]).cast(pa.string()))
    for record, ids in zip(
        records[order[[0, *starts]]].tolist(), pc.binary_join(answers, ","), strict=True
    ):
        *where, status, code, confidence, start, end, tone, _ = record
        span = (start, end) if end else (None, None)
        details = code, confidence, *span, None if tone == UNSAID else tone
        yield (
            *(*where, None if status == SILENT else STATUSES[status]),
            *(details if status == CODED else [None] * len(details)),
            f"[{ids}]",
        )


def _records(rows: Sequence[tuple[Any, ...]]) -> NDArray:
    verdicts = [
        (
            *(batch, place, generation, STATUSES.index(status) if status else SILENT),
            *(detail or 0 for detail in details),
            *(UNSAID if tone is None else tone, 0),
        )
        for batch, place, generation, status, *details, tone, _ in rows
    ]
    answers = [np.fromstring(row[-1][1:-1], int, sep=",") for row in rows]
    records = np.array(verdicts, RECORD).repeat(list(map(len, answers)))
    records["answer"] = ids = np.concatenate(answers)
    return records.take(np.argsort(ids, kind="stable"))
