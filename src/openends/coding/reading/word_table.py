"""A stand-in for the encoder on large surveys: one fixed vector per word."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from openends import progress
from openends.coding.arrays import PIECE, Flags, Floats, Indices, snap
from openends.coding.reading.block import Block
from openends.coding.reading.distinct import distinct
from openends.coding.reading.parsing import bag
from openends.compiled import spans
from openends.text.vectors import Vectors, normalize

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
    length: float = 0
    """Of a guess. As the regression makes it, with 0, it earns a tenth too few codes."""
    doubt: Callable[[Block], Floats] | None = None
    """How much each answer would gain from the encoder. Tables in format 1 have none."""
    tolerance: float = 0
    """An answer with more doubt than this goes to the encoder."""
    share: float = 0
    """Of the answers that it was fitted to, about so many did."""
    exact: NDArray[np.uint64] | None = None
    """The marks of answers that go to the encoder in any case."""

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

    @cached_property
    def places(self) -> dict[str, int]:
        return {word: place for place, word in enumerate(self.vocabulary)}

    def guess(self, block: Block, words: list[list[str]]) -> Flags:
        """Fill in the block's vectors, and say which answers have too many words that are new."""
        found = bag(words, self.vocabulary)
        for part in spans(len(block), PIECE):
            bounds = block.bounds[part.start : part.stop + 1]
            own = slice(bounds[0], bounds[-1])
            guess = _blend(bounds - bounds[0]) @ (_means(found[own]) @ self.table) + self.middle
            block.vectors[own] = snap(self.length * normalize(guess) if self.length else guess)
        known = np.diff(found.indptr[block.bounds])
        said = np.add.reduceat([len(set(some)) for some in words], block.bounds[:-1])
        return known <= (1 - STRANGE) * said

    def doubts(self, block: Block) -> Flags:
        """Which of the guessed answers the encoder must read, apart from their words."""
        if self.doubt is None or self.exact is None:
            return np.zeros(len(block), bool)
        marks, _, which = distinct(block.texts)
        return np.isin(marks, self.exact)[which] | (self.doubt(block) > self.tolerance)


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
