"""What a request is about: the study, and what its address and form say."""

from __future__ import annotations

import json

from flask import abort, current_app, g, request

from openends.review.workspace import Desk, Workspace
from openends.survey import Study
from openends.survey.store.records import Filter

CONFIDENCE = {"low": (None, 0.6), "medium": (0.6, 0.8), "high": (0.8, None)}


def workspace() -> Workspace:
    return current_app.config["WORKSPACE"]


def desk() -> Desk:
    desks = workspace().desks
    return desks[g.desk] if g.desk < len(desks) else abort(404)


def study() -> Study:
    return desk().study


def seen() -> Study:
    """The study at one moment, so that all parts of a reply agree."""
    if "seen" not in g:
        g.seen = study().frozen()
    return g.seen


def question() -> str:
    return request.args["question"]


def text(name: str) -> str:
    """A field of the form. Browsers send its line ends as CR LF."""
    return "\n".join(request.form.get(name, "").splitlines()).strip()


def lines(name: str) -> list[str]:
    return [line.strip() for line in text(name).splitlines() if line.strip()]


def number(name: str) -> int:
    return int(request.form[name])


def numbers(name: str) -> list[int]:
    """Ticked boxes, or a list like `3,8,21`."""
    return [int(n) for value in request.form.getlist(name) for n in value.split(",") if n]


def conditions() -> Filter:
    """The address's filter. It follows a merged code to its heir, and forgets what has gone."""
    query, now = request.args, seen()
    codebook = now.codebook(question())
    heirs = map(codebook.heir, query.getlist("code", int))
    low, high = CONFIDENCE.get(query.get("confidence", ""), (None, None))
    search = query.get("search", "").strip() or None
    by_meaning = query.get("match") == "meaning"
    column, value = json.loads(query.get("group", "[null, null]"))
    return Filter(
        code=[number for number in heirs if number in codebook.numbers] or None,
        net=next((code.net for code in codebook if code.net == query.get("net")), None),
        status=query.get("status"),
        confirmed={"yes": True, "no": False}.get(query.get("confirmed", "")),
        min_confidence=low,
        max_confidence=high,
        tone=query.get("tone", type=int),
        near_copy=("copies" in query) or None,
        group=(column, value) if column in now.columns else None,
        wave=next((wave.name for wave in now.waves if wave.name == query.get("wave")), None),
        words=None if by_meaning else search,
        meaning=search if by_meaning else None,
        like=query.get("like", type=int),
    )
