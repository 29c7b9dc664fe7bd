"""The same method for every wave, so that a difference between waves is one in the answers.

Every recode gives all waves today's codebook and coder. What remains uneven is the verdicts on
single answers, which one wave may have many more of. So a change must show without them too.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from openends.survey.store.answers import keys
from openends.survey.store.assignments import SILENT, Assignments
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
    wording = keys(sheet.answers.texts).dictionary_encode().indices.to_numpy()
    is_common = np.bincount(wording, sheet.answers.counts) >= COMMON
    source = np.full(len(is_common), -1)
    source[wording[judged]] = np.flatnonzero(judged)
    source = np.where(is_common, source, -1)[wording]
    # An answer's own verdict stands, where waves were judged differently on purpose.
    source = np.where(judged & (source >= 0), np.arange(len(source)), source)
    top = sheet.coding.take(source.clip(0))
    top = replace(
        top,
        status=np.where(source >= 0, top.status, np.int8(SILENT)),
        mentions=top.mentions[source[top.mentions["answer"]] >= 0],
    )
    return below.overlaid(top)


def whole_waves(sheet: Sheet, judged: Mask) -> Mask:
    """The waves in which nearly all that says something is among the `judged` answers."""
    answers, waves = sheet.answers, len(sheet.batches)
    counts = answers.counts * (judged | np.isin(sheet.coding.status, (CODED, OTHER)))
    done, given = (np.bincount(answers.waves, some, waves) for some in (counts * judged, counts))
    return done >= WHOLE * given
