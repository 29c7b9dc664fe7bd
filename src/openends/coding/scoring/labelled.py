"""Codes that are defined by their labels: by the clauses that say a label, and those like them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from openends.coding.arrays import Flags, Floats, directions
from openends.coding.codebook import Code
from openends.coding.reading.cues import cues_of, saying
from openends.coding.reading.headings import headings
from openends.coding.reading.space import Sample
from openends.coding.scoring.meaning import Meaning
from openends.coding.scoring.sides import Sides, sides_of
from openends.coding.scoring.themes import CUT, DILUTION, Themes
from openends.text.vectors import Vectors, unit_rows

OWN_WEIGHT = 0.3  # A label counts as this many of the clauses that say it.
STRICT = 0.345  # The score from which a clause earns a rare code.
COMMON = 0.5  # How much lower that is, per square root of the share of clauses that say the label.
USUAL = 0.06  # Past this share it falls no further.
MISREAD = 0.25  # A label takes no side if this share of those who say it are on the other.


def as_drafted(codes: Sequence[Code], sample: Sample, meaning: Meaning) -> Themes | None:
    """Themes for codes as a draft left them, such as proposals, if their labels are said."""
    if not all(c.quote and c.description in ("", description_of(c.keywords)) for c in codes):
        return None
    general = {heading.label: heading.cues for heading in headings()}
    labels = [code.label for code in codes]
    cues = [general.get(label) or cues_of(label, sample.function_words) for label in labels]
    if not (said := saying(sample.block, cues).toarray()).any(0).all():
        return None
    texts = [f"{code.label}: {', '.join(code.examples)}" for code in codes]
    meanings = meanings_of(sample, meaning.reader.alone(texts))
    seeds = said * weight_of(sample.space.by_clause(sample.block, meanings))
    themes = themes_at(sample, centres_of(sample, meanings, seeds), said, [c.number for c in codes])
    return sided(themes, labels, said, sample, meaning)


def description_of(keywords: Sequence[str]) -> str:
    quoted = ", ".join(f"“{word}”" for word in keywords[:4])
    return quoted and f"Answers that say {quoted} or the like."


def sided(
    themes: Themes, labels: list[str], said: Flags, sample: Sample, meaning: Meaning
) -> Themes:
    """With each label kept to its side, so that "Rude staff" takes no praise."""
    lowest, highest, _ = sides_of(labels, meaning.tone, meaning.reader, sample.function_words)
    barred = said & Sides(meaning.tone, lowest, highest).bars(sample.block)
    misread = sample.weights @ barred > MISREAD * (sample.weights @ said)
    lowest[misread], highest[misread] = -np.inf, np.inf
    return replace(themes, sides=Sides(meaning.tone, lowest, highest))


def meanings_of(sample: Sample, read: Vectors) -> Vectors:
    """Measured from the middle of the survey's words."""
    return directions(read - sample.space.word_middle)


def weight_of(likeness: Floats) -> Floats:
    """A seed counts for less, the less it is like its label: it may use a word in another sense."""
    weights = likeness.clip(0.01, 1)
    return np.sqrt(weights, out=weights)


def centres_of(sample: Sample, meanings: Vectors, seeds: Floats) -> Vectors:
    """The mean direction of each label's seeds, less the survey's subject."""
    sums = (seeds.T * sample.weights) @ sample.vectors + OWN_WEIGHT * meanings
    return unit_rows(sample.off_subject(sums))


def themes_at(sample: Sample, centres: Vectors, said: Flags, numbers: list[int]) -> Themes:
    """Strict themes: an answer is left in Other unless it comes close to one."""
    shares = sample.weights @ said / max(sample.weights.sum(), 1)
    boosts = (CUT - STRICT + COMMON * np.sqrt(shares.clip(0, USUAL))).astype(np.float32)
    aims = directions(sample.aims(centres) + centres)
    return Themes(numbers, aims, floor=CUT, boosts=boosts, dilution=DILUTION)
