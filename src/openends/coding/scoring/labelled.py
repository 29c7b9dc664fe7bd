"""Codes that are defined by their labels: by the clauses that say a label, and those like them."""

import numpy as np

from openends.coding.arrays import Flags, Floats, directions
from openends.coding.reading.space import Sample
from openends.coding.scoring.themes import CUT, Themes
from openends.text.vectors import Vectors, unit_rows

OWN_WEIGHT = 0.3  # A label counts as this many of the clauses that say it.
STRICT = 0.36  # The score from which a clause earns a rare code.
COMMON = 0.38  # How much lower that is, per square root of the share of clauses that say the label.
RIVALRY = 0.23
DILUTION = 0.03
GRACE = 0.03  # How much less an answer's best code needs.


def centres_of(sample: Sample, meanings: Vectors, seeds: Floats) -> Vectors:
    """The mean direction of each label's seeds, less the survey's subject."""
    sums = (seeds.T * sample.weights) @ sample.vectors + OWN_WEIGHT * meanings
    return unit_rows(sample.off_subject(sums))


def themes_at(sample: Sample, centres: Vectors, said: Flags, numbers: list[int]) -> Themes:
    """Strict themes: an answer is left in Other unless it comes close to one."""
    shares = sample.weights @ said / max(sample.weights.sum(), 1)
    boosts = (CUT - STRICT + COMMON * np.sqrt(shares)).astype(np.float32)
    aims = directions(sample.aims(centres) + centres)
    return Themes(
        numbers, aims, floor=CUT - GRACE, boosts=boosts, rivalry=RIVALRY, dilution=DILUTION
    )
