"""Codes that take one side of a subject, such as "Rude staff" or "Price - positive"."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import chain, compress

import numpy as np

from openends.coding.arrays import Flags, Floats, Indices
from openends.coding.reading.block import Block
from openends.coding.reading.grammar import noun_chances
from openends.coding.reading.reader import Reader
from openends.coding.scoring.tone import NEUTRAL, Tone
from openends.text import words

PRAISE, COMPLAINT = 1.7, -1.3  # A label past these takes a side. "Costs" does not.
APART = 1.5  # Related labels take two sides when their tones are this far apart.
RELATED = 0.58  # The cosine from which two labels share a subject.
MIRRORED = 0.7  # And from which they differ in nothing but their side.
DIFFERENT = 4  # The most words in which two sides of one subject differ.
NOUN = 0.6

_PLUS = re.compile(r"(?i)\(\+\)|\+ve\b|(?<=\s)\+$|\(pos\)|(?<=\s)pos$")
_MINUS = re.compile(r"(?i)\([-–−]\)|(?<!\w)-ve\b|(?<=\s)[-–−]$|\(neg\)|(?<=\s)neg$")


@dataclass(frozen=True, eq=False)
class Sides:
    """Per code, the lowest and highest tone of a clause that can earn it."""

    tone: Tone
    lowest: Floats
    highest: Floats

    def bars(self, block: Block) -> Flags:
        """Clauses × codes: where the clause is on the wrong side."""
        lean = self.tone.lean(block)[:, None]
        return (lean < self.lowest) | (lean >= self.highest)


def sides_of(
    labels: list[str], tone: Tone, reader: Reader, function_words: frozenset[str]
) -> tuple[Floats, Floats, Indices]:
    """The limits for `Sides`, and each label's mirror image, or else itself.

    Opposites share out all clauses. A label with none keeps those that have no tone.
    """
    labels = [_PLUS.sub("positive", _MINUS.sub("negative", label)) for label in labels]
    vectors, whole = reader.alone(labels), [[(0, len(label))] for label in labels]
    lean = tone.place(reader.in_context(labels, whole, "Reading the codes"))
    # Nouns such as "quality" and "refund" seem to take a side, but only name a subject.
    said = [set(words(label)) - function_words for label in labels]
    used = sorted(set(chain(*said)))
    nouns = set(compress(used, noun_chances(used, reader) > NOUN))
    lean[[some <= nouns for some in said]] = 0
    alike = vectors @ vectors.T * (np.outer(lean, lean) < 0) * (abs(lean[:, None] - lean) >= APART)
    alike *= [[len(one ^ other) <= DIFFERENT for other in said] for one in said]
    paired = alike.max(1) >= RELATED
    limit = np.where(paired, 0, NEUTRAL)
    lowest = np.where(lean > np.where(paired, 0, PRAISE), -limit, -np.inf)
    highest = np.where(lean < np.where(paired, 0, COMPLAINT), limit, np.inf)
    mirror = np.where(alike.max(1) >= MIRRORED, alike.argmax(1), np.arange(len(labels)))
    return lowest, highest, mirror
