"""Learn codes from answers that a person has coded."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from openends.coding.arrays import PIECE, Floats, Indices, directions, highest, moments
from openends.coding.codebook import Codebook
from openends.coding.examples import WEIGHTS, Lessons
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


class Signal(NamedTuple):
    """The weight of one kind of evidence in a code's log-odds."""

    untaught: float
    """As with no example."""
    prior: float
    shared: float
    """The variance by which examples move it for all codes at once."""
    own: float
    """And for one code alone."""


SIGNALS = {
    "before": Signal(SURENESS / SLOPE, 0.5, 0.3, 0.04),
    "best_clause": Signal(0, 2.0, 16.0, 3.0),
    "best_word": Signal(0, 2.0, 16.0, 3.0),
    "whole_answer": Signal(0, 2.0, 16.0, 3.0),
    "lead": Signal(0, 1.0, 8.0, 1.5),
    "constant": Signal(SURENESS * (CUT - EVEN), -1.5, 8.0, 1.5),
}
UNTAUGHT, PRIOR, SHARED, OWN = np.array(list(SIGNALS.values())).T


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
        found = Evidence(self.numbers, (odds - self.cuts).astype(np.float32), expit(odds), clause)
        weighed = [n for n in before.numbers if book.heir(n, self.numbers) in self.numbers]
        return before.without(weighed).beside(found)

    def odds(self, before: Evidence, block: Block, space: Space) -> tuple[Vectors, Indices]:
        by_clause, by_word = space.by_clause(block, self.aims), space.by_word(block, self.aims)
        whole = self.profiler(block, space) @ self.slopes.T * self.lengths.astype(np.float32)
        signals = _signals(before.margin, *_best(block, by_clause, by_word), whole)
        weights = self.weights.T.astype(np.float32)
        odds = sum(weight * signal for weight, signal in zip(weights, signals, strict=True))
        return np.asarray(odds), strongest(block, by_clause + WORD_SHARE * by_word)[1]


def learn(
    block: Block, lessons: Lessons, before: Evidence, sample: Sample, around: Evidence
) -> tuple[Learner, dict[int, float]]:
    """The learner, and the cross-validated F1 of each code that people have given often enough.

    `before` and `around` are what the codes were without any example, in `block` and `sample`.
    """
    space, say = sample.space, lessons.weights
    truth = np.where(say > 0, lessons.truth, before.given)
    weight = say.max(1, initial=min(WEIGHTS.values())).astype(np.float32)
    profiler = Profiler.of(sample)
    slopes, whole = _ridge(profiler(block, space), truth, weight)
    prior = _earlier_centres(sample, around) * _trust(before.margin, truth)[:, None]
    aims, held_out = _aims_and_held_out(block, truth * weight[:, None], prior, sample)
    signals = np.stack(_signals(before.margin, held_out[0], held_out[1], whole), axis=-1)
    weights = fit_logistic(signals, truth, PRIOR, SHARED, OWN, say)
    lengths = np.linalg.norm(slopes, axis=1)
    learner = Learner(before.numbers, aims, profiler, directions(slopes), lengths, weights, lengths)
    cuts = best_cuts(learner.odds(around, sample.block, space)[0], sample.block.counts)
    learner = _tempered(replace(learner, cuts=cuts), truth, weight.sum(), around)
    return learner, _reliability(learner, signals, lessons)


def _earlier_centres(sample: Sample, around: Evidence) -> Floats:
    """Where each code's clauses were, without any example."""
    earlier = np.zeros((len(sample.weights), len(around.numbers)), np.float32)
    np.put_along_axis(earlier, around.clause, expit(around.margin) * (around.margin > -1.5), 0)
    return PRIOR_EXAMPLES * sample.centres(earlier)


def _aims_and_held_out(
    block: Block, truth: Floats, prior: Floats, sample: Sample
) -> tuple[Vectors, Vectors]:
    """Each code's aim, and each example's best clause and word by the aims of the other folds."""
    space, folds = sample.space, np.arange(len(truth)) % FOLDS
    clauses, held_out = space.clauses(block), np.zeros((2, *truth.shape), np.float32)
    for fold in np.unique(folds):
        aims = _aims(block, clauses, truth * (folds != fold)[:, None], prior, sample)
        best = _best(block, space.by_clause(block, aims), space.by_word(block, aims))
        held_out[:, folds == fold] = np.stack(best)[:, folds == fold]
    return _aims(block, clauses, truth, prior, sample), held_out


def _tempered(learner: Learner, truth: Floats, examples: float, around: Evidence) -> Learner:
    """Part of the way from the codes as they were, if there are few examples."""
    unknown = truth.any(0).mean() * (1 - around.given.any(1).mean())
    share = min(examples / FULL_SAY + unknown**4, 1)
    return replace(
        learner,
        weights=share * learner.weights + (1 - share) * UNTAUGHT,
        cuts=share * learner.cuts + (1 - share) * SIGNALS["constant"].untaught,
    )


def _reliability(learner: Learner, signals: Floats, lessons: Lessons) -> dict[int, float]:
    judged = lessons.by_people[:, None] & (lessons.weights > 0)
    found = judged & ((signals * learner.weights).sum(-1) >= learner.cuts)
    truth = judged * lessons.truth
    f1 = 2 * (found * truth).sum(0) / np.maximum(found.sum(0) + truth.sum(0), 1e-9)
    seen = zip(learner.numbers, f1.tolist(), truth.sum(0) >= JUDGED, strict=True)
    return {number: score for number, score, enough in seen if enough}


def _best(block: Block, by_clause: Vectors, by_word: Vectors) -> tuple[Vectors, Vectors]:
    return highest(by_clause, block.bounds), highest(by_word, block.bounds)


def _signals(margin: Vectors, clause: Vectors, word: Vectors, whole: Vectors) -> list[Vectors]:
    """Tables of answers × codes, in the order of `SIGNALS`."""
    named = {
        "before": margin.clip(-6, 6),
        "best_clause": clause - 0.2,
        "best_word": word - 0.2,
        "whole_answer": whole,
        "lead": clause - clause.max(1, keepdims=True),
        "constant": np.ones_like(clause),
    }
    return [named[name] for name in SIGNALS]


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


def _ridge(profiles: Vectors, truth: Floats, weight: Floats) -> tuple[Floats, Vectors]:
    """Codes × profile slopes, and each example's fit from all the other examples."""
    (n, width), root = profiles.shape, np.sqrt(weight)[:, None]
    profiles, y = root * profiles, root * (truth - truth.mean(0))
    if n < width:
        inverse: Floats = np.linalg.inv(profiles @ profiles.T + RIDGE * np.eye(n))
        slopes, pull = profiles.T @ (inverse @ y), 1 - RIDGE * inverse.diagonal()
    else:
        inverse = np.linalg.inv(moments(profiles, np.ones(n, np.float32)) + RIDGE * np.eye(width))
        slopes, single = inverse @ (profiles.T @ y.astype(np.float32)), inverse.astype(np.float32)
        pull = np.hstack([np.vecdot(profiles[p] @ single, profiles[p]) for p in spans(n, PIECE)])
    fits = profiles @ slopes.astype(np.float32) - pull[:, None] * y
    return slopes.T, (fits / (1 - pull[:, None]) / root).astype(np.float32)
