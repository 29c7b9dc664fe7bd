"""The exports of all waves as one table, with a row for each respondent."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from openends.formats.gathering import TEXT
from openends.formats.headings import match_column
from openends.survey.store.state import State, Wave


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
