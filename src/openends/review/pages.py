"""Fills the app's templates."""

from __future__ import annotations

import json
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from flask import Response, request
from jinja2 import ChoiceLoader, Environment, PackageLoader

from openends.coding.codebook import Code, Codebook
from openends.report.quotes import pieces
from openends.report.render import environment
from openends.review import uploads
from openends.review.context import question, study
from openends.survey.summary.quotes import excerpt
from openends.survey.tables.lines import STATES

KINDS = {
    "themes": "Themes, by meaning",
    "names": "Names, exactly as written",
    "mixed": "Names where many give one, and themes for the rest",
}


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
        "KINDS": KINDS,
        "uploads": uploads,
        "excerpt": excerpt,
        "group_value": group_value,
        "local_time": lambda time: f"{datetime.fromisoformat(time).astimezone():%d %b %Y, %H:%M}",
        "pieces": pieces,
    }
    return jinja


def page(template: str, **values: Any) -> str:
    values |= {"link": link, "query": request.values, "root": f"{request.script_root}/"}
    return templates().get_template(template).render(values)


def attachment(name: str, content: bytes) -> Response:
    """A download, named after the study."""
    name = f"{Path(study().title).stem}-{name}"
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name)}"}
    return Response(content, headers=headers, mimetype="application/octet-stream")


def by_net(codebook: Codebook) -> dict[str, list[Code]]:
    """The codes of each net, and last, under "", those in none."""
    nets = sorted(dict.fromkeys(code.net for code in codebook), key=lambda net: not net)
    return {net: [code for code in codebook if code.net == net] for net in nets}
