"""The verdicts of a codebook's rules on a batch. They are stored, since finding them takes long."""

from __future__ import annotations

import numpy as np

from openends.coding.codebook import Codebook
from openends.coding.mentions import SOURCES
from openends.survey.store.assignments import UNSAID, Assignments
from openends.survey.store.blobs import Blob, checksum_of_json
from openends.survey.store.precedence import Rulings
from openends.survey.store.state import Batch


def checksum(codebook: Codebook) -> str:
    rules = sorted((c.number, c.always, c.never) for c in codebook if c.always or c.never)
    return checksum_of_json(rules) if rules else ""


def find(batch: Batch, codebook: Codebook) -> Blob | None:
    if (rules := checksum(codebook)) == batch.rules or not rules:
        return batch.rulings if rules else None
    from openends.coding.scoring.rules import rulings

    mentions = rulings(batch.answers.texts.to_pylist(), codebook)
    return Assignments.of(np.zeros(batch.size), mentions).to_blob()


def parted(stored: Assignments) -> Rulings:
    """A confidence of 0 bars the code."""
    mentions = stored.mentions.copy()
    mentions["source"], mentions["tone"] = SOURCES.index("rule"), UNSAID
    earns = mentions["confidence"] > 0
    return Rulings(mentions.compress(earns), mentions.compress(~earns))
