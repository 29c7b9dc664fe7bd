"""How the study is set up: its waves, and work that was done elsewhere."""

from __future__ import annotations

from flask import Blueprint, request

from openends.review import uploads
from openends.review.changes import change
from openends.review.context import desk, question, seen, study, workspace
from openends.review.jobs import Outcome
from openends.review.pages import page

routes = Blueprint("setup", __name__)


def view() -> str:
    return page("setup.html", study=seen(), asked=seen().question(question()))


def _scope() -> str | None:
    """This question or, if the form says so, all that the file names."""
    return None if "everywhere" in request.form else question()


@change(routes)
def load_codebook() -> str:
    return study().set_codebook(_scope(), uploads.required("file"))


@change(routes)
def load_coded() -> str:
    message = study().load_coded(_scope(), uploads.required("file"))
    return " ".join([f"{message}.", *study().notes])


@routes.post("/load-edits")
def load_edits() -> dict[str, int]:
    opened = desk()
    return workspace().start(
        "Taking the edits in", lambda: Outcome(opened.address, opened.study.load_edits())
    )
