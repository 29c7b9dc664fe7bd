"""The command line. Modules import only click at the top, so that `--help` is instant."""

from openends.cli import (  # noqa: F401 (importing a module adds its commands)
    agreement,
    cluster,
    cocluster,
    code,
    edit,
    handover,
    review,
    show,
    tables,
)
from openends.cli.group import main

__all__ = ["main"]
