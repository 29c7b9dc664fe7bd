"""Codes an export into a folder: anew if that loses nothing, and otherwise around people's work."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path

from openends.errors import Fixable
from openends.files import atomic
from openends.survey.intake import repeats
from openends.survey.store.database import Database
from openends.survey.store.migration import open_store
from openends.survey.store.records import Occupied
from openends.survey.store.state import State, Wave
from openends.survey.store.store import Edit, Store
from openends.survey.study import creation, edited_files, finishing, recoding, views, waves
from openends.survey.study.creation import Brief
from openends.survey.study.models import CACHE, Models
from openends.survey.study.waves import Arrival

FILE = "study.db"
LEFT_OVER = re.compile(rf"{re.escape(CACHE)}.*|\.[0-9a-f]{{8}}\.tmp.*|\.DS_Store")
"""What an interrupted run, or a file manager, leaves in a folder."""
SETTINGS = {"n_codes": "number of codes", "share": "sharing of the codebook"}


def run(brief: Brief, arrival: Arrival, folder: Path | None, models: Models, person: str) -> Store:
    """`arrival` is the export with only what the user said about it, for a study that has work."""
    if folder is None:
        (store := Store(Database())).start(creation.create(brief, models), person)
        return store
    if not (path := folder / FILE).exists():
        with new_folder(folder):
            change = creation.create(brief, models)
            if path.exists():
                raise FileExistsError(f"Another run has made {path} meanwhile. Use that study.")
            with atomic(path) as draft:
                Store(Database.create(draft)).start(change, person)
        return open_store(path)
    snapshot = (store := open_store(path)).read()
    given = {views.CODEBOOK: brief.codebook, views.CODED: brief.coded}
    passed_back = [name for name in given if _is_file(given[name], folder / name)]
    if views.edited(store).keys() - passed_back:
        views.refuse_edited(store)
    is_repeated = brief.coded_digest() in snapshot.state.sheets
    if passed_back or store.next_step(redo=False) or (snapshot.log.verdicts and not is_repeated):
        _update(brief, arrival, store, models, person, passed_back)
    else:
        store.start(creation.create(brief, models), person, snapshot.revision)
    return store


@contextmanager
def new_folder(folder: Path) -> Iterator[None]:
    """Make a folder for a study, or take an empty one. If the block fails, it goes again."""
    name, existed = views.shortened(folder), folder.exists()
    if existed and not folder.is_dir():
        raise Occupied(f"{name} is a file. Name a folder.", "folder")
    if existed and not all(LEFT_OVER.fullmatch(entry.name) for entry in folder.iterdir()):
        problem = f"{name} holds other files, so it was left alone. Name a new or empty folder."
        raise Occupied(problem, "folder")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        problem = f"{name} could not be made ({error.strerror}). Name another folder."
        raise Fixable(problem, "folder") from error
    try:
        yield
    except BaseException:
        if not existed:
            with suppress(OSError):
                folder.rmdir()  # Fails, as it should, if there are vectors to resume from.
        raise


def _update(
    brief: Brief,
    arrival: Arrival,
    store: Store,
    models: Models,
    person: str,
    passed_back: list[str],
) -> None:
    """Bring a study that holds a person's work up to date with the brief."""

    def make(edit: Edit) -> None:
        notes = store.apply_slow(lambda now: finishing.finished(now, edit(now)), person).notes
        brief.notes.extend(notes)

    state, folder = store.read().state, views.shortened(views.folder_of(store))
    kept = f"{folder} holds a person's work, so it was left alone"
    _check_options(brief, state, kept, views.CODEBOOK in passed_back)
    same = _same_wave(brief.wave, arrival, state, kept)
    if views.edited(store):
        change = edited_files.take_in(store, models, person)
        brief.notes.extend([f"{change.summary}.", *change.notes])
    if same is None:
        make(lambda now: waves.add(now, models, arrival))
    elif arrival.name:
        make(lambda now: waves.rename(now, same.name, brief.wave.name))
    is_new = views.CODED not in passed_back and brief.coded_digest() not in state.sheets
    if (sheet := brief.coded) and is_new:
        make(lambda now: edited_files.load_coded(now, sheet, now.some(None), overrule=False))
    snapshot = store.read()
    if stale := [i for i in snapshot.some(None) if recoding.is_stale(snapshot, i)]:
        make(lambda now: recoding.recode(now, models, stale))
    brief.notes.append("The study's codebooks and decisions were kept.")


def _is_file(given: object, path: Path) -> bool:
    return isinstance(given, str | PathLike) and path.exists() and path.samefile(given)


def _check_options(brief: Brief, state: State, kept: str, passed_back: bool) -> None:
    """Refuse what would undo people's work."""
    for name, value in brief.options().items():
        if state.options.get(name) != value and not (name == "codebook" and passed_back):
            hint = "load it into the study, or " * (name == "codebook")
            problem = f"{kept}. For a new {SETTINGS.get(name, name)}, {hint}name another folder."
            raise Occupied(problem, "folder")
    if not {q.name for q in brief.questions} <= {q.name for q in state.questions}:
        raise Occupied(f"{kept}. For other questions, name another folder.", "folder")


def _same_wave(wave: Wave, arrival: Arrival, state: State, kept: str) -> Wave | None:
    """The study's wave that the export is, or None if it is to replace the last one."""
    for old in state.waves:
        same_id = not arrival.id or wave.id == old.id
        same_weight = arrival.weight is None or wave.weight == old.weight
        if old.table == wave.table and same_id and same_weight:
            return old
    by_old_id = replace(arrival, id=None) if state.waves[-1].id in arrival.export.table else arrival
    export, found = waves.match(state, by_old_id).settled(arrival.export)
    boxes = [box for own in found.questions.values() for box in own]
    if (
        repeats.overlap(export, boxes, found.id, waves.earlier(state.waves[-1])).share
        < repeats.SAME
    ):
        raise Occupied(
            f"{kept}. Name another folder, or add {wave.file or 'the export'} to it as a wave.",
            "add_wave",
        )
    return None
