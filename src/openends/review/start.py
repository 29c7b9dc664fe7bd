"""The start page: from an uploaded export to a new study, or on to one that there is."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import asdict
from itertools import chain, count
from pathlib import Path
from typing import Any

from flask import Blueprint, abort, request

from openends.errors import Fixable
from openends.report import write_report
from openends.review import uploads
from openends.review.context import text, workspace
from openends.review.jobs import Destination, Job
from openends.review.pages import page
from openends.review.problems import Problem
from openends.survey import Study
from openends.survey.intake.columns import id_column, weight_columns
from openends.survey.intake.exports import Export, read_export
from openends.survey.intake.questions import left_out, open_questions
from openends.survey.intake.samples import sample

routes = Blueprint("start", __name__)


@routes.get("/")
def start_page() -> str:
    running = [number for number, job in enumerate(workspace().jobs) if job.running]
    return page("start/start.html", studies=workspace().studies(), running=running)


@routes.post("/open")
def open_study() -> dict[str, Destination]:
    for folder in workspace().studies():
        if str(folder) == request.form["study"]:
            return {"outcome": Destination(workspace().open(folder).address)}
    raise ValueError("That study is gone. Reload the page.")


@routes.post("/upload")
def upload() -> dict[str, str]:
    return {"upload": uploads.required("export").parent.name}


def reading() -> dict[str, Any]:
    """How the form says that its upload is to be read."""
    return {
        "sheet": request.form.get("sheet"),
        "header": request.form.get("header", type=int),
        "encoding": text("encoding") or None,
    }


def form_about(template: str, ask: Callable[[Export], dict[str, Any]]) -> str:
    """The form about an upload or, if it must be read in another way, one that asks only how."""
    path, sheets = uploads.earlier(), request.form.getlist("sheets")
    try:
        export = read_export(path, **reading())
        return page(
            template, path=path, export=export, sheets=sheets or export.sheets, **ask(export)
        )
    except ValueError as error:
        if isinstance(error, Fixable) and error.setting == "sheet":
            sheets = sheets or list(error.choices)
        elif "again" not in request.form and not isinstance(error, Fixable):
            raise
        return page("start/unread.html", path=path, sheets=sheets, problem=Problem.of(error))


@routes.post("/choose")
def choose() -> str:
    return form_about("start/choose.html", _choices)


def _choices(export: Export) -> dict[str, Any]:
    """What the form that asks which questions to code offers."""
    try:
        found = open_questions(export)
    except ValueError:
        if export.table.empty:
            raise
        found = []
    taken = {column for question in found for column in question.columns}
    rest = [column for column in export.table if column not in taken]
    others = open_questions(export, rest) if rest else []
    filled = export.table != ""
    return {
        "found": found,
        "others": others,
        "answers": {q: filled[list(q.columns)].any(axis=1).sum() for q in found + others},
        "samples": {q: sample(export.table, q.columns, 3) for q in found + others},
        "reasons": left_out(export, found),
        "id": id_column(export),
        "weights": weight_columns(export),
        "folder": _new_folder(workspace().home, uploads.earlier()),
    }


@routes.post("/code")
def code() -> dict[str, int]:
    form, space, path = request.form, workspace(), uploads.earlier()
    if not (columns := form.getlist("columns")):
        raise Fixable("Tick at least one question.", "columns")
    if not os.access(space.home, os.W_OK):
        raise OSError(f"No study can be saved in {space.home}. Start openends in another folder.")
    codebooks = {name: file for name in columns if (file := uploads.received(f"codebook:{name}"))}
    n_codes: Any = form.get("n_codes", type=int)
    if n_codes and codebooks:
        n_codes = {name: n_codes for name in columns if name not in codebooks}
    options: dict[str, Any] = reading() | {
        "columns": columns,
        "id": form.get("id") or None,
        "weight": form.get("weight") or None,
        "wave": text("wave") or None,
        "n_codes": n_codes,
        "encoder": form.get("encoder") or None,
        "all_rows": "all_rows" in form,
        "kind": form.get("kind") or None,
        "share": "share" in form,
        "codebook": codebooks or None,
        "coded": uploads.received("coded"),
    }

    def create() -> Destination:
        """It is made aside, so that a run that fails or is stopped leaves no folder."""
        with tempfile.TemporaryDirectory(dir=space.scratch, ignore_cleanup_errors=True) as aside:
            study = Study.create(path, draft := Path(aside, "study"), **options)
            study.write_views(write_report)
            # A copy, since Windows moves no file that is open.
            folder = shutil.copytree(draft, _new_folder(space.home, path))
        return Destination(space.open(folder).address, " ".join(study.notes))

    return space.start("Coding the answers", create)


def _new_folder(home: Path, export: Path) -> Path:
    names = (f"{export.stem}{n}-coded" for n in chain([""], (f"-{n}" for n in count(2))))
    return next(path for name in names if not (path := home / name).exists())


@routes.get("/job/<int:number>")
def job(number: int) -> dict[str, Any]:
    return asdict(_job(number))


@routes.post("/job/<int:number>/stop")
def stop(number: int) -> dict[str, Any]:
    _job(number).stop()
    return {}


def _job(number: int) -> Job:
    jobs = workspace().jobs
    return jobs[number] if number < len(jobs) else abort(404)
