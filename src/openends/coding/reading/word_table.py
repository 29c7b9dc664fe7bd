"""A stand-in for the encoder on very large surveys: one fixed vector per word."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

import numpy as np
from scipy import sparse

from openends import progress
from openends.coding.arrays import Indices, snap
from openends.coding.reading.block import Block
from openends.coding.reading.parsing import bag, block_of, parse
from openends.ragged import ranges
from openends.text.clauses import Span
from openends.text.vectors import Vectors

IMITATED = 15_000  # Answers that the encoder reads for the table to imitate.
CONTEXT = 0.2  # The share of a clause's vector that comes from the clauses beside it.
RIDGE = 0.05
ROUNDS = 12
STRANGE = 0.3  # An answer with more than this share of unknown words goes to the encoder.


@dataclass(frozen=True, eq=False)
class WordTable:
    """Guesses a clause's vector as `middle` plus the mean of its words' rows in `table`."""

    vocabulary: list[str]
    word_vectors: Vectors
    table: Vectors
    middle: Vectors

    @classmethod
    def imitating(cls, block: Block) -> WordTable:
        """Ridge regression, by a few rounds of conjugate gradients."""
        from scipy.sparse.linalg import LinearOperator, cg

        means, blend, middle = _means(block.words), _blend(block.bounds), block.vectors.mean(0)
        shape, rounds = block.word_vectors.shape, count()

        def operator(apply: Callable[[Vectors], Vectors]) -> LinearOperator:
            size = block.word_vectors.size
            return LinearOperator((size, size), lambda x: apply(x.reshape(shape)), dtype=np.float32)

        scale = 1 / ((means * means).sum(0)[:, None] + RIDGE)
        table, _ = cg(
            operator(lambda x: means.T @ (blend.T @ (blend @ (means @ x))) + RIDGE * x),
            (means.T @ (blend.T @ (block.vectors - middle))).ravel(),
            M=operator(lambda x: scale * x),
            maxiter=ROUNDS,
            callback=lambda _: progress.report("Learning the vocabulary", next(rounds), ROUNDS),
        )
        return cls(block.vocabulary, block.word_vectors, table.reshape(shape), middle)

    def read(
        self,
        texts: list[str],
        counts: Indices,
        encode: Callable[[list[str], list[list[Span]]], Vectors],
    ) -> Block:
        """`encode` is asked only about the answers whose words are new to the table."""
        spans, words = parse(texts)
        found = bag(words, self.vocabulary)
        empty = np.empty((found.shape[0], len(self.middle)), np.float32)
        block = block_of(texts, counts, spans, empty, found, self.vocabulary, self.word_vectors)
        guess = _blend(block.bounds) @ (_means(found) @ self.table)
        block.vectors[:] = snap(guess + self.middle)
        known = np.diff(found.indptr[block.bounds])
        said = np.add.reduceat([len(set(some)) for some in words], block.bounds[:-1])
        strange = np.flatnonzero(known <= (1 - STRANGE) * said)
        if len(strange):
            exact = encode([texts[i] for i in strange], [spans[i] for i in strange])
            block.vectors[ranges(block.bounds[strange], np.diff(block.bounds)[strange])] = exact
        return block


def _means(words: sparse.csr_array) -> sparse.csr_array:
    """Clauses × words, to average over each clause's words."""
    sizes = np.diff(words.indptr)
    shares = np.repeat(1 / np.maximum(sizes, 1), sizes).astype(np.float32)
    return sparse.csr_array((shares, words.indices, words.indptr), words.shape)


def _blend(bounds: Indices) -> sparse.csr_array:
    """Clauses × clauses, to mix each clause with the one before and after it in its answer."""
    n = bounds[-1]
    joined = np.ones(n + 1, np.float32)
    joined[bounds] = 0
    neighbours = joined[:-1] + joined[1:]
    share = CONTEXT * np.minimum(neighbours, 1) / np.maximum(neighbours, 1)
    diagonals = [share[1:] * joined[1:-1], 1 - share * neighbours, share[:-1] * joined[1:-1]]
    return sparse.diags_array(diagonals, offsets=[-1, 0, 1], shape=(n, n), format="csr")
