"""Adds an export to a study. The coder that coded the last wave codes it, so trends are fair."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from openends.coding.codebook import label_key
from openends.errors import Fixable
from openends.formats.headings import listed, match_column
from openends.survey.intake import repeats
from openends.survey.intake.exports import Export
from openends.survey.intake.matching import Match, Tracked, match_wave
from openends.survey.store import respondents
from openends.survey.store.answers import keys
from openends.survey.store.sheet import Sheet
from openends.survey.store.snapshot import NO_CHANGE, Change, Snapshot
from openends.survey.store.state import State, Wave
from openends.survey.store.verdicts import Verdicts
from openends.survey.study import batches, languages, recoding
from openends.survey.study.models import Models, Rows, knowing, numbered
from openends.survey.study.wording import clean
from openends.wording import plural

TELLING = 500
"""So many of a question's answers help to recognise it in a new export."""


@dataclass(frozen=True)
class Arrival:
    """A new export, and how the user wants it taken."""

    export: Export
    file: str = ""
    name: str | None = None
    columns: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    id: str | None = None
    weight: str | None = None
    replace: bool = False
    new_rows: bool = False
    all_rows: bool = False
    encoder: str | None = None


def match(state: State, arrival: Arrival) -> Match:
    """Which of the export's columns are the study's questions, ID and weight."""
    latest = {q.name: next(b for b in reversed(q.batches) if b.columns) for q in state.questions}
    headers, last = respondents.headers(state), state.waves[-1]
    boxes = {name: batch.columns for name, batch in latest.items()}
    texts = {name: batch.answers.texts[:TELLING].to_pylist() for name, batch in latest.items()}
    closed = headers.keys() - {c for q in state.questions for b in q.batches for c in b.columns}
    columns = {
        key if key in closed else state.questions[state.find_question(key)].name: names
        for key, names in arrival.columns.items()
    }
    tracked = Tracked(headers, boxes, last.id, last.weight, texts)
    return match_wave(tracked, arrival.export, columns, arrival.id, arrival.weight)


def earlier(wave: Wave) -> repeats.Earlier:
    return repeats.Earlier(wave.name, wave.table.table().to_pandas(), wave.id)


def add(snapshot: Snapshot, models: Models, arrival: Arrival) -> Change:
    before, last = snapshot.state, snapshot.state.waves[-1]
    kept = before.waves[: len(before.waves) - arrival.replace]
    export, found = match(before, arrival).settled(arrival.export)
    if not arrival.all_rows:
        boxes = [box for own in found.questions.values() for box in own]
        export = repeats.without_copies(export, found.id)
        export = repeats.unseen(export, boxes, found.id, map(earlier, kept), arrival.new_rows)
    name = arrival.name or (last.name if arrival.replace else Path(arrival.file).stem)
    if not arrival.name and label_key(name) in ("", *(label_key(wave.name) for wave in kept)):
        name = f"Wave {len(kept) + 1}"
    wave = batches.make_wave(export, _free(name, kept), arrival.file, found.id, found.weight)

    key = 1 + max(batch.key for question in before.questions for batch in question.batches)
    questions = tuple(
        replace(q, batches=(*q.batches[: len(kept)], batches.make_batch(export, columns, key + i)))
        for i, q in enumerate(before.questions)
        for columns in [found.questions[q.name]]
    )
    if lost := [q.name for q in questions if not any(batch.columns for batch in q.batches)]:
        raise Fixable(
            f"{arrival.file or 'The export'} lacks {listed(lost)}, so all of those answers would "
            "go. Name that column, or code the export into a new study.",
            "columns",
        )
    closed = [w if arrival.replace else replace(w, closed=True) for w in kept]
    state = replace(before, waves=(*closed, wave), questions=questions)
    everyone = snapshot.some(None)
    foreign = languages.to_switch(state, arrival.encoder)
    for question in state.owners(everyone):
        state = _coded(state, models, question)
    after = snapshot.after(Change("", state))
    verdicts = (v for i in everyone for v in _inherited(snapshot.sheet(i), after.sheet(i)))
    summary = f"{'Replaced' if arrival.replace else 'Added'} the wave “{wave.name}”"
    summary += f" ({plural(wave.rows, 'row')})"
    if missing := [name for name, columns in found.questions.items() if not columns]:
        summary += f", which lacks {listed(missing)}"
    change = Change(summary, state, tuple(verdicts), notes=(*export.notes, *found.notes))
    change = recoding.still_learned(snapshot, change, everyone)
    for question in foreign:
        change = languages.switched(snapshot, models, question, change, arrival.encoder)
    return change


