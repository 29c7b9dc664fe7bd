"""The command line. Modules import only click at the top, so that `--help` is instant."""

from importlib import import_module
from pkgutil import iter_modules

from openends.cli.group import main

for module in iter_modules(__path__):
    import_module(f"{__name__}.{module.name}")  # That adds its commands.

__all__ = ["main"]
