"""Which answers a person should check next, and which respondents those checks were drawn for.

Respondents are drawn, not distinct answers, with chances in proportion to their weights. The order
is fixed, and the sample is the start of it. So somebody whose answer was decided earlier, for any
reason, is in the sample when their turn comes, and hard answers are neither favoured nor missed.
"""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from openends.survey.store import respondents
from openends.survey.store.assignments import SILENT
from openends.survey.store.records import BLANK, Answer
from openends.survey.store.sheet import Sheet
from openends.survey.study.models import Models
from openends.survey.tables.checks import open_waves
from openends.survey.tables.sums import Floats

SAMPLE_EVERY = 4
"""One answer in so many of the queue is drawn at random."""
SPREAD = 5
"""Of so many times more doubtful answers, the first queue takes those that differ."""
DONE = 2 / 3
"""The sample reaches no further than this share of it is checked. The rest were skipped."""


def _order(sheet: Sheet) -> tuple[NDArray[np.intp], Floats, NDArray[np.intp]]:
    """Who answered in the open waves, as drawn: rows, chances, and rows x boxes of ids or -1."""
    state, boxes = sheet.state, sheet.answers.boxes
    boxes = np.where(np.append(sheet.machine.status, BLANK)[boxes] == BLANK, -1, boxes)
    wave, said = respondents.waves(state), (boxes >= 0).any(axis=0)
    weights = respondents.weights(state) * said
    chances = weights / np.bincount(wave, weights).clip(1e-300)[wave]
    luck = np.concatenate(
        [
            np.random.default_rng([sheet.index, n, 1]).random(w.rows)
            for n, w in enumerate(state.waves)
        ]
    )
    rows = np.flatnonzero(said & np.isin(wave, open_waves(sheet)))
    with np.errstate(divide="ignore"):
        rows = rows[np.argsort((luck / chances / np.bincount(wave, said)[wave].clip(1))[rows])]
    return rows, chances[rows], boxes.T[rows]


def draws(sheet: Sheet, ids: NDArray[np.intp]) -> tuple[NDArray[np.intp], Floats]:
    """The rows that join the sample, with their chances, when these drawn answers are decided."""
    rows, chances, boxes = _order(sheet)
    decided, drawn = np.append(sheet.confirmed, True), sheet.guesses.status != SILENT
    decided[ids] = drawn[ids] = True
    answers, firsts = np.unique(boxes, return_index=True)
    ends = firsts[(answers >= 0) & drawn[answers]] // boxes.shape[1] + 1
    done = decided[boxes].all(axis=1).cumsum()
    end = ends[done[ends - 1] >= DONE * ends].max(initial=0)
    new = np.flatnonzero(~np.isin(rows[:end], sheet.draws[0]) & (chances[:end] > 0))
    return rows[new], chances[new]


def _waiting(sheet: Sheet, skip: Iterable[int]) -> NDArray[np.bool_]:
    waiting = ~sheet.confirmed & (sheet.machine.status != BLANK)
    waiting[sheet.checked(skip)] = False
    return waiting & np.isin(sheet.answers.waves, open_waves(sheet))


def sample(sheet: Sheet, n: int, skip: Iterable[int]) -> list[Answer]:
    ids = _order(sheet)[2].ravel()
    ids = pd.unique(ids[np.append(_waiting(sheet, skip), False)[ids]])
    return [sheet.describe(id, sampled=True) for id in ids[:n]]


def queue(sheet: Sheet, models: Models, n: int, skip: Iterable[int]) -> list[Answer]:
    """The coder's choices, with random draws among them and, once it has no more, after them.

    Until the coder is loaded, its stored doubts choose, and each set of codes takes its turn.
    """
    skip = list(skip)
    drawn, waiting = sample(sheet, n, skip), _waiting(sheet, skip)
    if not drawn:
        return []
    share = n // SAMPLE_EVERY
    waiting[[answer.id for answer in drawn[:share]]] = False
    if models.is_warm(sheet):
        ranked = np.array(models.to_check(sheet, open_waves(sheet), n + len(skip)), np.intp)
    else:
        ranked = np.argsort(-sheet.machine.doubt * np.log1p(sheet.answers.counts), kind="stable")
        ranked = ranked[waiting[ranked]][: SPREAD * n]
        codes = pd.Series([str(sorted(sheet.machine.codes_of(id))) for id in ranked], dtype=str)
        ranked = ranked[np.argsort(codes.groupby(codes).cumcount().to_numpy(), kind="stable")]
    ids = ranked[waiting[ranked]][: n - share].tolist()
    chosen = [sheet.describe(id) for id in ids]
    for position, answer in enumerate(answer for answer in drawn if answer.id not in ids):
        chosen.insert(SAMPLE_EVERY * (position + 1) - 1, answer)
    return chosen[:n]
