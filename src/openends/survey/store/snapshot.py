"""A study at one revision, and what follows from it, worked out when first needed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from openends.coding.codebook import Code, Codebook
from openends.survey.store import respondents
from openends.survey.store.records import Counts, QuestionInfo, WaveInfo
from openends.survey.store.responses import Responses, counts
from openends.survey.store.sheet import Memo, Sheet
from openends.survey.store.state import State


@dataclass(frozen=True)
class Change:
    """One step of the history: a new state, more decisions, or both."""

    summary: str
    state: State | None = None
    decisions: bytes = b""
    codes: tuple[Code, ...] = ()
    """The codes that it adds."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    """It never changes. What `Study` has under the same name, this has with the same meaning."""

    state: State
    log: tuple[bytes, ...] = ()
    revision: int = 0
    preferences: Mapping[str, Any] = field(default_factory=dict)
    memo: Memo = field(default_factory=Memo)
    """Shared with other revisions, which mostly have the same answers."""
    folder: Path | None = None
    """None for a study in memory."""
    _sheets: dict[int, Sheet] = field(default_factory=dict, init=False)

    def after(self, change: Change) -> Snapshot:
        """How the study would be."""
        return replace(self, state=change.state or self.state, log=(*self.log, change.decisions))

    def sheet(self, question: int) -> Sheet:
        if question not in self._sheets:
            self._sheets[question] = Sheet(self.state, question, self.log, self.memo)
        return self._sheets[question]

    def find(self, question: str | None) -> Sheet:
        return self.sheet(self.state.find_question(question))

    def some(self, question: str | None) -> list[int]:
        """The position of the named question, or else of all."""
        everything = list(range(len(self.state.questions)))
        return everything if question is None else [self.state.find_question(question)]

    def sheets(self, question: int) -> list[Sheet]:
        """The sheets of all questions that have this one's codebook."""
        return [self.sheet(other) for other in self.state.sharing(question)]

    @property
    def title(self) -> str:
        return self.state.waves[0].file or (self.folder.name if self.folder else "")

    @property
    def questions(self) -> list[QuestionInfo]:
        return [self.sheet(position).info for position in self.some(None)]

    def question(self, question: str | None = None) -> QuestionInfo:
        return self.find(question).info

    @property
    def waves(self) -> list[WaveInfo]:
        waves = self.state.waves
        return [WaveInfo(w.name, w.file, w.rows, w.id, w.weight, w.closed) for w in waves]

    @property
    def columns(self) -> list[str]:
        return list(self.column_texts)

    @property
    def column_texts(self) -> dict[str, str]:
        return respondents.headers(self.state)

    def table(self, columns: Sequence[str] | None = None) -> pd.DataFrame:
        return respondents.table(self.state, columns)

    def codebook(self, question: str | None = None) -> Codebook:
        return self.find(question).codebook

    def responses(self, question: str | None = None, machine: bool = False) -> Responses:
        sheet = self.find(question)
        slot = "responses", sheet.index, machine
        return self.memo.get(slot, sheet, lambda: Responses(sheet, machine))

    def counts(self, question: str | None = None, wave: str | None = None) -> Counts:
        return counts(self.find(question), wave)
