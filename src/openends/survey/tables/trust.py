"""How far a question's figures can be trusted, and how much more checking would settle them."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from openends.survey.store.assignments import SILENT
from openends.survey.store.records import BLANK, Accuracy
from openends.survey.store.sheet import Sheet
from openends.survey.store.snapshot import Snapshot
from openends.survey.store.verdicts import GUESS
from openends.survey.tables.checks import FEWEST, open_waves
from openends.survey.tables.counts import UNCHECKED
from openends.survey.tables.display import Shown
from openends.survey.tables.intervals import Z_95, Audit
from openends.survey.tables.records import Line
from openends.survey.tables.sums import Floats
from openends.survey.tables.tally import Tally

RECENT = 200
"""The accuracy rests on so many of the latest checks, because the coder improves meanwhile."""
SEEN = 5
"""Checked answers that must have a code, from the machine or the person, before it is judged."""
FAIR = 0.6
"""Below this F1, the respondents behind a count are too often the wrong ones."""
LAGS = "its count is outside what the checks allow, until the next recode"


@dataclass(frozen=True)
class Trust:
    """A code's share and interval in percent, and the machine's F1 on the random checks."""

    line: Line
    percent: float | None
    low: float | None
    high: float | None
    f1: float | None
    doubt: str
    """Why it is not yet to be trusted, or empty."""


@dataclass(frozen=True)
class Precision(Shown):
    """Of the open waves. Margins are half an interval, in points."""

    question: str
    checked: int
    margin: float | None
    """That of the least certain code."""
    wanted: float
    more: int
    """About how many random answers to check, to bring every code within the wanted margin."""
    reachable: bool
    """False if too few answered for that. `more` is then all that are left."""
    codes: tuple[Trust, ...]
    waves: str
    """Their names, unless the study has no others."""
    is_whole: bool
    """A person has decided all of their answers."""

    @property
    def untrusted(self) -> list[Trust]:
        return [code for code in self.codes if code.doubt]

    @property
    def sentence(self) -> str:
        """Where the checking stands, for a reader of the figures."""
        if not self.checked:
            return UNCHECKED.format(self.waves or "This")
        who = "every answer" if self.is_whole else f"a random sample of {self.checked:,}"
        found = f"A person checked {who}{f' in {self.waves}' * bool(self.waves)}"
        if self.margin is None:
            return f"{found}, which is too few to give every code an interval."
        return f"{found}. The widest 95% interval, with coding error, is ±{self.margin:.1f} points."

    @property
    def advice(self) -> str:
        """What to do next, for the analyst."""
        goal, answers = f"±{self.wanted:g} points", f"answer{'s' * (self.more != 1)}"
        goal += f" in {self.waves}" * bool(self.waves)
        first = "Recode, so that the counts follow the checks. "
        first *= any(code.doubt == LAGS for code in self.codes)
        if not self.reachable:
            rest = f", even if the other {self.more:,} {answers} were checked" * bool(self.more)
            return f"{first}Too few answered for {goal}{rest}."
        if not self.more:
            return f"{first}The checks are enough for {goal}."
        more = f"{self.more:,}{' more' * bool(self.checked)}"
        return f"{first}For {goal}, check about {more} random {answers}."

    @property
    def note(self) -> str:
        return f"{self.sentence} {self.advice}"

    def to_frame(self) -> pd.DataFrame:
        fields = ["percent", "low", "high", "f1", "doubt"]
        rows = [[code.line.label, *(getattr(code, name) for name in fields)] for code in self.codes]
        return pd.DataFrame(rows, columns=["label", *fields])


def precision(snapshot: Snapshot, question: str | None = None, margin: float = 5.0) -> Precision:
    """Judge each code by the random checks, and count those needed for `margin` points."""
    if not 0 < margin <= 50:
        raise ValueError(
            f"A margin of {margin:g} points cannot be met. Give one above 0, up to 50."
        )
    sheet, responses = snapshot.find(question), snapshot.responses(question)
    waves = open_waves(sheet)
    tally = Tally(sheet, responses, None, np.isin(responses.wave, waves))
    (audit, counts), size = tally.audit, len(responses.codebook)
    waiting = (tally.columns[0] & ~responses.confirmed).sum()
    shares, (lows, highs) = tally.shown.shares, tally.intervals()
    bounds = audit.interval()
    stretched = (lows < bounds[0]) | (highs > bounds[1])
    seen = audit.with_code + audit.added * audit.without
    codes = []
    for n, line in enumerate(tally.lines[:size]):
        is_judged = counts[n, 0] >= FEWEST and seen[n, 0] >= SEEN - 1e-9
        doubts = {
            LAGS: stretched[n, 0],
            "too few checked answers have it": not is_judged,
            "the machine often gets it wrong": audit.f1[n, 0] < FAIR,
        }
        doubt = next((reason for reason, holds in doubts.items() if holds and waiting), "")
        percent, low, high = (_known(100 * figure[n, 0]) for figure in (shares, lows, highs))
        f1 = float(audit.f1[n, 0]) if is_judged else None
        codes.append(Trust(line, percent, low, high, f1, doubt))
    widest = _known(50 * (highs - lows)[:size].max(initial=0)) if tally.checked else None
    more = _respondents_needed(audit, counts, size, margin / 100, waiting)
    left = ~sheet.confirmed & (sheet.coding.status != BLANK)
    left &= np.isin(sheet.answers.waves, waves)
    each = sheet.answers.counts[left].sum() / max(waiting, 1)
    answers = int(left.sum() if more is None else min(left.sum(), math.ceil(more * each)))
    name, reachable = responses.question.name, more is not None
    names = " and ".join(responses.waves[n] for n in waves) * (len(waves) < len(responses.waves))
    figures = tally.checked, widest, margin, answers, reachable
    return Precision(name, *figures, tuple(codes), names, not waiting)


def _known(value: float) -> float | None:
    return None if np.isnan(value) else float(value)


def _respondents_needed(
    audit: Audit, counts: Floats, codes: int, margin: float, waiting: int
) -> int | None:
    """If further checks go as those so far. Until there are some, the machine is not counted on."""
    is_known = counts >= FEWEST
    audit = replace(
        audit,
        kept=np.where(is_known, audit.kept, audit.given),
        added=np.where(is_known, audit.added, audit.given),
    )
    more = np.unique(np.geomspace(10, waiting + 10, 300).round(-1).clip(max=waiting + 10) - 10)
    more[-1] = waiting
    low, high = replace(
        audit,
        with_code=audit.with_code + more * audit.given,
        without=audit.without + more * (1 - audit.given),
    ).interval()
    enough = ((high - low <= 2 * margin) & (counts + more >= FEWEST))[:codes].all(axis=0)
    return int(more[enough.argmax()]) if enough.any() else None


def accuracy(sheet: Sheet) -> Accuracy:
    """How often a person left unchanged what they were shown, on the latest random checks."""
    guesses, decisions = sheet.guesses, sheet.decisions
    ids = np.flatnonzero((guesses.status != SILENT) & sheet.confirmed)
    ids = ids[np.argsort(sheet.said(GUESS).revisions[ids], kind="stable")][-RECENT:]
    if not (n := len(ids)):
        return Accuracy(0, None, 0.0, 1.0)
    right = sum(
        guesses.status[id] == decisions.status[id]
        and set(guesses.codes_of(id)) == set(decisions.codes_of(id))
        for id in ids.tolist()
    )
    share, spread = int(right) / n, Z_95**2 / n
    centre = (share + spread / 2) / (1 + spread)
    margin = (spread * (share * (1 - share) + spread / 4)) ** 0.5 / (1 + spread)
    return Accuracy(n, share, max(centre - margin, 0.0), min(centre + margin, 1.0))
