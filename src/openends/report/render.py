"""The Jinja environment that every page is rendered in."""

from __future__ import annotations

import math
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from openends import __version__

MISSING = "–"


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


@cache
def environment() -> Environment:
    """Everything is escaped, and a name that is missing is an error."""
    jinja = Environment(
        loader=PackageLoader("openends.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    jinja.filters.update(count=count, percent=percent, signed=signed, plural=plural)
    jinja.globals.update(version=__version__)
    return jinja


def render(template: str, **values: Any) -> str:
    """Fill a template from `report/templates`."""
    return environment().get_template(template).render(**values)
