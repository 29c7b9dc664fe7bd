"""Tell nouns from adjectives and verbs by their vectors, in any language that the encoder reads."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from openends.coding.arrays import Floats
from openends.coding.reading.reader import Reader
from openends.coding.reading.seeds import SEEDS, line_through

_KINDS = [SEEDS["grammar"][kind].split() for kind in ("nouns", "adjectives", "others")]
SHARPNESS = 7


def noun_chances(words: Sequence[str], reader: Reader) -> Floats:
    """For each word, the chance that it is a noun."""
    middle, slopes = reader.derived(_learned)
    return softmax(SHARPNESS * (reader.alone(words) - middle) @ slopes, axis=1)[:, 0]


def _learned(reader: Reader) -> tuple[Floats, Floats]:
    known = reader.alone([seed for kind in _KINDS for seed in kind])
    return known.mean(0), line_through(known, np.repeat(np.eye(3), list(map(len, _KINDS)), axis=0))
