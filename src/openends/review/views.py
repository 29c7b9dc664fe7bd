"""The parts of the study page that show answers and codes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, get_args

from flask import Blueprint, request

from openends.review import results
from openends.review.context import conditions, learner, numbers, question, study
from openends.review.pages import by_net, page
from openends.survey.store.records import Answer, Order, Page
from openends.survey.store.standins import StandIns

routes = Blueprint("views", __name__)

ANSWERS_AT_ONCE = 20
QUEUE_AT_ONCE = 12


@routes.get("/view")
def view() -> str:
    learner().attend(question())
    match request.args.get("view"):
        case "results":
            return results.results_view()
        case "history":
            return page("history.html", steps=study().history())
        case "queue" | "sample":
            return page(
                "queue.html", text=study().question(question()).text, **_rows(_queue(), more=True)
            )
    where, found = conditions(), _found(ANSWERS_AT_ONCE)
    like = () if where["like"] is None else study().answers(question(), ids=[where["like"]]).answers
    return page(
        "answers.html",
        study=study(),
        where=where,
        found=found,
        like=like,
        **_rows(found.answers, more=found.total > ANSWERS_AT_ONCE),
    )


@routes.get("/rows")
def rows() -> str:
    """The rows with these `ids`, or else the next ones after those to `skip`.

    An offset would pass over unseen answers whenever a decision takes one out of the filter.
    """
    if ids := numbers("ids"):
        where = conditions()
        found = study().answers(
            question(), limit=len(ids), ids=ids, group=where["group"], wave=where["wave"]
        )
        return page("rows.html", **_rows(found.answers, more=False))
    if request.args.get("view") in ("queue", "sample"):
        return page("rows.html", **_rows(_queue(), more=True))
    seen = set(numbers("skip"))
    found = _found(len(seen) + ANSWERS_AT_ONCE)
    unseen = [answer for answer in found.answers if answer.id not in seen]
    return page("rows.html", **_rows(unseen, more=found.total > len(found.answers)))


@routes.get("/codebook")
def codebook() -> str:
    return page(
        "codebook.html",
        nets=by_net(book := study().codebook(question())),
        stand_ins=StandIns.of(book).codes,
        counts=study().counts(question()),
        proposals=study().proposals(question()),
        where=conditions(),
    )


@routes.get("/accuracy")
def accuracy() -> str:
    return page(
        "accuracy.html", accuracy=study().accuracy(question()), counts=study().counts(question())
    )


def _found(limit: int) -> Page:
    order: Any = request.args.get("order")
    order = order if order in get_args(Order) else "count"
    return study().answers(question(), limit=limit, order=order, **conditions())


def _queue() -> list[Answer]:
    draw = study().sample if request.args["view"] == "sample" else study().queue
    return draw(question(), QUEUE_AT_ONCE, skip=numbers("skip"))


def _rows(answers: Sequence[Answer], more: bool) -> dict[str, Any]:
    """What `rows.html` needs."""
    codes = {code.number: code for code in study().codebook(question())}
    return {"answers": answers, "codes": codes, "more": more and bool(answers)}
