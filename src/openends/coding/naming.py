"""Name groups of clauses with the respondents' own phrases."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from openends.coding.arrays import Flags, Floats, directions
from openends.coding.codebook import label_key
from openends.coding.grammar import word_classes
from openends.coding.phrases import Phrase, phrases
from openends.coding.reader import Reader
from openends.coding.space import Sample
from openends.text.vectors import Vectors

READ = 400  # Clauses of a group that phrases are taken from.
CANDIDATES = 24
JUDGES = 4000  # Clauses on which a label is tried.
PAIR_COST = 0.04
NEAR_COPY = 0.8  # The cosine from which two labels say the same.
LONGEST = 60


class Option(NamedTuple):
    merit: float
    text: str
    vector: Vectors


def name(
    sample: Sample,
    members: Flags,
    reader: Reader,
    taken: Sequence[str] = (),
) -> list[str]:
    """A label for each column of `members`, unlike the others and unlike those `taken`."""
    shortlists = [_shortlist(sample, column) for column in members.T]
    texts = [*taken, *(phrase.text for shortlist in shortlists for phrase in shortlist)]
    vectors = reader.alone(texts)
    ends = np.cumsum([len(taken), *map(len, shortlists)])
    classes = word_classes((w for some in shortlists for p in some for w in p.words), reader)
    options = []
    for column, shortlist, some in zip(
        members.T, shortlists, np.split(vectors, ends)[1:-1], strict=True
    ):
        size = sample.weights[column][:READ].sum()
        style = np.array([_style(phrase, size, classes, sample.asked) for phrase in shortlist])
        options.append(_options(sample, column, shortlist, some, style))
    used = [Option(0, text, vector) for text, vector in zip(taken, vectors, strict=False)]
    labels = [""] * len(options)
    for group in sorted(range(len(options)), key=lambda group: -options[group][0].merit):
        used.append(_first_unlike(options[group], used))
        labels[group] = used[-1].text
    return labels


def _shortlist(sample: Sample, members: Flags) -> list[Phrase]:
    """The most used whole phrases, and the most central clause in case none will do."""
    rows = np.flatnonzero(members)
    clauses = [sample.block.clauses[row] for row in rows[:READ]]
    found = phrases(clauses, sample.weights[rows[:READ]].tolist(), sample.function_words)
    found.sort(key=lambda p: -(p.support**0.7) * (0.2 + p.whole + p.noun) * len(p.words) ** 0.7)
    central = rows[(sample.vectors[rows] @ sample.centres(members[:, None])[0]).argmax()]
    words = sample.block.clauses[central].split()[:6]
    last_resort = Phrase(" ".join(words)[:LONGEST], (), 0, 0, 0)
    return [*(phrase for phrase in found[:CANDIDATES] if len(phrase.text) <= LONGEST), last_resort]


def _options(
    sample: Sample, members: Flags, shortlist: list[Phrase], vectors: Vectors, style: Floats
) -> list[Option]:
    """Single phrases and pairs, best first: those that would find the group again and read well."""
    merits = _recovery(sample, members, vectors) + style
    options = [
        Option(merit, _capital(phrase.text), vector)
        for merit, phrase, vector in zip(merits, shortlist, vectors, strict=True)
    ]
    best = np.argsort(-merits, kind="stable")[:8]
    pairs = [
        (a, b)
        for place, a in enumerate(best[:3])
        for b in best[place + 1 :]
        if len(f"{shortlist[a].text} {shortlist[b].text}".split()) <= 4
        and not _stems(shortlist[a].text) & _stems(shortlist[b].text)
        and vectors[a] @ vectors[b] < 0.7
    ]
    if pairs:
        joint = directions([vectors[a] + vectors[b] for a, b in pairs])
        for (a, b), vector, merit in zip(
            pairs, joint, _recovery(sample, members, joint), strict=True
        ):
            text = _capital(f"{shortlist[a].text} & {shortlist[b].text}")
            options.append(Option(merit + min(style[a], style[b]) - PAIR_COST, text, vector))
    return sorted(options, key=lambda option: -option.merit)


def _style(
    phrase: Phrase, size: float, classes: dict[str, tuple[float, float]], asked: frozenset[str]
) -> float:
    """People label with a whole noun phrase, of two words or so, that many respondents used."""
    kinds = np.array([classes[word] for word in phrase.words] or [(0, 0)])
    grammar = (kinds.sum(1).min() + kinds[-1, 0]) / 2
    common = phrase.support / (phrase.support + 1 + size / 50)
    length = 0.08 * (1 < len(phrase.words) < 4) * common
    echo = all(word in asked or word.removesuffix("s") in asked for word in phrase.words)
    form = 0.25 * grammar + 0.1 * phrase.whole + 0.05 * phrase.noun
    return form + length + 0.35 * common - 0.2 * echo


def _recovery(sample: Sample, members: Flags, vectors: Vectors) -> Floats:
    """Of the clauses closest to each vector, as many as the group has, the share in the group."""
    judged = members | (np.arange(len(members)) < JUDGES)
    weights = np.where(members, min(JUDGES / len(members), 1), 1)[judged]
    scores = directions(vectors - sample.space.middle) @ sample.vectors[judged].T
    size = weights @ members[judged]
    order = np.argsort(-scores, axis=1)[:, : members.sum()]
    within = weights[order].cumsum(1) <= size + 1e-6
    return (weights[order] * members[judged][order] * within).sum(1) / size


def _first_unlike(options: list[Option], used: list[Option]) -> Option:
    for option in options:
        if not any(_alike(option, other) for other in used):
            return option
    keys = {label_key(other.text) for other in used}
    texts = (f"{options[0].text} ({count})" for count in range(2, len(used) + 3))
    fresh = [option for option in options if label_key(option.text) not in keys]
    return (
        fresh or [options[0]._replace(text=next(t for t in texts if label_key(t) not in keys))]
    )[0]


def _alike(one: Option, other: Option) -> bool:
    return one.vector @ other.vector > NEAR_COPY or _stems(one.text) == _stems(other.text)


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s")[:5] for word in text.casefold().split()}


def _capital(text: str) -> str:
    """With a capital first letter, unless the first word has its own, as "iPhone" has."""
    return text[:1].upper() + text[1:] if text.split()[0].islower() else text
