"""The `openends` command, and what all of its subcommands share."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from openends import __version__, progress
from openends.errors import Fixable

SECTIONS = {
    "Code": "code wave assist",
    "Check and correct": "review show answers edit spellings recode undo redo history",
    "Tabulate": "table trend prevalence scores precision",
    "Hand over": "report findings quotes arrange export sample agreement settle methods",
    "Cluster numbers, tables and graphs": "cluster compare cocluster communities",
}
SETTINGS = {"--out": "folder"}
"""Options whose setting has another name in the library."""
OTHER_COMMANDS = {"load_edits": "edit load", "add_wave": "wave"}
"""Settings that are commands of their own."""


class Command(click.Command):
    """Shows what the library refuses as one line, with the option that would mend it."""

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (ValueError, OSError, MemoryError, ImportError) as error:
            problem = " ".join(str(error).split()) or repr(error)
            raise click.ClickException(problem + self._next_step(error)) from error

    def _next_step(self, error: Exception) -> str:
        if isinstance(error, Fixable):
            if command := OTHER_COMMANDS.get(error.setting):
                return f" Use: openends {command}" + "".join(f' "{x}"' for x in error.choices[:1])
            for option in self.params:
                flag = max(option.opts, key=len)
                if flag.startswith("--") and error.setting in (
                    option.name,
                    flag[2:],
                    SETTINGS.get(flag),
                ):
                    return f" Use {' or '.join([flag, *option.secondary_opts])}."
        return ""


class Subcommands(click.Group):
    command_class = Command


class Sections(Subcommands):
    """Lists commands in the order of the work."""

    group_class = Subcommands

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl(
                    [(f"{n:11}", self.commands[n].get_short_help_str(200)) for n in names.split()]
                )


@click.group(cls=Sections, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Code open-ended survey answers on this machine. Start with: openends code FILE"""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            # Windows would write to a file or pipe in a code page that lacks ▲ and most scripts.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Arrow's own allocator holds on to memory that the coder could use.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # Large jobs bring their own threads. These would spin, and stall whenever a core is in use.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # At exit, collecting the libraries' objects would take a tenth of a usual run.
    atexit.register(gc.freeze)
    gc.set_threshold(100_000)  # And so would looking through them again and again meanwhile.


@contextmanager
def progress_bar() -> Iterator[None]:
    """Show the running step on standard error, when that is a terminal."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=None)

        def show(step: str, done: int, total: int) -> None:
            bar.update(task, description=escape(step), completed=done, total=total or 1)

        with progress.listen(show):
            yield
