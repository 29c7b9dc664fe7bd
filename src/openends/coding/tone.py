"""Praise or complaint, clause by clause."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from openends.coding.arrays import directions, line_through
from openends.coding.reader import Reader
from openends.text.vectors import Vectors

# Each line praises a subject and complains of it, so the subject cancels out.
_OPPOSITES = """
the staff were lovely | the staff were rude
very friendly and polite | very unfriendly and dismissive
they really listened to me | nobody listened to me
it works well | it does not work
it is easy to use | it is hard to use
fast and reliable | slow and unreliable
good value for money | far too expensive
the room was clean | the room was dirty
the meal was delicious | the meal was tasteless
I was seen straight away | I waited for hours
clear explanations | confusing explanations
I love it | I hate it
excellent | terrible
great quality | poor quality
I would recommend it | I would not recommend it
plenty of choice | not enough choice
my manager supports me | my manager ignores me
it arrived on time | it arrived late and broken
I feel safe here | I feel unsafe here
no problems at all | nothing but problems
a pleasant, quiet place | a noisy, crowded place
he is honest and capable | he is dishonest and incompetent
I learned a lot | it was a waste of time
thank you so much | I am very disappointed
the support was helpful | the support was not helpful
it keeps getting better | it needs to be improved
I like the design | I don't like the design
well organised | badly organised
it is not bad at all | it is not very good
the pay is fair | the pay is too low
"""
PAIRS = [line.split(" | ") for line in _OPPOSITES.strip().splitlines()]
NEUTRAL = 0.3  # The praises above score about 1, and the complaints -1.


@dataclass(frozen=True, eq=False)
class Tone:
    aim: Vectors
    neutral: float
    """The cosine with `aim` below which a clause has no tone."""
    middle: float

    @classmethod
    def of(cls, reader: Reader) -> Tone:
        """Fit a line through the opposites, each alone and each beside a clause of the other tone."""
        texts, spans, signs = [], [], []
        for row, pair in enumerate(PAIRS):
            for side, sign in enumerate((1, -1)):
                first, second = pair[side], PAIRS[row - 7][1 - side]
                both = f"{first}, but {second}"
                texts += [first, both]
                spans += [[(0, len(first))], [(0, len(first)), (len(first) + 2, len(both))]]
                signs += [sign, sign, -sign]
        vectors = reader.in_context(texts, spans, "Reading the tone")
        slope = line_through(vectors, np.array(signs))
        aim = directions([slope])[0]
        neutral = NEUTRAL / max(np.linalg.norm(slope), 1e-9)
        return cls(aim, float(neutral), float(vectors.mean(0) @ aim))

    def __call__(self, vectors: Vectors) -> NDArray[np.int8]:
        """1 for praise, -1 for a complaint and 0 for neither."""
        lean = vectors @ self.aim - self.middle
        return (np.sign(lean) * (abs(lean) > self.neutral)).astype(np.int8)
