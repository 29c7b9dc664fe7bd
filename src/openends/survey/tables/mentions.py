"""Which of a respondent's mentions a table counts."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from openends.coding.codebook import Codebook
from openends.survey.store.assignments import Assignments
from openends.survey.store.records import CODED, OTHER
from openends.survey.store.responses import Responses
from openends.survey.store.sheet import Sheet
from openends.survey.store.standins import StandIns
from openends.survey.tables.other_box import WithChoices
from openends.survey.tables.records import MentionKind
from openends.survey.tables.spellings import starts_with_other

MENTIONS = {
    "all": "An answer can have several codes, and counts once in a net.",
    "first": "Only the code that each respondent mentioned first counts.",
    "praise": "A code counts where it was mentioned with praise.",
    "complaint": "A code counts where it was mentioned as a complaint.",
    "choices": "A code counts where it was chosen in the closed question or written in its box.",
}
TONES = {"praise": 1, "complaint": -1}


def counting(sheet: Sheet, mentions: MentionKind, layer: Assignments | None = None) -> Responses:
    if mentions not in MENTIONS:
        raise ValueError(f"There are no {mentions!r} mentions. Choose from: {', '.join(MENTIONS)}.")
    if mentions in ("all", "choices"):
        return (Responses if mentions == "all" else WithChoices)(sheet, layer)
    return SomeMentions(sheet, layer, TONES.get(mentions))


class SomeMentions(Responses):
    """With the codes of one tone or, for None, with each respondent's first."""

    def __init__(self, sheet: Sheet, layer: Assignments | None, tone: int | None) -> None:
        super().__init__(sheet, layer)
        rows, places = self._given
        if tone is None:
            given = Given(rows, places, self._status)
            rows, places, self._status = firsts(given, starts_with_other(sheet), self.codebook)
            self._given = rows, places
        else:
            kept = self._mentions[1]["tone"] == tone
            self._given = rows[kept], places[kept]


class Given(NamedTuple):
    """Each row, in order, with the place of each of its codes; and every row's status."""

    rows: NDArray[np.intp]
    places: NDArray[np.intp]
    status: NDArray[np.int8]


def firsts(given: Given, rare: NDArray[np.bool_], codebook: Codebook) -> Given:
    """Each row's first code, which is Other for those that began with a `rare` name."""
    rows, places, status = given
    kept = np.diff(rows, prepend=-1) > 0
    if (own := StandIns.of(codebook).codes.get("other")) is None:
        kept &= ~rare[rows]
    else:
        places = np.where(rare[rows], codebook.numbers.index(own), places)
    status = np.where(rare, np.int8(OTHER if own is None else CODED), status)
    return Given(rows[kept], places[kept], status)
