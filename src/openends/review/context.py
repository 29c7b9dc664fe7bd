"""What a request is about: the study, and what its address says."""

from __future__ import annotations

import json

from flask import current_app, request

from openends.review.learner import Learner
from openends.review.workspace import Workspace
from openends.survey import Study
from openends.survey.store.records import Filter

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


def lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]
