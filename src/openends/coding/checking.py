"""Choose the answers that a person should check next."""

from collections.abc import Mapping

import numpy as np

from openends.coding.arrays import Floats, Indices
from openends.coding.examples import Example, Lessons
from openends.coding.model import Model
from openends.coding.reading.block import Block
from openends.coding.reading.corpus import Corpus
from openends.coding.reading.space import Space
from openends.text.vectors import Vectors, unit_rows

CANDIDATES = 2000  # The most doubtful answers, among which the choice is made.
FADE = 0.7  # What a code's close calls are still worth after one of them is chosen.
CROWD = 1000  # Answers that tell how typical one is.


def to_check(model: Model, corpus: Corpus, examples: Mapping[int, Example], n: int) -> Indices:
    """The rows to check. On a list of names, those are the commonest that have no code."""
    meaning, doubts = model.meaning, model.code(corpus).doubt
    corpus = model.unnamed(corpus) if meaning else corpus
    lessons = Lessons.of(examples, corpus, model.codebook)
    doubt = np.empty(len(corpus.texts))
    doubt[corpus.rows] = doubts if meaning else doubts * corpus.times[corpus.rows]
    unseen = np.setdiff1d(np.arange(corpus.voices), corpus.speakers[lessons.answers])
    ranked = unseen[np.argsort(-doubt[unseen], kind="stable")[: max(n, CANDIDATES)]]
    if meaning and len(ranked):
        block, survey = corpus.block(meaning.reader, ranked), corpus.sample(meaning.reader)
        close, shown = meaning.evidence(block).close, lessons.truth.sum(0)
        ranked = ranked[_most_telling(block, close, shown, survey, meaning.space, n)]
    return corpus.first_rows[ranked[:n]]


def _most_telling(
    block: Block, close: Floats, shown: Floats, survey: Block, space: Space, n: int
) -> Indices:
    """Typical answers with close calls on codes that have few examples, and unlike each other.

    `close` is answers × codes, and `shown` counts each code's examples so far.
    """
    vectors = _means(block, space)
    typical = (np.maximum(vectors @ _means(survey, space)[:CROWD].T, 0) ** 3).sum(1)
    appeal = np.log(np.expm1(1) + block.counts) * np.sqrt(typical)
    worth = (1 + shown) ** -0.5
    chosen: list[int] = []
    for _ in range(min(n, len(block))):
        merit = close @ worth * appeal
        merit[chosen] = -np.inf
        chosen.append(best := int(merit.argmax()))
        worth *= FADE ** close[best]
        appeal *= 1 - (vectors @ vectors[best]).clip(0, 1) ** 2
    return np.array(chosen, int)


def _means(block: Block, space: Space) -> Vectors:
    return unit_rows(np.add.reduceat(block.vectors - space.middle, block.bounds[:-1]))
