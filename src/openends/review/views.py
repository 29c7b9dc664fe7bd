"""The study page, and the views that fill it."""

from __future__ import annotations

from flask import Blueprint, request

from openends.errors import Fixable
from openends.review import answers, results, setup
from openends.review.context import desk, question, seen, study
from openends.review.pages import by_net, page

routes = Blueprint("views", __name__)


@routes.get("/")
def study_page() -> str:
    """Edits made by hand in the study's CSV files must be taken in first, or they clash."""
    try:
        study().check_views()
    except Fixable as error:
        return page("start/edited.html", study=study(), problem=error)
    return page("study.html", study=seen())


@routes.get("/view")
def view() -> str:
    desk().learner.attend(question())
    match request.args.get("view"):
        case "results":
            return results.view()
        case "setup":
            return setup.view()
        case "history":
            return page("history.html", steps=study().history())
        case "queue" | "sample":
            return answers.queue_view()
    return answers.list_view()


@routes.get("/dialog/<name>")
def dialog(name: str) -> str:
    now = seen()
    codebook = now.codebook(question())
    return page(
        f"dialogs/{name}.html",
        study=now,
        asked=now.question(question()),
        codebook=codebook,
        nets=[net for net in by_net(codebook) if net],
        counts=now.counts(question()),
        code=codebook.find(int(request.args["subject"])) if "subject" in request.args else None,
    )


@routes.get("/accuracy")
def accuracy() -> str:
    now = seen()
    return page(
        "accuracy.html",
        accuracy=now.accuracy(question()),
        counts=now.counts(question()),
        precision=now.precision(question()),
    )
