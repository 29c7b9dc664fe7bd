"""Adds an export to a study. The coder that coded the last wave codes it, so trends are fair."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from openends.coding.codebook import label_key
from openends.survey.columns import id_column
from openends.survey.exports import Export, listed
from openends.survey.questions import open_questions
from openends.survey.study import intake, learning, respondents
from openends.survey.study.editing import clean
from openends.survey.study.models import Models, Rows, proposals_blob
from openends.survey.study.snapshot import Change, Sheet, Snapshot
from openends.survey.study.state import Question, State, Wave

SAME = 0.9
"""Two exports are of the same respondents if this share of the smaller is in the other."""


@dataclass(frozen=True)
class Arrival:
    """A new export, and how the user wants it taken."""

    export: Export
    file: str = ""
    name: str | None = None
    columns: Mapping[str, str | Sequence[str]] | None = None
    id: str | None = None
    weight: str | None = None
    replace: bool = False
    new_rows: bool = False


def add(snapshot: Snapshot, models: Models, arrival: Arrival) -> Change:
    before, export, last = snapshot.state, arrival.export, snapshot.state.waves[-1]
    kept = len(before.waves) - arrival.replace
    columns = find_columns(before, arrival)
    id = find_id(last, arrival)
    for position, wave in enumerate(before.waves[:kept]):
        repeated, share = overlap(before, position, export, columns, id)
        if share >= SAME and (repeated.all() or not arrival.new_rows):
            raise ValueError(_already_there(wave, arrival, repeated))
        if share >= SAME:
            export = replace(export, table=export.table[~repeated].reset_index(drop=True))
    name = arrival.name or (last.name if arrival.replace else Path(arrival.file).stem)
    taken = [label_key(wave.name) for wave in before.waves[:kept]]
    if not arrival.name and (not name or label_key(name) in taken):
        name = f"Wave {kept + 1}"
    wave = intake.make_wave(
        export, _free(name, before.waves[:kept]), arrival.file, id, _weight(last, arrival)
    )

    key = 1 + max(batch.key for question in before.questions for batch in question.batches)
    questions = tuple(
        replace(q, batches=(*q.batches[:kept], intake.make_batch(export, names, key + i)))
        for i, (q, names) in enumerate(zip(before.questions, columns, strict=True))
    )
    earlier = [w if arrival.replace else replace(w, closed=True) for w in before.waves[:kept]]
    state = replace(before, waves=(*earlier, wave), questions=questions)
    firsts = list({question.frame: i for i, question in enumerate(questions)}.values())
    for question in firsts:
        state = _coded(state, models, question)
    after = snapshot.after(Change("", state))
    decisions = b"".join(
        _inherited(snapshot.sheet(i), after.sheet(i)) for i in range(len(questions))
    )
    after = snapshot.after(Change("", state, decisions))
    for question in firsts:
        if not learning.is_stale(snapshot, question):
            state = state.with_frame(question, learned=learning.taught(after, question))
    summary = f"{'Replaced' if arrival.replace else 'Added'} the wave “{wave.name}”"
    summary += f" ({wave.rows:,} rows)"
    if missing := [q.name for q, names in zip(questions, columns, strict=True) if not names]:
        summary += f", which lacks {listed(missing)}"
    return Change(summary, state, decisions)


def _free(name: str, others: Sequence[Wave]) -> str:
    if label_key(name) in ("", *(label_key(wave.name) for wave in others)):
        raise ValueError(f"A wave cannot be called {name!r}. Give it a name of its own.")
    return clean(name)


def rename(snapshot: Snapshot, old: str, new: str) -> Change:
    waves, position = snapshot.state.waves, snapshot.state.find_wave(old)
    new = _free(new, waves[:position] + waves[position + 1 :])
    summary = f"Renamed the wave “{waves[position].name}” to “{new}”"
    return Change(summary, snapshot.state.with_wave(position, name=new))


def set_closed(snapshot: Snapshot, name: str, closed: bool) -> Change:
    position = snapshot.state.find_wave(name)
    summary = (
        f"{'Closed' if closed else 'Reopened'} the wave “{snapshot.state.waves[position].name}”"
    )
    return Change(summary, snapshot.state.with_wave(position, closed=closed))


def find_columns(state: State, arrival: Arrival) -> list[tuple[str, ...]]:
    """Each question's columns in the new export; none if it was not asked."""
    found = [_same_columns(state, question, arrival.export) for question in state.questions]
    for question, names in (arrival.columns or {}).items():
        chosen = open_questions(arrival.export, [names] if isinstance(names, str) else names)
        found[state.find_question(question)] = tuple(c for q in chosen for c in q.columns)
    if not any(found) and len(found) == 1 == arrival.export.table.shape[1]:
        return [tuple(arrival.export.table)]
    if not any(found):
        raise ValueError(
            f"{arrival.file or 'The export'} has none of the study's questions "
            f"({listed(q.name for q in state.questions)}). If a column has been renamed, "
            "name it with --column QUESTION=COLUMN."
        )
    return found


