"""How each answer stands with each code."""

from __future__ import annotations

from collections.abc import Container, Sequence
from dataclasses import dataclass

import numpy as np

from openends.coding.arrays import Flags, Indices
from openends.coding.codebook import Codebook
from openends.text.vectors import Vectors

ABSENT = -30.0  # The margin of a code that nothing speaks for.


@dataclass(frozen=True, eq=False)
class Evidence:
    """Tables of answers × codes, for one block."""

    numbers: list[int]
    margin: Vectors
    """Log-odds above the code's cut-off. The answer has the code from 0 up."""
    confidence: Vectors
    clause: Indices
    """The clause of the block that speaks most for the code."""

    @classmethod
    def none(cls, answers: int, numbers: Sequence[int] = ()) -> Evidence:
        shape = answers, len(numbers)
        margin = np.full(shape, ABSENT, np.float32)
        return cls(list(numbers), margin, np.zeros_like(margin), np.zeros(shape, np.int32))

    @property
    def given(self) -> Flags:
        return self.margin >= 0

    @property
    def close(self) -> Vectors:
        """From 0 to 1, how close a call each is. The closest are codes that were just given."""
        return np.exp(-np.maximum(abs(self.margin - 0.25) - 0.25, 0))

    @property
    def tables(self) -> tuple[np.ndarray, ...]:
        return self.margin, self.confidence, self.clause

    def beside(self, other: Evidence) -> Evidence:
        pairs = zip(self.tables, other.tables, strict=True)
        return Evidence(self.numbers + other.numbers, *map(np.hstack, pairs))

    def without(self, numbers: Container[int]) -> Evidence:
        kept = [column for column, number in enumerate(self.numbers) if number not in numbers]
        return Evidence([self.numbers[i] for i in kept], *(t[:, kept] for t in self.tables))

    def united(self, numbers: Sequence[int], codebook: Codebook) -> Evidence:
        """A column for each of `numbers`: the union of itself and the codes merged into it."""
        if list(numbers) == self.numbers:
            return self
        union = Evidence.none(len(self.margin), numbers)
        for column, start in enumerate(self.numbers):
            number = codebook.heir(start, numbers)
            if number is not None and number in numbers:
                place = numbers.index(number)
                better = self.margin[:, column] > union.margin[:, place]
                for old, new in zip(union.tables, self.tables, strict=True):
                    np.copyto(old[:, place], new[:, column], where=better)
        return union
