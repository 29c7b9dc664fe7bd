"""The groups of near copies among a question's answers, with their respondents."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from openends.survey.store import respondents
from openends.survey.store.records import Copies
from openends.survey.store.sheet import Sheet

SHOWN = 20


def _people(sheet: Sheet) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Each group with each of its rows, sorted."""
    given = np.append(sheet.answers.copies, -1)[sheet.answers.boxes]
    rows = given.shape[1] or 1
    return np.divmod(np.unique((given * rows + np.arange(given.shape[1]))[given >= 0]), rows)


def tally(sheet: Sheet) -> tuple[int, int]:
    groups, rows = _people(sheet)
    return len(np.unique(groups)), len(np.unique(rows))


def listing(sheet: Sheet, limit: int | None = None) -> list[Copies]:
    """The groups with the most respondents first."""
    groups, rows = _people(sheet)
    names, starts, sizes = np.unique(groups, return_index=True, return_counts=True)
    members = np.argsort(sheet.answers.copies, kind="stable")
    bounds = np.searchsorted(sheet.answers.copies[members], [names, names + 1])
    ids, found = pa.array(respondents.ids(sheet.state)), []
    for group in np.argsort(-sizes, kind="stable")[:limit]:
        answers = (sheet.describe(id) for id in members[slice(*bounds[:, group])][:SHOWN])
        people = ids.take(rows[starts[group] : starts[group] + sizes[group]])
        found.append(Copies(tuple(answers), tuple(people.to_pylist())))
    return found
