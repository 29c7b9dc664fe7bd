"""Scorers that find nothing of their own, and adjust the evidence of others."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from openends.coding.codebook import Codebook
from openends.coding.reading.block import Block
from openends.coding.reading.space import Space
from openends.coding.scoring.evidence import ABSENT, Evidence
from openends.coding.scoring.tone import Tone
from openends.text import function_words


@dataclass(frozen=True, eq=False)
class Forget:
    """Drops all that has spoken for these codes so far."""

    numbers: list[int]

    def __call__(self, before: Evidence, _: Block, __: Space, ___: Codebook) -> Evidence:
        return before.without(self.numbers)


@dataclass(frozen=True, eq=False)
class Only:
    """Adds some codes of a scorer, in which they have competed with all the others."""

    numbers: list[int]
    scorer: Any

    def __call__(self, before: Evidence, block: Block, space: Space, book: Codebook) -> Evidence:
        found = self.scorer(Evidence.none(len(block)), block, space, book)
        return before.beside(found.without(set(found.numbers) - set(self.numbers)))


@dataclass(frozen=True, eq=False)
class Shift:
    """Moves each code's cut-off down by so many log-odds."""

    numbers: list[int]
    by: list[float]

    def __call__(self, before: Evidence, _: Block, __: Space, book: Codebook) -> Evidence:
        by: dict[int | None, float] = dict(zip(self.numbers, self.by, strict=True))
        moves = [by.get(book.heir(number, by), 0) for number in before.numbers]
        return replace(before, margin=before.margin + np.array(moves, np.float32))


@dataclass(frozen=True, eq=False)
class NoComplaint:
    """Bars the codes in the role of Nothing from every answer that complains of something.

    A bare denial, such as "not a lot" or the question's words with a "not", only sounds like one.
    """

    numbers: list[int]
    tone: Tone
    asked: frozenset[str]

    def __call__(self, before: Evidence, block: Block, _: Space, book: Codebook) -> Evidence:
        idle = function_words() | self.asked
        about = block.words @ np.array([word not in idle for word in block.vocabulary], bool) > 0
        complains = np.bincount(block.owners, about & (self.tone(block) < 0)) > 0
        barred = np.outer(complains, [book.heir(n) in self.numbers for n in before.numbers]) > 0
        margin = np.where(barred, np.float32(ABSENT), before.margin)
        return replace(before, margin=margin, confidence=before.confidence * ~barred)
