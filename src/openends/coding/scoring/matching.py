"""Find directions for codes that a person has named."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from openends.coding.arrays import Flags, Floats, directions
from openends.coding.codebook import Code, means_other
from openends.coding.reading.cues import cue_of, cues_of, roots, saying, singular
from openends.coding.reading.headings import headings
from openends.coding.reading.reader import Reader
from openends.coding.reading.space import Sample
from openends.coding.scoring.sides import Sides, sides_of
from openends.coding.scoring.themes import DILUTION, Themes
from openends.coding.scoring.tone import Tone
from openends.text.vectors import Vectors, unit_rows

ROUNDS = 3
SURE = 0.15  # The score from which a clause helps to define its best code.
LEAN = 0.75  # The most that the survey's clauses count in a code's direction, against its name.
PLAIN = 0.3  # The score from which a clause plainly matches a name.
FEW = 2  # With this many plain matches, a code leans half of the way.
REACH = 2  # The most clauses that define a code, for each plain match.
HINT = 0.35  # What a clause gains there by a cue of a general heading that is like the name.
UNLIKE, LIKE = 0.35, 0.6  # The cosines of such a heading with the name: useless, and enough.
ABSENT, PRESENT = 0.42, 0.52  # Those of a name with its closest clause.
WARY = 0.25  # How much more a code that is absent asks of a clause.


def match(
    codes: Sequence[Code], numbers: list[int], sample: Sample, tone: Tone, reader: Reader
) -> Themes:
    """Themes for those of the codes that have these numbers."""
    new = np.isin([code.number for code in codes], numbers)
    labels = [code.label for code in codes]
    lowest, highest, mirror = sides_of(labels, tone, reader, sample.function_words)
    named = _meanings(codes, sample.question, reader)
    named = named + named[mirror]  # Opposites have one subject.
    # In other languages, the survey's subject takes too much of a name's own meaning with it.
    named = unit_rows(sample.off_subject(named) if sample.is_english else named)
    return Themes(
        numbers,
        _aims(named, new, _hints(labels, sample, reader)[:, new], sample),
        sides=Sides(tone, lowest[new], highest[new]),
        behind=_behind(codes)[new][:, new],
        boosts=(-WARY * _absence(codes, sample, reader)[new]).astype(np.float32),
        dilution=DILUTION,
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


def _hints(labels: list[str], sample: Sample, reader: Reader) -> Floats:
    """Clauses × labels, up to 1: "salary" hints at "Compensation", by the heading "Pay"."""
    if not sample.is_english:
        return np.zeros((len(sample.weights), len(labels)))
    said = saying(sample.block, [heading.cues for heading in headings()]).toarray()
    heard = [heading for heading, some in zip(headings(), said.T, strict=True) if some.any()]
    own = [{root for word in some for root in roots(word)} for some in _own_words(labels, sample)]
    cued = [[bool(some.intersection(heading.cues)) for some in own] for heading in heard]
    alike = reader.stock.alone([heading.label for heading in heard]) @ reader.alone(labels).T
    alike += (LIKE - UNLIKE) * np.reshape(cued, alike.shape)
    closest = (alike >= alike.max(1, keepdims=True) - 0.03) & (
        alike >= alike.max(0, initial=0) - 0.1
    )
    return np.minimum(
        said[:, said.any(0)] @ (np.interp(alike, (UNLIKE, LIKE), (0, 1)) * closest), 1
    )


def _own_words(labels: list[str], sample: Sample) -> list[set[str]]:
    """Each label's words, less the question's and, if any are left, less those of many labels."""
    asked = set(map(singular, sample.asked))
    said = [set(cue_of(label, sample.function_words).split()) - asked for label in labels]
    uses = Counter(word for some in said for word in some)
    return [{word for word in some if uses[word] < 3} or some for some in said]


def _absence(codes: Sequence[Code], sample: Sample, reader: Reader) -> Floats:
    """From 0 to 1: how sure it is that nobody mentions a code. A few answers cannot show it."""
    block, cues = sample.block, [cues_of(code.label, sample.function_words) for code in codes]
    texts = [[code.label, code.description, *code.examples] for code in codes]
    cosines = block.vectors @ reader.alone([text for some in texts for text in some if text]).T
    starts = np.cumsum([0] + [sum(map(bool, some)) for some in texts[:-1]])
    closest = np.maximum.reduceat(cosines.max(0, initial=0), starts)
    unsaid = saying(block, cues).sum(0) == 0
    return unsaid * np.interp(closest, (ABSENT, PRESENT), (1, 0)) * len(block) / (len(block) + 30)


def _aims(common: Vectors, new: Flags, hints: Floats, sample: Sample) -> Vectors:
    """Start from what sets the meanings apart, then lean towards the clauses that they win.

    A code that few plainly mention leans little and on few, or it would drift to what is nearest.
    """
    named, hints = common[new], HINT * hints
    aims = start = directions(named - common.sum(0) / (len(common) + 1))
    alone = directions(named - sample.space.word_middle / 2)
    plain = np.minimum(sample.scores(start), sample.scores(alone)) + hints > PLAIN
    for _ in range(ROUNDS):
        scores = sample.scores(aims) + hints
        won = scores * (scores > SURE) * (scores >= scores.max(1, keepdims=True) - 0.03)
        support = sample.weights @ (plain & (won > 0))
        won *= (-won).argsort(0, kind="stable").argsort(0) < REACH * support
        lean = (LEAN * support / (support + FEW))[:, None]
        aims = directions((1 - lean) * start + lean * sample.aims(sample.centres(won)))
    return aims
