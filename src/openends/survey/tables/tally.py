"""The arithmetic of a table: its counts, shares, tests and intervals."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from openends.survey.intake.groups import Groups
from openends.survey.store.responses import Responses
from openends.survey.store.sheet import Sheet
from openends.survey.tables import significance
from openends.survey.tables.checks import FEWEST, Checks, audit
from openends.survey.tables.intervals import Audit
from openends.survey.tables.likeness import like_with_like, whole_waves
from openends.survey.tables.lines import STATES, holders, in_base, theme_lines
from openends.survey.tables.mentions import TONES, counting
from openends.survey.tables.records import BaseName, Line, MentionKind
from openends.survey.tables.sums import Floats, Mask, Sums


class Tally:
    """The arithmetic of one table. Its arrays are lines x columns, and the total comes first."""

    def __init__(
        self,
        sheet: Sheet,
        responses: Responses,
        groups: Groups | None,
        everyone: Mask,
        base: BaseName = "answering",
        mentions: MentionKind = "all",
    ) -> None:
        counted = responses if mentions == "all" else counting(sheet, mentions)
        responses = counted if mentions == "choices" else responses
        self.sheet, self.responses, self.mentions = sheet, responses, mentions
        self.groups = groups or Groups("", [], np.zeros((0, len(responses)), bool))
        rows = in_base(responses, base) & np.array(sheet.asked)[responses.wave]
        found = counted.statuses[rows & everyone].unique() if mentions not in TONES else ()
        self.states = [state for state in STATES if state in found]
        lines, measured = theme_lines(responses)
        self.lines = lines + [Line("state", state, STATES[state]) for state in self.states]
        self.measured = np.pad(measured, ((0, 0), (0, len(self.states))), constant_values=True)
        self.is_whole = bool(self.measured[np.array(sheet.asked)].all())

        columns = np.vstack([everyone, self.groups.members & everyone])
        self.present = columns.any(axis=1) | (np.arange(len(columns)) == 0)
        self.sizes, self.columns = columns[self.present].sum(axis=1), columns[self.present] & rows
        in_wave = responses.wave[:, None] == np.arange(len(responses.waves))
        self.by_wave = Sums.of(in_wave, self.columns, responses.weights)
        self.bases = self.by_wave.through(self.measured)
        self.totals = self.by_wave.through(np.ones((len(responses.waves), 1), bool))
        self.who = significance.persons(sheet)
        self.shown, self.checks = self._count(counted), Checks.of(sheet, responses)
        self.checked = int(self.columns[0, self.checks.rows].sum())

    @property
    def names(self) -> list[str]:
        names = zip(["Total", *self.groups.names], self.present, strict=True)
        return [name for name, is_present in names if is_present]

    @cached_property
    def like(self) -> Counted | None:
        """Where the columns are waves, the figures without the verdicts that only some have."""
        like = like_with_like(self.sheet) if self.groups.is_waves else None
        return None if like is None else self._count(counting(self.sheet, self.mentions, like))

    def z_scores(self, hidden: Mask) -> Floats:
        """Lines x columns x columns. Between waves, the lesser with and without those verdicts."""
        comparable = significance.disjoint(self.columns)
        spans = self.by_wave.count > 0
        if self.groups.is_waves:
            current = ~(np.array([not batch.restated for batch in self.sheet.batches]) @ spans)
            comparable &= np.outer(current, current)

        def test(counted: Counted) -> Floats:
            shares = np.where(hidden, np.nan, counted.shares)
            return significance.z_scores(shares, self.bases.effective, counted.between, comparable)

        z = test(self.shown)
        if self.like is None:
            return z
        whole = ~(~whole_waves(self.sheet, self.sheet.confirmed) @ spans)
        return np.where(np.outer(whole, whole), z, significance.cautious(z, test(self.like)))

    @cached_property
    def audit(self) -> tuple[Audit, Floats]:
        """What the random checks show, and how many lie behind each figure."""
        bases = self.bases.effective / self.shown.own
        return audit(self.checks, self.sheet, self.responses, self.states, self.columns, bases)

    def intervals(self) -> tuple[Floats, Floats]:
        """With coding error, and stretched to hold the share itself. NaN where there is none."""
        if self.mentions != "all" or not self.checked:
            return (np.full(self.shown.shares.shape, np.nan),) * 2
        (found, counts), shares = self.audit, self.shown.shares
        low, high = np.where(counts >= FEWEST, found.interval(), np.nan)
        return np.minimum(low, shares), np.maximum(high, shares)

    def _count(self, responses: Responses) -> Counted:
        def members(rows: slice) -> Mask:
            found = holders(responses, self.states, rows)
            return found if self.is_whole else found & self.measured[responses.wave[rows]]

        hits = Sums.of(members, self.columns, weights := responses.weights)
        shares = hits.over(self.bases)
        effects = significance.design_effects(members, self.columns, weights, shares, self.who)
        return Counted(hits.count, shares, *effects)


@dataclass(frozen=True)
class Counted:
    counts: Floats
    shares: Floats
    own: Floats
    between: Floats
    """The two `design_effects`."""
