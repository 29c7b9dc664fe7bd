"""Numbers, lists and long labels as people read them."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

MISSING = "–"
PERCENT = '[=0]0%;[<0.01]"<1%";0%'
"""`percent`, for a share from 0 to 1, as a number format of Excel and PowerPoint."""


def count(number: float | None) -> str:
    return MISSING if number is None else f"{number:,.0f}"


def percent(value: float | None) -> str:
    """A value from 0 to 100, which is never rounded to none or all unless it is."""
    if value is None or math.isnan(value):
        return MISSING
    if 0 < value < 1:
        return "<1%"
    return ">99%" if 99 < value < 100 - 1e-9 else f"{value:.0f}%"


def signed(value: float, digits: int = 1) -> str:
    if not math.isfinite(value):
        return MISSING
    rounded = round(value, digits)
    return f"{rounded:+.{digits}f}".replace("-", "−") if rounded else f"{0:.{digits}f}"


def plural(number: float, one: str, many: str = "") -> str:
    return f"{count(number)} {one if number == 1 else many or one + 's'}"


def series(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def opening(text: str, length: int) -> str:
    """About the first `length` characters, to the end of a word, and a sign that more follows."""
    if len(text) <= max(length, 1):
        return text
    return re.sub(r"\s+\S{0,20}$", "", text[: max(length, 0)]) + " …"


def quoted(text: str, length: int = 50) -> str:
    return f"“{opening(' '.join(text[: 4 * length].split()), length)}”"
