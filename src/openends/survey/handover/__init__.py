"""A study's results as files for Excel, SPSS, NVivo and data frames."""

from openends.survey.handover.formats import FORMATS, Format, cautions, export, frame

__all__ = ["FORMATS", "Format", "cautions", "export", "frame"]
