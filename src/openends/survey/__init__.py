"""Reads exports, keeps the study, tabulates and hands over."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from openends.survey.study import Study

__all__ = ["Study"]


def __getattr__(name: str) -> object:
    """Import on first use, so that a command that only reads a file loads no more."""
    if name != "Study":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from openends.survey.study import Study

    return Study
