"""All that a fitted coder knows, and the order in which it decides."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from openends.coding.arrays import Flags, Floats
from openends.coding.codebook import Codebook
from openends.coding.examples import Lessons
from openends.coding.mentions import (
    Mentions,
    by_answer,
    certain,
    columns_of,
    follow_merges,
    spread,
)
from openends.coding.reading.corpus import Corpus
from openends.coding.result import Coding
from openends.coding.scoring.evidence import ABSENT
from openends.coding.scoring.meaning import Meaning
from openends.coding.scoring.names import Names
from openends.coding.scoring.rules import rulings

Step = Callable[[list[str], Codebook], Mentions]
"""Finds codes by what is written, with no vectors. A mention with no confidence bars its code."""
_ALIASES = Names("mixed")  # An alias earns its code on a question of themes too.


@dataclass(frozen=True, eq=False)
class Model:
    """Meaning speaks first, and then each step, which outranks all before it.

    An answer that is left with no code takes the one that stands for its state, if there is one.
    """

    codebook: Codebook
    names: Names | None = None
    meaning: Meaning | None = None
    """None for a pure list of names, which needs no encoder."""
    states: dict[str, list[int]] = field(default_factory=dict)
    """The codes of non-answers, where the codebook has one for "Don't know", say."""

    @property
    def steps(self) -> Sequence[Step]:
        return [(self.names or _ALIASES).find, rulings]

    @property
    def named(self) -> frozenset[int]:
        """The codes that are found by their spelling, and not by meaning."""
        return frozenset(self.names.numbers if self.names else ())

    @property
    def other(self) -> int | None:
        """The code that takes the answers that fit no other."""
        if self.meaning is None:
            return next(iter(self.codebook.with_role("other")), None)
        return None if self.meaning.rest is None else self.codebook.heir(self.meaning.rest)

    def reading(self, **changes: Any) -> Model:
        """With another encoder or cache."""
        if self.meaning is None:
            return self
        reader = replace(self.meaning.reader, **changes)
        return replace(self, meaning=replace(self.meaning, reader=reader))

    def with_spellings_of(self, lessons: Lessons, corpus: Corpus) -> Model:
        """The names learn how people's examples spell them, and forget earlier examples."""
        numbers, own = np.array(self.codebook.numbers), lessons.take(lessons.by_people)
        examples = (
            (corpus.texts[answer], numbers[truth > 0.5].tolist())
            for answer, truth, weights in zip(own.answers, own.truth, own.weights, strict=True)
            if weights.all()
        )
        return replace(self, names=self.names and self.names.taught(examples, self.codebook))

    def unnamed(self, corpus: Corpus) -> Corpus:
        """What is left to code by meaning: the same rows, with spaces in place of the names."""
        if (names := self.names) is None:
            return corpus
        key = names, self.codebook
        texts = corpus.memory.keep("rest", key, lambda: names.rest(corpus.texts, self.codebook))
        return corpus.memory.keep("unnamed", texts, lambda: corpus.rewritten(texts))

    def code(self, corpus: Corpus) -> Coding:
        return corpus.memory.keep("coding", self, lambda: self._code(corpus))

    def odds(self, corpus: Corpus) -> tuple[Floats, Floats]:
        """Rows × codes: the log-odds above each code's cut-off, and the chance.

        The first is infinite wherever a cut-off has no say, as where Other is all that is left.
        """
        book = self.codebook
        margin = np.full((len(corpus.texts), len(book)), -np.inf, np.float32)
        chance = np.zeros_like(margin)
        if self.meaning and len(book):
            left = self.unnamed(corpus)
            places = corpus.places_in(left)
            for first, block in left.blocks(self.meaning.reader):
                evidence = self.meaning.opened().evidence(block)
                here = np.flatnonzero((places >= first) & (places < first + len(block)))
                margin[here] = evidence.margin[places[here] - first]
                chance[here] = evidence.confidence[places[here] - first]
        settled = np.zeros(margin.shape, bool)
        for found in (self._found(step, corpus) for step in self.steps):
            settled[found["answer"], columns_of(found, book)] = True
        given, margin, chance = self.code(corpus).table(), margin[corpus.rows], chance[corpus.rows]
        settled = settled[corpus.rows] | (given != (margin >= 0)) | (margin <= ABSENT)
        np.copyto(chance, given, where=settled & [code.role != "other" for code in book])
        fixed = [c.role not in ("theme", "other") or c.number in self.named for c in book]
        settled[:, fixed] = True
        margin[settled] = np.where(given[settled], np.inf, -np.inf)
        return margin, chance

    def _found(self, step: Step, corpus: Corpus) -> Mentions:
        def find() -> Mentions:
            return follow_merges(step(corpus.texts, self.codebook), self.codebook)

        return corpus.memory.keep(step.__name__, (step, self.codebook), find)

    def _code(self, corpus: Corpus) -> Coding:
        mentions, doubt = certain([], []), np.zeros(len(corpus.texts), np.float32)
        if self.meaning:
            left = self.unnamed(corpus)
            places, (mentions, doubt) = corpus.places_in(left), self.meaning.code(left)
            mentions = mentions.compress(~np.isin(mentions["code"], list(self.named)))
            mentions, doubt = spread(mentions, places), doubt[places]
        alone = np.bincount(mentions["answer"])[mentions["answer"]] == 1
        lone_other = alone & (mentions["code"] == self.other)
        others, mentions = mentions.compress(lone_other), mentions.compress(~lone_other)
        for step in self.steps:
            mentions = _overruled(mentions, self._found(step, corpus), self.codebook)
        bare = np.bincount(mentions["answer"], minlength=len(corpus.texts)) == 0
        if self.meaning is None:
            doubt[: corpus.size] = bare[: corpus.size]
        others = others.compress(bare[others["answer"]])
        bare[others["answer"]] = False
        status = np.array(["other"] * corpus.size + corpus.states, "U9")
        mentions = by_answer(mentions, others, self._stand_ins(corpus, status, bare))
        mentions = mentions.take(np.lexsort([mentions["start"], mentions["answer"]]))
        status[mentions["answer"]] = "coded"
        rows = corpus.rows
        return Coding(
            status[rows], doubt[rows], spread(mentions, rows), self.codebook, corpus.column
        )

    def _stand_ins(self, corpus: Corpus, status: NDArray[np.str_], bare: Flags) -> Mentions:
        """The codes that stand for the states of the `bare` answers."""
        parts = [certain([], [])]
        for state, numbers in (self.states | {"other": [self.other]}).items():
            answers = np.flatnonzero(bare & (status == state))
            ends = [len(corpus.texts[answer]) for answer in answers.tolist()]
            parts += [certain(answers, number, 0, ends) for number in numbers if number is not None]
        return follow_merges(by_answer(*parts), self.codebook)


def _overruled(old: Mentions, new: Mentions, book: Codebook) -> Mentions:
    """`new` in place of `old` wherever it speaks of an answer and a code. Their tone stays."""
    if not len(new):
        return old
    keys = [m["answer"].astype(np.int64) * len(book) + columns_of(m, book) for m in (old, new)]
    _, theirs, ours = np.intersect1d(keys[0], keys[1], return_indices=True)
    new = new.copy()
    new["tone"][ours] = old["tone"][theirs]
    return by_answer(np.delete(old, theirs), new.compress(new["confidence"] > 0))
