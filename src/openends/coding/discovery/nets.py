"""Group related codes into nets."""

from itertools import compress

import numpy as np

from openends.coding.arrays import Flags, Floats, merges
from openends.coding.codebook import label_key
from openends.coding.discovery.naming import name
from openends.coding.reading.reader import Reader
from openends.coding.reading.space import Sample
from openends.text.vectors import unit_rows

FEWEST = 5  # Codes. A handful needs no nets.
RELATED = 0.18  # The mean kinship from which two sets of codes make one net.


def nets(sample: Sample, members: Flags, labels: list[str], reader: Reader) -> list[str]:
    """Each code's net. A code that is related to no other is in none."""
    if len(labels) < FEWEST:
        return [""] * len(labels)
    kinship = _kinship(sample, members)

    def costs(joined: Flags) -> Floats:
        shares = joined / joined.sum(0)
        return -shares.T @ kinship @ shares

    *_, joined = (step for cost, step in merges(len(labels), costs) if cost <= -RELATED)
    shared = joined[:, joined.sum(0) > 1]
    alone = [label for label, row in zip(labels, shared, strict=True) if not row.any()]
    names = name(sample, members @ shared, reader, alone, broad=True) if shared.size else []
    for net, column in enumerate(shared.T):
        parts = list(compress(labels, column))
        if len(parts) == 2 and label_key(names[net]) in map(label_key, parts):
            names[net] = " / ".join(parts)  # Or one name would stand beside two counts.
    return [names[row.argmax()] if row.any() else "" for row in shared]


def _kinship(sample: Sample, members: Flags) -> Floats:
    """Codes × codes: alike in their centres, their keywords and the clauses that they draw."""
    centres, words = sample.centres(members), sample.space.words(sample.block)
    keywords = unit_rows(np.sqrt([sample.telling(column) for column in members.T]) @ words)
    draws = centres @ sample.vectors.T
    views = centres, keywords - keywords.mean(0) / 2, draws - draws.mean(1, keepdims=True)
    return np.mean([view @ view.T for view in map(unit_rows, views)], axis=0)