def _free(name: str, others: Sequence[Wave]) -> str:
    if label_key(name) in ("", *(label_key(wave.name) for wave in others)):
        raise ValueError(f"A wave cannot be called {name!r}. Give it a name of its own.")
    return clean(name)


def _change(snapshot: Snapshot, summary: str, state: State) -> Change:
    return NO_CHANGE if state == snapshot.state else Change(summary, state)


def rename(snapshot: Snapshot, old: str, new: str) -> Change:
    waves, position = snapshot.state.waves, snapshot.state.find_wave(old)
    new = _free(new, waves[:position] + waves[position + 1 :])
    summary = f"Renamed the wave “{waves[position].name}” to “{new}”"
    return _change(snapshot, summary, snapshot.state.with_wave(position, name=new))


def set_closed(snapshot: Snapshot, name: str, closed: bool) -> Change:
    state, position = snapshot.state, snapshot.state.find_wave(name)
    summary = f"{'Closed' if closed else 'Reopened'} the wave “{state.waves[position].name}”"
    return _change(snapshot, summary, state.with_wave(position, closed=closed))


def set_weight(snapshot: Snapshot, column: str | None, name: str | None) -> Change:
    """Weight one wave, or all, by a column or by none."""
    state = snapshot.state
    column = match_column(column, respondents.headers(state)) if column else None
    for position in range(len(state.waves)) if name is None else [state.find_wave(name)]:
        wave, weights = state.waves[position], None
        if column:
            if column not in dict(wave.headers.json()):
                problem = f"The wave {wave.name!r} lacks {column!r}. Weight each wave by itself."
                raise Fixable(problem, "wave", (wave.name for wave in state.waves))
            weights = batches.weights(wave.table.table([column])[0].to_pandas(), column)
        state = state.with_wave(position, weight=column, weights=weights)
    what = "the study" if name is None else f"the wave “{wave.name}”"
    summary = f"Weighted {what} by “{column}”" if column else f"Took the weights off {what}"
    return _change(snapshot, summary, state)


def _coded(state: State, models: Models, question: int) -> State:
    """Code the last wave of the questions that have this one's codebook, and seek new themes."""
    owners, wave = state.sharing(question), len(state.waves) - 1
    rows = Rows([state.questions[owner].batches[wave] for owner in owners])
    coder = models.coder(state.frame(question))
    corpus, known = models.corpus(coder, rows), tuple(coder.codebook_.numbers)
    earlier = Rows([batch for owner in owners for batch in state.questions[owner].batches[:wave]])
    if (quicker := coder.scaled_to(corpus, earlier.texts())) is not coder:
        coder, state = quicker, state.with_frame(question, **models.describe(quicker))
    for owner, layer in zip(owners, rows.assignments(coder.code(corpus)), strict=True):
        state = state.with_batch(owner, wave, coding=layer.to_blob(), known=known)
    found = knowing(coder, state.codebook(question), corpus).propose(corpus)
    return state.with_frame(question, proposals=numbered(found))


def _inherited(before: Sheet, after: Sheet) -> Iterator[Verdicts]:
    """What was said about an answer holds when a new wave brings the same one."""
    new = np.flatnonzero(after.answers.waves == len(after.batches) - 1)
    if voices := [*before.voices("model"), *before.voices("person")]:
        texts = keys(after.answers.texts.take(new))
    for ids, layer, source, author, generations in voices:
        latest_first = keys(before.answers.texts.take(ids[::-1]))
        places = pc.index_in(texts, latest_first).fill_null(-1).to_numpy()
        rows = len(ids) - 1 - places[places >= 0]
        yield from after.records(
            new[places >= 0], layer.take(rows), source, author, generations[rows]
        )
