"""Codes an export for the first time."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from contextvars import copy_context
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

from openends import progress
from openends.coding.codebook import Codebook, label_key
from openends.survey.intake.codebooks import read_codebook
from openends.survey.intake.exports import Export
from openends.survey.intake.questions import Question as OpenQuestion
from openends.survey.store.blobs import Blob
from openends.survey.store.snapshot import Change, Snapshot
from openends.survey.store.state import Batch, Frame, Question, State, Wave
from openends.survey.study import handcoding, intake, learning, views
from openends.survey.study.handcoding import Line
from openends.survey.study.models import Models, Rows, proposals_blob

LARGE_OTHER = 0.1
"""With more of the answers left uncoded, new codes are proposed."""

CodebookSource = str | PathLike[str] | Codebook | Sequence[str]


@dataclass(frozen=True)
class Request:
    """What the user wants coded, and how."""

    export: Export
    wave: Wave
    questions: Sequence[OpenQuestion]
    settings: Mapping[str, Any]
    """The arguments for `Coder` that the user gave."""
    codebook: CodebookSource | None = None
    coded: str | PathLike[str] | None = None
    share: bool = False
    notes: list[str] = field(default_factory=list)

    def codebook_for(self, question: OpenQuestion) -> Codebook | None:
        if isinstance(self.codebook, str | PathLike):
            return read_codebook(self.codebook, question.name)
        if self.codebook is None or isinstance(self.codebook, Codebook):
            return self.codebook
        return Codebook.from_labels(self.codebook)

    def coded_digest(self) -> str:
        return views.digest(Path(self.coded)) if self.coded else ""

    def options(self) -> dict[str, Any]:
        """All that shapes the codebooks, as plain values."""
        plain = {
            name: value if isinstance(value, str | int | float) else type(value).__name__
            for name, value in self.settings.items()
        }
        if self.codebook is not None:
            books = [book.to_dict() for q in self.questions if (book := self.codebook_for(q))]
            plain["codebook"] = Blob.of_json(books).digest
        return plain | ({"share": True} if self.share else {})


def with_labels(codebook: Codebook, lines: Sequence[Line]) -> Codebook:
    """The codebook, with a code for each label of `lines` that it lacks."""
    known = set(map(label_key, codebook.labels))
    for label in dict.fromkeys(label for line in lines for label in line.codes):
        if label_key(str(label)) not in known:
            known.add(label_key(str(label)))
            codebook = codebook.add(str(label))
    return codebook


def create(request: Request, models: Models) -> Change:
    from openends.coding.scoring.tone import asked_for

    export, asked = request.export, request.questions
    books = [request.codebook_for(question) for question in asked]
    # Questions that were given the same codebook share it, unless they ask for different tones:
    # "The price" is praise under one and a complaint under the other.
    kinds = [(book, asked_for(q.text or "")) for book, q in zip(books, asked, strict=True)]
    owners = [
        0 if request.share else i if book is None else kinds.index(kinds[i])
        for i, book in enumerate(books)
    ]
    frames = list(dict.fromkeys(owners))
    questions = tuple(
        Question(q.name, q.text, frames.index(owner), (intake.make_batch(export, q.columns, key),))
        for key, (q, owner) in enumerate(zip(asked, owners, strict=True))
    )
    lines: list[list[Line]] = [[] for _ in asked]
    if request.coded:
        lines = handcoding.read(request.coded, asked, books, list(export.table), request.notes)
        lines = handcoding.allot(lines, questions)
    state = State((request.wave,), questions, (), request.options(), request.coded_digest())
    for owner in frames:
        with _numbered_steps(frames.index(owner), len(frames)):
            state = _fit(state, models, owner, books[owner], lines, request.settings)

    snapshot, decisions = Snapshot(state), b""
    for position in (i for i, own in enumerate(lines) if own):
        taken = handcoding.take(snapshot.sheet(position), lines[position])
        request.notes.extend(handcoding.notes(asked[position].name, taken))
        decisions += taken.records
    snapshot = snapshot.after(Change("", state, decisions))
    for owner in frames if decisions else ():
        state = state.with_frame(owner, learned=learning.taught(snapshot, owner))
    return Change(f"Coded {request.wave.file or 'the answers'}", state, decisions)


def _numbered_steps(position: int, total: int) -> AbstractContextManager[None]:
    """Say in each report of progress which question it is about."""
    outer, prefix = copy_context(), f"Question {position + 1} of {total}: " * (total > 1)
    return progress.listen(lambda step, *done: outer.run(progress.report, prefix + step, *done))


def _fit(
    state: State,
    models: Models,
    question: int,
    codebook: Codebook | None,
    lines: Sequence[Sequence[Line]],
    settings: Mapping[str, Any],
) -> State:
    """Add the frame of this question and of those that share it, and code their answers."""
    from openends.coding import Coder

    owners = state.sharing(question)
    batches = [state.questions[owner].batches[0] for owner in owners]
    taught = [line for owner in owners for line in lines[owner]]
    source = "discovered" if codebook is None else "codebook"
    if codebook is None and any(line.codes for line in taught):
        codebook, source = with_labels(Codebook(), taught), "examples"
    coded, outside = _examples(batches, [lines[owner] for owner in owners], codebook)
    rows = Rows(batches, [text for text, _ in outside])
    wording = state.questions[question].text if len(owners) == 1 else None
    coder = Coder(codebook=codebook, question=wording, cache=models.cache, **settings)
    corpus = rows.corpus()
    coder.fit(corpus, rows.examples(coded) if coded else None)
    known = tuple(coder.codebook_.numbers)
    coding = coder.code(corpus)
    for owner, layer in zip(owners, rows.assignments(coding), strict=True):
        state = state.with_batch(owner, 0, coding=layer.to_blob(), known=known)
    # Codes that were given, or found in a sample of very many answers, may have missed a theme.
    left, taken = (rows.counts @ (coding.status == status) for status in ("other", "coded"))
    may_miss = codebook is not None or not corpus.resident or left > LARGE_OTHER * (left + taken)
    frame = Frame(
        codebook=Blob.of_json(coder.codebook_.to_dict()),
        proposals=proposals_blob(coder.propose(corpus) if may_miss else []),
        examples=Blob.of_json(outside),
        source=source,
        **models.describe(coder),
    )
    return replace(state, frames=(*state.frames, frame))


def _examples(
    batches: Sequence[Batch], lines: Sequence[Sequence[Line]], codebook: Codebook | None
) -> tuple[dict[int, list[int]], list[tuple[str, list[int]]]]:
    """Each hand-coded line's codes by row, and the lines that are no answer, whose rows follow."""
    coded: dict[int, list[int]] = {}
    outside, first = [], 0
    for batch, own in zip(batches, lines, strict=True):
        if own and codebook:
            texts = batch.answers.table(["text"])[0]
            places = handcoding.locate(texts, [line.text for line in own])
            for line, found in zip(own, places, strict=True):
                numbers = [codebook.find(label).number for label in line.codes]
                if found:
                    coded.setdefault(first + found[0], numbers)
                else:
                    outside.append((line.text, numbers))
        first += batch.size
    return coded | {row: numbers for row, (_, numbers) in enumerate(outside, first)}, outside
