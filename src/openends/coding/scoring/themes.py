"""Codes as directions in a survey's space."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from openends.coding.arrays import Flags, Indices, highest
from openends.coding.codebook import Codebook
from openends.coding.reading.block import Block
from openends.coding.reading.space import Sample, Space
from openends.coding.scoring.evidence import ABSENT, Evidence
from openends.coding.scoring.sides import Sides
from openends.text.vectors import Vectors

CUT = 0.26  # The score from which an answer takes a code.
FLOOR = 0.18  # The lower one from which it takes its best code.
OUTSHONE = 0.5  # Below this share of its best score, a clause only resembles a code.
DILUTION = 0.02  # A long answer has more clauses that may come close by chance.
SLOPE = 15  # Margin per unit of score.
EVEN = 0.4  # Without examples: the score at which a code is as often right as wrong.
SURENESS = 9  # And its log-odds of being right, per unit of score above that.


def strongest(block: Block, scores: Vectors) -> tuple[Vectors, Indices]:
    """Answers × codes: the highest of the clauses' scores, and the last clause that has it."""
    best = highest(scores, block.bounds)
    place = (np.arange(len(scores)) - block.bounds[block.owners]).astype(np.float32)
    places = highest((scores == best[block.owners]) * place[:, None], block.bounds)
    return best, places.astype(np.int32) + block.bounds[:-1, None].astype(np.int32)


def margins(best: Vectors, cut: float = CUT, floor: float = FLOOR) -> Vectors:
    """Answers × codes: how far each score is above what earns the code."""
    first = best.max(1, keepdims=True)
    return SLOPE * np.minimum(first - floor, np.where(best == first, 2, best - cut))


@dataclass(frozen=True, eq=False)
class Themes:
    """A direction for each code, and the two cut-offs of a NEO assignment.

    An answer takes its best code if that scores `floor`, and then every code that scores `cut`.
    """

    numbers: list[int]
    aims: Vectors
    cut: float = CUT
    floor: float = FLOOR
    sides: Sides | None = None
    behind: Flags | None = None
    """Codes × codes: a net's own "Other" stands behind the rest of its net."""
    boosts: Vectors | None = None
    """What each code adds to its scores."""
    dilution: float = 0
    """What a clause's score loses, per unit of the logarithm of its answer's clauses."""

    def __call__(self, before: Evidence, block: Block, space: Space, _: Codebook) -> Evidence:
        best, clause = block.memory.keep(
            f"themes {self.numbers[:1]}",
            (self.aims.tobytes(), space.middle.tobytes(), np.asarray(self.behind, bool).tobytes()),
            lambda: strongest(block, self.scores(block, space)),
        )
        margin, confidence = margins(best, self.cut, self.floor), expit(SURENESS * (best - EVEN))
        return before.beside(Evidence(self.numbers, margin, confidence, clause))

    def scores(self, block: Block, space: Space) -> Vectors:
        """Clauses × codes. Those that a clause must not earn stay below the cut."""
        scores = space.scores(block, self.aims)
        if self.boosts is not None:
            lengths = np.log(np.diff(block.bounds) / 2, dtype=np.float32)[block.owners, None]
            scores += self.boosts - np.float32(self.dilution) * lengths
        if self.sides:
            scores -= self.sides.bars(block)
        if self.behind is not None:
            for code in np.flatnonzero(self.behind.any(1)):
                scores[:, code] -= scores[:, self.behind[code]].max(1) >= CUT
        needed = np.maximum(OUTSHONE * scores.max(1, keepdims=True), CUT)
        scores -= (scores < needed) * (needed - CUT)
        return scores

    def limited(self, sample: Sample, overlap: float | None, outliers: float | None) -> Themes:
        """With the cut-offs that leave this share uncoded, and give a coded answer 1 + overlap."""
        counts = sample.block.counts
        ranked = np.sort(highest(self.scores(sample.block, sample.space), sample.block.bounds))
        first, others = ranked[:, -1], ranked[:, :-1]
        floor, cut = self.floor, self.cut
        if outliers is not None:
            floor = _reaching(first, counts, (1 - outliers) * counts.sum()) if outliers else -2.0
        coded = first >= floor
        if overlap is not None:
            weights = np.repeat(counts[coded], others.shape[1])
            cut = _reaching(others[coded].ravel(), weights, overlap * counts[coded].sum())
        return replace(self, cut=cut, floor=floor)


def _reaching(scores: Vectors, weights: Indices, total: float) -> float:
    """The cut-off that the best `total` of the weighted scores reach. 2 is out of reach."""
    if total < 0.5 or not len(scores):
        return 2.0
    order = np.argsort(-scores)
    return float(scores[order].take(np.searchsorted(weights[order].cumsum(), total), mode="clip"))


@dataclass(frozen=True, eq=False)
class Split:
    """Hands each answer of one code to the part whose direction its clause scores most on."""

    parent: int
    numbers: list[int]
    centres: Vectors
    apart: float = 1
    """How far an answer stays under the cut-offs of the other parts."""

    def __call__(self, before: Evidence, block: Block, space: Space, book: Codebook) -> Evidence:
        margin, confidence, clause = before.united([self.parent], book).tables
        closest = space.by_clause(block, self.centres).argmax(1)[clause]
        chosen = closest == np.arange(len(self.numbers))
        parts = Evidence(
            self.numbers,
            np.where(chosen, margin, np.minimum(margin, -self.apart)),
            np.where(chosen, confidence, np.minimum(confidence, expit(np.float32(-self.apart)))),
            np.broadcast_to(clause, chosen.shape),
        )
        return before.beside(parts)


@dataclass(frozen=True, eq=False)
class Rest:
    """A codebook's own "Other": one code for the answers that take none of its `rivals`."""

    numbers: list[int]
    rivals: list[int]

    def __call__(self, before: Evidence, block: Block, _: Space, book: Codebook) -> Evidence:
        best = before.united(self.rivals, book).margin.max(1, keepdims=True, initial=ABSENT)
        margin, first = np.nextafter(-best, -np.inf), block.bounds[:-1, None].astype(np.int32)
        return before.beside(Evidence(self.numbers, margin, expit(margin), first))
