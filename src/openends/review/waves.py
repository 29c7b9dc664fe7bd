"""Adding a wave, and looking after those that there are."""

from __future__ import annotations

import json
from typing import Any

from flask import Blueprint, request

from openends.review import uploads
from openends.review.changes import change, noted
from openends.review.context import desk, seen, study, text, workspace
from openends.review.jobs import Destination
from openends.review.pages import page
from openends.review.start import form_about, reading
from openends.survey.intake.columns import weight_columns
from openends.survey.intake.exports import Export
from openends.survey.intake.questions import grouped

routes = Blueprint("waves", __name__)


@routes.get("/wave")
def wave_page() -> str:
    return page("start/wave.html", study=seen())


@routes.post("/match")
def match() -> str:
    return form_about("start/match.html", _matching)


def _matching(export: Export) -> dict[str, Any]:
    now = seen()
    found = now.match_wave(export)
    known = {*found.names.values(), *(box for q in now.questions for box in q.columns)}
    return {
        "study": now,
        "match": found,
        "offered": {question.name: question.text for question in grouped(export)},
        "weights": weight_columns(export),
        "lacking": [name for name in now.columns if name not in known | {found.lacks_weight}],
        "new": {
            n: export.questions[n] for n, ours in found.names.items() if ours not in now.columns
        },
    }


@routes.post("/add-wave")
def add_wave() -> dict[str, int]:
    """A menu that was left alone leaves its column to the matching."""
    form, opened, path, name = request.form, desk(), uploads.earlier(), text("wave") or None
    placed = {n.removeprefix("columns:"): v for n, v in form.items() if n.startswith("columns:")}
    options: dict[str, Any] = reading() | {
        "columns": {ours: json.loads(value) for ours, value in placed.items() if value},
        "id": form.get("id") or None,
        "encoder": form.get("encoder") or None,
        "weight": json.loads(form["weight"] or "null"),
        **{flag: flag in form for flag in ("new_rows", "all_rows", "replace")},
    }

    def add() -> Destination:
        message = opened.study.add_wave(path, name, **options)
        return Destination(opened.address, noted(opened.study, message))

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


@change(routes)
def set_weight() -> str:
    return study().set_weight(request.form["weight"] or None, request.form.get("wave"))
