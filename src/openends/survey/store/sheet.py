"""One question of a study at one revision: its distinct answers and their codes."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from openends.coding.codebook import Codebook
from openends.survey.store import log
from openends.survey.store.assignments import SILENT, Assignments
from openends.survey.store.records import BLANK, OTHER, QuestionInfo
from openends.survey.store.standins import StandIns
from openends.survey.store.state import Batch, State

T = TypeVar("T")


class Memo:
    """Remembers one value in each slot, for as long as the key stays the same."""

    def __init__(self) -> None:
        self._slots: dict[Hashable, tuple[object, Any]] = {}

    def get(self, slot: Hashable, key: object, make: Callable[[], T]) -> T:
        held = self._slots.get(slot)
        if held is None or held[0] != key:
            held = self._slots[slot] = key, make()
        return held[1]


@dataclass(frozen=True)
class Answers:
    """The distinct answers to a question, wave after wave. An answer's id is its position."""

    texts: pa.Array
    counts: NDArray[np.int32]
    waves: NDArray[np.intp]
    copies: NDArray[np.intp]
    """The id of the first answer in its group of near copies, or -1."""
    boxes: NDArray[np.intp]
    """Boxes by rows of the export: the answer in each, or -1."""

    @classmethod
    def read(cls, batches: Sequence[Batch]) -> Answers:
        tables, grids = [batch.answers.table() for batch in batches], []
        width, first = max(1, *(len(batch.columns) for batch in batches)), 0
        waves = np.repeat(np.arange(len(batches)), [batch.size for batch in batches])
        for batch in batches:
            grid = np.array([column.to_numpy() for column in batch.boxes.table().columns], np.intp)
            grid[grid >= 0] += first
            grids.append(np.pad(grid, [(0, width - len(grid)), (0, 0)], constant_values=-1))
            first += batch.size
        table = pa.concat_tables(tables)
        copies = table["copies"].to_numpy()
        copies = np.where(copies < 0, -1, copies + np.searchsorted(waves, waves))
        texts = table["text"].combine_chunks()
        return cls(texts, table["count"].to_numpy(), waves, copies, np.hstack(grids))

    def __len__(self) -> int:
        return len(self.counts)


class Sheet:
    """One question's answers, with the machine's codes and people's decisions laid over them."""

    def __init__(self, state: State, question: int, steps: Sequence[bytes], memo: Memo) -> None:
        self.state, self.index, self.memo, self._log = state, question, memo, steps
        self.question, self.frame = state.questions[question], state.frame(question)
        self.batches = self.question.batches

    @cached_property
    def info(self) -> QuestionInfo:
        state, frame = self.state, self.frame
        shares = [state.questions[i].name for i in state.sharing(self.index) if i != self.index]
        columns = next(batch.columns for batch in self.batches if batch.columns)
        reliability = {int(number): score for number, score in frame.reliability.items()}
        options = {k: v for k, v in state.options.items() if k not in ("codebook", "share")}
        details = frame.model, options, frame.source, reliability
        return QuestionInfo(self.question.name, self.question.text, columns, (*shares,), *details)

    @cached_property
    def codebook(self) -> Codebook:
        return self.state.codebook(self.index)

    @cached_property
    def stand_ins(self) -> StandIns:
        return StandIns.of(self.codebook)

    def _current(self, layer: Assignments) -> Assignments:
        return self.stand_ins.given(layer.through(self.codebook))

    @cached_property
    def answers(self) -> Answers:
        key = [(batch.answers, batch.boxes) for batch in self.batches]
        return self.memo.get(("answers", self.index), key, lambda: Answers.read(self.batches))

    @cached_property
    def machine(self) -> Assignments:
        blobs = [batch.coding for batch in self.batches if batch.coding]

        def read() -> Assignments:
            return Assignments.concatenate([Assignments.from_blob(blob) for blob in blobs])

        stored = self.memo.get(("stored", self.index), blobs, read)
        key = blobs, self.codebook.retired, self.stand_ins
        return self.memo.get(("machine", self.index), key, lambda: self._current(stored))

    @cached_property
    def logged(self) -> Assignments:
        """The decisions as they were made, some perhaps with codes that have since retired."""
        return log.fold(self.batches, self._log, log.DECISION)

    @cached_property
    def decisions(self) -> Assignments:
        return self._current(self.logged)

    @cached_property
    def guesses(self) -> Assignments:
        return self._current(log.fold(self.batches, self._log, log.GUESS))

    @cached_property
    def confirmed(self) -> NDArray[np.bool_]:
        return self.logged.status != SILENT

    @cached_property
    def coding(self) -> Assignments:
        return self.machine.under(self.decisions)

    def measured(self, wave: int) -> list[int]:
        """The codes that the machine has looked for in this wave."""
        heirs = map(self.codebook.heir, (*self.batches[wave].known, *self.stand_ins.codes.values()))
        return list({number: None for number in heirs if number is not None})

    def records(self, ids: NDArray, layer: Assignments, kind: int = log.DECISION) -> bytes:
        return log.encode(self.batches, ids, self.stand_ins.given(layer), kind)

    def forget_guesses(self) -> bytes:
        """Records that start the estimate of accuracy afresh."""
        ids = np.flatnonzero(log.fold(self.batches, self._log, log.GUESS).status != SILENT)
        return self.records(ids, Assignments.of(np.full(len(ids), SILENT)), log.GUESS)

    def speaking(self, layer: Assignments) -> NDArray[np.intp]:
        """`answers.boxes`, without a "nothing" or "don't know" beside a box that says more."""
        boxes = self.answers.boxes
        if len(boxes) == 1 or not self.stand_ins.codes:
            return boxes
        statuses = np.append(self.stand_ins.statuses(layer), np.int8(BLANK))[boxes]
        return np.where(statuses > statuses.min(axis=0).clip(OTHER), -1, boxes)

    def united(self, layer: Assignments) -> tuple[NDArray[np.int8], NDArray[np.bool_]]:
        """Each respondent's status, and codes by respondents, over all the boxes."""
        numbers = pa.array(self.codebook.numbers, pa.int64())
        positions = pc.index_in(layer.mentions["code"], numbers).to_numpy()
        # The empty box, -1, reads the spare last entry.
        codes = np.zeros((len(numbers), len(layer) + 1), bool)
        codes[positions, layer.mentions["answer"]] = True
        first, *others = boxes = self.speaking(layer)
        rows = codes.take(first, axis=1)
        for box in others:
            rows |= codes.take(box, axis=1)
        return np.append(layer.status, np.int8(BLANK))[boxes].min(axis=0), rows
