"""The closed questions by which answers can be filtered and tabulated."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from openends.coding.codebook import label_key
from openends.survey.intake.columns import closed_columns
from openends.survey.intake.exports import Export, listed
from openends.survey.intake.numbers import read_scores
from openends.survey.store.respondents import headers, table
from openends.survey.store.snapshot import Snapshot
from openends.survey.tables.groups import Groups, group_cells


def groups(snapshot: Snapshot) -> dict[str, list[str]]:
    """The closed questions, each with the groups that a table by it would have."""
    state = snapshot.state

    def find() -> dict[str, list[str]]:
        export = Export(table(state), headers(state))
        taken = {wave.weight for wave in state.waves}
        taken |= {name for q in state.questions for batch in q.batches for name in batch.columns}
        found = {}
        for name in closed_columns(export):
            with suppress(ValueError):
                if name not in taken:
                    found[name] = group_cells(export.table[name], name).names
        return found

    return snapshot.memo.get("groups", [wave.table for wave in state.waves], find)


def ratings(snapshot: Snapshot) -> list[str]:
    """The closed questions that hold scores."""

    def find() -> Iterator[str]:
        for name, cells in table(snapshot.state, list(groups(snapshot))).items():
            with suppress(ValueError):
                read_scores(cells, name)
                yield name

    return snapshot.memo.get("ratings", [w.table for w in snapshot.state.waves], lambda: [*find()])


def in_group(snapshot: Snapshot, column: str, name: str) -> NDArray[np.bool_]:
    """The rows in one of a column's groups."""
    state = snapshot.state

    def find() -> Groups:
        return group_cells(table(state, [column]).iloc[:, 0], column)

    found = snapshot.memo.get("group", (column, [wave.table for wave in state.waves]), find)
    for known, rows in zip(found.names, found.members, strict=True):
        if label_key(known) == label_key(name):
            return rows
    raise ValueError(f"{column!r} has no group {name!r}. Its groups are: {listed(found.names)}.")
