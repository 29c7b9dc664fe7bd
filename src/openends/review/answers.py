"""Lists of answers, the queue to check, and a person's decisions on them."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any, get_args

from flask import Blueprint, request

from openends.review.changes import change
from openends.review.context import conditions, number, numbers, question, seen, study
from openends.review.pages import page
from openends.review.selections import chosen, packed
from openends.survey.store.records import Answer, Filter, Order, Page, Seen

routes = Blueprint("answers", __name__)

AT_ONCE = 12
"""About a window's worth of rows. The page asks for more as their end comes near."""
MOST_ON_RETURN = 500
"""Going back to a list draws the rows that it had, up to so many."""


def list_view() -> str:
    now, where = seen(), conditions()
    found = _page(where, min(max(request.args.get("rows", 0, int), AT_ONCE), MOST_ON_RETURN))
    like = () if where["like"] is None else now.answers(question(), ids=[where["like"]]).answers
    return page(
        "answers.html",
        study=now,
        where=where,
        found=found,
        ids=packed(found.ids),
        given=(_page(Filter(ids=found.ids), 0) if where["group"] else found).count,
        like=like,
        **_rows(found.answers, more=found.total > len(found.answers)),
    )


def queue_view() -> str:
    return page("queue.html", text=seen().question(question()).text, **_rows(_queue(), more=True))


@routes.post("/rows")
def rows() -> str:
    """The chosen answers as they are now, whether or not they still meet the list's filter."""
    ids = chosen()
    found = _page(Filter(ids=ids, group=conditions()["group"]), len(ids))
    return page("rows.html", **_rows(found.answers, more=False))


@routes.post("/more")
def more() -> str:
    if request.args.get("view") in ("queue", "sample"):
        return page("rows.html", **_rows(_queue(), more=True))
    where = conditions()
    rest = Filter(ids=chosen(), group=where["group"], meaning=where["meaning"], like=where["like"])
    found = _page(rest, AT_ONCE)
    return page("rows.html", **_rows(found.answers, more=found.total > len(found.answers)))


@change(routes)
def decide() -> str:
    """A decision builds on what each row showed, whatever the coder has learned since."""
    form, shown = request.form, json.loads(request.form["shown"])
    basis: dict[str, Any] = {
        "seen": {row["id"]: Seen(row["verdict"], row["revision"]) for row in shown},
        "revision": form.get("revision", type=int),
    }
    if "clear" in form:
        return study().clear(question(), chosen(), **basis)
    return study().decide(
        question(),
        chosen(),
        add=numbers("add"),
        remove=numbers("remove"),
        status=form.get("status"),
        tone={number("code"): number("tone")} if "tone" in form else None,
        sampled=[row["id"] for row in shown if row["sampled"]],
        **basis,
    )


def _page(where: Filter, limit: int) -> Page:
    order: Any = request.args.get("order")
    order = order if order in get_args(Order) else "count"
    return seen().answers(question(), limit=limit, order=order, **where)


def _queue() -> list[Answer]:
    draw = seen().sample if request.args["view"] == "sample" else seen().queue
    return draw(question(), AT_ONCE, skip=numbers("skip"))


def _rows(answers: Sequence[Answer], more: bool) -> dict[str, Any]:
    """What `rows.html` needs. A row counts its group, but a decision reaches every repeat."""
    now, ids, whole = seen(), [answer.id for answer in answers], answers
    if "group" in request.args:
        whole = now.answers(question(), limit=len(ids), ids=ids).answers
    return {
        "answers": answers,
        "repeats": {answer.id: answer.count for answer in whole},
        "codes": {code.number: code for code in now.codebook(question())},
        "tracked": len(now.waves) > 1,
        "toned": now.question(question()).kind != "names",
        "revision": now.revision,
        "more": more and bool(answers),
    }
