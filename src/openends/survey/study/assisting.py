"""A study as the pupil of a language model. Each lesson is one step of the history."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from openends.assist import Assistant, Outcome
from openends.assist.pupil import Standing
from openends.assist.replies import Passage
from openends.coding.codebook import Codebook
from openends.coding.mentions import certain
from openends.survey.store.assignments import Assignments
from openends.survey.store.records import OTHER, Conflict
from openends.survey.store.snapshot import Change, Snapshot
from openends.survey.store.store import Store
from openends.survey.study import recoding
from openends.survey.study.models import Models, lesson, rows_of, without_rules
from openends.survey.tables.likeness import judged_by_model

FOLDER = "assist"


@dataclass
class StudyPupil:
    """A question, and those that share its codebook. Rows are those of a `lesson`."""

    store: Store
    models: Models
    commit: Callable[..., Change]
    question: int

    def standing(self) -> Standing:
        self._seen = snapshot = self.store.read()
        sheets = snapshot.sheets(self.question)
        frame, names = sheets[0].frame, [sheet.question.name for sheet in sheets]
        rows, examples = lesson(sheets)
        corpus = self.models.corpus(coder := self.models.coder(frame), rows)
        answers = examples[: len(examples) - len(rows.extra)]
        people = {row: one for row, one in enumerate(answers) if one and one.source == "person"}
        asked = np.concatenate([judged_by_model(sheet) for sheet in sheets])
        told = {row: one for row in np.flatnonzero(asked).tolist() if (one := answers[row])}
        touched = any(step.question in names and not step.undone for step in self.store.history())
        return Standing(
            " / ".join(sheet.question.text for sheet in sheets),
            frame.codebook,
            coder.extend(without_rules(frame.codebook), corpus),
            corpus,
            people,
            given=frame.source != "discovered" or touched or len(snapshot.state.waves) > 1,
            told=told,
            framed="frame" in frame.assisted,
            summaries=frame.summaries,
            outside=len(rows.extra),
        )

    def take_frame(self, codebook: Codebook, model: str, deed: str) -> None:
        def edit(now: Snapshot) -> Change:
            state = now.state.with_codebook(self.question, codebook)
            noted = _noted(now, self.question, "frame", f"A language model ({model}) {deed}.")
            change = Change(f"{model} {deed}", state.with_frame(self.question, assisted=noted))
            return recoding.then_relearn(now, self.models, self.question, change)

        self._commit(edit)

    def take_verdicts(self, verdicts: Mapping[int, list[Passage]], model: str, deed: str) -> None:
        def edit(now: Snapshot) -> Change:
            change, first = Change(f"{model} {deed}"), 0
            for sheet in now.sheets(self.question):
                own = [row for row in sorted(verdicts) if 0 <= row - first < len(sheet.answers)]
                layer = _layer([verdicts[row] for row in own])
                records = sheet.records(np.array(own, int) - first, layer, "model", model)
                change = replace(change, verdicts=change.verdicts + records)
                first += len(sheet.answers)
            return recoding.then_relearn(now, self.models, self.question, change)

        self._commit(edit)

    def take_summaries(self, summaries: Mapping[int, str], model: str, deed: str) -> None:
        def edit(now: Snapshot) -> Change:
            line = f"A language model ({model}) wrote the codes' summaries."
            noted = _noted(now, self.question, "summaries", line)
            state = now.state.with_frame(self.question, summaries=summaries, assisted=noted)
            return Change(f"{model} {deed}", state)

        self._commit(edit)

    def _commit(self, edit: Callable[[Snapshot], Change]) -> None:
        def basis(snapshot: Snapshot) -> tuple[Any, ...]:
            sheets = snapshot.sheets(self.question)
            return sheets[0].codebook, [batch.answers for batch in rows_of(sheets).batches]

        def checked(now: Snapshot) -> Change:
            if basis(now) != basis(self._seen):
                raise Conflict("The codebook or the waves changed meanwhile. Run it again.")
            return edit(now)

        self.commit(checked, self.question, True)


def assist(assistant: Assistant, pupils: Sequence[StudyPupil], home: Path | None) -> Outcome:
    """`home` is the study's folder, if it has one."""
    assistant.agreed(assistant.plan([pupil.standing() for pupil in pupils]))
    outcome = Outcome()
    with assistant.desk(home and home / FOLDER) as folder:
        for pupil in pupils:
            own = assistant.run(pupil, folder / f"question-{pupil.question + 1}")
            where = f" in question {pupil.question + 1}" * (len(pupils) > 1)
            outcome.done += [line + where for line in own.done]
            outcome.waiting += own.waiting
    return outcome


def _noted(snapshot: Snapshot, question: int, step: str, sentence: str) -> dict[str, str]:
    return {**snapshot.state.frame(question).assisted, step: sentence}


def _layer(verdicts: Sequence[list[Passage]]) -> Assignments:
    flat = [(row, *one) for row, passages in enumerate(verdicts) for one in passages]
    rows, codes, starts, ends, tones = np.array(flat, int).reshape(-1, 5).T
    mentions = certain(rows, codes, starts, ends, "model")
    mentions["tone"] = tones
    return Assignments.of(np.full(len(verdicts), OTHER)).with_mentions(mentions)
