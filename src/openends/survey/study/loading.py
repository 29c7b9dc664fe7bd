"""Takes a person's files into a study: a codebook, a hand-coded sheet, or the edited views."""

from __future__ import annotations

from collections.abc import Collection
from os import PathLike
from pathlib import Path

from openends.coding.codebook import Codebook, label_key
from openends.formats.cells import read_rows
from openends.formats.writing import as_typed
from openends.survey.intake.codebooks import read_codebook
from openends.survey.intake.exports import listed
from openends.survey.intake.qdc import qdc_entries
from openends.survey.intake.questions import Question
from openends.survey.store.respondents import headers
from openends.survey.store.snapshot import Change, Sheet, Snapshot
from openends.survey.store.store import Store
from openends.survey.study import corrections, handcoding, learning, views
from openends.survey.study.models import Models
from openends.survey.study.quotes import examples_of


def take_in(store: Store, models: Models) -> str:
    """Apply the edits of the views, and keep the edited files under other names."""
    if not (names := list(views.edited(store.path))):
        raise ValueError(
            f"Nobody has edited {views.CODEBOOK} or {views.CODED} in {store.path.parent}. "
            "Save your edits there, or name a file with --codebook or --coded."
        )
    change = store.apply_slow(lambda snapshot: _load_views(snapshot, models, store.path, names))
    kept = [views.set_aside(store.path.with_name(name)).name for name in names]
    return f"{change.summary}, and kept what you saved as {' and '.join(kept)}"


def load_coded(
    snapshot: Snapshot,
    path: str | PathLike[str],
    notes: list[str],
    questions: list[int],
    overrule: bool = True,
) -> Change:
    """The lines of a hand-coded sheet become decisions, and may `overrule` earlier ones."""
    state, records, decided = snapshot.state, b"", 0
    sheets = list(map(snapshot.sheet, questions))
    asked = [Question(s.info.name, s.info.text, s.info.columns) for s in sheets]
    books = [sheet.codebook for sheet in sheets]
    found = handcoding.read(path, asked, books, list(headers(state)), notes)
    found = handcoding.allot(found, [sheet.question for sheet in sheets])
    for sheet, lines in zip(sheets, found, strict=True):
        taken = handcoding.take(sheet, lines, overrule)
        notes += handcoding.notes(sheet.question.name, taken)
        records, decided = records + taken.records, decided + taken.decided
    if overrule and not decided:
        raise ValueError(f"No coded line of {Path(path).name} is one of the study's answers.")
    return Change(f"Took {decided:,} decisions from {Path(path).name}", decisions=records)


def _load_views(snapshot: Snapshot, models: Models, study: Path, names: Collection[str]) -> Change:
    """One step for the edits of both files, since a line of one may use a new code in the other."""
    for name, basis in views.edited(study).items():
        if name in names and basis != views.basis(snapshot, name):
            option = "--codebook" if name == views.CODEBOOK else "--coded"
            raise ValueError(
                f"The study has changed since {name} was written, so its edits cannot be told "
                f"from what is out of date. Move it out of {study.parent}; then, if all of it "
                f"should stand, pass it to openends edit load with {option}."
            )
    after, records = snapshot, b""
    if views.CODEBOOK in names:
        path, questions = study.with_name(views.CODEBOOK), range(len(snapshot.state.questions))
        after = snapshot.after(load_codebook(snapshot, models, path, questions))
    if views.CODED in names:
        changed = corrections.changed_lines(snapshot, study.with_name(views.CODED))
        for position, question in enumerate(snapshot.state.questions):
            own, sheet = changed[changed["question"] == question.name], after.sheet(position)
            lines = list(corrections.verdicts(own, snapshot.sheet(position).codebook, sheet))
            records += handcoding.take(sheet, lines).records
    return Change(f"Took in the edits of {' and '.join(sorted(names))}", after.state, records)


def load_codebook(
    snapshot: Snapshot, models: Models, path: Path, questions: Collection[int]
) -> Change:
    """Where questions share a codebook, it is enough to edit the lines of one of them."""
    state, edits = snapshot.state, dict[int, tuple[int, Codebook]]()
    for sheet in _concerned(path, list(map(snapshot.sheet, questions))):
        given = read_codebook(path, sheet.question.name, like=sheet.codebook)
        if _content(given) == _content(sheet.codebook, sheet):
            continue
        first, other = edits.setdefault(sheet.question.frame, (sheet.index, given))
        if [line[:-1] for line in _content(other)] != [line[:-1] for line in _content(given)]:
            names = listed(state.questions[i].name for i in (first, sheet.index))
            raise ValueError(f"{names} share a codebook, but {path.name} has two. Edit only one.")
    change = Change(f"Loaded the codebook from {path.name}", state)
    for question, given in edits.values():
        state = (
            learning.set_codebook(snapshot.after(change), models, question, given).state or state
        )
        change = Change(change.summary, state)
    return change


def _concerned(path: Path, sheets: list[Sheet]) -> list[Sheet]:
    """The questions that the file names. If there is only one codebook, it need name none."""
    if path.suffix.lower() == ".qdc":
        cells = [entry["question"] for entry in qdc_entries(path)]
    else:
        cells = [as_typed(cell) for row in read_rows(path) for cell in row]
    names = set(map(label_key, cells))
    if named := [sheet for sheet in sheets if label_key(sheet.question.name) in names]:
        return named
    if len({sheet.question.frame for sheet in sheets}) > 1:
        raise ValueError(f"{path.name} does not say which question it is for. Name one with -q.")
    return sheets[:1]


def _content(codebook: Codebook, sheet: Sheet | None = None) -> list[tuple[object, ...]]:
    return [
        (
            c.number,
            c.label,
            c.net,
            c.description,
            {*(examples_of(sheet, c) if sheet else c.examples)},
        )
        for c in codebook
    ]
