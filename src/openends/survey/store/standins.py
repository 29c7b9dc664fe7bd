"""A codebook's own "Other", "Nothing" and "Don't know", each of which stands in for a status."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from openends.coding.codebook import Codebook
from openends.coding.mentions import by_answer, certain
from openends.survey.store.assignments import Assignments, bare
from openends.survey.store.records import BLANK, OTHER, STATUSES


@dataclass(frozen=True)
class StandIns:
    codes: dict[str, int]
    """Code numbers by status."""

    @classmethod
    def of(cls, codebook: Codebook) -> StandIns:
        return cls({c.role: c.number for c in reversed(codebook.codes) if c.role != "theme"})

    def given(self, layer: Assignments, source: str = "coder") -> Assignments:
        """With the code in place of each status that has one."""
        make = certain if source == "coder" else bare
        new = [
            make(answers, number, source=source)
            for status, number in self.codes.items()
            if len(answers := np.flatnonzero(layer.status == STATUSES.index(status)))
        ]
        return layer.with_mentions(by_answer(layer.mentions, *new)) if new else layer

    def statuses(self, layer: Assignments) -> NDArray[np.int8]:
        """Each answer's status, or the one that its only code stands in for."""
        found = layer.status.copy()
        for status, number in self.codes.items():
            answers = layer.having(number)
            found[answers[layer.sizes[answers] == 1]] = STATUSES.index(status)
        return found

    def speaking(self, layer: Assignments, boxes: NDArray[np.intp]) -> NDArray[np.intp]:
        """The boxes, without a "nothing" or "don't know" beside one that says more."""
        if len(boxes) == 1 or not self.codes:
            return boxes
        statuses = np.append(self.statuses(layer), np.int8(BLANK))[boxes]
        return np.where(statuses > statuses.min(axis=0).clip(OTHER), -1, boxes)

    def ousted(self, added: list[int]) -> list[int]:
        """Those that an answer loses when it gains these codes, as it would lose a status."""
        return [n for n in self.codes.values() if added and n not in added]
