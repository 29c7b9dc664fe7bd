"""Adding a wave, and looking after those that there are."""

from __future__ import annotations

from flask import Blueprint, request

from openends.review import uploads
from openends.review.changes import change
from openends.review.context import desk, seen, study, text, workspace
from openends.review.jobs import Outcome
from openends.review.pages import page
from openends.review.start import form_about, reading
from openends.survey.intake.exports import Export

routes = Blueprint("waves", __name__)


@routes.get("/wave")
def wave_page() -> str:
    return page("start/wave.html", study=seen())


@routes.post("/match")
def match() -> str:
    def ask(export: Export) -> dict[str, object]:
        return {"study": seen()}

    return form_about("start/match.html", ask)


@routes.post("/add-wave")
def add_wave() -> dict[str, int]:
    opened, path, name = desk(), uploads.earlier(), text("wave") or None
    options = reading() | {"new_rows": "new_rows" in request.form}

    def add() -> Outcome:
        message = opened.study.add_wave(path, name, **options)
        return Outcome(opened.address, " ".join([f"{message}.", *opened.study.notes]))

    return workspace().start("Adding the wave", add)


@change(routes)
def rename_wave() -> str:
    return study().rename_wave(text("wave"), text("name"))


@change(routes)
def close_wave() -> str:
    return study().close_wave(text("wave"))


@change(routes)
def reopen_wave() -> str:
    return study().reopen_wave(text("wave"))
