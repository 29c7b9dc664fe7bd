"""Codes an export into a folder: anew if that loses nothing, and otherwise around people's work."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path

from openends.files import atomic
from openends.survey.store import database
from openends.survey.store.state import State, Wave
from openends.survey.store.store import Store
from openends.survey.study import creation, learning, loading, views, waves
from openends.survey.study.creation import Request
from openends.survey.study.models import CACHE, Models
from openends.survey.study.waves import Arrival

FILE = "study.db"
LEFT_OVER = re.compile(rf"{re.escape(CACHE)}.*|\.[0-9a-f]{{8}}\.tmp.*|\.DS_Store")
"""What an interrupted run, or a file manager, leaves in a folder."""
OPTIONS = {"n_codes": "--codes", "share": "--one-codebook"}


def run(request: Request, arrival: Arrival, store: Store, models: Models) -> None:
    """`arrival` is the export with only what the user said about it, for a study that has work."""
    if not store.path.exists():
        _first_run(request, store.path, models)
        return
    snapshot, edited = store.read(), views.edited(store.path)
    given = {views.CODEBOOK: request.codebook, views.CODED: request.coded}
    passed_back = [name for name in given if _is_file(given[name], store.path.with_name(name))]
    if edited.keys() - passed_back:
        views.refuse_edited(store.path)
    if passed_back or store.next_summary(redo=False) or (any(snapshot.log) and not request.coded):
        _update(request, arrival, store, models, passed_back)
    else:
        store.start(creation.create(request, models), snapshot.revision)


def _update(
    request: Request, arrival: Arrival, store: Store, models: Models, passed_back: list[str]
) -> None:
    """Bring a study that holds a person's work up to date with the request."""
    snapshot, folder = store.read(), views.folder_of(store.path)
    kept = f"{folder} holds a person's work, so it was left alone"
    _check_options(request, snapshot.state, kept, views.CODEBOOK in passed_back)
    same = _same_wave(request.wave, arrival, snapshot.state, kept)
    if views.edited(store.path):
        request.notes.append(f"{loading.take_in(store, models)}.")
    if same is None:
        store.apply_slow(lambda now: waves.add(now, models, arrival))
    elif arrival.name and same.name != request.wave.name:
        store.apply(lambda now: waves.rename(now, same.name, request.wave.name))
    is_new = views.CODED not in passed_back and request.coded_digest() != snapshot.state.coded
    if (sheet := request.coded) and is_new:
        store.apply_slow(
            lambda now: loading.load_coded(now, sheet, request.notes, now.some(None), False)
        )
    snapshot = store.read()
    if stale := [i for i in snapshot.some(None) if learning.is_stale(snapshot, i)]:
        store.apply_slow(lambda snapshot: learning.recode(snapshot, models, stale))
    request.notes.append("The study's codebooks and decisions were kept.")


def _first_run(request: Request, path: Path, models: Models) -> None:
    folder, existed = views.folder_of(path), path.parent.exists()
    if existed and not folder.is_dir():
        raise FileExistsError(f"{folder} is a file. Name a folder with --out.")
    if existed and not all(LEFT_OVER.fullmatch(entry.name) for entry in folder.iterdir()):
        raise FileExistsError(
            f"{folder} holds other files and no study, so it was left alone. "
            "Name a new or empty folder with --out."
        )
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        reason = f"{folder} could not be made ({error.strerror})"
        raise OSError(f"{reason}. Name another folder with --out.") from error
    try:
        change = creation.create(request, models)
        if path.exists():
            raise FileExistsError(f"Another run has made {path} meanwhile. Use it, or run again.")
        with atomic(path) as draft:
            database.create(draft)
            Store(draft).start(change, 0)
    except BaseException:
        if not existed:
            with suppress(OSError):
                folder.rmdir()  # Fails, as it should, if there are vectors to resume from.
        raise


def _is_file(given: object, path: Path) -> bool:
    return isinstance(given, str | PathLike) and path.exists() and path.samefile(given)


def _check_options(request: Request, state: State, kept: str, passed_back: bool) -> None:
    """Refuse what would undo people's work."""
    for name, value in request.options().items():
        if state.options.get(name) != value and not (name == "codebook" and passed_back):
            hint = ", or change its codebook with openends edit load" * (name == "codebook")
            option = OPTIONS.get(name, f"--{name}")
            raise FileExistsError(f"{kept}. For a new {option}, name another --out{hint}.")
    if not {q.name for q in request.questions} <= {q.name for q in state.questions}:
        raise FileExistsError(f"{kept}. For other questions, name another --out.")


def _same_wave(wave: Wave, arrival: Arrival, state: State, kept: str) -> Wave | None:
    """The study's wave that the export is, or None if it is to replace the last one."""
    for old in state.waves:
        same_id = not arrival.id or wave.id == old.id
        same_weight = arrival.weight is None or wave.weight == old.weight
        if old.table == wave.table and same_id and same_weight:
            return old
    by_old_id = replace(arrival, id=None) if state.waves[-1].id in arrival.export.table else arrival
    if waves.overlap(state, len(state.waves) - 1, waves.aligned(state, by_old_id))[1] < waves.SAME:
        raise FileExistsError(
            f"{kept}. Add {wave.file or 'the export'} to it with openends wave, "
            "or name another --out."
        )
    return None
