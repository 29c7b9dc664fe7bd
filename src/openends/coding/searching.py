"""How close each answer comes to a text."""

import numpy as np

from openends.coding.arrays import Floats, directions, highest
from openends.coding.reading.corpus import Corpus
from openends.coding.scoring.meaning import Meaning


def closeness(text: str, corpus: Corpus, meaning: Meaning | None) -> Floats:
    """By row: in meaning, or without one, in spelling. Non-answers get -1."""
    close = np.full(len(corpus.texts), -1, np.float32)
    if meaning is None:
        from rapidfuzz import fuzz, process

        said = corpus.texts[: corpus.size]
        scores = process.cdist([text], said, scorer=fuzz.partial_ratio, processor=str.casefold)
        close[: corpus.size] = scores[0] / 100
    else:
        aim = directions(meaning.reader.alone([text]) - meaning.space.middle)
        for start, block in corpus.blocks(meaning.reader):
            best = highest(meaning.space.scores(block, aim), block.bounds)
            close[start : start + len(block)] = best[:, 0]
    return close[corpus.rows]
