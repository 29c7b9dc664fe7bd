"""The Jinja environment that every page is rendered in."""

from __future__ import annotations

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from openends import __version__
from openends.report import charts
from openends.survey.summary.words import count, percent, plural, signed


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
    jinja.globals.update(version=__version__, charts=charts)
    return jinja


def render(template: str, **values: Any) -> str:
    """Fill a template from `report/templates`."""
    return environment().get_template(template).render(**values)
