"""Whoever is being taught: a study, or a coder by itself."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol

import numpy as np

from openends.assist.replies import Passage
from openends.coding import Codebook, Coder
from openends.coding.examples import Example
from openends.coding.reading.corpus import Corpus


@dataclass(frozen=True)
class Standing:
    """How far the coding of one question has come. Answers go by their row in `corpus`."""

    question: str
    codebook: Codebook
    coder: Coder
    corpus: Corpus
    people: Mapping[int, Example]
    """What people decided."""
    given: bool
    """Whether the codebook is a person's, and so may only be described."""
    told: Mapping[int, Example] = field(default_factory=dict)
    """What a language model decided."""
    framed: bool = False
    summaries: Mapping[int, str] = field(default_factory=dict)
    outside: int = 0
    """So many last rows are examples from elsewhere, and no answers."""

    def text(self, row: int) -> str:
        return self.corpus.texts[self.corpus.rows[row]]

    @cached_property
    def voices(self) -> np.ndarray:
        """Per row: a number that identical answers share."""
        return self.corpus.speakers[self.corpus.rows]

    @cached_property
    def shuffled(self) -> list[int]:
        """A row for each answer that says something, in a fixed order that favours common ones."""
        voices, rows = np.unique(self.voices[: len(self.corpus) - self.outside], return_index=True)
        return rows[voices < self.corpus.voices].tolist()

    @property
    def themes(self) -> list[int]:
        """The codes that go by meaning."""
        named = self.coder.names_.numbers if self.coder.names_ else ()
        return [number for number in self.codebook.with_role("theme") if number not in named]

    def examples(self, people: Mapping[int, Example]) -> list[Example | None]:
        return [people.get(row) or self.told.get(row) for row in range(len(self.corpus))]


class Pupil(Protocol):
    """Each lesson is kept whole or not at all. `deed` says what the model did."""

    def standing(self) -> Standing: ...

    def take_frame(self, codebook: Codebook, model: str, deed: str) -> None: ...

    def take_verdicts(
        self, verdicts: Mapping[int, list[Passage]], model: str, deed: str
    ) -> None: ...

    def take_summaries(self, summaries: Mapping[int, str], model: str, deed: str) -> None: ...


class LoneCoder:
    """A coder outside any study."""

    def __init__(self, standing: Standing) -> None:
        self._now = standing

    def standing(self) -> Standing:
        return self._now

    def take_frame(self, codebook: Codebook, model: str, deed: str) -> None:
        self._relearn(replace(self._now, codebook=codebook, framed=True))

    def take_verdicts(self, verdicts: Mapping[int, list[Passage]], model: str, deed: str) -> None:
        told = {
            row: Example([p.code for p in passages], "model", {p.code: p.tone for p in passages})
            for row, passages in verdicts.items()
        }
        self._relearn(replace(self._now, told={**self._now.told, **told}))

    def take_summaries(self, summaries: Mapping[int, str], model: str, deed: str) -> None:
        self._now = replace(self._now, summaries=summaries)

    def _relearn(self, now: Standing) -> None:
        coder = now.coder.revise(now.codebook, now.corpus, now.examples(now.people))
        self._now = replace(now, coder=coder)
