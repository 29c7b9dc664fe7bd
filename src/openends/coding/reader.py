"""From texts to blocks."""

import os
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from openends import progress
from openends.coding.arrays import Indices, directions
from openends.coding.block import Block
from openends.coding.cache import VectorCache
from openends.text import SentenceEncoder, non_answer, words
from openends.text.clauses import Span, clauses
from openends.text.vectors import Vectors

ASIDE = 25  # Characters. A longer clause is never a mere "no" or "not sure".
CONTEXT = 0.5  # The whole answer's share in a clause's vector, for encoders without tokens.


class Parsed(NamedTuple):
    """Answers cut into clauses, and those into words."""

    texts: list[str]
    spans: list[list[Span]]
    words: list[list[str]]


def parse(texts: list[str]) -> Parsed:
    """Leave out asides such as the "No" of "No. The price."."""
    spans, found = [], []
    for text in texts:
        cut = clauses(text)
        if len(cut) > 1:
            cut = [(a, b) for a, b in cut if b - a > ASIDE or not non_answer(text[a:b])] or cut
        spans.append(cut)
        found += [words(text[start:end]) for start, end in cut]
    return Parsed(texts, spans, found)


def bag(clause_words: list[list[str]], vocabulary: list[str]) -> sparse.csr_array:
    """Clauses × vocabulary, with a 1 where the clause has the word."""
    column = {word: position for position, word in enumerate(vocabulary)}
    columns = np.array([column.get(word, -1) for some in clause_words for word in some], np.int32)
    rows = np.repeat(np.arange(len(clause_words), dtype=np.int32), list(map(len, clause_words)))
    known = columns >= 0
    found = sparse.csr_array(
        (np.ones(known.sum(), np.float32), (rows[known], columns[known])),
        shape=(len(clause_words), len(vocabulary)),
    )
    found.data[:] = 1
    return found


def assemble(
    parsed: Parsed,
    counts: Indices,
    vectors: Vectors,
    found: sparse.csr_array,
    vocabulary: list[str],
    word_vectors: Vectors,
) -> Block:
    bounds = np.append(0, np.cumsum(list(map(len, parsed.spans)), dtype=int))
    spans = np.array([span for some in parsed.spans for span in some], np.int32).reshape(-1, 2)
    return Block(parsed.texts, counts, bounds, spans, vectors, found, vocabulary, word_vectors)


class Reader:
    """An encoder, and the file that remembers its work."""

    def __init__(self, encoder: Any, cache: str | os.PathLike[str] | None = None) -> None:
        self.encoder = encoder
        self.cache = cache

    @property
    def key(self) -> Hashable:
        """Equal for two readers only if they make the same blocks."""
        return getattr(self.encoder, "fingerprint", None) or getattr(
            self.encoder, "encoder", self.encoder
        )

    def read(self, texts: list[str], counts: Indices) -> Block:
        parsed = parse(texts)
        vocabulary = sorted({word for some in parsed.words for word in some})
        vectors = self.in_context(texts, parsed.spans)
        found = bag(parsed.words, vocabulary)
        word_vectors = self.alone(vocabulary, "Reading the words")
        return assemble(parsed, counts, vectors, found, vocabulary, word_vectors)

    def alone(self, phrases: Sequence[str], step: str = "Naming the codes") -> Vectors:
        """A vector for each word or phrase, read by itself."""
        lowered = [_lower(phrase) for phrase in phrases]

        def encode(positions: list[int]) -> list[Vectors]:
            return list(directions(self.encoder.encode([lowered[i] for i in positions]))[:, None])

        return self._encode(lowered, encode, step)

    def in_context(
        self, texts: list[str], spans: list[list[Span]], step: str = "Reading the answers"
    ) -> Vectors:
        """A vector for each clause, read as part of its answer."""
        lowered = [_lower(text) for text in texts]
        pool = _pool_tokens if isinstance(self.encoder, SentenceEncoder) else _mix_in_answer

        def encode(positions: list[int]) -> list[Vectors]:
            return pool(
                self.encoder, [lowered[i] for i in positions], [spans[i] for i in positions]
            )

        keys = [f"{text}\0{cut}" for text, cut in zip(lowered, spans, strict=True)]
        return self._encode(keys, encode, step)

    def _encode(
        self, keys: list[str], encode: Callable[[list[int]], list[Vectors]], step: str
    ) -> Vectors:
        if not keys:
            return self.encoder.encode([])

        def reported(positions: list[int]) -> list[Vectors]:
            with progress.part_of(step, positions[0], len(keys)):
                return encode(positions)

        if self.cache is None or not isinstance(self.encoder, SentenceEncoder):
            return np.concatenate(reported(list(range(len(keys)))))
        cache = VectorCache(self.cache, self.encoder.fingerprint)
        return np.concatenate(cache.through(keys, reported))


def _lower(text: str) -> str:
    """Lower case, with every character in its place."""
    return text.replace("İ", "i").lower()


def _pool_tokens(
    encoder: SentenceEncoder, texts: list[str], spans: list[list[Span]]
) -> list[Vectors]:
    """Sum each clause's tokens from one pass over the whole answer."""
    pooled = {}
    for row, tokens, offsets in encoder.token_vectors(texts):
        starts, ends = offsets.T
        inside = ((starts < end) & (ends > start) for start, end in spans[row])
        pooled[row] = directions([tokens[flags if flags.any() else ...].sum(0) for flags in inside])
    return [pooled[row] for row in range(len(texts))]


def _mix_in_answer(encoder: Any, texts: list[str], spans: list[list[Span]]) -> list[Vectors]:
    pieces = [[text[a:b] for a, b in cut] for text, cut in zip(texts, spans, strict=True)]
    distinct = list(dict.fromkeys([*texts, *(piece for some in pieces for piece in some)]))
    vector = dict(zip(distinct, encoder.encode(distinct), strict=True))
    return [
        directions([vector[piece] + CONTEXT * vector[text] for piece in some])
        for text, some in zip(texts, pieces, strict=True)
    ]
