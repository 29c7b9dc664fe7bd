"""A study's results as files for PowerPoint, Excel, SPSS, NVivo and data frames."""

from openends.survey.handover.formats import FORMATS, Format, caution, export, frame
from openends.survey.handover.sample import draw_sample

__all__ = ["FORMATS", "Format", "caution", "draw_sample", "export", "frame"]
