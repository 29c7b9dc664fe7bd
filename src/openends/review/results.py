"""The report's charts inside the app, and every file as a download."""

from __future__ import annotations

import io
import json
import tempfile
import zipfile
from pathlib import Path

from flask import Blueprint, Response, abort, request

from openends.report import write_report
from openends.review import uploads
from openends.review.changes import change
from openends.review.context import question, seen, study, workspace
from openends.review.pages import attachment, page
from openends.survey.handover import FORMATS, Format
from openends.survey.store.records import Conflict
from openends.survey.summary import summarize_question, title_of

routes = Blueprint("results", __name__)

DOWNLOADS = {"report": Format("Report: one page, for a client", "report.html"), **FORMATS}
ZIPPED = {"spss"}
"""These formats are several files."""


def view() -> str:
    now = seen()
    return page(
        "results.html",
        study=now,
        question=summarize_question(now.snapshot(), question()),
        precision=now.precision(question()),
        title=title_of(now.snapshot()),
        downloads={kind: (DOWNLOADS[kind].title, _name(kind).suffix) for kind in DOWNLOADS},
    )


@routes.post("/preview/precision")
def precision() -> str:
    margin = request.form.get("margin", 5.0, float)
    return page("previews/precision.html", precision=seen().precision(question(), margin))


@change(routes)
def prefer() -> str:
    study().prefer(**{request.form["name"]: json.loads(request.form["value"])})
    return "The report is updated"


@routes.post("/download/<kind>")
def download(kind: str) -> Response:
    """The form is the one above the results, as the person saw it."""
    chosen, now = DOWNLOADS.get(kind) or abort(404), seen()
    if "mask" in request.form and not now.snapshot().masked:
        raise Conflict("Contact details are no longer hidden. Reload the page, and look again.")
    with tempfile.TemporaryDirectory(dir=workspace().scratch) as folder:
        path = Path(folder, chosen.file)
        if kind == "report":
            write_report(now, path)
        else:
            template = uploads.received("template") if kind == "deck" else None
            text = "no-text" not in request.form
            now.export(path, layout=chosen.layout, text=text, template=template)
        content = _zipped(path.parent) if kind in ZIPPED else path.read_bytes()
    return attachment(str(_name(kind)), content)


def _name(kind: str) -> Path:
    return Path(f"{kind}.zip" if kind in ZIPPED else DOWNLOADS[kind].file)


def _zipped(folder: Path) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path in sorted(folder.iterdir()):
            archive.write(path, path.name)
    return content.getvalue()
