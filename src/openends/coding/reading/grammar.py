"""Tell nouns from adjectives and verbs by their vectors, in any language that the encoder reads."""

from collections.abc import Iterable

import numpy as np
from scipy.special import softmax

from openends.coding.reading.reader import Reader
from openends.coding.reading.seeds import SEEDS, line_through

_KINDS = [SEEDS["grammar"][kind].split() for kind in ("nouns", "adjectives", "others")]
SHARPNESS = 7


def word_classes(words: Iterable[str], reader: Reader) -> dict[str, tuple[float, float]]:
    """For each word, the chance that it is a noun and the chance that it is an adjective."""
    asked, seeds = sorted(set(words)), [seed for kind in _KINDS for seed in kind]
    known, vectors = reader.stock.alone(seeds), reader.alone(asked)
    slopes = line_through(known, np.repeat(np.eye(3), list(map(len, _KINDS)), axis=0))
    chances = softmax(SHARPNESS * (vectors - known.mean(0)) @ slopes, axis=1)
    return {
        word: (noun, adjective) for word, (noun, adjective, _) in zip(asked, chances, strict=True)
    }
