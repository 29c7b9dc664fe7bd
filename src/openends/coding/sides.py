"""Codes that take one side of a subject, such as "Rude staff" or "Price - positive"."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from openends.coding.arrays import Flags, Floats, Indices
from openends.coding.block import Block
from openends.coding.reader import Reader
from openends.coding.tone import NEUTRAL, Tone

PRAISE, COMPLAINT = 1.7, -1.3  # A label past these takes a side. "Quality" and "Costs" do not.
TWINS = 0.58  # The cosine from which two labels have one subject.
APART = 1.5  # How far apart in tone such labels are when they take its two sides.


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


def sides_of(labels: list[str], tone: Tone, reader: Reader) -> tuple[Floats, Floats, Indices]:
    """The limits for `Sides`, and each label's opposite, or else itself.

    Opposites share out all clauses. A label with none keeps those that have no tone.
    """
    vectors = reader.alone(labels)
    whole = [[(0, len(label))] for label in labels]
    lean = tone.place(reader.in_context(labels, whole, "Reading the codes"))
    opposed = (np.outer(lean, lean) < 0) & (abs(lean[:, None] - lean) >= APART)
    alike = vectors @ vectors.T * opposed
    paired = alike.max(1) >= TWINS
    limit = np.where(paired, 0, NEUTRAL)
    lowest = np.where(lean > np.where(paired, 0, PRAISE), -limit, -np.inf)
    highest = np.where(lean < np.where(paired, 0, COMPLAINT), limit, np.inf)
    return lowest, highest, np.where(paired, alike.argmax(1), np.arange(len(labels)))
