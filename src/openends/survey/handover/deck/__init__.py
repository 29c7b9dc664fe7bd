"""A summary as a PowerPoint deck, with charts and tables that stay editable."""

from openends.survey.handover.deck.slides import write_deck

__all__ = ["write_deck"]
