"""Takes a person's files into a study: a codebook, a hand-coded sheet, or the edited views."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np

from openends.coding.codebook import Codebook, label_key
from openends.errors import Fixable
from openends.formats.cells import read_rows
from openends.formats.headings import listed
from openends.formats.writing import as_typed
from openends.survey.intake.codebooks import read_codebook
from openends.survey.intake.qdc import qdc_entries
from openends.survey.intake.questions import OpenQuestion
from openends.survey.store.sheet import Sheet
from openends.survey.store.snapshot import NO_CHANGE, Change, Snapshot
from openends.survey.store.store import Store
from openends.survey.store.verdicts import Verdicts
from openends.survey.study import coded_sheets, corrections, finishing, recoding, views
from openends.survey.study.models import Models
from openends.survey.study.quotes import examples_of
from openends.wording import plural


def take_in(store: Store, models: Models, person: str) -> Change:
    """Apply the edits of the views, and keep the edited files under other names."""
    folder = views.folder_of(store)
    if not (edited := views.edited(store)):
        raise ValueError(
            f"Nobody has edited {views.CODEBOOK} or {views.CODED} in {folder}. "
            "Save your edits there, or name another file to load."
        )
    change = store.apply_slow(
        lambda now: finishing.finished(now, _load_views(now, models, folder, edited)), person
    )
    kept = " and ".join(views.set_aside(folder / name).name for name in edited)
    return replace(change, summary=f"{change.summary}, and kept what you saved as {kept}")


def load_coded(
    snapshot: Snapshot,
    path: str | PathLike[str],
    questions: list[int],
    by: str | None = None,
    overrule: bool = True,
) -> Change:
    """The lines of a hand-coded sheet become decisions, `by` the sheet unless a person is named.

    Unless they `overrule` all earlier decisions, they replace only those of earlier sheets.
    """
    path, sheets, notes = Path(path), list(map(snapshot.sheet, questions)), list[str]()
    asked = [OpenQuestion(s.info.name, s.info.text, s.info.columns) for s in sheets]
    books: list[Codebook | None] = [sheet.codebook for sheet in sheets]
    try:
        found = coded_sheets.read(path, asked, books, snapshot.columns, notes)
    except ValueError:  # A codebook that came from sheets grows with them.
        if overrule or any(sheet.frame.source != "examples" for sheet in sheets):
            raise
        found = coded_sheets.read(path, asked, [None] * len(asked), snapshot.columns, notes)
    found = coded_sheets.allot(found, [sheet.question for sheet in sheets])
    state, earlier = snapshot.state, list(snapshot.state.sheets.values())
    state = replace(state, sheets={**state.sheets, views.digest(path): path.name})
    for position, lines in zip(questions, found, strict=True):
        codebook = coded_sheets.with_labels(state.codebook(position), lines)
        state = state.with_codebook(position, codebook)
    after, verdicts, decided = snapshot.after(Change("", state)), list[Verdicts](), 0
    for sheet, lines in zip(map(after.sheet, questions), found, strict=True):
        kept = None if overrule else sheet.confirmed & ~np.isin(sheet.authors("person"), earlier)
        taken = coded_sheets.take(sheet, lines, by or path.name, kept)
        notes += taken.notes
        verdicts, decided = [*verdicts, *taken.verdicts], decided + taken.decided
    if overrule and not decided:
        raise ValueError(f"No coded line of {path.name} is one of the study's answers.")
    summary = f"Took {plural(decided, 'decision')} from {path.name}"
    return Change(summary, state, tuple(verdicts), notes=tuple(notes))


def _load_views(
    snapshot: Snapshot, models: Models, folder: Path, edited: Mapping[str, str | None]
) -> Change:
    """One step for the edits of both files, since a line of one may use a new code in the other."""
    for name, basis in edited.items():
        if basis != snapshot.basis(name == views.CODEBOOK):
            raise Fixable(
                f"The study has changed since {name} was written, so its edits cannot be told "
                f"from what is out of date. Move it out of {folder}; then, if all of it "
                "should stand, load it from there.",
                "codebook" if name == views.CODEBOOK else "coded",
            )
    change = Change("")
    if views.CODEBOOK in edited:
        change = load_codebook(snapshot, models, folder / views.CODEBOOK, snapshot.some(None))
    if views.CODED in edited:
        after = snapshot.after(change)
        changed = corrections.changed_lines(snapshot, folder / views.CODED)
        for sheet in map(after.sheet, snapshot.some(None)):
            own = changed[changed["question"] == sheet.question.name]
            lines = list(corrections.verdicts(own, snapshot.sheet(sheet.index).codebook, sheet))
            verdicts, _, notes = coded_sheets.take(sheet, lines)
            change = replace(
                change, verdicts=change.verdicts + verdicts, notes=change.notes + notes
            )
    return replace(change, summary=f"Took in the edits of {' and '.join(sorted(edited))}")


def load_codebook(
    snapshot: Snapshot, models: Models, path: Path, questions: Collection[int]
) -> Change:
    """Where questions share a codebook, it is enough to edit the lines of one of them."""
    state, edits = snapshot.state, dict[int, tuple[int, Codebook]]()
    notes: list[str] = []
    for sheet in _concerned(path, list(map(snapshot.sheet, questions))):
        given = read_codebook(path, sheet.question.name, like=sheet.codebook, notes=notes)
        if _content(given) == _content(sheet.codebook, sheet):
            continue
        first, other = edits.setdefault(sheet.question.frame, (sheet.index, given))
        if [line[:-1] for line in _content(other)] != [line[:-1] for line in _content(given)]:
            names = listed(state.questions[i].name for i in (first, sheet.index))
            raise ValueError(f"{names} share a codebook, but {path.name} has two. Edit only one.")
    change = NO_CHANGE
    for question, given in edits.values():
        if loaded := recoding.set_codebook(snapshot.after(change), models, question, given).state:
            change = Change(f"Loaded the codebook from {path.name}", loaded)
    return replace(change, notes=tuple(dict.fromkeys(notes))) if notes else change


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
        raise Fixable(f"{path.name} does not say which question it is for.", "question")
    return sheets[:1]


def _content(codebook: Codebook, sheet: Sheet | None = None) -> list[tuple[object, ...]]:
    """The examples come last, and are those that the file would show."""
    examples = ({*(examples_of(sheet, code) if sheet else code.examples)} for code in codebook)
    bare = (replace(code, keywords=(), quote="", examples=()) for code in codebook)
    return list(zip(bare, examples, strict=True))
