"""Takes a person's files into a study: a codebook, a hand-coded sheet, or the edited views."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from os import PathLike
from pathlib import Path

import pandas as pd

from openends.coding.codebook import Codebook, label_key
from openends.survey.codebooks import read_codebook
from openends.survey.exports import listed, read_export
from openends.survey.questions import Question
from openends.survey.study import creation, handcoding, learning, views
from openends.survey.study.deciding import Verdict
from openends.survey.study.handcoding import Line
from openends.survey.study.models import Models
from openends.survey.study.quotes import examples_of
from openends.survey.study.respondents import headers
from openends.survey.study.snapshot import Change, Sheet, Snapshot
from openends.survey.study.store import Store
from openends.survey.writing import as_typed

VERDICT = ["status", "codes", "labels"]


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
    found = creation.coded_lines(path, asked, books, list(headers(state)), notes)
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
        changed = _changed_lines(snapshot, study.with_name(views.CODED))
        for position, question in enumerate(snapshot.state.questions):
            own, sheet = changed[changed["question"] == question.name], after.sheet(position)
            lines = list(_lines(own, snapshot.sheet(position).codebook, sheet))
            records += handcoding.take(sheet, lines).records
    return Change(f"Took in the edits of {' and '.join(sorted(names))}", after.state, records)


def load_codebook(
    snapshot: Snapshot, models: Models, path: Path, questions: Collection[int]
) -> Change:
    """Where questions share a codebook, it is enough to edit the lines of one of them."""
    state, edits = snapshot.state, dict[int, tuple[int, Codebook]]()
    for sheet in map(snapshot.sheet, questions):
        if not sheet.codebook and len(questions) > 1 and not _mentions(path, sheet):
            continue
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


def _mentions(path: Path, sheet: Sheet) -> bool:
    """Whether the file has lines for a question. One without codes has none."""
    table = read_export(path).table
    return "question" not in table or (table["question"].map(as_typed) == sheet.question.name).any()


def _content(codebook: Codebook, sheet: Sheet | None = None) -> list[tuple[object, ...]]:
    return [
        (c.number, c.label, c.net, c.description, examples_of(sheet, c) if sheet else c.examples)
        for c in codebook
    ]


def _changed_lines(snapshot: Snapshot, path: Path) -> pd.DataFrame:
    """The lines that differ from the study, with what they were. Their order does not matter."""
    written = pd.concat(views.coded_lines(snapshot)).astype(str).drop(columns="id")
    table = read_export(path).table
    keys = [name for name in written if name not in VERDICT]
    if missing := [name for name in keys if name not in table]:
        raise ValueError(f"{path.name} has lost the column {missing[0]!r}. Put it back.")
    table = table[[name for name in written if name in table]].map(as_typed).astype(str)
    for frame in (table, written):
        frame["answer"] = frame["answer"].str.replace("\r\n", "\n").str.strip()
    written["text"] = pd.concat(views.coded_lines(snapshot))["answer"]
    lines = table.merge(written.drop_duplicates(keys), on=keys, suffixes=("", " was"))
    differs = pd.Series(False, lines.index)
    for name in VERDICT:
        if name not in table:
            lines[f"{name} was"] = lines[name]
        differs |= lines[name] != lines[f"{name} was"]
    return lines[differs]


def _lines(changed: pd.DataFrame, old: Codebook, sheet: Sheet) -> Iterator[Line]:
    for line in changed.to_dict("records"):
        edits = [
            _codes(line[name], old, sheet.codebook)
            for name in ("labels", "codes")
            if line[name] != line[f"{name} was"]
        ]
        if len(set(map(frozenset, edits))) > 1:
            raise ValueError(
                f"A line of {views.CODED} has the codes {line['codes']!r} but the labels "
                f"{line['labels']!r}. Make them agree, or change only one of the two."
            )
        status = label_key(line["status"]).replace("'", "").replace(" ", "_")
        verdict: Verdict = edits[0] if edits else []
        if not verdict and status not in ("coded", "", line["status was"]):
            verdict = status
        elif not edits:
            continue
        wave = sheet.state.find_wave(line["wave"]) if "wave" in line else None
        yield Line(line["text"], verdict, wave)


def _codes(cell: str, old: Codebook, new: Codebook) -> list[int]:
    """Labels may be as they were when the file was written, or as they are now."""
    known = {label_key(code.label): code.number for code in (*new, *old)}
    known = {str(number): number for number in known.values()} | known
    numbers = []
    for name in (
        [cell] if label_key(cell) in known else re.split(r"[;|\n]|(?<=\d)[, ]+(?=\d)", cell)
    ):
        if key := label_key(name):
            numbers.append(new.heir(known[key] if key in known else new.find(name).number))
    return [number for number in numbers if number is not None]
