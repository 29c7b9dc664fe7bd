"""What every change needs before it is stored, so that no edit has to remember it."""

from __future__ import annotations

from dataclasses import replace

from openends.survey.store import rulings
from openends.survey.store.snapshot import NO_CHANGE, Change, Snapshot
from openends.survey.store.state import State
from openends.survey.tables import published
from openends.wording import quoted


def finished(before: Snapshot, change: Change, question: int | None = None) -> Change:
    """Where there are several questions, its sentence says which it is about."""
    if question is not None and change is not NO_CHANGE:
        name = before.state.questions[question].name
        where = f" in {quoted(name, 40)}" * (len(before.state.questions) > 1)
        change = replace(change, summary=change.summary + where, question=name)
    return replace(change, state=complete(before, change.state)) if change.state else change


def complete(before: Snapshot, state: State) -> State:
    """With the rules' verdicts, and with the figures that closed waves had until now."""
    after = before.after(Change("", state))
    for sheet in map(after.sheet, after.some(None)):
        rules = rulings.checksum(sheet.codebook)
        for wave, batch in enumerate(sheet.batches):
            if batch.rules != rules:
                found = sheet.rule_blobs[wave]
                state = state.with_batch(sheet.index, wave, rulings=found, rules=rules)
            if state.waves[wave].closed and not batch.published and wave < len(before.waves):
                first = published.figures(before, sheet.index, wave)
                state = state.with_batch(sheet.index, wave, published=first)
    return state
