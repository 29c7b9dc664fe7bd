"""The Jinja environment that every page is rendered in."""

from __future__ import annotations

from contextlib import suppress
from functools import cache
from typing import Any

from jinja2 import Environment, FileSystemBytecodeCache, PackageLoader, StrictUndefined
from jinja2.bccache import Bucket

from openends import __version__
from openends.report import charts
from openends.text.models import cache_folder
from openends.wording import count, percent, plural, signed


class _Compiled(FileSystemBytecodeCache):
    """The user may delete the cache while the app runs."""

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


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
        bytecode_cache=_Compiled(str(cache_folder(f"templates-{__version__}"))),
    )
    jinja.filters.update(count=count, percent=percent, signed=signed, plural=plural)
    jinja.globals.update(version=__version__, charts=charts)
    return jinja


def render(template: str, **values: Any) -> str:
    """Fill a template from `report/templates`."""
    return environment().get_template(template).render(**values)
