"""Puts the routes together."""

from __future__ import annotations

import mimetypes
from dataclasses import asdict
from typing import Any

from flask import Flask, Response, g, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from openends.review import (
    answers,
    assisting,
    changes,
    codes,
    curating,
    previews,
    results,
    settling,
    setup,
    start,
    uploads,
    views,
    waves,
)
from openends.review.pages import page, templates
from openends.review.problems import Problem
from openends.review.workspace import Workspace

SHARED_STYLES = ("styles/theme.css", "styles/charts.css")
TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
"""Windows has these in its registry, where other programs change them."""


def create_app(space: Workspace) -> Flask:
    """The app without its guard: see `AppServer`."""
    for suffix, kind in TYPES.items():
        mimetypes.add_type(kind, suffix)
    app = Flask("openends.review")
    app.config.update(WORKSPACE=space, MAX_CONTENT_LENGTH=uploads.LIMIT, MAX_FORM_MEMORY_SIZE=None)
    app.register_blueprint(start.routes)
    for module in (
        answers,
        assisting,
        changes,
        codes,
        curating,
        previews,
        results,
        settling,
        setup,
        views,
        waves,
    ):
        app.register_blueprint(module.routes, url_prefix="/study/<int:desk>")
    app.url_value_preprocessor(note_desk)
    app.add_url_rule("/shared.css", view_func=shared_styles)
    app.register_error_handler(Exception, refuse)
    return app


def note_desk(_: str | None, values: dict[str, Any] | None) -> None:
    g.desk = (values or {}).pop("desk", None)


def shared_styles() -> Response:
    styles = (templates().get_template(name).render() for name in SHARED_STYLES)
    return Response("\n".join(styles), mimetype="text/css")


def refuse(error: Exception) -> tuple[dict[str, Any] | str, int]:
    """Every failure is a `Problem`: for the page to show or, if a page was asked for, as one."""
    if isinstance(error, HTTPException):
        too_large = isinstance(error, RequestEntityTooLarge)
        problem = Problem(uploads.TOO_LARGE if too_large else error.description or error.name)
        status = error.code or 400
    else:
        problem, status = Problem.of(error), 400 if isinstance(error, ValueError | OSError) else 500
    if "text/html" in request.headers.get("Accept", ""):
        return page("start/refused.html", problem=problem), status
    return asdict(problem), status
