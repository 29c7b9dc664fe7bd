"""Reads exports, keeps the study, tabulates and hands over."""

from typing import TYPE_CHECKING

from openends.lazy import on_first_use

if TYPE_CHECKING:
    from openends.survey.study import Study

__all__ = ["Study"]
__getattr__ = on_first_use(__name__, study=["Study"])
