"""Coding by meaning: scorers that read vectors, one after another."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from openends.coding.arrays import Flags, Floats
from openends.coding.codebook import Code, Codebook
from openends.coding.mentions import Mentions, by_answer, certain
from openends.coding.reading.block import Block
from openends.coding.reading.corpus import Corpus
from openends.coding.reading.reader import Reader
from openends.coding.reading.space import Sample, Space
from openends.coding.scoring.adjusting import NoComplaint
from openends.coding.scoring.evidence import Evidence
from openends.coding.scoring.learning import Learner
from openends.coding.scoring.themes import Rest
from openends.coding.scoring.tone import Tone
from openends.compiled import serial_blas
from openends.text import words


class Scorer(Protocol):
    """Adds to the evidence on the codes with these numbers, or revises it."""

    @property
    def numbers(self) -> list[int]: ...

    def __call__(
        self, before: Evidence, block: Block, space: Space, book: Codebook, /
    ) -> Evidence: ...


@dataclass(frozen=True, eq=False)
class Meaning:
    """The scorers, and what they read with. The codebook's merges apply after the last."""

    codebook: Codebook
    reader: Reader
    question: str | None
    space: Space
    tone: Tone
    steps: tuple[Scorer, ...] = ()
    wordings: dict[int, Code] = field(default_factory=dict)
    """Each code that the scorers know, as it was worded when they last followed it."""
    rest: int | None = None
    """The number under which the codebook's own "Other" was made."""
    reliability: dict[int, float] = field(default_factory=dict)

    def then(self, step: Scorer) -> Meaning:
        return replace(self, steps=(*self.steps, step))

    def closed(self) -> Meaning:
        """With the scorers that come last, those for the codes in the roles Nothing and Other.

        What examples have taught of Nothing stands.
        """
        meaning, book = self, self.codebook
        taught = {n for step in self.steps if isinstance(step, Learner) for n in step.numbers}
        if nothing := [number for number in book.with_role("nothing") if number not in taught]:
            asked = frozenset(words(self.question or ""))
            meaning = meaning.then(NoComplaint(nothing, self.tone, asked))
        if self.rest is None or book.heir(self.rest) is None:
            return meaning
        return meaning.then(Rest([self.rest], [n for n in book.numbers if n != self.rest]))

    def opened(self) -> Meaning:
        """The inverse of `closed`."""
        steps = self.steps
        while steps and isinstance(steps[-1], NoComplaint | Rest):
            steps = steps[:-1]
        return replace(self, steps=steps)

    def knowing(self, codebook: Codebook) -> Meaning:
        """With this codebook, whose new codes the scorers have just been made for."""
        wordings = {code.number: code for code in codebook} | self.wordings
        return replace(self, codebook=codebook, wordings=wordings)

    @serial_blas()
    def sample(self, corpus: Corpus, rows: Flags | None = None) -> Sample:
        """Of all the answers, or of those in these rows."""
        among = None if rows is None else np.unique(corpus.rows[rows])
        block = corpus.sample(self.reader, None if among is None else among[among < corpus.voices])
        return Sample.of(block, self.space, self.question)

    def evidence(self, block: Block) -> Evidence:
        evidence = Evidence.none(len(block))
        for step in self.steps:
            evidence = step(evidence, block, self.space, self.codebook)
        return evidence.united(self.codebook.numbers, self.codebook)

    def code(self, corpus: Corpus) -> tuple[Mentions, Floats]:
        """The mentions of the distinct answers, and how many close calls each answer has."""
        parts, doubt = [certain([], [])], np.zeros(len(corpus.texts), np.float32)
        for first, block in corpus.blocks(self.reader) if len(self.codebook) else ():
            evidence = self.evidence(block)
            doubt[first : first + len(block)] = evidence.close.sum(1)
            answers, columns = np.nonzero(evidence.given)
            clauses = evidence.clause[answers, columns]
            codes = np.array(evidence.numbers)[columns]
            mentions = certain(first + answers, codes, *block.spans[clauses].T)
            mentions["confidence"] = evidence.confidence[answers, columns]
            mentions["tone"] = self.tone(block)[clauses]
            parts.append(mentions)
        return by_answer(*parts), doubt
