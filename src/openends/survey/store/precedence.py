"""Whose verdict on an answer counts."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from openends.coding.mentions import SOURCES, Mentions
from openends.survey.store.assignments import UNSAID, Assignments, copied
from openends.survey.store.standins import StandIns


class Rulings(NamedTuple):
    """A rule speaks of one code of an answer, where the other sources speak of all."""

    earned: Mentions
    barred: Mentions


def settle(stand_ins: StandIns, coder: Assignments, **higher: Assignments | Rulings) -> Assignments:
    """The coding that comes of these sources' verdicts, each outranking the last in `SOURCES`."""
    coding = coder
    for source in sorted(higher, key=SOURCES.index):
        said = higher[source]
        if isinstance(said, Assignments):
            coding = coding.overlaid(replace(said, mentions=_completed(said.mentions, coding)))
        elif len(said.earned) or len(said.barred):
            earned = _completed(said.earned, coding)
            coding = coding.without(said.barred).without(earned)
            coding = stand_ins.given(coding.plus(earned, list(stand_ins.codes.values())))
    return coding


def _completed(mentions: Mentions, lower: Assignments) -> Mentions:
    """A mention without a clause or a tone borrows that which a lower source has for its code."""
    mentions = copied(mentions)
    own, theirs = lower.find(mentions)
    spanless, toneless = mentions["end"][own] == 0, mentions["tone"][own] == UNSAID
    for name, lacking in (("start", spanless), ("end", spanless), ("tone", toneless)):
        mentions[name][own[lacking]] = lower.mentions[name][theirs[lacking]]
    mentions["tone"][np.flatnonzero(mentions["tone"] == UNSAID)] = 0
    return mentions
