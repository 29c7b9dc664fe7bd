"""Give a code its description, its keywords and its quotes."""

import numpy as np

from openends.coding.arrays import Flags, Floats, Indices
from openends.coding.codebook import Code
from openends.coding.discovery.engines import Clusters
from openends.coding.discovery.labels import Label
from openends.coding.reading.space import Sample
from openends.coding.scoring.labelled import description_of

KEYWORDS = 8
EXAMPLES = 3


def describe(number: int, label: Label, members: Flags, sample: Sample, groups: Clusters) -> Code:
    """The code that takes these clauses."""
    held = (sample.weights * members) @ groups.members
    telling = sample.telling(members)
    if groups.words is not None and held.any():
        telling *= groups.words[:, held.argmax()] | (telling == telling.max(initial=0))
    keywords = _keywords(sample.block.vocabulary, telling)
    quote, *examples = _quotes(sample, members, groups.medoids[np.argsort(-held, kind="stable")])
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


def _quotes(sample: Sample, members: Flags, medoids: Indices) -> list[str]:
    """The medoid of its main group, then typical clauses that differ from it and each other.

    A code that holds no group's medoid is quoted by its own.
    """
    clean = members & ~sample.hiding
    rows = np.flatnonzero(clean if clean.any() else members)
    vectors = sample.vectors[rows]
    typical = vectors @ sample.centres(members[:, None])[0]
    clauses = [" ".join(sample.clauses[row].split()) for row in rows]
    readable = np.array([0.1 * (15 <= len(clause) <= 120) for clause in clauses])
    held = medoids[:2][clean[medoids[:2]]]
    chosen = [int(rows.searchsorted(held[0]) if len(held) else typical.argmax())]
    for _ in range(EXAMPLES):
        said = {clauses[row].casefold() for row in chosen}
        fresh = np.array([clause.casefold() not in said for clause in clauses])
        if fresh.any():
            merit = typical + readable - 0.6 * (vectors @ vectors[chosen].T).max(1)
            chosen.append(int(np.where(fresh, merit, -np.inf).argmax()))
    return [clauses[row] for row in chosen]
