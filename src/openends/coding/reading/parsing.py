"""Cut answers into clauses, and those into words."""

from functools import lru_cache
from itertools import chain, repeat

import numpy as np
from scipy import sparse

from openends.coding.arrays import Indices
from openends.coding.reading.block import Block
from openends.text import non_answer, words
from openends.text.clauses import Span, clauses
from openends.text.vectors import Vectors

ASIDE = 25  # Characters. A longer clause is never a mere "no" or "not sure".

_aside = lru_cache(50_000)(non_answer)


def said(text: str) -> list[Span]:
    """An answer's clauses, less asides like the "No" of "No. Price"."""
    if len(cut := clauses(text)) == 1:
        return cut
    return [(a, b) for a, b in cut if b - a > ASIDE or not _aside(text[a:b])] or cut


def parse(texts: list[str]) -> tuple[list[list[Span]], list[list[str]]]:
    """Each answer's clauses, and each clause's words."""
    spans = list(map(said, texts))
    pairs = zip(texts, spans, strict=True)
    return spans, [words(text[start:end]) for text, cut in pairs for start, end in cut]


def bag(clause_words: list[list[str]], vocabulary: list[str]) -> sparse.csr_array:
    """Clauses × vocabulary, with a 1 where the clause has the word."""
    column = {word: position for position, word in enumerate(vocabulary)}
    columns = np.fromiter(map(column.get, chain(*clause_words), repeat(-1)), np.int32)
    rows = np.repeat(np.arange(len(clause_words), dtype=np.int32), list(map(len, clause_words)))
    known = columns >= 0
    found = sparse.csr_array(
        (np.ones(known.sum(), np.float32), (rows[known], columns[known])),
        shape=(len(clause_words), len(vocabulary)),
    )
    found.data[:] = 1
    return found


def block_of(
    texts: list[str],
    counts: Indices,
    spans: list[list[Span]],
    found: sparse.csr_array,
    vocabulary: list[str],
    word_vectors: Vectors,
) -> Block:
    """A block whose clauses' vectors are yet to be filled in."""
    vectors = np.empty((found.shape[0], word_vectors.shape[1]), np.float32)
    bounds = np.append(0, np.cumsum(list(map(len, spans)), dtype=int))
    flat = np.fromiter(chain(*chain(*spans)), np.int32).reshape(-1, 2)
    return Block(texts, counts, bounds, flat, vectors, found, vocabulary, word_vectors)
