"""The `openends` command, and what all of its subcommands share."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from openends import __version__, progress


class OneLineErrors(click.Group):
    """Shows what the library refuses as one line, without a traceback."""

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (ValueError, OSError, MemoryError) as error:
            raise click.ClickException(" ".join(str(error).split()) or repr(error)) from error


@click.group(cls=OneLineErrors, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__)
def main() -> None:
    """Code open-ended survey answers on this machine. Start with: openends code FILE"""
    # Arrow's own allocator holds on to memory that the coder could use.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")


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
