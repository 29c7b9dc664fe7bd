"""The respondents who were drawn at random and whose answers a person has checked."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from openends.survey.store.responses import Responses, nets_of
from openends.survey.store.sheet import Sheet
from openends.survey.tables.intervals import Audit
from openends.survey.tables.lines import holders
from openends.survey.tables.sums import Floats, Mask, Sums

FEWEST = 10
"""A figure with fewer checks behind it gets no interval."""
ENOUGH = 30
"""Checks that a code needs before its cut-off follows them."""


@dataclass(frozen=True)
class Checks:
    rows: NDArray[np.intp]
    stand: Floats
    """The weight of the respondents in its wave that each stands for."""
    offered: Mask
    """Checks x codes. A person who checked before a code was made has not said no to it."""

    @classmethod
    def of(cls, sheet: Sheet, responses: Responses) -> Checks:
        """A wave that a person has decided whole counts whole, drawn or not."""
        wave, waves = responses.wave, len(responses.waves)
        weights = responses.weights * responses.answering
        chance = np.zeros(len(responses))
        rows, chances = sheet.draws
        chance[rows] = chances
        chance *= responses.confirmed & (weights > 0)
        chance *= np.bincount(wave, chance > 0, waves)[wave]
        left = np.bincount(wave, weights * ~responses.confirmed, waves)
        chance[(left == 0)[wave] & (weights > 0)] = 1
        rows = np.flatnonzero(chance)
        stand = weights[rows] / chance[rows].clip(max=1)
        stand *= np.bincount(wave, weights)[wave[rows]] / np.bincount(wave[rows], stand)[wave[rows]]
        boxes = sheet.answers.boxes[:, rows]
        offered = [sheet.offered(box) | (box < 0)[:, None] for box in boxes]
        return cls(rows, stand, np.all(offered, axis=0))


def open_waves(sheet: Sheet) -> list[int]:
    """The waves that checks are drawn from: the open ones that asked, or else all that did."""
    asked = [n for n, is_asked in enumerate(sheet.asked) if is_asked]
    return [n for n in asked if not sheet.state.waves[n].closed] or asked


def audit(
    checks: Checks,
    sheet: Sheet,
    responses: Responses,
    states: list[str],
    columns: Mask,
    bases: Floats,
) -> tuple[Audit, Floats]:
    """What the checks show of the `holders`, and how many lie behind each line x column.

    A column that takes in a wave without checks has none: they say nothing of that wave.
    """
    rows, weights = checks.rows, responses.weights
    machine = holders(Responses(sheet, sheet.blind) if len(rows) else responses, states)
    nets = (~missing for missing in nets_of(responses.codebook, ~checks.offered.T).values())
    offered = np.column_stack([checks.offered, *nets, *[checks.offered.all(axis=1)] * len(states)])
    verdicts = np.array([machine[rows], holders(responses, states)[rows], offered])
    everyone = Sums.of(np.ones((len(weights), 1), bool), columns, weights)
    given = Sums.of(machine, columns, weights).over(everyone, 0)

    in_wave = responses.wave == np.arange(len(responses.waves))[:, None]
    unchecked = Sums.of(offered, in_wave[:, rows], checks.stand).count == 0
    spans = Sums.of(in_wave.T, columns & responses.answering, weights).weight > 0
    counts = Sums.of(offered, columns[:, rows], checks.stand).count * ~(unchecked @ spans)
    return Audit.of(given, bases, verdicts, columns[:, rows], checks.stand), counts
