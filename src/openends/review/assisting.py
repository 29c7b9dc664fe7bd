"""Help from the analyst's own language model. What would be sent is shown first."""

from __future__ import annotations

import shutil
from dataclasses import replace

from flask import Blueprint, Response, request

from openends.assist import Assistant
from openends.assist.tray import BATCH, reply_path
from openends.review import uploads
from openends.review.changes import change
from openends.review.context import desk, number, question, study, text, workspace
from openends.review.jobs import Destination
from openends.review.pages import attachment, page

routes = Blueprint("assisting", __name__)


def _assistant() -> Assistant:
    budget, context = (request.form.get(name, type=int) for name in ("budget", "context"))
    steps = request.form.getlist("steps")
    return Assistant(text("model"), text("address") or None, steps, budget, context)


@routes.get("/dialog/assist")
def form() -> str:
    return page("dialogs/assist.html", last=desk().assistant)


@routes.post("/preview/assist")
def preview() -> str:
    if not text("model"):
        return page("previews/hint.html", hint="Name the model to see what would be sent to it.")
    return page("previews/sending.html", plan=study().plan_assist(_assistant(), question()))


@routes.post("/assist")
def assist() -> dict[str, int]:
    """The person agreed to the host and the number of answers that the preview showed."""
    host, most = request.form["host"], number("plan")
    return _run(replace(_assistant(), confirm=lambda now: now.host == host and now.answers <= most))


@routes.get("/dialog/replies")
def requests() -> str:
    waiting = desk().requests.get(question(), [])
    texts = {path.name: path.read_text("utf-8") for path in waiting if path.exists()}
    return page("dialogs/replies.html", texts=texts)


@routes.post("/batch")
def batch() -> Response:
    return attachment(BATCH, desk().requests[question()][0].with_name(BATCH).read_bytes())


@routes.post("/replies")
def replies() -> dict[str, int]:
    assistant, waiting = desk().assistant, desk().requests.get(question())
    if not (assistant and waiting) or assistant.address:
        raise ValueError("No request is waiting for a reply any more.")
    for path in waiting:
        if reply := text(path.name):
            reply_path(path).write_text(reply, "utf-8")
    if output := uploads.received("batch"):
        shutil.move(output, waiting[0].with_name(f"{output.parent.name}.jsonl"))
    return _run(assistant)


@change(routes)
def withdraw() -> str:
    return study().withdraw(question(), "model")


def _run(assistant: Assistant) -> dict[str, int]:
    opened, asked = desk(), question()
    opened.assistant = assistant

    def work() -> Destination:
        outcome = opened.study.assist(assistant, asked)
        opened.requests[asked] = outcome.waiting
        message = " ".join(f"{sentence}." for sentence in outcome.done)
        return Destination(opened.address, message, "replies" if outcome.waiting else "")

    return workspace().start("Asking the language model", work)
