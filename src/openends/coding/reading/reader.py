"""From texts to blocks."""

from __future__ import annotations

import os
import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any, TypeVar

import numpy as np

from openends import progress
from openends.coding.arrays import Flags, Indices, directions
from openends.coding.memory import Memory
from openends.coding.reading.block import Block
from openends.coding.reading.cache import VectorCache
from openends.coding.reading.parsing import bag, block_of, parse
from openends.coding.reading.word_table import WordTable
from openends.compiled import spans as spans_of
from openends.ragged import ranges
from openends.text import SentenceEncoder, TfidfEncoder, choose_encoder, load_encoder, words
from openends.text.clauses import Span
from openends.text.models import cache_folder
from openends.text.vectors import Vectors

Cache = str | os.PathLike[str] | None
T = TypeVar("T")

STEP = "Reading the answers"
PIECE = 4096  # Answers that go to the encoder at a time.
LEXICON = 1500  # Words, at least. Reading rarer ones too takes a fifth longer and gains nothing.
CONTEXT = 0.5  # The whole answer's share in a clause's vector, for encoders without tokens.

_stocks: dict[Cache, Reader] = {}


@dataclass(frozen=True, eq=False)
class Reader:
    """An encoder, the file that remembers its work, and the table that stands in for it."""

    encoder: Any
    cache: Cache = None
    word_table: WordTable | None = None
    lexicon: frozenset[str] | None = None
    """The words that are also read alone. None is all of them."""

    @classmethod
    def of(
        cls, texts: list[str], labels: Sequence[str], encoder: Any, cache: Cache = None
    ) -> Reader:
        """A reader that suits a sample of a survey's answers, and the labels of its codes."""
        encoder = load_encoder(choose_encoder(texts) if encoder is None else encoder)
        if isinstance(encoder, TfidfEncoder):
            encoder = copy(encoder).fit([*texts, *labels])
        uses, most = Counter(chain(*map(words, texts))), max(LEXICON, len(texts) // 2)
        lexicon = frozenset(chain(dict(uses.most_common(most)), *map(words, labels)))
        return cls(encoder, cache, None, lexicon if len(uses) > most else None)

    @property
    def model(self) -> Hashable:
        """Equal for two readers only if their encoders give the same vectors."""
        return getattr(self.encoder, "fingerprint", id(self.encoder))

    @property
    def key(self) -> Hashable:
        """Equal for two readers only if they make the same blocks."""
        return getattr(self.encoder, "fingerprint", self.encoder), self.word_table, self.lexicon

    def derived(self, work: Callable[[Reader], T]) -> T:
        """What `work` makes of the package's own texts. A study's questions share it."""
        return (stock := self.stock)._memory.keep(work, None, lambda: work(stock))

    @cached_property
    def _memory(self) -> Memory:
        return Memory()

    @property
    def stock(self) -> Reader:
        """For the package's own texts, which are the same for every survey and so are read once.

        Their vectors are kept in the user's cache, where no respondent's words may go.
        """
        if not isinstance(self.encoder, SentenceEncoder):
            return self
        file = cache_folder("seeds") / self.encoder.fingerprint
        return _stocks.setdefault(file, Reader(self.encoder, file))

    def read(self, texts: list[str], counts: Indices, ready: Block | None = None) -> Block:
        """`ready` has answers that the encoder has read already."""
        block, unread = self.skim(texts, counts)
        if self.word_table and texts:
            unread |= self.word_table.doubts(replace(block, memory=Memory()))
        answers = np.flatnonzero(unread)
        if ready:
            place = {text: position for position, text in enumerate(ready.texts)}
            theirs = np.array([place.get(texts[answer], -1) for answer in answers], int)
            own, theirs, answers = answers[theirs >= 0], theirs[theirs >= 0], answers[theirs < 0]
            block.vectors[_clauses(block, own)] = ready.vectors[_clauses(ready, theirs)]
        for part in spans_of(len(answers), PIECE):
            some = answers[part]
            cuts = [block.spans[slice(*block.bounds[i : i + 2])].tolist() for i in some]
            with progress.part_of(STEP, part.start, len(answers)):
                block.vectors[_clauses(block, some)] = self.in_context(
                    [texts[i] for i in some], [list(map(tuple, cut)) for cut in cuts]
                )
        return block

    def skim(self, texts: list[str], counts: Indices) -> tuple[Block, Flags]:
        """A block with the word table's guesses, and the answers that it has no guess for."""
        table, (spans, used) = self.word_table, parse(texts)
        vocabulary = table.vocabulary if table and not table.doubt else sorted(set(chain(*used)))
        found = bag(used, vocabulary)
        block = block_of(texts, counts, spans, found, vocabulary, self._words(vocabulary))
        return block, table.guess(block, used) if table and texts else np.ones(len(texts), bool)

    def _words(self, vocabulary: list[str]) -> Vectors:
        table, lexicon = self.word_table, self.lexicon
        places = np.array([table.places.get(w, -1) if table else -1 for w in vocabulary], int)
        new = [i for i in np.flatnonzero(places < 0) if lexicon is None or vocabulary[i] in lexicon]
        read = self.alone([vocabulary[i] for i in new], "Reading the words")
        vectors = np.zeros((len(vocabulary), read.shape[1]), np.float32)
        vectors[new] = read
        if table:
            vectors[places >= 0] = table.word_vectors[places[places >= 0]]
        return vectors

    def alone(self, phrases: Sequence[str], step: str = "Naming the codes") -> Vectors:
        """A vector for each word or phrase, read by itself."""
        lowered = [_named(phrase) or _lower(phrase) for phrase in phrases]

        def encode(positions: list[int]) -> list[Vectors]:
            return list(directions(self.encoder.encode([lowered[i] for i in positions]))[:, None])

        return self._encode(lowered, encode, step)

    def in_context(self, texts: list[str], spans: list[list[Span]], step: str = STEP) -> Vectors:
        """A vector for each clause, read as part of its answer."""
        names = list(map(_named, texts))
        lowered = [name or _lower(text) for name, text in zip(names, texts, strict=True)]
        spans = [
            [(0, len(n))] * len(cut) if n else cut for n, cut in zip(names, spans, strict=True)
        ]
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
            if isinstance(self.encoder, SentenceEncoder):
                self.encoder.encode([])  # Fetching the model is a step of its own.
            with progress.part_of(step, positions[0], len(keys)):
                return encode(positions)

        if self.cache is None or not isinstance(self.encoder, SentenceEncoder):
            return np.concatenate(reported(list(range(len(keys)))))
        return VectorCache(self.cache, self.encoder.fingerprint).through(keys, reported)


def _clauses(block: Block, answers: Indices) -> Indices:
    return ranges(block.bounds[answers], block.bounds[answers + 1] - block.bounds[answers])


def _lower(text: str) -> str:
    """Lower case, with every character in its place."""
    return text.replace("İ", "i").lower()


def _named(text: str) -> str:
    """The names of a text's emoji, if it has no words. To some models, all emoji look the same."""
    if any(map(str.isalnum, text)):
        return ""
    signs = (sign for sign in dict.fromkeys(text) if unicodedata.category(sign) == "So")
    return ", ".join(unicodedata.name(sign, "").lower() for sign in signs)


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
