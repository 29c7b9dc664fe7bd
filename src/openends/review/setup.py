"""How the study is set up: who decides, and work that was done elsewhere."""

from __future__ import annotations

from flask import Blueprint, request

from openends.review import uploads
from openends.review.changes import change, noted
from openends.review.context import desk, question, seen, study, text, workspace
from openends.review.jobs import Destination
from openends.review.pages import page

routes = Blueprint("setup", __name__)


def view() -> str:
    now, waiting = seen(), desk().requests.get(question())
    return page("setup.html", study=now, asked=now.question(question()), waiting=waiting)


def _scope() -> str | None:
    """This question or, if the form says so, all that the file names."""
    return None if "everywhere" in request.form else question()


@change(routes)
def load_codebook() -> str:
    return noted(study(), study().set_codebook(_scope(), uploads.required("file")))


@change(routes)
def load_coded() -> str:
    return noted(study(), study().load_coded(_scope(), uploads.required("file")))


@change(routes)
def kind() -> str:
    return noted(study(), study().set_kind(question(), text("kind")))


@change(routes)
def code_back() -> str:
    return noted(study(), study().code_back(question(), request.form["closed"] or None))


@change(routes)
def recode() -> str:
    return study().recode(question())


@change(routes)
def person() -> str:
    study().person = text("name")
    return f"Deciding as {study().person}"


@routes.post("/load-edits")
def load_edits() -> dict[str, int]:
    opened = desk()
    return workspace().start(
        "Taking the edits in",
        lambda: Destination(opened.address, noted(opened.study, opened.study.load_edits())),
    )
