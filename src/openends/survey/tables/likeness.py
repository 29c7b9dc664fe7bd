"""The same method for every wave, so that a difference between waves is one in the answers.

Every recode gives all waves today's codebook and coder. What remains uneven is the verdicts on
single answers, which one wave may have many more of. So a change must show without them too.
"""

from __future__ import annotations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from openends.survey.store.answers import keys
from openends.survey.store.assignments import Assignments
from openends.survey.store.records import CODED, OTHER
from openends.survey.store.sheet import Sheet
from openends.survey.tables.sums import Mask

COMMON = 5
"""A wording that so many gave would have been corrected whichever wave was looked at."""
WHOLE = 0.98
"""A source that has judged this share of a wave has left nothing that matters to the coder."""


def judged_by_model(sheet: Sheet) -> Mask:
    return pd.notna(sheet.authors("model"))


def like_with_like(sheet: Sheet) -> Assignments | None:
    """The codes of each answer had nobody looked at it. None if that changes nothing."""
    judged = sheet.confirmed | judged_by_model(sheet)
    if len(sheet.batches) == 1 or not judged.any() or whole_waves(sheet, sheet.confirmed).all():
        return None
    if whole_waves(sheet, judged).all() and judged_by_model(sheet).any():
        below, judged = sheet.machine, sheet.confirmed
    else:
        below = sheet.blind
    return below.overlaid(lent(sheet.coding, twins(sheet, judged, COMMON)))


def twins(sheet: Sheet, judged: Mask, least: int = 1) -> NDArray[np.intp]:
    """For each answer, itself if it is `judged`, or else the latest of its wording that is, or -1.

    A wording that fewer than `least` gave, in all waves together, has -1 too.
    """
    wording, own = np.arange(len(judged)), np.flatnonzero(judged)
    if len(sheet.batches) > 1 and len(own):
        wording = keys(sheet.answers.texts).dictionary_encode().indices.to_numpy()
    found = np.full(len(judged), -1)
    np.maximum.at(found, wording[own], own)
    found = np.where(judged, np.arange(len(judged)), found[wording])
    return np.where(np.bincount(wording, sheet.answers.counts)[wording] >= least, found, -1)


def lent(layer: Assignments, ids: NDArray[np.intp]) -> Assignments:
    """A layer that says for each answer what `layer` says of the one in `ids`. -1 is silent."""
    padded = Assignments.concatenate([layer, Assignments.silent(1)])
    return padded.take(np.where(ids < 0, len(layer), ids))


def whole_waves(sheet: Sheet, judged: Mask) -> Mask:
    """The waves in which nearly all that says something is among the `judged` answers."""
    answers, waves = sheet.answers, len(sheet.batches)
    counts = answers.counts * (judged | np.isin(sheet.coding.status, (CODED, OTHER)))
    done, given = (np.bincount(answers.waves, some, waves) for some in (counts * judged, counts))
    return done >= WHOLE * given
