"""Codes an export for the first time."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from contextvars import copy_context
from dataclasses import dataclass, field, replace
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any

from openends import progress
from openends.coding.codebook import Codebook
from openends.formats.headings import match_column
from openends.survey.intake.codebooks import read_codebook
from openends.survey.intake.exports import Export
from openends.survey.intake.questions import OpenQuestion, left_out_notes, open_questions
from openends.survey.intake.repeats import without_copies
from openends.survey.store.blobs import Blob
from openends.survey.store.snapshot import Change, Snapshot
from openends.survey.store.state import Batch, Frame, Question, State, Wave
from openends.survey.study import coded_sheets, estimating, finishing, recoding, views
from openends.survey.study.batches import make_batch, make_wave
from openends.survey.study.coded_sheets import CodedLine
from openends.survey.study.models import Models, Rows, numbered, stored, without_rules
from openends.survey.study.waves import Arrival

LARGE_OTHER = 0.1
"""With more of the answers left uncoded, new codes are proposed."""

CodebookSource = str | PathLike[str] | Codebook | Sequence[str]


@dataclass(frozen=True)
class Brief:
    """What the user wants coded, and how."""

    export: Export
    wave: Wave
    questions: Sequence[OpenQuestion]
    settings: Mapping[str, Any]
    """The arguments for `Coder` that the user gave."""
    codebook: CodebookSource | Mapping[str, CodebookSource] | None = None
    coded: str | PathLike[str] | None = None
    share: bool = False
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(
        cls, arrival: Arrival, columns: Sequence[str], settings: Mapping[str, Any], *given: Any
    ) -> Brief:
        export, id = arrival.export, arrival.id
        export = export if arrival.all_rows else without_copies(export, id)
        questions = open_questions(export, [columns] if isinstance(columns, str) else columns)
        name = arrival.name or Path(arrival.file).stem or "Wave 1"
        wave = make_wave(export, name, arrival.file, id, arrival.weight)
        settings = {name: value for name, value in settings.items() if value is not None}
        brief = cls(export, wave, questions, settings, *given)
        brief.notes.extend([*export.notes, *([] if columns else left_out_notes(export, questions))])
        return brief

    def for_question(self, given: Any, question: OpenQuestion) -> Any:
        """What was given for all questions, or in a mapping for this one."""
        if not isinstance(given, Mapping):
            return given
        wordings = {one.name: one.text for one in self.questions}
        return {match_column(key, wordings): own for key, own in given.items()}.get(question.name)

    def settings_for(self, question: OpenQuestion) -> dict[str, Any]:
        own = {name: self.for_question(given, question) for name, given in self.settings.items()}
        return {name: value for name, value in own.items() if value is not None}

    def codebook_for(self, question: OpenQuestion) -> Codebook | None:
        given = self.for_question(self.codebook, question)
        if isinstance(given, str | PathLike):
            return read_codebook(given, question.name, notes=self.notes)
        return (
            given if given is None or isinstance(given, Codebook) else Codebook.from_labels(given)
        )

    def coded_digest(self) -> str:
        return views.digest(Path(self.coded)) if self.coded else ""

    def options(self) -> dict[str, Any]:
        """All that shapes the codebooks, as plain values."""
        plain: dict[str, Any] = {}
        for name, given in self.settings.items():
            if isinstance(given, Mapping):
                plain[name] = {one.name: self.for_question(given, one) for one in self.questions}
            else:
                plain[name] = (
                    given if isinstance(given, str | int | float) else type(given).__name__
                )
        if self.codebook is not None:
            books = [book for q in self.questions if (book := self.codebook_for(q))]
            plain["codebook"] = Blob.of_json(list(map(_as_given, books))).digest
        return plain | ({"share": True} if self.share else {})


def _as_given(codebook: Codebook) -> dict[str, Any]:
    """Without what was guessed or left empty, and so the same in every release."""
    plain = codebook.to_dict()
    for code, name in product(plain["codes"], ("role", "aliases", "always", "never")):
        if name == "role" or not code[name]:
            del code[name]
    return plain


def create(brief: Brief, models: Models) -> Change:
    from openends.coding.scoring.tone import asked_for

    export, asked = brief.export, brief.questions
    books = [brief.codebook_for(question) for question in asked]
    # Questions that were given the same codebook share it, unless they ask for different tones:
    # "The price" is praise under one and a complaint under the other.
    settings = list(map(brief.settings_for, asked))
    kinds = list(zip(books, settings, (asked_for(q.text or "") for q in asked), strict=True))
    owners = [
        0 if brief.share else i if book is None else kinds.index(kinds[i])
        for i, book in enumerate(books)
    ]
    frames = list(dict.fromkeys(owners))
    questions = tuple(
        Question(q.name, q.text, frames.index(owner), (make_batch(export, q.columns, key),))
        for key, (q, owner) in enumerate(zip(asked, owners, strict=True))
    )
    lines: list[list[CodedLine]] = [[] for _ in asked]
    if brief.coded:
        lines = coded_sheets.read(brief.coded, asked, books, list(export.table), brief.notes)
        lines = coded_sheets.allot(lines, questions)
    name = Path(brief.coded or "").name
    sheets = {brief.coded_digest(): name} if name else {}
    state = State((brief.wave,), questions, (), brief.options(), sheets)
    for owner in frames:
        with _numbered_steps(frames.index(owner), len(frames)):
            state = _fit(state, models, owner, books[owner], lines, settings[owner])

    snapshot, change = Snapshot(state), Change(f"Coded {brief.wave.file or 'the answers'}")
    for position in (i for i, own in enumerate(lines) if own):
        taken = coded_sheets.take(snapshot.sheet(position), lines[position], name)
        brief.notes.extend(taken.notes)
        change = replace(change, verdicts=change.verdicts + taken.verdicts)
    return finishing.finished(snapshot, recoding.still_learned(snapshot, change, frames))


def _numbered_steps(position: int, total: int) -> AbstractContextManager[None]:
    """Say in each report of progress which question it is about."""
    outer, prefix = copy_context(), f"Question {position + 1} of {total}: " * (total > 1)
    return progress.listen(lambda step, *done: outer.run(progress.report, prefix + step, *done))


def _fit(
    state: State,
    models: Models,
    question: int,
    codebook: Codebook | None,
    lines: Sequence[Sequence[CodedLine]],
    settings: Mapping[str, Any],
) -> State:
    """Add the frame of this question and of those that share it, and code their answers."""
    from openends.coding import Coder

    owners = state.sharing(question)
    batches = [state.questions[owner].batches[0] for owner in owners]
    taught = [line for owner in owners for line in lines[owner]]
    source = "discovered" if codebook is None else "codebook"
    if codebook is None and any(line.codes for line in taught):
        codebook, source = coded_sheets.with_labels(Codebook(), taught), "examples"
    coded, outside = _examples(batches, [lines[owner] for owner in owners], codebook)
    rows = Rows(batches, [text for text, _ in outside])
    wording = state.questions[question].text if len(owners) == 1 else None
    given = codebook and without_rules(codebook)
    coder = Coder(codebook=given, question=wording, cache=models.cache, **settings)
    corpus = rows.corpus()
    coder.fit(corpus, rows.examples(coded) if coded else None)
    known = tuple(coder.codebook_.numbers)
    coding = coder.code(corpus)
    for owner, layer in zip(owners, rows.assignments(coding), strict=True):
        state = state.with_batch(owner, 0, coding=layer.to_blob(), known=known)
    # Codes that were given, or found in a sample of very many answers, may have missed a theme.
    left, taken = (rows.counts @ (coding.status == status) for status in ("other", "coded"))
    may_miss = codebook is not None or not corpus.resident or left > LARGE_OTHER * (left + taken)
    found = coder.codebook_
    for code in (code for code in codebook or () if code.always or code.never):
        found = found.change(code.number, always=code.always, never=code.never)
    frame = Frame(
        codebook=found,
        proposals=numbered(coder.propose(corpus) if may_miss else []),
        examples=Blob.of_json(outside),
        source=source,
        asked_kind=settings.get("kind", "auto"),
        **models.describe(coder),
    )
    now = Snapshot(state := replace(state, frames=(*state.frames, frame)))
    _, blind = estimating.calibrated(now, question, coder, corpus, rows.examples(coded))
    for sheet, layer in zip(now.sheets(question), blind, strict=True):
        state = stored(state, sheet, "blind", layer)
    return state


def _examples(
    batches: Sequence[Batch], lines: Sequence[Sequence[CodedLine]], codebook: Codebook | None
) -> tuple[dict[int, list[int]], list[tuple[str, list[int]]]]:
    """Each hand-coded line's codes by row, and the lines that are no answer, whose rows follow."""
    coded: dict[int, list[int]] = {}
    outside, first = [], 0
    for batch, own in zip(batches, lines, strict=True):
        if own and codebook:
            places = coded_sheets.locate(batch.answers.texts, [line.text for line in own])
            for line, found in zip(own, places, strict=True):
                numbers = [codebook.find(label).number for label in line.codes]
                if found:
                    coded.setdefault(first + found[0], numbers)
                else:
                    outside.append((line.text, numbers))
        first += batch.size
    return coded | {row: numbers for row, (_, numbers) in enumerate(outside, first)}, outside
