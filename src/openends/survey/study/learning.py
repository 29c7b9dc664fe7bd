"""Edits that need the coder. They leave closed waves alone, unless a question changes codebook."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from openends.coding.codebook import Code, Codebook, label_key
from openends.survey.store.assignments import Assignments, certain
from openends.survey.store.blobs import Blob
from openends.survey.store.snapshot import Change, Sheet, Snapshot
from openends.survey.store.state import State
from openends.survey.study.editing import clean, net_named
from openends.survey.study.models import Models, Rows, lesson, proposals_blob
from openends.survey.study.quotes import examples_of


def taught(snapshot: Snapshot, question: int) -> str:
    """A digest of the decisions that this question's coder could learn from."""
    parts = [
        array.astype("<i8").tobytes()
        for sheet in snapshot.sheets(question)
        for array in (
            np.flatnonzero(sheet.confirmed),
            sheet.logged.mentions["answer"],
            sheet.logged.mentions["code"],
        )
    ]
    return Blob.of(b"|".join(parts)).digest if any(parts) else ""


def is_stale(snapshot: Snapshot, question: int) -> bool:
    return taught(snapshot, question) != snapshot.state.frame(question).learned


def cells(state: State, question: int) -> list[tuple[int, int]]:
    """The question and wave of each batch in a `lesson`."""
    return list(product(state.sharing(question), range(len(state.waves))))


def relearned(
    snapshot: Snapshot, models: Models, question: int, whole: Sequence[int] = ()
) -> State:
    """Teach the coder the present codebook and decisions, and recode the open waves.

    The questions in `whole` are recoded in closed waves too.
    """
    state, codebook = snapshot.state, snapshot.state.codebook(question)
    rows, examples = lesson(snapshot.sheets(question))
    coder = models.coder(state.frame(question))
    corpus = models.corpus(coder, rows)
    coder = coder.revise(codebook, corpus, examples)
    layers = rows.assignments(coder.code(corpus))
    for (owner, wave), layer in zip(cells(state, question), layers, strict=True):
        if not state.waves[wave].closed or owner in whole:
            known = tuple(codebook.numbers)
            state = state.with_batch(owner, wave, coding=layer.to_blob(), known=known)
    return state.with_frame(question, learned=taught(snapshot, question), **models.describe(coder))


def then_relearn(snapshot: Snapshot, models: Models, question: int, change: Change) -> Change:
    return replace(change, state=relearned(snapshot.after(change), models, question))


def recode(snapshot: Snapshot, models: Models, questions: Sequence[int]) -> Change:
    change = Change("Recoded from the decisions so far")
    for question in {snapshot.state.questions[i].frame: i for i in questions}.values():
        change = then_relearn(snapshot, models, question, change)
    return change


def add_code(snapshot: Snapshot, models: Models, question: int, code: Code) -> Change:
    """`code` takes the next number, whatever its own."""
    codebook = snapshot.state.codebook(question)
    label, net = clean(code.label), net_named(codebook, code.net)
    code = replace(code, number=codebook.next_number, label=label, net=net)
    state = snapshot.state.with_codebook(question, replace(codebook, codes=(*codebook, code)))
    return then_relearn(
        snapshot, models, question, Change(f"Added “{label}”", state, codes=(code,))
    )


def proposals(sheet: Sheet) -> list[Code]:
    """The stored proposals that no code has the label of."""
    taken = set(map(label_key, sheet.codebook.labels))
    stored = Codebook.from_dict(sheet.frame.proposals.json())
    return [code for code in stored if label_key(code.label) not in taken]


def _proposal(sheet: Sheet, name: int | str) -> tuple[Code, State]:
    """One proposal, and the state without it."""
    waiting = proposals(sheet)
    try:
        code = Codebook(tuple(waiting)).find(name)
    except ValueError:
        known = ", ".join(f"{code.number} {code.label}" for code in waiting) or "none"
        raise ValueError(f"There is no proposal {name!r}. The proposals are: {known}.") from None
    rest = Codebook(tuple(other for other in waiting if other is not code))
    return code, sheet.state.with_frame(sheet.index, proposals=Blob.of_json(rest.to_dict()))


