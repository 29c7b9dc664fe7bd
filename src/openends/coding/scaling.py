"""Fit a coder's reading to the number of answers."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from openends.coding.arrays import Floats, snap
from openends.coding.memory import Memory
from openends.coding.model import Model
from openends.coding.reading import corpus
from openends.coding.reading.block import Block
from openends.coding.reading.corpus import Answers, Corpus, corpus_of
from openends.coding.reading.distinct import distinct
from openends.coding.reading.reader import Reader
from openends.coding.reading.word_table import WordTable
from openends.coding.scoring.meaning import Meaning

WORTHWHILE = 20_000  # Distinct answers, from which a word table saves more time than it takes.
TRIAL = 1 / 8  # Of the first answers, those that the table is tried on and does not learn from.
LENGTHS = np.linspace(0.8, 1.05, 6)


@dataclass(frozen=True, eq=False)
class CloseCalls:
    """Those of the codes as they stood, so that no later edit changes how an answer is read."""

    meaning: Meaning

    def __call__(self, block: Block) -> Floats:
        """Per character, since that is what reading costs."""
        calls = np.exp(-abs(self.meaning.evidence(block).margin), dtype=float).sum(1)
        return calls.round(4) / list(map(len, block.texts))


def scaled(model: Model, answers: Corpus, earlier: Answers = ()) -> Model:
    """With a word table if the answers are many. A new one leaves `earlier` answers to the encoder.

    The encoder reads the first answers, and of the others those whose codes are most in doubt: as
    many again each time that the survey grows e-fold.
    """
    if model.meaning is None or (left := model.unnamed(answers)).population <= WORTHWHILE:
        return model
    reader, first = model.meaning.reader, corpus.FIRST
    share = first * math.log(left.population / first) / (left.population - first)
    if left.voices < first or (reader.word_table and reader.word_table.share < 2 * share):
        return model
    taught, tried = np.split(np.arange(first), [round((1 - TRIAL) * first)])
    if (table := reader.word_table) is None:
        judge = replace(model.meaning.opened(), reader=Reader(None))
        kept = distinct([*left.texts[:first], *model.unnamed(corpus_of(earlier)).texts]).marks
        table = WordTable.imitating(left.block(reader, taught))
        table = replace(table, length=1.0, doubt=CloseCalls(judge), exact=kept)
        length = _fair_length(judge, replace(reader, word_table=table), left.block(reader, tried))
        table = replace(table, length=length)
    texts = [left.texts[position] for position in tried]
    block, strange = replace(reader, word_table=table).skim(texts, left.counts[tried])
    assert table.doubt
    doubts, costs = np.where(strange, len(model.codebook), table.doubt(block)), [*map(len, texts)]
    tolerance = float(np.quantile(doubts, 1 - share, weights=costs, method="inverted_cdf"))
    return model.reading(word_table=replace(table, tolerance=tolerance, share=share))


def _fair_length(judge: Meaning, reader: Reader, read: Block) -> float:
    """The length at which the table's guesses earn as many codes as the encoder's vectors."""
    guessed, strange = reader.skim(read.texts, read.counts)
    tries = (replace(guessed, vectors=snap(x * guessed.vectors), memory=Memory()) for x in LENGTHS)
    wanted, *given = (judge.evidence(b).given[~strange].sum() for b in chain([read], tries))
    return float(np.interp(wanted, np.maximum.accumulate(given), LENGTHS))
