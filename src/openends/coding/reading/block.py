"""Answers as the coder sees them: clauses, their words, and vectors of both."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import sparse

from openends.coding.arrays import Flags, Floats, Indices
from openends.coding.memory import Memory
from openends.ragged import ranges
from openends.text.vectors import Vectors

FULL_VOICE = 12  # An answer with more clauses than this weighs no more for it.


@dataclass(frozen=True, eq=False)
class Block:
    """Distinct answers that say something. Each has at least one clause."""

    texts: list[str]
    counts: Indices
    """How many people gave each answer."""
    bounds: Indices
    """Answer i has the clauses from `bounds[i]` up to `bounds[i + 1]`."""
    spans: Indices
    """Each clause's start and end in its answer."""
    vectors: Vectors
    words: sparse.csr_array
    """Clauses × vocabulary."""
    vocabulary: list[str]
    word_vectors: Vectors
    """Zero for the words that are too rare to be read."""
    memory: Memory = field(default_factory=Memory)

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def common(self) -> Flags:
        """Which words have a vector."""
        return np.count_nonzero(self.word_vectors, axis=1) > 0

    @cached_property
    def owners(self) -> Indices:
        """The answer that each clause is part of."""
        return np.repeat(np.arange(len(self)), np.diff(self.bounds))

    @cached_property
    def clauses(self) -> list[str]:
        places = zip(self.owners.tolist(), self.spans.tolist(), strict=True)
        return [self.texts[owner][start:end] for owner, (start, end) in places]

    @cached_property
    def weights(self) -> Floats:
        """A clause said n times weighs √n in all, so a stock phrase does not drown the rest."""
        first: dict[str, int] = {}
        same = [first.setdefault(clause.casefold(), len(first)) for clause in self.clauses]
        voices = (self.counts * np.minimum(FULL_VOICE / np.diff(self.bounds), 1))[self.owners]
        said = np.maximum(np.bincount(same, voices), 1)
        return (voices / np.sqrt(said[same])).astype(np.float32)

    def take(self, answers: Indices) -> Block:
        """These answers alone, with the words that they use."""
        sizes = np.diff(self.bounds)[answers]
        clauses = ranges(self.bounds[answers], sizes)
        words = self.words[clauses]
        used = np.unique(words.indices)
        return Block(
            [self.texts[answer] for answer in answers],
            self.counts[answers],
            np.append(0, sizes.cumsum()),
            self.spans[clauses],
            _rows(self.vectors, clauses),
            words[:, used],
            [self.vocabulary[word] for word in used],
            _rows(self.word_vectors, used),
        )


def _rows(vectors: Vectors, rows: Indices) -> Vectors:
    """The first rows, as a sample has them, need no copy."""
    first = np.array_equal(rows, np.arange(len(rows)))
    return vectors[: len(rows)] if first else vectors[rows]
