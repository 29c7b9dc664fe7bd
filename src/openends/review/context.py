"""What a request is about, read from its address, and the page that answers it."""

from __future__ import annotations

import json
from datetime import datetime
from functools import cache
from typing import Any
from urllib.parse import urlencode

from flask import current_app, request
from jinja2 import ChoiceLoader, Environment, PackageLoader

from openends.coding.codebook import Code, Codebook
from openends.report.quotes import excerpt, pieces
from openends.report.render import environment
from openends.review.learner import Learner
from openends.review.workspace import Workspace
from openends.survey import Study
from openends.survey.study.records import Filter
from openends.survey.tables.lines import STATES

CONFIDENCE = {"low": (None, 0.6), "medium": (0.6, 0.8), "high": (0.8, None)}


def workspace() -> Workspace:
    return current_app.config["WORKSPACE"]


def learner() -> Learner:
    if (found := workspace().learner) is None:
        raise ValueError("No study is open. Reload the page to start one.")
    return found


def study() -> Study:
    return learner().study


def question() -> str:
    return request.args["question"]


def numbers(name: str) -> list[int]:
    """A list like `?ids=3,8,21`."""
    return [int(number) for number in request.args.get(name, "").split(",") if number]


def conditions() -> Filter:
    """The address's filter. It follows a merged code to its heir and forgets a deleted one."""
    query, codebook = request.args, study().codebook(question())
    heirs = map(codebook.heir, query.getlist("code", int))
    low, high = CONFIDENCE.get(query.get("confidence", ""), (None, None))
    search = query.get("search", "").strip() or None
    by_meaning = query.get("match") == "meaning"
    return Filter(
        code=[number for number in heirs if number in codebook.numbers] or None,
        net=next((code.net for code in codebook if code.net == query.get("net")), None),
        status=query.get("status"),
        confirmed={"yes": True, "no": False}.get(query.get("confirmed", "")),
        min_confidence=low,
        max_confidence=high,
        tone=query.get("tone", type=int),
        near_copy=("copies" in query) or None,
        group=tuple(json.loads(query["group"])) if "group" in query else None,
        wave=query.get("wave"),
        words=None if by_meaning else search,
        meaning=search if by_meaning else None,
        like=query.get("like", type=int),
    )


def link(**where: Any) -> str:
    """The address of a view of the current question, such as the answers behind a number."""
    if where.get("group"):
        where["group"] = group_value(*where["group"])
    stated = {name: value for name, value in where.items() if value is not None}
    return "?" + urlencode({"question": question(), **stated}, doseq=True)


def group_value(column: str, value: str) -> str:
    return json.dumps([column, value])


@cache
def templates() -> Environment:
    """The app's templates, and the report's, whose charts it shares."""
    folders = [PackageLoader("openends.review"), PackageLoader("openends.report")]
    jinja = environment().overlay(loader=ChoiceLoader(folders))
    jinja.globals = jinja.globals | {
        "STATES": STATES,
        "excerpt": excerpt,
        "group_value": group_value,
        "local_time": lambda time: f"{datetime.fromisoformat(time).astimezone():%d %b %Y, %H:%M}",
        "pieces": pieces,
    }
    return jinja


def page(template: str, **values: Any) -> str:
    return templates().get_template(template).render(link=link, query=request.args, **values)


def by_net(codebook: Codebook) -> dict[str, list[Code]]:
    """The codes of each net, and last, under "", those in none."""
    nets = sorted(dict.fromkeys(code.net for code in codebook), key=lambda net: not net)
    return {net: [code for code in codebook if code.net == net] for net in nets}
