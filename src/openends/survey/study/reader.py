"""The half of `Study` that only looks."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Self, Unpack

import pandas as pd

from openends.coding.codebook import Code, Codebook
from openends.survey.store import respondents
from openends.survey.store.records import (
    Accuracy,
    Answer,
    CodeName,
    Copies,
    Counts,
    Filter,
    Order,
    Page,
    QuestionInfo,
    Step,
    WaveInfo,
)
from openends.survey.store.responses import Responses
from openends.survey.store.snapshot import Sheet, Snapshot
from openends.survey.store.store import Store
from openends.survey.study import checking, copies, groups, learning, queries, quotes
from openends.survey.study.models import Models, lesson
from openends.survey.study.running import FILE


class StudyReader:
    notes: Sequence[str] = ()
    """What the user should know about the last file that this object took in."""

    def __init__(self, path: str | PathLike[str], encoder: Any = None) -> None:
        """Open a study by its folder or its file. An `encoder` of your own must be given again."""
        path = Path(path)
        self._attach(path if path.is_file() else path / FILE, encoder)
        self._store.revision()

    def _attach(self, path: Path, encoder: Any) -> None:
        self.folder = path.parent
        self._store, self._models = Store(path.absolute()), Models(path.absolute().parent, encoder)
        self._pinned: Snapshot | None = None

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self.folder)!r})"

    def _now(self) -> Snapshot:
        return self._pinned or self._store.read()

    def _sheet(self, question: str | None) -> Sheet:
        return self._now().find(question)

    def snapshot(self) -> Snapshot:
        """The study as it is now, as the plain data that tables and hand-over take."""
        return self._now()

    def frozen(self) -> Self:
        """The study as it is now, whatever changes later: for a report or an export."""
        pinned = copy.copy(self)
        pinned._pinned = self._now()
        return pinned

    @property
    def revision(self) -> int:
        """Grows with every change, by any process."""
        return self._pinned.revision if self._pinned else self._store.revision()

    @property
    def title(self) -> str:
        return self._now().state.waves[0].file or self.folder.absolute().name

    @property
    def preferences(self) -> dict[str, Any]:
        """What the user wants in the report; see `prefer`."""
        return copy.deepcopy(dict(self._now().preferences))

    @property
    def questions(self) -> list[QuestionInfo]:
        now = self._now()
        return [now.sheet(position).info for position in range(len(now.state.questions))]

    def question(self, question: str | None = None) -> QuestionInfo:
        return self._sheet(question).info

    @property
    def waves(self) -> list[WaveInfo]:
        waves = self._now().state.waves
        return [WaveInfo(w.name, w.file, w.rows, w.id, w.weight, w.closed) for w in waves]

    def history(self) -> list[Step]:
        """Every step, oldest first. Undone steps stay until the next edit."""
        return self._store.history()

    @property
    def next_undo(self) -> str | None:
        return self._store.next_summary(redo=False)

    @property
    def next_redo(self) -> str | None:
        return self._store.next_summary(redo=True)

    @property
    def columns(self) -> list[str]:
        return list(self.column_texts)

    @property
    def column_texts(self) -> dict[str, str]:
        """The exports' columns, each with its question's wording."""
        return respondents.headers(self._now().state)

    def table(self, columns: Sequence[str] | None = None) -> pd.DataFrame:
        """The rows of all waves, as typed. A column is empty in a wave that lacks it."""
        return respondents.table(self._now().state, columns)

    def groups(self) -> dict[str, list[str]]:
        """The closed questions, each with its groups of respondents."""
        return groups.groups(self._now())

    def ratings(self) -> list[str]:
        """The closed questions that `scores` can take."""
        return groups.ratings(self._now())

    def codebook(self, question: str | None = None) -> Codebook:
        return self._sheet(question).codebook

    def responses(self, question: str | None = None, machine: bool = False) -> Responses:
        """The coding by respondent, as arrays. With `machine`, people's decisions are left out."""
        return self._now().responses(question, machine)

    def counts(self, question: str | None = None, wave: str | None = None) -> Counts:
        return self._now().counts(question, wave)

    def answers(
        self,
        question: str | None = None,
        offset: int = 0,
        limit: int = 50,
        order: Order = "count",
        **where: Unpack[Filter],
    ) -> Page:
        """A page of the distinct answers that meet the `Filter`."""
        return self._selection(question, where).page(offset, limit, order)

    def select(self, question: str | None = None, **where: Unpack[Filter]) -> list[int]:
        """The ids of all answers that meet the `Filter`, for a bulk decision."""
        return self._selection(question, where).ids.tolist()

    def _selection(self, question: str | None, where: Filter) -> queries.Selection:
        now = self._now()
        sheet = now.find(question)
        return queries.Selection(now, sheet.index, where, partial(self._models.closeness, sheet))

    def quotes(self, question: str | None, code: CodeName, n: int = 3) -> list[Answer]:
        """Varied answers that show what a code means."""
        return quotes.quotes(self._sheet(question), code, n)

    def copies(self, question: str | None = None, limit: int | None = None) -> list[Copies]:
        """Long answers that several respondents gave in nearly the same words."""
        return copies.listing(self._sheet(question), limit)

    def count_copies(self, question: str | None = None) -> tuple[int, int]:
        """How many groups of near copies there are, and how many respondents are in them."""
        return copies.tally(self._sheet(question))

    def proposals(self, question: str | None = None) -> list[Code]:
        """New themes among the answers that fit no code. They count only once accepted."""
        return learning.proposals(self._sheet(question))

    def warm(self, question: str | None = None) -> None:
        """Load the coder and the encoded answers, so that the next search or edit is quick."""
        now = self._now()
        sheet = now.find(question)
        coder = self._models.coder(sheet.frame)
        coder.warm(self._models.corpus(coder, lesson(now.sheets(sheet.index))[0]))

    def stale(self, question: str | None = None) -> bool:
        """Whether the decisions have changed since the coder last learned from them."""
        now = self._now()
        return learning.is_stale(now, now.state.find_question(question))

    def queue(
        self, question: str | None = None, n: int = 20, skip: Iterable[int] = ()
    ) -> list[Answer]:
        """The unconfirmed answers most worth checking. Every fourth is drawn at random."""
        return checking.queue(self._sheet(question), self._models, n, skip)

    def sample(
        self, question: str | None = None, n: int = 20, skip: Iterable[int] = ()
    ) -> list[Answer]:
        """The next unconfirmed answers in a fixed random order."""
        return checking.sample(self._sheet(question), n, skip)

    def accuracy(self, question: str | None = None) -> Accuracy:
        """How often the machine was right, among answers drawn at random and then decided."""
        return checking.accuracy(self._sheet(question))