def _same_columns(state: State, question: Question, export: Export) -> tuple[str, ...]:
    """Survey tools renumber questions, so the wording counts for more than the name."""
    wave, batch = [p for p in zip(state.waves, question.batches, strict=True) if p[1].columns][-1]
    texts, found = dict(wave.headers.json()), list[str]()
    for column in batch.columns:
        key = label_key(texts[column])
        worded = [name for name, text in export.questions.items() if label_key(text) == key]
        named = [name for name in export.table if label_key(name) == label_key(column)]
        found += worded if len(worded) == 1 else named[:1]
    return tuple(dict.fromkeys(found))


def find_id(last: Wave, arrival: Arrival) -> str | None:
    if arrival.id:
        return arrival.export.column(arrival.id)
    return last.id if last.id in arrival.export.table else id_column(arrival.export)


def _weight(last: Wave, arrival: Arrival) -> str | None:
    if arrival.weight is not None or not last.weight:
        return arrival.weight
    if label_key(last.weight) not in map(label_key, arrival.export.table):
        raise ValueError(
            f"The study is weighted by {last.weight!r}, which the new export lacks. "
            'Name its weights with --weight, or give --weight "" for none.'
        )
    return last.weight


def overlap(
    state: State, wave: int, export: Export, columns: Sequence[Sequence[str]], id: str | None
) -> tuple[NDArray[np.bool_], float]:
    """Which rows of the export a wave has already, and their share of the smaller of the two.

    Rows are the same if their answers and their IDs, or else their places, are.
    """
    old = state.waves[wave]
    pairs = [
        pair
        for question, names in zip(state.questions, columns, strict=True)
        for pair in zip(question.batches[wave].columns, names, strict=False)
    ]
    if not pairs:
        return np.zeros(len(export.table), bool), 0.0
    had = respondents.cells(old, [a for a, _ in pairs] + ([old.id] if old.id and id else []))
    new = export.table[[b for _, b in pairs] + ([id] if old.id and id else [])]
    tables = had.to_pandas(), new
    hashes = [pd.util.hash_pandas_object(t, index=False).to_numpy() for t in tables]
    if np.array_equal(np.sort(hashes[0]), np.sort(hashes[1])):
        return np.ones(len(new), bool), 1.0
    if not (old.id and id):
        hashes = [row + np.arange(len(row), dtype=np.uint64) for row in hashes]
    repeated = pd.Series(hashes[1]).isin(hashes[0]).to_numpy()
    answered = [(t.iloc[:, : len(pairs)] != "").any(axis=1).to_numpy() for t in tables]
    return repeated, (repeated & answered[1]).sum() / max(min(map(np.sum, answered)), 1)


def _already_there(wave: Wave, arrival: Arrival, repeated: NDArray[np.bool_]) -> str:
    file = arrival.file or "The export"
    if repeated.all():
        return f"{file} is already in the study, as the wave {wave.name!r}. Nothing was added."
    return (
        f"{repeated.sum():,} rows of {file} are already in the wave {wave.name!r}. Add only the "
        "others with --new-rows, or put the file in place of the last wave with --replace."
    )


def _coded(state: State, models: Models, question: int) -> State:
    """Code the last wave of the questions that have this one's codebook, and seek new themes."""
    owners, wave = state.sharing(question), len(state.waves) - 1
    rows = Rows([state.questions[owner].batches[wave] for owner in owners])
    coder = models.coder(state.frame(question))
    corpus, known = models.corpus(coder, rows), tuple(coder.codebook_.numbers)
    for owner, layer in zip(owners, rows.assignments(coder.code(corpus)), strict=True):
        state = state.with_batch(owner, wave, coding=layer.to_blob(), known=known)
    return state.with_frame(question, proposals=proposals_blob(coder.propose(corpus)))


def _inherited(before: Sheet, after: Sheet) -> bytes:
    """What a person decided about an answer holds when a new wave brings the same one."""
    decided = np.flatnonzero(before.confirmed)[::-1]
    if not len(decided):
        return b""
    new = np.flatnonzero(after.answers.waves == len(after.batches) - 1)
    known = intake.keys(before.answers.texts.take(decided))
    places = pc.index_in(intake.keys(after.answers.texts.take(new)), known).fill_null(-1).to_numpy()
    return after.records(new[places >= 0], before.decisions.take(decided[places[places >= 0]]))
