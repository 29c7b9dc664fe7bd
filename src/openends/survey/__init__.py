"""Reads exports, keeps the study, tabulates and hands over."""

from typing import TYPE_CHECKING

from openends.lazy import on_first_use

if TYPE_CHECKING:
    from openends.survey.study import Conflict, Seen, Study

__all__ = ["Conflict", "Seen", "Study"]
__getattr__ = on_first_use(__name__, study=__all__)
