"""Sets each code's cut-off so that its count agrees with what the random checks show."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise, product
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from openends.coding.mentions import Mentions, by_answer
from openends.survey.store.assignments import SILENT, Assignments, bare
from openends.survey.store.records import OTHER
from openends.survey.store.responses import Responses
from openends.survey.store.sheet import Sheet
from openends.survey.store.snapshot import Snapshot
from openends.survey.tables.checks import ENOUGH, Checks
from openends.survey.tables.intervals import powered_share
from openends.survey.tables.likeness import judged_by_model, twins
from openends.survey.tables.sums import Floats, Mask

if TYPE_CHECKING:
    from openends.coding import Coder
    from openends.coding.reading.corpus import Corpus

SLACK = 0.003
"""How far a share may stay from its estimate. A rare code loses much F1 in that last stretch."""


class Stakes(NamedTuple):
    """The respondents of the waves that have checks. The tables are respondents x codes."""

    weights: Floats
    margin: Floats
    known: Floats
    """The margin and chance, with the verdicts of people, rules and models put in."""
    held: Floats
    """The chance, out of fold."""
    truth: Mask
    stand: Floats
    """What a respondent stands for as a check of that code, or 0."""


def calibrated(
    snapshot: Snapshot, question: int, coder: Coder, corpus: Corpus, examples: Sequence[Any]
) -> tuple[Coder, list[Assignments]]:
    """The coder with its cut-offs set, and each sheet's `blind` layer.

    `coder` has just learned `examples` of `corpus`, which starts with the answers of the sheets.
    All waves share a cut-off, so an answer's codes still depend on its text alone.
    """
    sheets, numbers = snapshot.sheets(question), np.array(coder.codebook_.numbers)
    ends = list(pairwise(np.cumsum([0, *(len(sheet.answers) for sheet in sheets)])))
    if not len(numbers) or all(example is None for example in examples):
        return coder, [Assignments.silent(len(sheet.answers)) for sheet in sheets]
    margin, chance = coder.odds(corpus, examples)
    shifts = np.zeros(len(numbers), np.float32)
    roles = np.array([code.role for code in coder.codebook_])

    def follow_checks(role: str) -> None:
        parts = [
            _stakes(sheet, margin[a:b], chance[a:b])
            for sheet, (a, b) in zip(sheets, ends, strict=True)
            if len(sheet.draws[0]) and role in roles
        ]
        if parts:
            stakes = Stakes(*map(np.concatenate, zip(*parts, strict=True)))
            for code in np.flatnonzero(roles == role).tolist():
                shifts[code] = _shift(stakes, code)

    follow_checks("theme")
    # A codebook's own Other can be earned, as a theme is. It also takes what the themes now leave.
    is_left = (margin + shifts < 0)[:, roles != "other"].all(axis=1, keepdims=True)
    other = margin[:, roles == "other"]
    earned = np.where(other == np.inf, -np.inf, other)
    margin[:, roles == "other"] = np.where(is_left & (other > -np.inf), np.inf, earned)
    follow_checks("other")

    if shifts.any():
        coder = coder.shifted(dict(zip(numbers.tolist(), shifts.tolist(), strict=True)))
    held = margin + shifts >= 0
    differs = (held != coder.code(corpus).table()).any(axis=1)
    return coder, [_layer(held[a:b], differs[a:b], numbers) for a, b in ends]


def _stakes(sheet: Sheet, margin: Floats, chance: Floats) -> Stakes:
    """A wave has a say in proportion to its checks, so a few in a new one upset nothing."""
    responses = Responses(sheet)
    checks, wave = Checks.of(sheet, responses), responses.wave
    weights = responses.weights * responses.answering
    say = np.bincount(wave[checks.rows], minlength=len(sheet.batches))
    scale = (say / np.bincount(wave, weights, len(say)).clip(1e-300))[wave]
    stand = np.zeros(responses.codes.shape, np.float32)
    stand[checks.rows] = (checks.stand * scale[checks.rows])[:, None] * checks.offered
    rows = np.flatnonzero(weights * scale)

    ruled, earned = (_table(sheet, *some) for some in (sheet.rulings, sheet.rulings[:1]))
    twin = twins(sheet, sheet.confirmed)
    fixed = ruled | ((twin >= 0) | judged_by_model(sheet))[:, None]
    has = _table(sheet, sheet.coding.mentions)[np.where(twin >= 0, twin, np.arange(len(twin)))]
    margin = np.where(fixed, np.where(has, np.float32(np.inf), -np.inf), margin)
    boxes = sheet.answers.boxes[:, rows]

    def in_any_box(own: Floats) -> Floats:
        return 1 - (1 - np.pad(own, ((0, 1), (0, 0))))[boxes].prod(axis=0)

    return Stakes(
        (weights * scale)[rows],
        np.pad(margin, ((0, 1), (0, 0)), constant_values=-np.inf)[boxes].max(axis=0),
        in_any_box(np.where(fixed, has, chance)),
        in_any_box(np.where(ruled, earned, chance)),
        responses.codes[rows],
        stand[rows],
    )


def _table(sheet: Sheet, *mentions: Mentions) -> Mask:
    table = np.zeros((len(sheet.answers), len(sheet.codebook)), bool)
    for some, (column, number) in product(mentions, enumerate(sheet.codebook.numbers)):
        table[some["answer"][some["code"] == number], column] = True
    return table


def _shift(stakes: Stakes, code: int) -> float:
    margin, stand = stakes.margin[:, code], stakes.stand[:, code]
    if np.count_nonzero(stand) < ENOUGH:
        return 0.0
    known, held, truth = stakes.known[:, code], stakes.held[:, code], stakes.truth[:, code]
    share = powered_share(stakes.weights, known, held, truth, stand)
    now = np.average(margin >= 0, weights=stakes.weights)
    wanted = np.clip(now, share - SLACK, share + SLACK)
    return 0.0 if wanted == now else -cut_off(margin, stakes.weights, wanted)


def cut_off(margins: Floats, weights: Floats, share: float) -> float:
    """The margin above which the weight comes nearest to `share`. Infinite margins are fixed."""
    free = np.isfinite(margins)
    levels, level = np.unique(-margins[free], return_inverse=True)
    if not len(levels):
        return 0.0
    taken = weights[margins == np.inf].sum() + np.r_[0, np.bincount(level, weights[free]).cumsum()]
    cuts = -np.convolve(np.r_[levels[0] - 1, levels, levels[-1] + 1], [0.5, 0.5], "valid")
    return float(cuts[abs(taken / weights.sum() - share).argmin()])


def _layer(held: Mask, differs: Mask, numbers: NDArray[np.integer]) -> Assignments:
    answers, columns = np.nonzero(held & differs[:, None])
    layer = Assignments.of(np.where(differs, OTHER, SILENT))
    return layer.with_mentions(by_answer(bare(answers, numbers[columns], "coder")))
