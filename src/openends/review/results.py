"""The report's charts inside the app, and every file as a download."""

from __future__ import annotations

import io
import tempfile
import zipfile
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from flask import Blueprint, Response, abort, request

from openends.report import write_report
from openends.report.privacy import Privacy
from openends.report.summary import summarize_question, title_of
from openends.review.context import question, study, workspace
from openends.review.pages import page
from openends.survey.handover import FORMATS, Format, export
from openends.survey.tables.methods import methods

if TYPE_CHECKING:
    from openends.survey import Study

routes = Blueprint("results", __name__)

DOWNLOADS = {"report": Format("Report: one page, for a client", "report.html"), **FORMATS}


def results_view() -> str:
    now = study().frozen()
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


@routes.get("/download/<kind>")
def download(kind: str) -> Response:
    """One file or, where a format has several, a zip archive."""
    chosen = DOWNLOADS.get(kind) or abort(404)
    with tempfile.TemporaryDirectory(dir=workspace().scratch) as folder:
        paths = _write(study(), chosen, Path(folder, chosen.file))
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
    text, mask = "no-text" not in request.args, "mask" in request.args
    return export(current, path, layout=chosen.layout, text=text, mask=mask)


def _zipped(paths: list[Path]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path in paths:
            archive.write(path, path.name)
    return content.getvalue()
