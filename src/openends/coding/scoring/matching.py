"""Find directions for codes that a person has named."""

from collections.abc import Sequence

import numpy as np

from openends.coding.arrays import Flags, directions
from openends.coding.codebook import Code, means_other
from openends.coding.reading.reader import Reader
from openends.coding.reading.space import Sample
from openends.coding.scoring.sides import Sides, sides_of
from openends.coding.scoring.themes import Themes
from openends.coding.scoring.tone import Tone
from openends.text.vectors import Vectors, unit_rows

ROUNDS = 3
SURE = 0.15  # The score from which a clause helps to define its best code.
LEAN = 0.6  # The most that the survey's own clauses count in a code's direction, against its name.
PLAIN = 0.3  # The score from which a clause plainly matches a name.
FEW = 2  # With this many plain matches, a code leans half of the way.
REACH = 3  # The most clauses that define a code, for each plain match.


def match(
    codes: Sequence[Code], numbers: list[int], sample: Sample, tone: Tone, reader: Reader
) -> Themes:
    """Themes for those of the codes that have these numbers."""
    new = np.isin([code.number for code in codes], numbers)
    labels = [code.label for code in codes]
    lowest, highest, mirror = sides_of(labels, tone, reader, sample.function_words)
    named = _meanings(codes, sample.question, reader)
    named = unit_rows(named + named[mirror])  # Such opposites look for one subject.
    sides = Sides(tone, lowest[new], highest[new])
    return Themes(
        numbers, _aims(named, new, sample), sides=sides, behind=_behind(codes)[new][:, new]
    )


def _behind(codes: Sequence[Code]) -> Flags:
    """Codes × codes: "Other staff issues" takes only what the rest of its net does not."""
    nets = np.array([code.net for code in codes])
    other = np.array([any(map(means_other, code.label.split())) for code in codes]) & (nets != "")
    return np.outer(other, ~other) & (nets[:, None] == nets)


def _meanings(codes: Sequence[Code], question: str | None, reader: Reader) -> Vectors:
    """What each code says: its label, its description and its examples, in equal parts.

    The label is read twice: alone, and as an answer to the question.
    """
    parts = []
    for code in codes:
        label = [code.label, f"{question} {code.label}"] if question else [code.label]
        parts.append([part for part in (label, [code.description], code.examples) if any(part)])
    texts = list(dict.fromkeys(text for some in parts for part in some for text in part))
    vector = dict(zip(texts, reader.alone(texts), strict=True))
    means = [unit_rows([sum(vector[text] for text in part) for part in some]) for some in parts]
    return unit_rows([mean.sum(0) for mean in means])


def _aims(common: Vectors, new: Flags, sample: Sample) -> Vectors:
    """Start from what sets the meanings apart, then lean towards the clauses that they win.

    A code that few plainly mention leans little and on few, or it would drift to what is nearest.
    """
    named = common[new]
    aims = start = directions(named - common.sum(0) / (len(common) + 1))
    alone = directions(named - sample.space.word_middle / 2)
    plain = sample.weights @ (np.minimum(sample.scores(start), sample.scores(alone)) > PLAIN)
    lean = (LEAN * plain / (plain + FEW))[:, None]
    for _ in range(ROUNDS):
        scores = sample.scores(aims)
        won = scores * (scores > SURE) * (scores >= scores.max(1, keepdims=True) - 0.03)
        won *= (-won).argsort(0, kind="stable").argsort(0) < REACH * plain
        aims = directions((1 - lean) * start + lean * sample.aims(sample.centres(won)))
    return aims
