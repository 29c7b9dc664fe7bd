"""Praise or complaint, clause by clause."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from openends.coding.arrays import Floats, directions
from openends.coding.reader import Reader
from openends.coding.seeds import SEEDS, classify, line_through
from openends.text.vectors import Vectors

_TONE = SEEDS["tone"]
NEUTRAL = 0.3  # On a scale where plain praise is about 1 and a plain complaint -1.
SURE, LIKELY = 0.8, 0.6  # Chances that a question asks for one tone.
ASKED = 0.6  # How far a question that asks for one tone leans its answers that way.


@dataclass(frozen=True, eq=False)
class Tone:
    """A clause is a complaint if its cosine with `aim` is below `low`, and praise above `high`."""

    aim: Vectors
    low: float
    high: float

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
        slope = line_through(vectors, np.array(signs))
        aim, unit = directions([slope])[0], 1 / max(float(np.linalg.norm(slope)), 1e-9)
        complaints_asked, praise_asked = _asked_for(question, reader)
        lean = int(praise_asked > SURE) - int(complaints_asked > SURE)
        # Wishes read like praise, so it must be plain even where complaints are only likely asked.
        high = NEUTRAL + ASKED * (1 if complaints_asked > LIKELY else -lean)
        low = -NEUTRAL - ASKED * lean
        middle = vectors.mean(0) @ aim
        return cls(aim, float(middle + unit * low), float(middle + unit * high))

    def __call__(self, vectors: Vectors) -> NDArray[np.int8]:
        """1 for praise, -1 for a complaint and 0 for neither."""
        lean = vectors @ self.aim
        return (lean > self.high).astype(np.int8) - (lean < self.low)


def _asked_for(question: str | None, reader: Reader) -> Floats:
    """The chances that it asks for complaints, and for praise."""
    if not question:
        return np.zeros(2)
    kinds = [_TONE[f"asking_{kind}"] for kind in ("complaint", "neither", "praise")]
    return classify([question], kinds, reader)[0, ::2]
