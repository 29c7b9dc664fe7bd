"""Learn codes from answers that a person has coded."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from openends.coding.arrays import PIECE, Floats, Indices, directions, highest, moments
from openends.coding.codebook import Codebook
from openends.coding.reading.block import Block
from openends.coding.reading.space import WORD_SHARE, Sample, Space
from openends.coding.scoring.calibration import best_cuts, fit_logistic
from openends.coding.scoring.evidence import Evidence
from openends.coding.scoring.profile import Profiler
from openends.coding.scoring.themes import CUT, EVEN, SLOPE, SURENESS, strongest
from openends.compiled import spans
from openends.text.vectors import Vectors

FOLDS = 10
RIDGE = 0.5
FULL_SAY = 10  # Fewer examples than this only nudge the codes, unless they are all that is known.
JUDGED = 5  # Examples that a code needs before its F1 means anything.
PRIOR_EXAMPLES = 1  # What a code was before counts as this many examples of it.

# The signals: what the code was before, best clause, best word, whole answer, lead, a constant.
PRIOR = np.array([0.5, 2.0, 2.0, 2.0, 1.0, -1.5])
SHARED = np.array([0.3, 16.0, 16.0, 16.0, 8.0, 8.0])
OWN = np.array([0.04, 3.0, 3.0, 3.0, 1.5, 1.5])
BEFORE = np.array([SURENESS / SLOPE, 0, 0, 0, 0, SURENESS * (CUT - EVEN)])  # As with no example.


@dataclass(frozen=True, eq=False)
class Learner:
    """Weighs what a code was before against what the examples say of clauses and whole answers."""

    numbers: list[int]
    aims: Vectors
    profiler: Profiler
    slopes: Vectors
    """Unit directions among the profiles, and their `lengths`."""
    lengths: Floats
    weights: Floats
    cuts: Floats

    def __call__(self, before: Evidence, block: Block, space: Space, book: Codebook) -> Evidence:
        odds, clause = self.odds(before.united(self.numbers, book), block, space)
        return Evidence(self.numbers, (odds - self.cuts).astype(np.float32), expit(odds), clause)

    def odds(self, before: Evidence, block: Block, space: Space) -> tuple[Vectors, Indices]:
        by_clause, by_word = space.by_clause(block, self.aims), space.by_word(block, self.aims)
        whole = self.profiler(block, space) @ self.slopes.T * self.lengths.astype(np.float32)
        signals = _signals(before.margin, *_best(block, by_clause, by_word), whole)
        weights = self.weights.T.astype(np.float32)
        odds = sum(weight * signal for weight, signal in zip(weights, signals, strict=True))
        return np.asarray(odds), strongest(block, by_clause + WORD_SHARE * by_word)[1]


def learn(
    examples: Block,
    truth: Floats,
    before: Evidence,
    sample: Sample,
    sample_before: Evidence,
) -> tuple[Learner, dict[int, float]]:
    """The learner, and the cross-validated F1 of each code that has enough examples.

    `truth` is examples × codes. The two `before`s are what the codes were without any example.
    """
    space = sample.space
    profiler = Profiler.of(sample)
    slopes, whole = _ridge(profiler(examples, space), truth)
    earlier = np.zeros((len(sample.weights), truth.shape[1]), np.float32)
    sure = expit(sample_before.margin) * (sample_before.margin > -1.5)
    np.put_along_axis(earlier, sample_before.clause, sure, 0)
    prior = PRIOR_EXAMPLES * sample.centres(earlier) * _trust(before.margin, truth)[:, None]

    clauses = space.clauses(examples)
    held_out = np.zeros((2, *truth.shape), np.float32)
    folds = np.arange(len(truth)) % FOLDS
    for fold in np.unique(folds):
        aims = _aims(examples, clauses, truth * (folds != fold)[:, None], prior, sample)
        best = _best(examples, space.by_clause(examples, aims), space.by_word(examples, aims))
        held_out[:, folds == fold] = np.stack(best)[:, folds == fold]
    signals = np.stack(_signals(before.margin, held_out[0], held_out[1], whole), axis=-1)
    weights = fit_logistic(signals, truth, PRIOR, SHARED, OWN)

    aims = _aims(examples, clauses, truth, prior, sample)
    lengths = np.linalg.norm(slopes, axis=1)
    learner = Learner(before.numbers, aims, profiler, directions(slopes), lengths, weights, lengths)
    cuts = best_cuts(learner.odds(sample_before, sample.block, space)[0], sample.block.counts)
    unknown = truth.any(0).mean() * (1 - sample_before.given.any(1).mean())
    share = min(len(truth) / FULL_SAY + unknown**4, 1)
    weights, cuts = share * weights + (1 - share) * BEFORE, share * cuts + (1 - share) * BEFORE[-1]
    found = (signals * weights).sum(-1) >= cuts
    f1 = 2 * (found * truth).sum(0) / np.maximum(found.sum(0) + truth.sum(0), 1e-9)
    seen = zip(before.numbers, f1.tolist(), truth.sum(0) >= JUDGED, strict=True)
    return replace(learner, weights=weights, cuts=cuts), {
        number: score for number, score, some in seen if some
    }


def _best(block: Block, by_clause: Vectors, by_word: Vectors) -> tuple[Vectors, Vectors]:
    return highest(by_clause, block.bounds), highest(by_word, block.bounds)


def _signals(margin: Vectors, clause: Vectors, word: Vectors, whole: Vectors) -> list[Vectors]:
    lead = clause - clause.max(1, keepdims=True)
    return [margin.clip(-6, 6), clause - 0.2, word - 0.2, whole, lead, np.ones_like(lead)]


def _trust(margin: Vectors, truth: Floats) -> Floats:
    """From 0 to 1: how well each code, as it was, ranked its examples above the others."""
    ranks = (margin.argsort(0).argsort(0) + 0.5) / len(margin) - 0.5
    lift, room = (ranks * truth).sum(0), (truth * (1 - truth.mean(0)) / 2).sum(0)
    overall = (lift.sum() + 1) / (room.sum() + 1)
    return ((lift + overall) / (room + 1)).clip(0, 1)


def _aims(block: Block, clauses: Vectors, truth: Floats, prior: Floats, sample: Sample) -> Vectors:
    """An example hands each of its codes to the clauses most likely to have earned it."""
    likely = np.ones((len(clauses), truth.shape[1]), np.float32)
    for _ in range(3):
        shares = (truth / np.add.reduceat(likely, block.bounds[:-1]))[block.owners] * likely
        aims = sample.aims(shares.T.astype(np.float32) @ clauses + prior)
        likely = np.exp(10 * (clauses @ aims.T))
    return aims


def _ridge(profiles: Vectors, truth: Floats) -> tuple[Floats, Vectors]:
    """Codes × profile slopes, and each example's fit from all the other examples."""
    (n, width), y = profiles.shape, truth - truth.mean(0)
    if n < width:
        inverse: Floats = np.linalg.inv(profiles @ profiles.T + RIDGE * np.eye(n))
        slopes, pull = profiles.T @ (inverse @ y), 1 - RIDGE * inverse.diagonal()
    else:
        inverse = np.linalg.inv(moments(profiles, np.ones(n, np.float32)) + RIDGE * np.eye(width))
        slopes, single = inverse @ (profiles.T @ y.astype(np.float32)), inverse.astype(np.float32)
        pull = np.hstack([np.vecdot(profiles[p] @ single, profiles[p]) for p in spans(n, PIECE)])
    fits = profiles @ slopes.astype(np.float32) - pull[:, None] * y
    return slopes.T, (fits / (1 - pull[:, None])).astype(np.float32)
