"""Give a code its description, its keywords and its quotes."""

import numpy as np

from openends.coding.arrays import Flags, Floats
from openends.coding.codebook import Code
from openends.coding.discovery.engines import Clusters
from openends.coding.discovery.labels import Label
from openends.coding.reading.space import Sample
from openends.coding.scoring.labelled import description_of

KEYWORDS = 8
EXAMPLES = 3


def describe(
    number: int, label: Label, members: Flags, sample: Sample, groups: Clusters | None = None
) -> Code:
    """The code that takes these clauses."""
    telling, medoids = sample.telling(members), []
    if groups:
        main = np.argsort(-((sample.weights * members) @ groups.members), kind="stable")[:2]
        medoids = groups.medoids[main].tolist()
        if groups.words is not None:
            telling *= groups.words[:, main].any(1) | (telling == telling.max(initial=0))
    keywords = _keywords(sample.block.vocabulary, telling)
    quote, *examples = _quotes(sample, members, medoids)
    description = description_of(keywords)
    return Code(
        number, label.text, label.net, description, keywords, quote, tuple(examples or [quote])
    )


def _keywords(vocabulary: list[str], merit: Floats) -> tuple[str, ...]:
    """The most telling words, in one form each."""
    chosen: dict[str, str] = {}
    for word in np.argsort(-merit, kind="stable")[: 3 * KEYWORDS]:
        text = vocabulary[word]
        if merit[word] > 0:
            chosen.setdefault(text.removesuffix("s")[:6], text)
    return tuple(chosen.values())[:KEYWORDS]


def _quotes(sample: Sample, members: Flags, medoids: list[int]) -> list[str]:
    """The medoid of its main group, then typical clauses that differ from it and each other.

    A code that holds no group's medoid is quoted by its own.
    """
    clean = members & ~sample.hiding
    rows = np.flatnonzero(clean if clean.any() else members)
    vectors = sample.vectors[rows]
    typical = vectors @ sample.centres(members[:, None])[0]
    clauses = [" ".join(sample.clauses[row].split()) for row in rows]
    readable = np.array([0.1 * (15 <= len(clause) <= 120) for clause in clauses])
    held = [medoid for medoid in medoids if clean[medoid]]
    chosen = [int(rows.searchsorted(held[0]) if held else typical.argmax())]
    for _ in range(EXAMPLES):
        said = {clauses[row].casefold() for row in chosen}
        fresh = np.array([clause.casefold() not in said for clause in clauses])
        if fresh.any():
            merit = typical + readable - 0.6 * (vectors @ vectors[chosen].T).max(1)
            chosen.append(int(np.where(fresh, merit, -np.inf).argmax()))
    return [clauses[row] for row in chosen]
