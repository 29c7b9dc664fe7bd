"""Adds an export to a study. The coder that coded the last wave codes it, so trends are fair."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from numpy.typing import NDArray

from openends.coding.codebook import label_key
from openends.survey.intake.aligning import study_names
from openends.survey.intake.columns import id_column
from openends.survey.intake.exports import Export, listed
from openends.survey.intake.questions import open_questions
from openends.survey.store import respondents
from openends.survey.store.snapshot import Change, Sheet, Snapshot
from openends.survey.store.state import State, Wave
from openends.survey.study import intake, learning
from openends.survey.study.editing import clean
from openends.survey.study.models import Models, Rows, proposals_blob
from openends.text import languages_of, load_encoder

SAME = 0.9
"""Two exports are of the same respondents if this share of the smaller is in the other."""
JUDGED = 20
"""Different answers from which a wave's language is clear."""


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


def add(snapshot: Snapshot, models: Models, arrival: Arrival) -> Change:
    before, last = snapshot.state, snapshot.state.waves[-1]
    kept = len(before.waves) - arrival.replace
    arrival = _without_repeats(before, kept, aligned(before, arrival))
    export, columns, id = arrival.export, list(arrival.columns.values()), arrival.id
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
    if lost := [q.name for q in questions if not any(batch.columns for batch in q.batches)]:
        raise ValueError(
            f"{arrival.file or 'The export'} lacks {listed(lost)}, so all of those answers would "
            "go. Name that column with --column QUESTION=COLUMN, or code it into a new study."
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


def aligned(state: State, arrival: Arrival) -> Arrival:
    """The arrival under the study's names, with its ID column and each question's columns."""
    export, last = arrival.export, state.waves[-1]
    asked = [next(b.columns for b in reversed(q.batches) if b.columns) for q in state.questions]
    chosen = {
        state.find_question(question): _boxes(export, names)
        for question, names in arrival.columns.items()
    }
    if not chosen and len(asked) == 1 == export.table.shape[1]:
        chosen = {0: list(export.table)}
    given = {new: old for i in chosen for new, old in zip(chosen[i], asked[i], strict=False)}
    names = study_names(respondents.headers(state), export.questions, given)
    renamed = Export(
        export.table.rename(columns=names),
        {names[name]: text for name, text in export.questions.items()},
    )
    found = [[name for name in boxes if name in renamed.table] for boxes in asked]
    for position, boxes in chosen.items():
        found[position] = [names[name] for name in boxes]
    if not any(found):
        raise ValueError(
            f"{arrival.file or 'The export'} has none of the study's questions "
            f"({listed(q.name for q in state.questions)}). If a column has been renamed, "
            "name it with --column QUESTION=COLUMN."
        )
    id, weight = (name and names[export.column(name)] for name in (arrival.id, arrival.weight))
    id = id or (last.id if last.id in renamed.table else id_column(renamed))
    columns = {q.name: boxes for q, boxes in zip(state.questions, found, strict=True)}
    return replace(arrival, export=renamed, columns=columns, id=id, weight=weight)


def _boxes(export: Export, names: str | Sequence[str]) -> list[str]:
    questions = open_questions(export, [names] if isinstance(names, str) else names)
    return [column for question in questions for column in question.columns]


def _weight(last: Wave, arrival: Arrival) -> str | None:
    if arrival.weight is not None or not last.weight:
        return arrival.weight
    if last.weight not in arrival.export.table:
        raise ValueError(
            f"The study is weighted by {last.weight!r}, which the new export lacks. "
            'Name its weights with --weight, or give --weight "" for none.'
        )
    return last.weight


def overlap(state: State, wave: int, arrival: Arrival) -> tuple[NDArray[np.bool_], float]:
    """Which rows of an `aligned` export a wave has, and their share of the smaller of the two.

    Rows are the same if their answers and their IDs, or else their places, are.
    """
    old, table, id = state.waves[wave], arrival.export.table, arrival.id
    boxes = [name for q in state.questions for name in q.batches[wave].columns if name in table]
    if not boxes:
        return np.zeros(len(table), bool), 0.0
    had = respondents.cells(old, boxes + ([old.id] if old.id and id else []))
    new = table[boxes + ([id] if old.id and id else [])]
    tables = had.to_pandas(), new
    hashes = [pd.util.hash_pandas_object(t, index=False).to_numpy() for t in tables]
    if np.array_equal(np.sort(hashes[0]), np.sort(hashes[1])):
        return np.ones(len(new), bool), 1.0
    if not (old.id and id):
        hashes = [row + np.arange(len(row), dtype=np.uint64) for row in hashes]
    repeated = pd.Series(hashes[1]).isin(hashes[0]).to_numpy()
    answered = [(t.iloc[:, : len(boxes)] != "").any(axis=1).to_numpy() for t in tables]
    return repeated, (repeated & answered[1]).sum() / max(min(map(np.sum, answered)), 1)


def _without_repeats(state: State, waves: int, arrival: Arrival) -> Arrival:
    """Refuse an export that repeats one of the first `waves`, or keep its new rows if asked."""
    for position, wave in enumerate(state.waves[:waves]):
        repeated, share = overlap(state, position, arrival)
        if share >= SAME and (repeated.all() or not arrival.new_rows):
            raise ValueError(_already_there(wave, arrival, repeated))
        if share >= SAME or (arrival.new_rows and wave.id and arrival.id):
            table = arrival.export.table[~repeated].reset_index(drop=True)
            arrival = replace(arrival, export=replace(arrival.export, table=table))
    return arrival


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
    if not state.options.get("encoder"):
        _check_language(coder.model_name_, rows.texts())
    corpus, known = models.corpus(coder, rows), tuple(coder.codebook_.numbers)
    for owner, layer in zip(owners, rows.assignments(coder.code(corpus)), strict=True):
        state = state.with_batch(owner, wave, coding=layer.to_blob(), known=known)
    return state.with_frame(question, proposals=proposals_blob(coder.propose(corpus)))


def _check_language(model: str, texts: list[str]) -> None:
    """The English model would leave most of a foreign wave uncoded, and show that as a trend."""
    is_english = model == load_encoder("english").model_name
    if is_english and len(texts) >= JUDGED and (language := languages_of(texts)[0]) != "en":
        raise ValueError(
            f"The wave is mostly in another language ({language}), and this study's model reads "
            "only English. Code the first wave into a new folder with --encoder multilingual and "
            "this study's codebook.csv as --codebook, then add the waves there."
        )


def _inherited(before: Sheet, after: Sheet) -> bytes:
    """What a person decided about an answer holds when a new wave brings the same one."""
    decided = np.flatnonzero(before.confirmed)[::-1]
    if not len(decided):
        return b""
    new = np.flatnonzero(after.answers.waves == len(after.batches) - 1)
    known = intake.keys(before.answers.texts.take(decided))
    places = pc.index_in(intake.keys(after.answers.texts.take(new)), known).fill_null(-1).to_numpy()
    return after.records(new[places >= 0], before.decisions.take(decided[places[places >= 0]]))
