"""Blind double coding: a sheet for each coder, how well they agree, and settling the rest."""

from __future__ import annotations

import json
import tempfile
from pathlib import Path

from flask import Blueprint, Response, request

from openends.review import uploads
from openends.review.changes import change
from openends.review.context import number, question, seen, study, text, workspace
from openends.review.pages import attachment, page
from openends.survey.intake.code_cells import cell_codes

routes = Blueprint("settling", __name__)


@routes.post("/sample")
def sample() -> Response:
    with tempfile.TemporaryDirectory(dir=workspace().scratch) as folder:
        path = Path(folder, "sample.xlsx")
        seen().draw_sample(path, question(), number("size"), seed=number("seed"))
        return attachment(path.name, path.read_bytes())


def _sheets() -> list[Path]:
    return [path for name in request.files for path in uploads.several(name)]


@routes.post("/preview/agreement")
def agreement() -> str:
    if not (sheets := _sheets()):
        return page("previews/hint.html", hint="Choose the sheets to see how well they agree.")
    found = seen().agreement(sheets, question())
    return page("previews/agreement.html", agreement=found, codebook=seen().codebook(question()))


@change(routes)
def settle() -> str:
    """Codes that were typed for an answer go before the choice of one coder's."""
    codebook = study().codebook(question())
    settled = {
        row: cell_codes(typed, codebook) if typed else json.loads(request.form[f"settled:{row}"])
        for row in map(int, request.form.getlist("row"))
        if (typed := text(f"typed:{row}")) or f"settled:{row}" in request.form
    }
    return study().settle(_sheets(), settled, question())