def accept(snapshot: Snapshot, models: Models, question: int, name: int | str) -> Change:
    code, state = _proposal(snapshot.sheet(question), name)
    return add_code(snapshot.after(Change("", state)), models, question, code)


def dismiss(sheet: Sheet, name: int | str) -> Change:
    code, state = _proposal(sheet, name)
    return Change(f"Dismissed the proposal “{code.label}”", state)


def propose(snapshot: Snapshot, models: Models, question: int) -> Change:
    """Look for new themes in the open waves."""
    state = snapshot.state
    batches = [
        state.questions[owner].batches[wave]
        for owner, wave in cells(state, question)
        if not state.waves[wave].closed
    ]
    coder = models.coder(state.frame(question))
    found = coder.propose(models.corpus(coder, Rows(batches))) if batches else []
    state = state.with_frame(question, proposals=proposals_blob(found))
    return Change("Looked for new themes", state)


def set_codebook(snapshot: Snapshot, models: Models, question: int, given: Codebook) -> Change:
    """Make the codebook as `given`. A code with the same number is the same code.

    Open waves are recoded only if there is something to learn: a new code, or a new example.
    """
    sheet = snapshot.sheet(question)
    old, codes, phrases = sheet.codebook, [], []
    before = {code.number: code for code in old}
    for code in given:
        if code.number in old.retired:
            raise ValueError(
                f"Code number {code.number} has been retired. "
                f"Leave the number of {code.label!r} empty, or use {old.next_number}."
            )
        if was := before.get(code.number):
            shown = {*examples_of(sheet, was), *was.examples}
            fresh = [text for text in code.examples if text not in shown]
            phrases += [(text, [code.number]) for text in fresh]
            kept = [text for text in was.examples if text in code.examples or not code.examples]
            keywords = code.keywords or was.keywords
            code = replace(code, keywords=keywords, quote=was.quote, examples=(*kept, *fresh))
        codes.append(code)
    gone = dict.fromkeys(before.keys() - set(given.numbers))
    added = len(given) - len(old) + len(gone)
    summary = f"Loaded a codebook: {len(given) - added} kept, {added} added, {len(gone)} deleted"
    state = snapshot.state.with_codebook(question, Codebook(tuple(codes), {**old.retired, **gone}))
    examples = Blob.of_json([*sheet.frame.examples.json(), *phrases])
    change = Change(summary, state.with_frame(question, examples=examples))
    return then_relearn(snapshot, models, question, change) if added or phrases else change


def share(snapshot: Snapshot, models: Models, question: int, others: Sequence[str]) -> Change:
    """Code `others` with this question's codebook. It gains the codes that decisions need."""
    state, decisions = snapshot.state, b""
    frame, codebook = state.questions[question].frame, state.codebook(question)
    positions = dict.fromkeys(map(state.find_question, others))
    joining = [i for i in positions if state.questions[i].frame != frame]
    if not joining:
        raise ValueError("Name another question, which does not have this codebook yet.")
    for sheet in map(snapshot.sheet, joining):
        ids = np.flatnonzero(sheet.confirmed)
        layer = sheet.decisions.take(ids)
        numbers = layer.mentions["code"].copy()
        for code in sheet.codebook:
            if (theirs := layer.mentions["code"] == code.number).any():
                if label_key(code.label) not in map(label_key, codebook.labels):
                    codebook = codebook.add(code.label, net=code.net, description=code.description)
                numbers[theirs] = codebook.find(code.label).number
        layer = Assignments.of(layer.status, certain(layer.mentions["answer"], numbers))
        decisions += sheet.records(ids, layer) + sheet.forget_guesses()
        state = state.with_question(sheet.index, frame=frame)
    names = ", ".join(f"“{state.questions[i].name}”" for i in joining)
    summary = f"Gave {names} the codebook of “{state.questions[question].name}”"
    change = Change(summary, state.with_codebook(question, codebook), decisions)
    return replace(change, state=relearned(snapshot.after(change), models, question, joining))
