"""Adds a code, a person's or a proposed one. It takes its answers, and nothing else moves."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from itertools import compress

import numpy as np

from openends.coding.codebook import Code, Codebook
from openends.survey.store.assignments import SILENT, Assignments
from openends.survey.store.sheet import Sheet
from openends.survey.store.snapshot import Change, Snapshot
from openends.survey.store.state import State
from openends.survey.study import deciding, recoding
from openends.survey.study.codebook_edits import net_named
from openends.survey.study.models import (
    Models,
    Rows,
    knowing,
    numbered,
    rows_of,
    stored,
)
from openends.survey.study.wording import clean
from openends.wording import plural


def add_code(
    snapshot: Snapshot, models: Models, question: int, code: Code, answers: Iterable[int] = ()
) -> Change:
    """`code` takes the next number, whatever its own. `answers` get it even if they are decided."""
    old, sheets = snapshot.state.codebook(question), snapshot.sheets(question)
    code = replace(code, number=old.next_number, label=clean(code.label))
    code = replace(code, net=net_named(old, code.net))
    codebook = replace(old, codes=(*old, code))
    rows, coder = rows_of(sheets), models.coder(sheets[0].frame)
    corpus = models.corpus(coder, rows)
    coder = knowing(coder, codebook, corpus)
    found = iter(rows.assignments(coder.code(corpus)))
    state = snapshot.state.with_codebook(question, codebook)
    state = state.with_frame(question, **models.describe(coder))
    for sheet in sheets:
        offers = Assignments.concatenate([next(found) for _ in sheet.batches]).mentions
        offers = offers.compress(offers["code"] == code.number)
        ousted, blind = sheet.stand_ins.ousted([code.number]), sheet.held_out
        state = stored(state, sheet, "coding", sheet.coder.plus(offers, ousted))
        offers = offers.compress(blind.status[offers["answer"]] != SILENT)
        state = stored(state, sheet, "blind", blind.plus(offers, ousted))
        for wave, batch in enumerate(sheet.batches):
            state = state.with_batch(sheet.index, wave, known=(*batch.known, code.number))
    change = Change(f"Added “{code.label}”", state, codes=(code,))
    sheet = snapshot.after(change).sheet(question)
    if len(ids := np.setdiff1d(sheet.checked(answers), sheet.coding.having(code.number))):
        change = replace(change, verdicts=deciding.decide(sheet, ids, add=code.number).verdicts)
        change = recoding.still_learned(snapshot, change, [question])
    return replace(change, notes=_left_out(snapshot.after(change).sheet(question), code))


def _left_out(sheet: Sheet, code: Code) -> tuple[str, ...]:
    ids = np.setdiff1d(sheet.machine.having(code.number), sheet.coding.having(code.number))
    if not (count := int(sheet.answers.counts[ids].sum())):
        return ()
    return (
        f"Left as a person decided them, although they seem to fit: {plural(count, 'answer')}.",
    )


def _proposal(sheet: Sheet, name: int | str) -> tuple[Code, State]:
    """One proposal, and the state without it."""
    waiting = sheet.proposals
    try:
        code = Codebook(tuple(waiting)).find(name)
    except ValueError:
        known = ", ".join(f"{code.number} {code.label}" for code in waiting) or "none"
        raise ValueError(f"There is no proposal {name!r}. The proposals are: {known}.") from None
    rest = tuple(other for other in waiting if other is not code)
    return code, sheet.state.with_frame(sheet.index, proposals=rest)


def accept(snapshot: Snapshot, models: Models, question: int, name: int | str) -> Change:
    code, state = _proposal(snapshot.sheet(question), name)
    return add_code(snapshot.after(Change("", state)), models, question, code)


def dismiss(sheet: Sheet, name: int | str) -> Change:
    code, state = _proposal(sheet, name)
    return Change(f"Dismissed the proposal “{code.label}”", state)


def propose(snapshot: Snapshot, models: Models, question: int) -> Change:
    """Look for new themes in the open waves."""
    state = snapshot.state
    opened = [not wave.closed for wave in state.waves]
    batches = [b for sheet in snapshot.sheets(question) for b in compress(sheet.batches, opened)]
    coder = models.coder(state.frame(question))
    corpus = models.corpus(coder, Rows(batches))
    coder = knowing(coder, state.codebook(question), corpus)
    found = numbered(coder.propose(corpus) if batches else [])
    summary = f"Looked for new themes, and found {len(found) or 'none'}"
    return Change(summary, state.with_frame(question, proposals=found))
