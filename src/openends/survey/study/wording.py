"""How names are tidied, and how the history speaks of codes and answers."""

from __future__ import annotations

from collections.abc import Iterable

from openends.coding.codebook import Codebook

MAX_LABEL = 500


def clean(label: str) -> str:
    """A label or a net's name as one line."""
    if len(label) > MAX_LABEL:
        raise ValueError(f"A name may have {MAX_LABEL} characters. Put the rest in a description.")
    return " ".join(label.split())


def named(codebook: Codebook, codes: Iterable[int]) -> str:
    return ", ".join(f"“{codebook.find(number).label}”" for number in codes)
