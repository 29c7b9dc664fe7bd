"""Praise or complaint, clause by clause."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from openends.coding.arrays import Floats, directions
from openends.coding.reading.block import Block
from openends.coding.reading.reader import Reader
from openends.coding.reading.seeds import SEEDS, line_through
from openends.text.vectors import Vectors

_TONE = SEEDS["tone"]
_COMPLAINT, _PRAISE = (
    re.compile(rf"(?:(?<![a-z])|(?=n.t\b))(?:{'|'.join(cues.split()).replace('_', ' ')})")
    for cues in SEEDS["asking"].values()
)
RIDGE = 10  # The seeds are few, and a survey's words are not theirs.
NEUTRAL = 0.6  # Closer to 0 than this, a clause has no tone.
CONTRAST = 0.6  # A clause takes on some of its neighbours' tone. This takes it out again.
ASKED = 1.2  # How far a question that asks for one tone leans its answers that way.


@dataclass(frozen=True, eq=False)
class Tone:
    """A scale along `aim`, on which the seeds' praise is 1 and their complaints -1, on average."""

    aim: Vectors
    middle: float
    unit: float
    asked: float
    """What the question adds to each of its answers."""

    @classmethod
    def of(cls, reader: Reader, question: str | None) -> Tone:
        """Fit a line through the seeds, each alone and each beside a clause of the other tone."""
        praises, complaints = zip(*_TONE["opposites"], strict=True)
        neutral = _TONE["neutral"] + SEEDS["grammar"]["nouns"].split()[::2]
        texts = [*praises, *complaints, *neutral]
        spans = [[(0, len(text))] for text in texts]
        signs = [1] * len(praises) + [-1] * len(complaints) + [0] * len(neutral)
        for row, praise in enumerate(praises):
            order = 1 if row % 2 else -1
            first, second = (praise, complaints[row - 7])[::order]
            texts.append(f"{first}, but {second}")
            spans.append([(0, len(first)), (len(first) + 2, len(texts[-1]))])
            signs += [order, -order]
        vectors = reader.in_context(texts, spans, "Reading the tone")
        aim = directions([line_through(vectors, np.array(signs), RIDGE)])[0]
        middle, unit = vectors.mean(0) @ aim, signs @ vectors @ aim / np.count_nonzero(signs)
        return cls(aim, float(middle), float(unit), ASKED * asked_for(question or ""))

    def __call__(self, block: Block) -> NDArray[np.int8]:
        """Per clause: 1 for praise, -1 for a complaint and 0 for neither."""
        lean = self.lean(block)
        return (lean > NEUTRAL).astype(np.int8) - (lean < -NEUTRAL)

    def lean(self, block: Block) -> Floats:
        """Per clause: its place on the scale, given its neighbours and the question."""
        lean = self.place(block.vectors)
        means = np.bincount(block.owners, lean) / np.diff(block.bounds)
        return lean + CONTRAST * (lean - means[block.owners]) + self.asked

    def place(self, vectors: Vectors) -> Floats:
        return ((vectors @ self.aim).astype(float) - self.middle) / self.unit


def asked_for(question: str) -> int:
    """1 if the question asks for praise, -1 if for complaints, and 0 if for both or neither."""
    rest, complaints = _COMPLAINT.subn("", " ".join(question.lower().split()))
    return bool(_PRAISE.search(rest)) - bool(complaints)
