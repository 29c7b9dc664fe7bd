"""Which answers a person should check next, and how often the machine turned out right."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from openends.survey.store.assignments import SILENT
from openends.survey.store.records import BLANK, Accuracy, Answer
from openends.survey.store.snapshot import Sheet
from openends.survey.study.models import Models
from openends.survey.study.queries import checked_ids, describe
from openends.survey.tables.counts import Z_95

SAMPLE_EVERY = 4
"""One answer in so many of the queue is drawn at random."""
RECENT = 200
"""The estimate rests on so many of the latest draws, because the coder improves meanwhile."""


def _waves(sheet: Sheet) -> list[int]:
    """The open waves or, if there is none, all."""
    waves = sheet.state.waves
    return [i for i, wave in enumerate(waves) if not wave.closed] or list(range(len(waves)))


def _random_order(sheet: Sheet) -> NDArray[np.intp]:
    """The answers of the open waves, always in the same random order."""
    ids = np.flatnonzero(np.isin(sheet.answers.waves, _waves(sheet)))
    return np.random.RandomState(sheet.index).permutation(ids)


def _waiting(sheet: Sheet, skip: Iterable[int]) -> NDArray[np.bool_]:
    waiting = ~sheet.confirmed & (sheet.machine.status != BLANK)
    waiting[checked_ids(sheet, skip)] = False
    return waiting


def sample(sheet: Sheet, n: int, skip: Iterable[int]) -> list[Answer]:
    order = _random_order(sheet)
    return [describe(sheet, id, sampled=True) for id in order[_waiting(sheet, skip)[order]][:n]]


def queue(sheet: Sheet, models: Models, n: int, skip: Iterable[int]) -> list[Answer]:
    """The coder's choices, with random draws among them and, once it has no more, after them."""
    skip = list(skip)
    drawn, waiting = sample(sheet, n, skip), _waiting(sheet, skip)
    if not drawn:
        return []
    share = n // SAMPLE_EVERY
    waiting[[answer.id for answer in drawn[:share]]] = False
    ids = models.to_check(sheet, _waves(sheet), n + len(skip))
    ids = [id for id in ids if waiting[id]][: n - share]
    chosen = [describe(sheet, id) for id in ids]
    for position, answer in enumerate(answer for answer in drawn if answer.id not in ids):
        chosen.insert(SAMPLE_EVERY * (position + 1) - 1, answer)
    return chosen[:n]


def accuracy(sheet: Sheet) -> Accuracy:
    order, guesses, decisions = _random_order(sheet), sheet.guesses, sheet.decisions
    ids = order[((guesses.status != SILENT) & sheet.confirmed)[order]][-RECENT:]
    if not (n := len(ids)):
        return Accuracy(0, None, 0.0, 1.0)
    right = sum(
        guesses.status[id] == decisions.status[id]
        and set(guesses.codes_of(id)) == set(decisions.codes_of(id))
        for id in ids
    )
    share, spread = int(right) / n, Z_95**2 / n
    centre = (share + spread / 2) / (1 + spread)
    margin = (spread * (share * (1 - share) + spread / 4)) ** 0.5 / (1 + spread)
    return Accuracy(n, share, max(centre - margin, 0.0), min(centre + margin, 1.0))
