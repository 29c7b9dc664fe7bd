"""Turn groups of clauses into codes that a person can read."""

from collections.abc import Sequence

import numpy as np

from openends.coding.arrays import Flags, Floats
from openends.coding.codebook import Code
from openends.coding.discovery.engines import Groups
from openends.coding.discovery.naming import name
from openends.coding.reading.reader import Reader
from openends.coding.reading.space import Sample

KEYWORDS = 8
EXAMPLES = 3


def describe(
    sample: Sample, groups: Groups, reader: Reader, first: int = 1, taken: Sequence[str] = ()
) -> list[Code]:
    """A code for each group, numbered from `first`, with labels unlike those `taken`."""
    labels = name(sample, groups.members, reader, taken)
    codes = []
    for group, label in enumerate(labels):
        members = groups.members[:, group]
        telling = sample.telling(members) * (1 if groups.words is None else groups.words[:, group])
        quote, *examples = _quotes(sample, members)
        keywords = _keywords(sample.block.vocabulary, telling)
        codes.append(
            Code(first + group, label, "", "", keywords, quote, tuple(examples or [quote]))
        )
    return codes


def _keywords(vocabulary: list[str], merit: Floats) -> tuple[str, ...]:
    """The most telling words, in one form each."""
    chosen: dict[str, str] = {}
    for word in np.argsort(-merit, kind="stable")[: 3 * KEYWORDS]:
        text = vocabulary[word]
        if merit[word] > 0:
            chosen.setdefault(text.removesuffix("s")[:6], text)
    return tuple(chosen.values())[:KEYWORDS]


def _quotes(sample: Sample, members: Flags) -> list[str]:
    """The medoid, then typical clauses that differ from it and from each other."""
    rows = np.flatnonzero(members)
    vectors = sample.vectors[rows]
    typical = vectors @ sample.centres(members[:, None])[0]
    clauses = [" ".join(sample.block.clauses[row].split()) for row in rows]
    readable = np.array([0.1 * (15 <= len(clause) <= 120) for clause in clauses])
    chosen = [int(typical.argmax())]
    for _ in range(EXAMPLES):
        said = {clauses[row].casefold() for row in chosen}
        fresh = np.array([clause.casefold() not in said for clause in clauses])
        if fresh.any():
            merit = typical + readable - 0.6 * (vectors @ vectors[chosen].T).max(1)
            chosen.append(int(np.where(fresh, merit, -np.inf).argmax()))
    return [clauses[row] for row in chosen]
