"""Edits of a question that asks for names: its kind, its spellings, and its closed question."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from openends.coding.codebook import Code, Codebook, label_key
from openends.survey.store.blobs import Blob
from openends.survey.store.records import CodeName
from openends.survey.store.snapshot import NO_CHANGE, Change, Snapshot
from openends.survey.store.verdicts import GUESS
from openends.survey.study.models import Models, rows_of, without_rules
from openends.survey.study.recoding import relearned, then_relearn
from openends.survey.study.wording import clean
from openends.survey.tables.groups import groups_of
from openends.survey.tables.other_box import choices
from openends.wording import plural, quoted

KINDS = {"themes": "by meaning", "names": "as a list of names", "mixed": "as names and themes"}


def set_kind(snapshot: Snapshot, models: Models, question: int, kind: str) -> Change:
    """Codes that were given stay. Discovered ones go, and with them the verdicts that used them."""
    frame, sheets = snapshot.state.frame(question), snapshot.sheets(question)
    if kind in (frame.asked_kind, frame.kind):
        return NO_CHANGE
    book = frame.codebook
    for number in book.numbers if (anew := frame.source == "discovered") else ():
        book = book.delete(number)
    coder = models.coder(frame).redraft(kind, without_rules(book), rows_of(sheets).corpus())
    state = snapshot.state.with_frame(question, asked_kind=kind, proposals=())
    change = Change(f"Coded the answers {KINDS[coder.kind_]}", state)
    if coder.kind_ == frame.kind:
        return replace(change, state=snapshot.state.with_frame(question, asked_kind=kind))
    if anew:
        state = state.with_codebook(question, coder.codebook_)
        state = state.with_frame(question, examples=Blob.of_json([]))
        sources = "person", "model", GUESS
        decided = sum(int(sheet.confirmed.sum()) for sheet in sheets)
        note = f"Withdrew {plural(decided, 'decision')} on the old codes. Undo brings all back."
        change = Change(
            change.summary,
            state,
            verdicts=tuple(v for s in sheets for source in sources for v in s.withdrawal(source)),
            draws=tuple(draw for sheet in sheets for draw in sheet.drawn(sheet.draws[0], 0)),
            notes=(note,) * bool(decided),
        )
    return replace(change, state=relearned(snapshot.after(change), models, question, coder))


def move_spelling(
    snapshot: Snapshot,
    models: Models,
    question: int,
    spellings: str | Sequence[str],
    to: CodeName | None,
) -> Change:
    """Count the spellings under a code, or with None under Other, in every wave."""
    book = _listed(snapshot, question)
    spellings = [spellings] if isinstance(spellings, str) else spellings
    if to is None and not book.with_role("other"):
        book = book.add("Other names" if _named(book, "Other") else "Other", role="other")
    code = book.find(book.with_role("other")[0] if to is None else to)
    summary = f"Moved {', '.join(map(quoted, spellings))} to “{code.label}”"
    return _recoded(snapshot, models, question, summary, _moved(book, spellings, code))


def add_name(snapshot: Snapshot, models: Models, question: int, name: str) -> Change:
    """Give a name, or a spelling that another code took, a code of its own."""
    book = _listed(snapshot, question).add(clean(name), role="theme")
    book = _moved(book, [name], book[-1])
    change = _recoded(snapshot, models, question, f"Added “{book[-1].label}”", book)
    return replace(change, codes=(book[-1],))


def code_back(snapshot: Snapshot, models: Models, question: int, closed: str | None) -> Change:
    """Give an Other box a code for each choice of its closed question. None parts the two again."""
    state, book = snapshot.state, snapshot.state.codebook(question)
    if not closed:
        parted = Change("Stopped coding back", state.with_question(question, closed=""))
        return parted if state.questions[question].closed else NO_CHANGE
    column = groups_of(snapshot, closed).column
    for choice in map(clean, choices(state, column).names):
        if Code(0, choice).role == "other":
            continue
        if not (code := _named(book, choice)):
            code = (book := book.add(choice))[-1]
        book = book.change(code.number, aliases=dict.fromkeys((*code.aliases, choice)))
    state = state.with_question(question, closed=column).with_codebook(question, book)
    change = Change(f"Coded back into {quoted(column)}", state)
    return then_relearn(snapshot, models, question, change)


def _listed(snapshot: Snapshot, question: int) -> Codebook:
    if snapshot.state.frame(question).kind == "themes":
        raise ValueError("This question is coded by meaning, so it has no spellings to move.")
    return snapshot.state.codebook(question)


def _named(book: Codebook, name: str) -> Code | None:
    from openends.coding.scoring.names.writing import name_key

    key = name_key(name) or label_key(name)
    spelled = ((code, spelling) for code in book for spelling in (code.label, *code.aliases))
    return next((code for code, s in spelled if (name_key(s) or label_key(s)) == key), None)


def _moved(book: Codebook, spellings: Sequence[str], to: Code) -> Codebook:
    """With the spellings as aliases of this code, and of no other."""
    from openends.coding.scoring.names.writing import name_key

    moved = {name_key(spelling): clean(spelling) for spelling in spellings}
    if "" in moved or not moved:
        raise ValueError("Give a spelling that has a letter or a digit.")
    for code in book:
        if code.number != to.number and name_key(code.label) in moved:
            raise ValueError(f"“{code.label}” is the name of a code. Merge or delete that code.")
        kept = [alias for alias in code.aliases if name_key(alias) not in moved]
        added = list(moved.values()) * (code.number == to.number)
        if (aliases := (*kept, *added)) != code.aliases:
            book = book.change(code.number, aliases=aliases)
    return book


def _recoded(
    snapshot: Snapshot, models: Models, question: int, summary: str, book: Codebook
) -> Change:
    if book == snapshot.state.codebook(question):
        return NO_CHANGE
    change = Change(summary, snapshot.state.with_codebook(question, book))
    return then_relearn(snapshot, models, question, change)
