"""People's decisions, as a log that only grows. For each answer, the latest step wins."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from openends.survey.store.assignments import SILENT, Assignments, by_answer, certain
from openends.survey.store.records import CODED
from openends.survey.store.state import Batch

DECISION, GUESS = 0, 1
"""A guess is what the machine had said when a person decided an answer of the random sample."""

RECORD = np.dtype(
    [("batch", "<i4"), ("answer", "<i4"), ("code", "<i8"), ("status", "i1"), ("kind", "i1")]
)
"""One for each code of a coded answer, and one for any other answer. `SILENT` takes it back."""


def _firsts(batches: Sequence[Batch]) -> NDArray[np.intp]:
    return np.cumsum([0, *(batch.size for batch in batches)])


def encode(batches: Sequence[Batch], ids: NDArray, layer: Assignments, kind: int) -> bytes:
    """The records which say that the answers `ids` are coded as the rows of `layer`."""
    repeats, firsts = np.maximum(layer.sizes, 1), _firsts(batches)
    answers = np.repeat(ids, repeats)
    waves = np.searchsorted(firsts, answers, side="right") - 1
    records = np.zeros(len(answers), RECORD)
    records["batch"] = np.array([batch.key for batch in batches])[waves]
    records["answer"] = answers - firsts[waves]
    records["status"], records["kind"] = np.repeat(layer.status, repeats), kind
    records["code"][records["status"] == CODED] = layer.mentions["code"]
    return records.tobytes()


def fold(batches: Sequence[Batch], log: Sequence[bytes], kind: int) -> Assignments:
    """What the log says now about the answers of one question."""
    records, firsts = np.frombuffer(b"".join(log), RECORD), _firsts(batches)
    steps = np.repeat(np.arange(len(log)), [len(step) // RECORD.itemsize for step in log])
    answers = np.full(len(records), -1)
    for batch, first in zip(batches, firsts, strict=False):
        own = (records["batch"] == batch.key) & (records["kind"] == kind)
        answers[own] = first + records["answer"][own]
    latest = np.zeros(firsts[-1] + 1, np.intp)
    np.maximum.at(latest, answers, steps)
    valid = (answers >= 0) & (steps == latest[answers])
    status = np.full(firsts[-1], SILENT)
    status[answers[valid]] = records["status"][valid]
    coded = valid & (records["status"] == CODED)
    return Assignments.of(status, by_answer(certain(answers[coded], records["code"][coded])))
