"""Teaches the coder the present codebook and verdicts, and codes every wave with it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from openends.coding.codebook import Code, Codebook, label_key
from openends.survey.store.assignments import UNSAID, Assignments
from openends.survey.store.blobs import Blob, checksum
from openends.survey.store.records import CodeName
from openends.survey.store.sheet import Sheet
from openends.survey.store.snapshot import NO_CHANGE, Change, Snapshot
from openends.survey.store.state import Batch, State
from openends.survey.store.verdicts import GUESS
from openends.survey.study import codebook_edits
from openends.survey.study.models import Models, lesson, without_rules
from openends.survey.study.quotes import examples_of
from openends.survey.study.restating import restated

if TYPE_CHECKING:
    from openends.coding import Coder


def taught(snapshot: Snapshot, question: int) -> str:
    """A checksum of the verdicts that this question's coder could learn from."""
    arrays = []
    for sheet, source in product(snapshot.sheets(question), ("person", "model")):
        said = sheet.said(source)
        ids, mentions = np.flatnonzero(said.latest >= 0), said.layer.mentions
        arrays += [ids, mentions["answer"], mentions["code"]] * (source == "person" or len(ids) > 0)
        arrays += [mentions["tone"]] * bool((mentions["tone"] != UNSAID).any())
    parts = [array.astype("<i8").tobytes() for array in arrays]
    return checksum(b"|".join(parts)) if any(parts) else ""


def is_stale(snapshot: Snapshot, question: int) -> bool:
    lags = any(not b.restated for sheet in snapshot.sheets(question) for b in sheet.batches)
    return lags or taught(snapshot, question) != snapshot.state.frame(question).learned


def still_learned(before: Snapshot, change: Change, questions: Iterable[int]) -> Change:
    """A change that only repeats verdicts, for new codes or answers, has nothing to teach."""
    after = before.after(change)
    state = after.state
    for question in state.owners(questions):
        if taught(before, question) == before.state.frame(question).learned:
            state = state.with_frame(question, learned=taught(after, question))
    return replace(change, state=state)


def relearned(
    snapshot: Snapshot, models: Models, question: int, coder: Coder | None = None
) -> State:
    """Teach the question's coder, or another in its place, and restate every wave."""
    state, codebook = snapshot.state, snapshot.state.codebook(question)
    rows, examples = lesson(snapshot.sheets(question))
    coder = coder or models.coder(state.frame(question))
    corpus = models.corpus(coder, rows)
    coder = coder.revise(without_rules(codebook), corpus, examples)
    coder, state = restated(snapshot, question, coder, rows, corpus, examples)
    return state.with_frame(question, learned=taught(snapshot, question), **models.describe(coder))


def then_relearn(snapshot: Snapshot, models: Models, question: int, change: Change) -> Change:
    return replace(change, state=relearned(snapshot.after(change), models, question))


def recode(snapshot: Snapshot, models: Models, questions: Sequence[int]) -> Change:
    change = Change("Recoded from the codebook and the decisions so far")
    for question in snapshot.state.owners(questions):
        change = then_relearn(snapshot, models, question, change)
    return change


def change_names(
    snapshot: Snapshot, models: Models, question: int, code: CodeName, details: Mapping[str, Any]
) -> Change:
    """Change a code. New aliases hold at once, as rules do."""
    change = codebook_edits.change(sheet := snapshot.sheet(question), code, **details)
    old = sheet.codebook.find(code)
    if change.state and change.state.codebook(question).find(old.number).aliases != old.aliases:
        return then_relearn(snapshot, models, question, change)
    return change


def set_codebook(snapshot: Snapshot, models: Models, question: int, given: Codebook) -> Change:
    """Make the codebook as `given`. A code with the same number is the same code.

    It is recoded only if there is something to learn: a new code, example or alias.
    """
    sheet = snapshot.sheet(question)
    old, codes, phrases, is_new = sheet.codebook, list[Code](), [], False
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
        is_new |= not was or code.aliases != was.aliases
    gone = dict.fromkeys(sorted(before.keys() - set(given.numbers)))
    added = len(given) - len(old) + len(gone)
    summary = f"Loaded a codebook: {len(given) - added} kept, {added} added, {len(gone)} deleted"
    if (codebook := Codebook(tuple(codes), {**old.retired, **gone})) == old:
        return NO_CHANGE
    state = snapshot.state.with_codebook(question, codebook)
    examples = Blob.of_json([*sheet.frame.examples.json(), *phrases])
    change = Change(summary, state.with_frame(question, examples=examples))
    return then_relearn(snapshot, models, question, change) if is_new or phrases else change


def share(snapshot: Snapshot, models: Models, question: int, others: Sequence[str]) -> Change:
    """Code `others` with this question's codebook. It gains the codes that decisions need."""
    state, change = snapshot.state, Change("")
    frame, codebook = state.questions[question].frame, state.codebook(question)
    positions = dict.fromkeys(map(state.find_question, others))
    joining = [i for i in positions if state.questions[i].frame != frame]
    if not joining:
        raise ValueError("Name another question, which does not have this codebook yet.")
    for sheet in map(snapshot.sheet, joining):
        verdicts = change.verdicts + sheet.withdrawal(GUESS) + sheet.withdrawal("model")
        for ids, layer, source, author, _ in sheet.voices("person"):
            mentions = layer.mentions.copy()
            for code in sheet.codebook:
                if len(theirs := np.flatnonzero(layer.mentions["code"] == code.number)):
                    if label_key(code.label) not in map(label_key, codebook.labels):
                        details = {n: getattr(code, n) for n in ("net", "description", "role")}
                        codebook = codebook.add(code.label, **details)
                    mentions["code"][theirs] = codebook.find(code.label).number
            verdicts += sheet.records(
                ids, Assignments.of(layer.status, mentions), source, author, 0
            )
        draws = change.draws + sheet.drawn(sheet.draws[0], 0)
        change = replace(change, verdicts=verdicts, draws=draws)
    for sheet in map(snapshot.sheet, joining):
        batches, codebook = _republished(sheet, codebook)
        state = state.with_question(sheet.index, frame=frame, batches=batches)
    names = ", ".join(f"“{state.questions[i].name}”" for i in joining)
    summary = f"Gave {names} the same codebook as"
    change = replace(change, summary=summary, state=state.with_codebook(question, codebook))
    return then_relearn(snapshot, models, question, change)


def _republished(sheet: Sheet, codebook: Codebook) -> tuple[tuple[Batch, ...], Codebook]:
    """The first figures under this codebook's numbers. A code that it lacks gets a retired one."""
    figures = (one for batch in sheet.batches for one in batch.published if one.kind == "code")
    keys = {}
    for old in dict.fromkeys(int(one.key) for one in figures):
        found = sheet.frame.namesakes(old, codebook) * (old in sheet.codebook.numbers)
        keys["code", str(old)] = str(number := found[0] if found else codebook.next_number)
        if not found:
            codebook = replace(codebook, retired={**codebook.retired, number: None})

    def renumbered(batch: Batch) -> Batch:
        figures = (replace(f, key=keys.get((f.kind, f.key), f.key)) for f in batch.published)
        return replace(batch, published=tuple(figures))

    return tuple(map(renumbered, sheet.batches)), codebook
