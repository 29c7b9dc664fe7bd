"""Changes that move answers. The page shows the plan of each, and then applies that very plan."""

from __future__ import annotations

import json
import secrets

from flask import Blueprint, request

from openends.review.changes import Done, change, last_step
from openends.review.context import desk, lines, number, numbers, question, study, text
from openends.review.pages import page
from openends.survey import Study
from openends.survey.store.records import Conflict
from openends.survey.study.plans import Plan

routes = Blueprint("previews", __name__)

PREVIEWED = 12


def _ready() -> Study:
    return desk().learner.caught_up(question())


def _shown(plan: Plan, template: str = "taken") -> str:
    key = secrets.token_hex(8)
    desk().plans.append((key, plan))
    return page(f"previews/{template}.html", plan=plan, key=key)


@routes.post("/preview/add")
def add() -> str:
    if not (label := text("label")):
        return page("previews/hint.html", hint="Type a label to see which answers it would take.")
    details = text("description"), lines("examples")
    return _shown(
        _ready().plan_code(question(), label, *details, answers=numbers("answer"), limit=PREVIEWED)
    )


@routes.post("/preview/proposal")
def proposal() -> str:
    return _shown(_ready().plan_proposal(question(), text("label"), limit=PREVIEWED))


@routes.post("/preview/split")
def split() -> str:
    plan = _ready().plan_split(question(), number("code"), number("parts"), limit=PREVIEWED)
    return _shown(plan, "parts")


@routes.post("/preview/rules")
def rules() -> str:
    """Only the lists that the person altered are set, as in any edit of a code."""
    was = json.loads(request.form["was"])
    lists = {name: lines(name) for name in was}
    lists["never"] += request.form.getlist("only")
    altered = {name: new for name, new in lists.items() if set(new) != set(was[name])}
    if not altered:
        return page("previews/hint.html", hint="Change a list to see which answers would move.")
    seen = {name: tuple(was[name]) for name in altered}
    plan = _ready().plan_change(question(), number("code"), limit=PREVIEWED, was=seen, **altered)
    return _shown(plan)


@change(routes)
def apply() -> Done:
    if (plan := dict(desk().plans).get(request.form["plan"])) is None:
        raise Conflict("That preview was too old to apply. Here is a new one.")
    labels = request.form.getlist("labels") or None
    codes = study().apply(plan, labels=labels, net=text("net") or None)
    return Done(last_step(), {"code": codes[0].number} if codes else {})
