"""A study at one revision, and a change to it. What follows is worked out when first needed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from openends.coding.codebook import Code, Codebook
from openends.coding.memory import Memory
from openends.survey.store import respondents, rows
from openends.survey.store.blobs import checksum, checksum_of_json
from openends.survey.store.records import Counts, QuestionInfo, WaveInfo
from openends.survey.store.responses import Responses, counts
from openends.survey.store.sheet import Sheet
from openends.survey.store.state import State
from openends.survey.store.verdicts import Log, Verdicts


@dataclass(frozen=True, eq=False)
class Change:
    """One step of the history: a new state, more verdicts, or both. With neither it is no step."""

    summary: str
    state: State | None = None
    verdicts: tuple[Verdicts, ...] = ()
    draws: tuple[NDArray, ...] = ()
    codes: tuple[Code, ...] = ()
    """The codes that it adds."""
    notes: tuple[str, ...] = ()
    """What else the user should know."""
    question: str | None = None
    """The name of the question that it is about, which `Study` fills in."""


NO_CHANGE = Change("Nothing changed")


@dataclass(frozen=True, eq=False)
class Snapshot:
    """It never changes. What `Study` has under the same name has the same meaning."""

    state: State
    log: Log = field(default_factory=Log)
    revision: int = 0
    preferences: Mapping[str, Any] = field(default_factory=dict)
    memo: Memory = field(default_factory=Memory)
    """Shared with other revisions, which mostly have the same answers."""
    folder: Path | None = None
    """None for a study in memory."""
    stepped: int = 0
    """The revision of the latest step, undo or redo."""
    renumbered: int = 0
    """Ids that were seen before this revision may mean other answers now."""
    _sheets: dict[int, Sheet] = field(default_factory=dict, init=False)

    def after(self, change: Change) -> Snapshot:
        """How the study would be."""
        log = Log.join([self.log, Log(change.verdicts, change.draws)])
        return replace(self, state=change.state or self.state, log=log)

    def basis(self, codebooks_only: bool = False) -> str:
        """A checksum of the codebooks, or of the whole state and coding."""
        tables = rows.dump(self.state)
        if codebooks_only:
            return checksum_of_json([tables["codes"], [q.frame for q in self.state.questions]])
        layers = (self.sheet(position).coding for position in self.some(None))
        arrays = (a for own in layers for a in (own.status, own.sizes, own.mentions["code"].copy()))
        return checksum(checksum_of_json(tables).encode(), *arrays)

    @property
    def masked(self) -> bool:
        """The one privacy setting: whether what is made for a client hides personal details."""
        return self.preferences.get("mask") is not False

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
        return self.memo.keep(
            slot, sheet, lambda: Responses(sheet, sheet.machine if machine else None)
        )

    def counts(self, question: str | None = None, wave: str | None = None) -> Counts:
        return counts(self.find(question), wave)
