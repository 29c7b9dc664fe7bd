"""What a table's columns can be: the groups of a closed question, or the waves."""

from __future__ import annotations

from contextlib import suppress

import numpy as np

from openends.errors import Fixable
from openends.formats.headings import match_column
from openends.survey.intake.columns import weight_columns
from openends.survey.intake.exports import Export
from openends.survey.intake.groups import Groups, group_cells
from openends.survey.intake.personal import is_personal
from openends.survey.store import respondents
from openends.survey.store.snapshot import Snapshot

WAVE = "wave"
MOST_VALUES = 500
"""A column with more different values is not offered, although it can be named."""


def means_waves(snapshot: Snapshot, name: str) -> bool:
    """Whether a name stands for the study's waves. An export's own `Wave` column comes first."""
    return name.casefold() == WAVE and WAVE not in map(str.casefold, snapshot.columns)


def waves_of(snapshot: Snapshot) -> Groups:
    names = [wave.name for wave in snapshot.waves]
    members = respondents.waves(snapshot.state) == np.arange(len(names))[:, None]
    return Groups(WAVE, names, members, is_waves=True)


def groups_by(snapshot: Snapshot, name: str) -> Groups:
    """The groups of one of the export's columns, or the waves."""
    return waves_of(snapshot) if means_waves(snapshot, name) else groups_of(snapshot, name)


def groups_of(snapshot: Snapshot, name: str) -> Groups:
    column = match_column(name, snapshot.column_texts)
    if any(column in question.columns for question in snapshot.questions):
        raise ValueError(f"{column!r} is open-ended. Name a closed question.")
    export = Export(snapshot.table([column]), snapshot.column_texts)
    if snapshot.masked and is_personal(export, column):
        problem = f"{column!r} says who respondents are, so it makes no groups while masking is on."
        raise Fixable(problem, "mask")
    return group_cells(export.table[column], column)


def closed_questions(snapshot: Snapshot) -> dict[str, list[str]]:
    """The columns worth offering for a table, each with the groups that it would have."""
    export, found = Export(snapshot.table(), snapshot.column_texts), {}
    taken = {name for wave in snapshot.waves for name in (wave.weight, wave.id)}
    taken |= set(weight_columns(export))
    for name, cells in export.table.items():
        filled = cells[cells != ""]
        values = filled.nunique()
        recur = values <= len(filled) / 2 or (values < len(filled) and filled.str.len().max() <= 3)
        if name in taken or not recur or values > MOST_VALUES or is_personal(export, name):
            continue
        with suppress(ValueError):
            if len(names := groups_of(snapshot, name).names) > 1:
                found[name] = names
    return found
