"""An "Other (please specify)" box together with the closed question that it belongs to."""

from __future__ import annotations

import numpy as np

from openends.coding.codebook import label_key
from openends.survey.intake.groups import Groups, group_cells
from openends.survey.store import respondents
from openends.survey.store.assignments import Assignments
from openends.survey.store.records import CODED, OTHER
from openends.survey.store.responses import Responses
from openends.survey.store.sheet import Sheet
from openends.survey.store.snapshot import Snapshot
from openends.survey.store.state import State


def choices(state: State, closed: str) -> Groups:
    return group_cells(respondents.table(state, [closed])[closed], closed, most=None)


def tabulated(
    snapshot: Snapshot, question: str | None, layer: Assignments | None = None
) -> Responses:
    """What figures count unless told otherwise: an Other box together with its choices."""
    if (sheet := snapshot.find(question)).question.closed:
        return WithChoices(sheet, layer)
    return snapshot.responses(question) if layer is None else Responses(sheet, layer)


class WithChoices(Responses):
    """A respondent has the codes of what they wrote, and those that are named as what they chose.

    Somebody whose choice is no code, such as "Other" with an empty box, counts as Other.
    """

    def __init__(self, sheet: Sheet, layer: Assignments | None = None) -> None:
        super().__init__(sheet, layer)
        if not (column := sheet.question.closed):
            raise ValueError(
                f"{sheet.question.name!r} has no choices. Code it back into a closed question."
            )
        groups = choices(sheet.state, column)
        ticked = dict(zip(map(label_key, groups.names), groups.members, strict=True))
        codes, picked = self.codes_of(slice(None)).T, np.zeros(len(self), bool)
        for has, code in zip(codes, self.codebook, strict=True):
            for name in ticked.keys() & set(map(label_key, (code.label, *code.aliases))):
                if code.role != "other":
                    has |= ticked[name]
                    picked |= ticked[name]
        unplaced = groups.members.any(axis=0) & ~picked & ~self.answering
        for number in self.codebook.with_role("other")[:1]:
            codes[self.codebook.numbers.index(number)] |= unplaced
        rows, places = np.nonzero(codes.T)
        self._given = rows, places
        self._status = np.where(unplaced, np.int8(OTHER), self._status)
        self._status[picked & (self._status != OTHER)] = CODED
