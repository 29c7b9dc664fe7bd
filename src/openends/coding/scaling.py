"""Fit a coder's reading to the number of answers."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from openends.coding.arrays import Floats
from openends.coding.model import Model
from openends.coding.reading import corpus
from openends.coding.reading.block import Block
from openends.coding.reading.corpus import Answers, Corpus, corpus_of
from openends.coding.reading.distinct import distinct
from openends.coding.reading.reader import Reader
from openends.coding.reading.word_table import WordTable
from openends.coding.scoring.meaning import Meaning

WORTHWHILE = 20_000  # Distinct answers, from which a word table saves more time than it takes.
TRIAL = 3000  # Answers that show how much doubt is usual.


@dataclass(frozen=True, eq=False)
class CloseCalls:
    """Those of the codes as they stood, so that no later edit changes how an answer is read."""

    meaning: Meaning

    def __call__(self, block: Block) -> Floats:
        return np.exp(-abs(self.meaning.evidence(block).margin), dtype=float).sum(1).round(4)


def scaled(model: Model, answers: Corpus, earlier: Answers = ()) -> Model:
    """With a word table if the answers are many. The `earlier` answers are still read in full.

    The encoder reads the first answers, and of the others those whose codes are most in doubt: as
    many again each time that the survey grows e-fold.
    """
    if model.meaning is None or (left := model.unnamed(answers)).population <= WORTHWHILE:
        return model
    reader, first = model.meaning.reader, corpus.FIRST
    share = first * math.log(left.population / first) / (left.population - first)
    if left.voices <= first or (reader.word_table and reader.word_table.share < 2 * share):
        return model
    if (table := reader.word_table) is None:
        kept = [*left.texts[:first], *model.unnamed(corpus_of(earlier)).texts]
        table = WordTable.imitating(left.block(reader, np.arange(first)))
        judge = replace(model.meaning.opened(), reader=Reader(None))
        table = replace(table, doubt=CloseCalls(judge), exact=distinct(kept).marks)
    trial = slice(first, min(first + TRIAL, left.voices))
    block, strange = replace(reader, word_table=table).skim(left.texts[trial], left.counts[trial])
    assert table.doubt
    doubts = np.where(strange, len(model.codebook), table.doubt(block))
    tolerance = float(np.quantile(doubts, 1 - share))
    return model.reading(word_table=replace(table, tolerance=tolerance, share=share))
