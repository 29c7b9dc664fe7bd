"""The exports of all waves as one table, with a row for each respondent."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from openends.coding.codebook import label_key
from openends.formats.gathering import TEXT
from openends.survey.intake.columns import closed_columns
from openends.survey.intake.exports import Export, listed, match_column
from openends.survey.intake.numbers import read_scores
from openends.survey.store.snapshot import Snapshot
from openends.survey.store.state import State, Wave
from openends.survey.tables.groups import Groups, group_cells


def headers(state: State) -> dict[str, str]:
    """Every column of any wave, with its question text."""
    return {name: text for wave in state.waves for name, text in wave.headers.json()}


def cells(wave: Wave, columns: Sequence[str]) -> pa.Table:
    """These columns of one wave, empty where it lacks one."""
    stored, empty = wave.table.table(columns), pa.scalar("", TEXT)
    found = set(stored.column_names)
    arrays = [stored[name] if name in found else pa.repeat(empty, wave.rows) for name in columns]
    return pa.table(arrays, list(columns))


def table(state: State, columns: Sequence[str] | None = None) -> pd.DataFrame:
    known = headers(state)
    wanted = known if columns is None else columns
    names = list(dict.fromkeys(n if n in known else match_column(n, known) for n in wanted))
    if not names:
        return pd.DataFrame(index=range(sum(wave.rows for wave in state.waves)))
    return pa.concat_tables([cells(wave, names) for wave in state.waves]).to_pandas()


def ids(state: State) -> pd.Series:
    """Each row's ID or, in a wave without IDs, its number there."""
    parts = [
        cells(wave, [wave.id])[0].combine_chunks()
        if wave.id
        else pa.array(np.arange(1, wave.rows + 1)).cast(TEXT)
        for wave in state.waves
    ]
    return pa.concat_arrays(parts).to_pandas()


def waves(state: State) -> NDArray[np.intp]:
    """The position of each row's wave."""
    return np.repeat(np.arange(len(state.waves)), [wave.rows for wave in state.waves])


def weights(state: State) -> NDArray[np.float64]:
    return np.concatenate(
        [w.weights.table()[0].to_numpy() if w.weights else np.ones(w.rows) for w in state.waves]
    )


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
