"""Puts the routes together."""

from __future__ import annotations

from flask import Flask, Response
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from openends.review import changes, dialogs, results, start, views
from openends.review.context import workspace
from openends.review.pages import page, templates
from openends.review.problems import explain
from openends.review.workspace import Workspace

SHARED_STYLES = ("styles/theme.css", "styles/charts.css")


def create_app(space: Workspace) -> Flask:
    """The app without its guard: see `Server`."""
    app = Flask("openends.review")
    app.config.update(WORKSPACE=space, MAX_CONTENT_LENGTH=start.UPLOAD_LIMIT)
    for module in (changes, dialogs, results, start, views):
        app.register_blueprint(module.routes)
    app.add_url_rule("/", view_func=home)
    app.add_url_rule("/shared.css", view_func=shared_styles)
    app.register_error_handler(Exception, refuse)
    return app


def home() -> str:
    space = workspace()
    if space.learner is None or space.job.running:
        return start.start_page()
    return page("study.html", study=space.learner.study)


def shared_styles() -> Response:
    styles = (templates().get_template(name).render() for name in SHARED_STYLES)
    return Response("\n".join(styles), mimetype="text/css")


def refuse(error: Exception) -> Response:
    """Every failure is one line of plain text, which the page shows."""
    if isinstance(error, RequestEntityTooLarge):
        return Response(start.TOO_LARGE, 413, mimetype="text/plain")
    if isinstance(error, HTTPException):
        return Response(error.description, error.code, mimetype="text/plain")
    status = 400 if isinstance(error, ValueError | OSError) else 500
    return Response(explain(error), status, mimetype="text/plain")
