"""Lets the analyst's own language model teach the coder. It knows nothing of the store."""

from openends.assist.assistant import Assistant, Outcome, Outlay

__all__ = ["Assistant", "Outcome", "Outlay"]
