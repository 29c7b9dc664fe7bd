"""From an uploaded export to a new study, or to a new wave of the open one."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Any

from flask import Blueprint, request
from werkzeug.datastructures import FileStorage

from openends.review.context import study, workspace
from openends.review.pages import page
from openends.survey import Study
from openends.survey.intake.columns import id_column, sample, weight_columns
from openends.survey.intake.exports import read_export
from openends.survey.intake.questions import open_questions

routes = Blueprint("start", __name__)

UPLOAD_LIMIT = 500 * 10**6
TOO_LARGE = (
    f"The file is past the limit of {UPLOAD_LIMIT // 10**6} MB for uploads. "
    "Code it with `openends code FILE`, then review the folder that it writes."
)


def start_page(wave: bool = False) -> str:
    space = workspace()
    return page(
        "start.html",
        wave=wave,
        running=space.job.running,
        studies=[] if wave else _studies(),
        limit=UPLOAD_LIMIT,
        too_large=TOO_LARGE,
    )


@routes.get("/wave")
def wave_page() -> str:
    return start_page(wave=workspace().learner is not None)


@routes.post("/upload")
def upload() -> dict[str, str]:
    return {"upload": _keep(request.files["export"]).parent.name}


@routes.get("/choose")
def choose() -> str:
    """The form that asks which questions to code."""
    path = _uploaded(request.args["upload"])
    export = read_export(path, sheet=request.args.get("sheet"))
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
    return page(
        "choose.html",
        path=path,
        export=export,
        found=found,
        others=others,
        answers={q: filled[list(q.columns)].any(axis=1).sum() for q in found + others},
        samples={q: sample(export.table, q.columns, 3) for q in found + others},
        id=id_column(export),
        weights=weight_columns(export),
        folder=_new_folder(path),
    )


@routes.get("/name-wave")
def name_wave() -> str:
    path = _uploaded(request.args["upload"])
    export = read_export(path, sheet=request.args.get("sheet"))
    return page("name-wave.html", path=path, export=export, study=study())


@routes.post("/code")
def code() -> dict[str, str]:
    form = request.form
    path = _uploaded(form["upload"])
    if not form.getlist("columns"):
        raise ValueError("Tick at least one question.")
    codebook = request.files.get("codebook")
    options: dict[str, Any] = {
        "columns": form.getlist("columns"),
        "sheet": form.get("sheet"),
        "id": form.get("id") or None,
        "weight": form.get("weight") or None,
        "n_codes": form.get("codes", type=int),
        "codebook": _keep(codebook) if codebook else None,
    }
    folder = _new_folder(path)
    _start_afresh(partial(Study.create, path, folder, **options))
    return {}


@routes.post("/open")
def open_study() -> dict[str, str]:
    for folder in _studies():
        if folder.name == request.form["study"]:
            _start_afresh(partial(Study, folder))
            return {}
    raise ValueError("That study is gone. Reload the page.")


@routes.post("/add-wave")
def add_wave() -> dict[str, str]:
    current, path, name = study(), _uploaded(request.form["upload"]), request.form["name"]
    new_rows, sheet = "new_rows" in request.form, request.form.get("sheet")

    def add() -> Study:
        current.check_views()
        current.add_wave(path, name.strip() or None, new_rows=new_rows, sheet=sheet)
        return current

    workspace().start(add)
    return {}


@routes.get("/job")
def job() -> dict[str, Any]:
    return asdict(workspace().job)


def _start_afresh(work: Callable[[], Study]) -> None:
    """A server keeps one study, so that no open tab can send its changes to another."""
    if workspace().learner is not None:
        raise ValueError("A study is open already. Reload the page to see it.")
    workspace().start(work)


def _studies() -> list[Path]:
    return sorted(path.parent for path in workspace().home.glob("*/study.db"))


def _new_folder(export: Path) -> Path:
    names = (f"{export.stem}{n}-coded" for n in chain([""], (f"-{n}" for n in count(2))))
    return next(path for name in names if not (path := workspace().home / name).exists())


def _keep(file: FileStorage) -> Path:
    """Save an upload under its own name, which becomes the study's, in a folder of its own."""
    name = Path(file.filename or "").name.lstrip(".") or "export"
    path = Path(tempfile.mkdtemp(prefix="upload-", dir=workspace().scratch), name)
    file.save(path)
    return path


def _uploaded(key: str) -> Path:
    for path in workspace().scratch.glob("upload-*/*"):
        if path.parent.name == key:
            return path
    raise ValueError("The upload is gone. Reload the page and drop the file again.")
