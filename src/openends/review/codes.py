"""The codebook: how it is drawn, and the changes to it that move no answer unseen."""

from __future__ import annotations

import json

from flask import Blueprint, request

from openends.review.changes import Done, change, last_step
from openends.review.context import number, numbers, question, seen, study, text
from openends.review.pages import by_net, page
from openends.wording import plural

routes = Blueprint("codes", __name__)


@routes.get("/codebook")
def codebook() -> str:
    now = seen()
    return page(
        "codebook.html",
        codebook=now.codebook(question()),
        nets=by_net(now.codebook(question())),
        counts=now.counts(question()),
        proposals=now.proposals(question()),
    )


@change(routes)
def edit() -> str:
    """Only the details that the person altered are set, so another tab's work on the rest stays."""
    was = json.loads(request.form["was"])
    altered = {name: text(name) for name, old in was.items() if text(name) != old.strip()}
    done = study().change(question(), number("code"), **altered, was={n: was[n] for n in altered})
    return f"{done}. {study().recode(question())}" if "recode" in request.form else done


@change(routes)
def rename_net() -> Done:
    old, new = text("old"), text("name")
    message = study().rename_net(question(), old, new, merge="merge" in request.form)
    return Done(message, {"net": new} if request.args.get("net") == old else {})


def _ticked() -> list[int]:
    if not (codes := numbers("codes")):
        raise ValueError("Tick at least one code.")
    return codes


@change(routes)
def group() -> str:
    return study().set_net(question(), _ticked(), text("net"))


@change(routes)
def delete() -> str:
    return study().delete(question(), number("code"))


@change(routes)
def merge() -> str:
    return study().merge(question(), number("code"), *_ticked(), label=text("label") or None)


@change(routes)
def propose() -> str:
    study().propose(question())
    return f"Found {plural(len(study().proposals(question())), 'new theme')}"


@change(routes)
def dismiss() -> str:
    return study().dismiss(question(), text("label"))


@change(routes)
def move_spelling() -> str:
    spelling = request.form["spelling"]
    if text("to") != "own":
        return study().move_spelling(question(), spelling, request.form.get("to", type=int))
    study().add_name(question(), spelling)
    return last_step()
