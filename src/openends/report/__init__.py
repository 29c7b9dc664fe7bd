"""Turns a study's summary into a page."""

from __future__ import annotations

from os import PathLike
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from openends.survey import Study
    from openends.survey.summary.records import Summary

__all__ = ["write_report"]


def write_report(study: Study | Summary, path: str | PathLike[str]) -> None:
    """Write one self-contained page, with the comparisons that `study.preferences` asks for.

    A summary, such as that of a partitioned set, is written as it is.
    """
    from openends.files import atomic
    from openends.report.render import render
    from openends.survey.summary import summarize
    from openends.survey.summary.records import Summary

    summary = study if isinstance(study, Summary) else summarize(study.snapshot())
    page = render("report.html", report=summary)
    with atomic(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")
