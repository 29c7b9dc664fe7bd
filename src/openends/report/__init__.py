"""Turns a study's summary into a page."""

from __future__ import annotations

from os import PathLike
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from openends.survey import Study

__all__ = ["write_report"]


def write_report(study: Study, path: str | PathLike[str]) -> None:
    """Write one self-contained page, with the comparisons that `study.preferences` asks for."""
    from openends.files import atomic
    from openends.report.render import render
    from openends.survey.summary import summarize

    page = render("report.html", report=summarize(study.snapshot()))
    with atomic(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")
