"""The analyst's say in what a client sees. A form changes only what the person altered in it."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import partial

from flask import Blueprint, request

from openends.review.changes import change
from openends.review.context import number, question, seen, study, text
from openends.review.pages import page
from openends.survey.summary.building import in_order, shown
from openends.survey.summary.figures import hidden_codes

routes = Blueprint("curating", __name__)

UPDATED = "The report is updated"


@routes.get("/dialog/findings")
def findings_form() -> str:
    found = [one for one in seen().report.findings() if one.question in (question(), "")]
    items = [(one.key, one.text, not one.hidden) for one in found]
    return page("dialogs/findings.html", findings=found, items=items)


@routes.get("/dialog/order-codes")
def codes_form() -> str:
    now = seen()
    sizes, hidden = now.counts(question()).codes, hidden_codes(now.snapshot(), question())
    first = now.preferences.get("code_order", {}).get(question(), [])
    order = dict.fromkeys([*first, *sorted(sizes, key=lambda number: -sizes[number])])
    codes = [now.codebook(question()).find(number) for number in order if number in sizes]
    items = [(code.number, code.label, code.number not in hidden) for code in codes]
    return page("dialogs/order.html", things="codes", items=items, usual="the largest first")


@routes.get("/dialog/order-questions")
def questions_form() -> str:
    now = seen().snapshot()
    items = [(name, now.question(name).text, name in shown(now)) for name in in_order(now)]
    return page("dialogs/order.html", things="questions", items=items, usual="as in the export")


def _arrange(order: Callable[[list], None], hide: Callable[[list, bool], None]) -> str:
    """Each line of the form has its item, as JSON, and a box that says whether it is shown."""
    was = {item: shown for item, _, shown in json.loads(request.form["was"])}
    items, ticked = (list(map(json.loads, request.form.getlist(n))) for n in ("item", "shown"))
    for wanted in (True, False):
        if some := [item for item in items if was[item] != (item in ticked) == wanted]:
            hide(some, not wanted)
    if "usual" in request.form or items != list(was):
        order([] if "usual" in request.form else items)
    return UPDATED


@change(routes)
def order_codes() -> str:
    report, asked = study().report, question()
    return _arrange(partial(report.order_codes, asked), partial(report.hide_codes, asked))


@change(routes)
def order_questions() -> str:
    return _arrange(study().report.order_questions, study().report.hide_questions)


@change(routes)
def findings() -> str:
    report = study().report
    _arrange(report.order_findings, report.hide_findings)
    for key, old, _ in json.loads(request.form["was"]):
        if (new := text(f"text:{key}")) != old:
            report.reword(key, new or None)
    if own := text("own"):
        report.add_finding(own, None if "whole" in request.form else question())
    return UPDATED


@change(routes)
def pin() -> str:
    study().report.pin(question(), number("answer"), request.form.get("code", type=int))
    return "The report will quote this answer"


@change(routes)
def veto() -> str:
    study().report.veto(question(), number("answer"))
    return "The report will never quote that answer"


@change(routes)
def release() -> str:
    study().report.release(question(), number("answer"))
    return UPDATED


@change(routes)
def release_all() -> str:
    study().report.release_all(question())
    return UPDATED
