"""Put related codes under a real heading, or under none."""

from collections import Counter

import numpy as np

from openends.coding.arrays import Flags, Floats
from openends.coding.codebook import label_key
from openends.coding.discovery.labels import Label, capital
from openends.coding.reading.headings import headings
from openends.coding.reading.reader import Reader
from openends.coding.reading.space import Sample
from openends.text import words
from openends.text.vectors import unit_rows

FEWEST = 5  # Codes. A handful needs no nets.
SYNONYM = 0.65  # The cosine from which a phrase goes in the net of a general heading.
RELATED = 0.1  # The kinship that a code needs with some other in its net.


def nets(sample: Sample, members: Flags, labels: list[Label], reader: Reader) -> list[str]:
    """Each code's net: that of a general heading, or else a word that its label shares."""
    if len(labels) < FEWEST:
        return [""] * len(labels)
    related, keys = _kinship(sample, members) >= RELATED, {label_key(x.text) for x in labels}
    np.fill_diagonal(related, False)
    found = np.full(len(labels), "", object)
    for offers in _general(sample, labels, reader), _shared_words(sample, labels):
        offered = np.where(found == "", np.array(offers, object), "")
        borne_out = (related & (offered[:, None] == offered)).any(1)
        free = [label_key(net) not in keys for net in offered]
        found += np.where(borne_out & free, offered, "")
    return list(found)


def _general(sample: Sample, labels: list[Label], reader: Reader) -> list[str]:
    if not sample.is_english:
        return [""] * len(labels)
    general = headings()
    alike = (
        reader.alone([x.text for x in labels]) @ reader.stock.alone([x.label for x in general]).T
    )
    return [
        label.net or (general[row.argmax()].net if row.max() >= SYNONYM else "")
        for label, row in zip(labels, alike, strict=True)
    ]


def _shared_words(sample: Sample, labels: list[Label]) -> list[str]:
    skipped = sample.function_words | sample.asked
    said = [[word for word in words(label.text) if word not in skipped] for label in labels]
    uses = Counter(word for some in said for word in set(some))
    return [capital(max(some, key=uses.__getitem__)) if some else "" for some in said]


def _kinship(sample: Sample, members: Flags) -> Floats:
    """Codes × codes: how much more alike than most, in their centres and the clauses they draw."""
    centres = sample.centres(members)
    draws = centres @ sample.vectors.T
    views = centres, unit_rows(draws - draws.mean(1, keepdims=True))
    kinship = np.mean([view @ view.T for view in views], axis=0)
    return kinship - np.median(kinship)
