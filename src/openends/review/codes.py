"""The codebook: its forms, previews of what they would do, and its changes."""

from __future__ import annotations

import json

from flask import Blueprint, request

from openends.coding.codebook import Code
from openends.report.render import plural
from openends.review.changes import Done, change
from openends.review.context import conditions, lines, number, numbers, question, seen, study, text
from openends.review.pages import by_net, page

routes = Blueprint("codes", __name__)

PREVIEWED = 12


@routes.get("/codebook")
def codebook() -> str:
    now = seen()
    return page(
        "codebook.html",
        codebook=now.codebook(question()),
        nets=by_net(now.codebook(question())),
        counts=now.counts(question()),
        proposals=now.proposals(question()),
        where=conditions(),
    )


@routes.post("/preview/add")
def preview_add() -> str:
    preview = None
    if label := text("label"):
        preview = study().preview_code(question(), label, "", lines("examples"), PREVIEWED)
    return page("dialogs/add-preview.html", preview=preview)


@routes.post("/preview/split")
def preview_split() -> str:
    parts = study().preview_split(question(), number("code"), number("parts"), PREVIEWED)
    return page("dialogs/split-preview.html", parts=parts)


def _made(code: Code) -> Done:
    return Done(study().next_undo or "", {"code": code.number})


@change(routes)
def add() -> Done:
    return _made(study().add_code(question(), text("label"), "", lines("examples"), text("net")))


@change(routes)
def split() -> Done:
    labels = request.form.getlist("labels")
    return _made(study().split(question(), number("code"), number("parts"), labels)[0])


@change(routes)
def accept() -> Done:
    return _made(study().accept(question(), text("label")))


@change(routes)
def edit() -> str:
    """Only the details that the person altered are set, so another tab's work on the rest stays."""
    was = json.loads(request.form["was"])
    altered = {name: text(name) for name, old in was.items() if text(name) != old.strip()}
    return study().change(question(), number("code"), **altered)


@change(routes)
def rename_net() -> Done:
    old, new = text("old"), text("name")
    message = study().rename_net(question(), old, new)
    return Done(message, {"net": new} if request.args.get("net") == old else {})


@change(routes)
def group() -> str:
    if not (codes := numbers("codes")):
        raise ValueError("Tick at least one code.")
    return study().set_net(question(), codes, text("net"))


@change(routes)
def delete() -> str:
    return study().delete(question(), number("code"))


@change(routes)
def merge() -> str:
    return study().merge(question(), number("code"), *numbers("codes"), label=text("label") or None)


@change(routes)
def propose() -> str:
    study().propose(question())
    return f"Found {plural(len(study().proposals(question())), 'new theme')}"


@change(routes)
def dismiss() -> str:
    return study().dismiss(question(), text("label"))
