"""Meaning, measured from the middle of one survey."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress

import numpy as np

from openends.coding.arrays import Flags, Floats, Indices, directions, highest, moments, snap
from openends.coding.reading.block import Block
from openends.text import function_words, function_words_of, words
from openends.text.masking import BLOCK, mask
from openends.text.vectors import Vectors, normalize, unit_rows

WORD_SHARE = 1 / 3  # Of a clause's score, the part that its best single word earns.
RIDGE = 0.01  # Variance below which a direction is not stretched further.
ECHO = 0.05  # A word of the question in this share of the answers is the survey's subject.
SHRINK = 8  # The middle of a handful of answers is not trusted.

_PLACEHOLDER = re.compile(r"\[[^][]{1,40}\]|<[^<>]{1,40}>|\b[Xx]{3,}\b")


@dataclass(frozen=True, eq=False)
class Space:
    """Takes out what all of a survey's answers have in common, such as its subject."""

    middle: Vectors
    word_middle: Vectors

    @classmethod
    def of(cls, block: Block) -> Space:
        weights = block.weights
        middle = weights @ block.vectors / max(weights.sum(), 1e-9)
        middle *= len(weights) / (len(weights) + SHRINK)
        word_middle = block.word_vectors.sum(0, float) / (block.common.sum() + SHRINK)
        return cls(snap(middle), snap(word_middle))

    def clauses(self, block: Block) -> Vectors:
        return normalize(block.vectors - self.middle)

    def words(self, block: Block, which: Flags | Indices) -> Vectors:
        middles = np.outer(block.common[which], self.word_middle)
        return normalize(block.word_vectors[which] - middles)

    def by_clause(self, block: Block, aims: Vectors) -> Vectors:
        """Clauses × aims: the cosine of the whole clause."""
        return _cosines(block.vectors, self.middle, aims)

    def by_word(self, block: Block, aims: Vectors) -> Vectors:
        """Clauses × aims: the cosine of the clause's closest word, or 0 at least."""
        cosines = _cosines(block.word_vectors, self.word_middle, aims)
        cosines[~block.common] = 0
        best = highest(cosines, block.words.indptr, block.words.indices)
        return np.maximum(best, 0, out=best)

    def scores(self, block: Block, aims: Vectors) -> Vectors:
        """Clauses × aims: how strongly each clause points each way.

        A rare word has no vector, and is taken to mean what its clause does.
        """
        by_word, scores = self.by_word(block, aims), self.by_clause(block, aims)
        np.maximum(by_word, scores, out=by_word, where=(block.words @ ~block.common > 0)[:, None])
        by_word -= scores
        by_word *= np.float32(WORD_SHARE)
        scores += by_word
        return scores


class Sample:
    """A block that codes are made from, with what that work needs again and again."""

    def __init__(self, block: Block, space: Space, question: str | None = None) -> None:
        self.block = block
        self.space = space
        self.question = question
        self.asked = frozenset(words(question or ""))
        self.weights = block.weights
        self.vectors = space.clauses(block)
        spread = moments(self.vectors, self.weights) / max(self.weights.sum(), 1)
        self.contrast = np.linalg.inv(spread + RIDGE * np.eye(len(spread)))

    @classmethod
    def of(cls, block: Block, space: Space, question: str | None) -> Sample:
        key = space.middle.tobytes(), question
        return block.memory.keep("sample", key, lambda: cls(block, space, question))

    @cached_property
    def function_words(self) -> frozenset[str]:
        return function_words_of(self.block.texts)

    @property
    def is_english(self) -> bool:
        return self.function_words == function_words("en")

    @cached_property
    def clauses(self) -> list[str]:
        """What a client may be shown: contact details and placeholders are blocked out."""
        block, masked = self.block, (mask(text, keep_length=True) for text in self.block.texts)
        texts = [_PLACEHOLDER.sub(lambda found: BLOCK * len(found[0]), text) for text in masked]
        places = zip(block.owners.tolist(), block.spans.tolist(), strict=True)
        return [texts[owner][start:end] for owner, (start, end) in places]

    @cached_property
    def hiding(self) -> Flags:
        """Which clauses have something blocked out."""
        return np.array([BLOCK in clause for clause in self.clauses], bool)

    @cached_property
    def content(self) -> Flags:
        """Which words of the vocabulary carry meaning, and may be shown."""
        shown = set(chain(*map(words, compress(self.clauses, self.hiding))))
        elsewhere = ~self.hiding @ self.block.words > 0
        return np.array(
            [
                (seen or word in shown) and word not in self.function_words and not word.isdigit()
                for word, seen in zip(self.block.vocabulary, elsewhere.tolist(), strict=True)
            ],
            bool,
        )

    @cached_property
    def subject(self) -> Vectors:
        """The directions of the question's words that many answers repeat."""
        asked = np.array([word in self.asked for word in self.block.vocabulary], bool)
        echoed = self.block.words.sum(0) > max(ECHO * len(self.block), 10)
        return self.space.words(self.block, asked & echoed & self.content)

    def off_subject(self, vectors: Floats) -> Floats:
        """Less their part along the subject: repeating the question's words is no theme."""
        echoes = np.linalg.qr(self.subject.T).Q
        return vectors - vectors @ echoes @ echoes.T

    def telling(self, members: Flags) -> Floats:
        """Per word, from 0 to 1: how often these clauses use it, and the others do not."""
        words = self.block.words
        share = (members @ words) / np.maximum(words.sum(0), 1)
        merit = ((self.weights * members) @ words) * share**2 * self.content
        return merit / max(merit.max(initial=0), 1e-9)

    def centres(self, members: Flags | Floats) -> Vectors:
        """The mean direction of each column's clauses."""
        return unit_rows((members.T * self.weights) @ self.vectors)

    def aims(self, centres: Floats) -> Vectors:
        """The directions that best tell these centres from the rest of the survey.

        They are linear discriminants: what varies everywhere counts for less.
        """
        return directions(centres @ self.contrast)

    def scores(self, aims: Vectors) -> Vectors:
        return self.space.scores(self.block, aims)


def _cosines(vectors: Vectors, middle: Vectors, aims: Vectors) -> Vectors:
    """Between `vectors - middle` and unit `aims`, from products that are all exact.

    Vectors count as 1 long. A word table's guess may be shorter, and then scores less.
    """
    squares = 1 - 2 * (vectors @ middle) + middle @ middle
    products = vectors @ aims.T
    products -= aims @ middle
    products /= np.sqrt(np.maximum(squares, 0.01))[:, None]
    return products
