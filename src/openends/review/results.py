"""The report's charts inside the app, and every file as a download."""

from __future__ import annotations

import io
import json
import tempfile
import zipfile
from pathlib import Path
from urllib.parse import quote

from flask import Blueprint, Response, abort, request

from openends.report import write_report
from openends.report.privacy import Privacy
from openends.report.summary import summarize_question, title_of
from openends.review.changes import change
from openends.review.context import question, seen, study, workspace
from openends.review.pages import page
from openends.survey import Study
from openends.survey.handover import FORMATS, Format, export
from openends.survey.tables.methods import methods

routes = Blueprint("results", __name__)

DOWNLOADS = {"report": Format("Report: one page, for a client", "report.html"), **FORMATS}


def view() -> str:
    now = seen()
    return page(
        "results.html",
        question=summarize_question(now, question()),
        method=methods(now, question()),
        groups=list(now.groups()),
        ratings=now.ratings(),
        wording=now.column_texts,
        wanted=now.preferences,
        privacy=Privacy.of(now),
        title=title_of(now),
        downloads=DOWNLOADS,
    )


@change(routes)
def prefer() -> str:
    study().prefer(**{request.form["name"]: json.loads(request.form["value"])})
    return "The report is updated"


@routes.post("/download/<kind>")
def download(kind: str) -> Response:
    """One file or, where a format has several, a zip archive."""
    chosen = DOWNLOADS.get(kind) or abort(404)
    if "mask" in request.form and not Privacy.of(seen()).masked:
        raise ValueError("Contact details are no longer hidden. Reload the page, and look again.")
    with tempfile.TemporaryDirectory(dir=workspace().scratch) as folder:
        paths = _write(seen(), chosen, Path(folder, chosen.file))
        if len(paths) == 1:
            name, content = paths[0].name, paths[0].read_bytes()
        else:
            name, content = f"{kind}.zip", _zipped(paths)
    name = quote(f"{Path(study().title).stem}-{name}")
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}
    return Response(content, headers=headers, mimetype="application/octet-stream")


def _write(current: Study, chosen: Format, path: Path) -> list[Path]:
    if chosen is DOWNLOADS["report"]:
        write_report(current, path)
        return [path]
    text, mask = "no-text" not in request.form, Privacy.of(current).masked
    return export(current, path, layout=chosen.layout, text=text, mask=mask)


def _zipped(paths: list[Path]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path in paths:
            archive.write(path, path.name)
    return content.getvalue()
