"""What a client is told about a study. The page, the deck and the workbook all draw on it."""

from openends.survey.summary.building import summarize, summarize_question, title_of
from openends.survey.summary.curator import Curator

__all__ = ["Curator", "summarize", "summarize_question", "title_of"]
