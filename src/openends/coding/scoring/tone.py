"""Praise or complaint, clause by clause."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib.resources import files
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from openends.coding.arrays import PIECE, Floats, directions
from openends.coding.reading.block import Block
from openends.coding.reading.parsing import bag
from openends.coding.reading.reader import Reader
from openends.coding.reading.seeds import SEEDS, line_through
from openends.compiled import spans
from openends.text import words
from openends.text.vectors import Vectors

_COMPLAINT, _PRAISE = (
    re.compile(rf"(?:(?<![a-z])|(?=n.t\b))(?:{'|'.join(cues.split()).replace('_', ' ')})")
    for cues in SEEDS["asking"].values()
)
RIDGE = 10  # The seeds are few, and a survey's words are not theirs.
WORD_RIDGE = 28
NEUTRAL = 0.6  # A label or clause closer to 0 than this takes no side.
ASKED = 1.5  # How far a question that asks for one tone leans its answers that way.
PLAIN = 0.55  # Above this, a clause only names a subject or states a fact.
FACTUAL = (0.22, 0.36)  # Its mean over a survey of opinions, at most, and over one of facts.
CLEAR = 2.0  # Where plain praise is on the scale.
NEAR, SAME = 0.65, 0.95  # The cosines at which a precedent starts to count, and decides.


@dataclass(frozen=True, eq=False)
class Scale:
    """A number for each clause, from its vector and from its words."""

    aim: Vectors
    middle: float
    unit: float
    words: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def through(cls, vectors: Vectors, targets: Floats, ridge: float) -> Scale:
        """The ridge regression of the targets on the vectors."""
        slopes = line_through(vectors, targets, ridge)
        unit = 1 / max(float(np.linalg.norm(slopes)), 1e-9)
        aim = directions([slopes])[0]
        return cls(aim, float(vectors.mean(0, float) @ aim - targets.mean() * unit), unit)

    def with_words(self, said: list[list[str]], rest: Floats) -> Scale:
        """Let words explain the `rest`. A vector hardly shows a "not", a "too" or a "should"."""
        vocabulary = sorted(set(chain(*said)))
        used = bag(said, vocabulary)
        weights = used.T @ np.linalg.solve(used @ used.T + WORD_RIDGE * np.eye(len(rest)), rest)
        return replace(self, words=dict(zip(vocabulary, weights.round(3).tolist(), strict=True)))

    def __call__(self, block: Block) -> Floats:
        weights = np.array([self.words.get(word, 0.0) for word in block.vocabulary])
        return self.place(block.vectors) + block.words @ weights

    def place(self, vectors: Vectors) -> Floats:
        return ((vectors @ self.aim).astype(float) - self.middle) / self.unit


@dataclass(frozen=True, eq=False)
class Precedents:
    """Clauses whose tone is known. Each draws those that say much the same to its own tone.

    A scale refitted to its own mistakes alone would get worse at everything else.
    """

    vectors: Vectors
    tones: Floats

    def __call__(self, vectors: Vectors, lean: Floats) -> Floats:
        lean = lean.copy()
        for rows in spans(len(vectors), PIECE):
            cosines = vectors[rows] @ self.vectors.T
            pull = np.clip((cosines.max(1) - NEAR) / (SAME - NEAR), 0, 1)
            lean[rows] += pull * (CLEAR * self.tones[cosines.argmax(1)] - lean[rows])
        return lean


@dataclass(frozen=True, eq=False)
class Tone:
    """Where clauses lie between complaint, below 0, and praise."""

    scale: Scale
    asked: float
    """What the question adds to each of its answers."""
    plain: Scale | None = None
    """How likely a clause is to give no opinion."""
    idioms: Precedents | None = None
    """The seeds that the scale gets wrong, such as "could not be better", and their likes."""
    corrections: Precedents | None = None
    contrast: float = 0.3
    """A clause takes on some of its neighbours' tone. This takes it out again."""
    neutral: float = 0.18
    """Closer to 0 than this, a clause has no tone."""

    @classmethod
    def of(cls, reader: Reader, question: str | None) -> Tone:
        return replace(reader.derived(cls._from_seeds), asked=ASKED * asked_for(question or ""))

    @classmethod
    def _from_seeds(cls, reader: Reader) -> Tone:
        """Learn from the seeds, whose vectors alone put praise at 1 and complaints at -1."""
        texts, signs = _seeds()
        vectors = reader.in_context(texts, [[(0, len(t))] for t in texts], "Reading the tone")
        scale = Scale.through(vectors, signs, RIDGE)
        fitted, said = scale.place(vectors), list(map(words, texts))
        reach = max(float(signs @ fitted) / np.count_nonzero(signs), 1e-9)
        scale = replace(scale, unit=scale.unit * reach).with_words(said, (signs - fitted) / reach)
        lean = fitted / reach + [sum(map(scale.words.__getitem__, set(some))) for some in said]
        missed = (signs != 0) & (lean * signs < NEUTRAL)
        kept = (vectors @ vectors[missed].T > NEAR).any(1) & (signs != 0)
        idioms = Precedents(vectors[kept], signs[kept]) if kept.any() else None
        plain = Scale.through(vectors, (signs == 0).astype(float), 1)
        return cls(scale, 0, plain, idioms)

    def among(self, survey: Block) -> Tone:
        """Where answers mostly name things or state facts, a faint lean is noise and no tone."""
        plain = self.plain(survey).mean() if self.plain and len(survey) else 0
        return replace(self, neutral=float(np.interp(plain, FACTUAL, (self.neutral, 1))))

    def taught(self, vectors: Vectors, tones: Sequence[int]) -> Tone:
        """Learn from the tones that a person gave these clauses, in place of any earlier ones."""
        known = Precedents(vectors, np.array(tones, float)) if len(vectors) else None
        return replace(self, corrections=known)

    def __call__(self, block: Block) -> NDArray[np.int8]:
        """Per clause: 1 for praise, -1 for a complaint and 0 for neither."""
        lean = self.lean(block)
        return (lean > self.neutral).astype(np.int8) - (lean < -self.neutral)

    def lean(self, block: Block) -> Floats:
        """Per clause: its place on the scale, given its neighbours and the question."""
        known = self.scale, self.plain, self.idioms, self.contrast
        lean = block.memory.keep("lean", known, lambda: self._own_lean(block)) + self.asked
        return self.corrections(block.vectors, lean) if self.corrections else lean

    def _own_lean(self, block: Block) -> Floats:
        lean = self.scale(block)
        means = np.bincount(block.owners, lean) / np.diff(block.bounds)
        lean += self.contrast * (lean - means[block.owners])
        if self.idioms:
            lean = self.idioms(block.vectors, lean)
        return np.where(self.plain(block) > PLAIN, 0, lean) if self.plain else lean

    def place(self, vectors: Vectors) -> Floats:
        return self.scale.place(vectors)


def _seeds() -> tuple[list[str], Floats]:
    lines = files(__package__).joinpath("tone.txt").read_text("utf-8").splitlines()
    rows = [line.split(" | ") for line in lines if not line.startswith("#")]
    signs = [(1.0, -1.0) if len(row) == 2 else (0.0,) for row in rows]
    return list(chain(*rows)), np.array(list(chain(*signs)))


def asked_for(question: str) -> int:
    """1 if the question asks for praise, -1 if for complaints, and 0 if for both or neither."""
    rest, complaints = _COMPLAINT.subn("", " ".join(question.lower().split()))
    return bool(_PRAISE.search(rest)) - bool(complaints)
