"""Commands that look at a study and change nothing."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from pathlib import Path

import click

from openends.cli.code import PATH
from openends.cli.group import main, progress_bar
from openends.cli.listing import say, shorten, show_codes, table

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from openends.survey import Study

Command = Callable[..., None]

STATUS = click.Choice(["coded", "other", "blank", "dont_know", "nothing", "gibberish"])
question_option = click.option(
    "--question", "-q", metavar="NAME", help="Which question: its number, or part of its name."
)


def on_study(action: Command) -> Command:
    """Give a command FOLDER as its first argument, opened."""

    @click.argument("folder", type=PATH)
    @wraps(action)
    def command(folder: Path, **options: Any) -> None:
        from openends.survey import Study

        action(Study(folder), **options)

    return command


def chosen(study: Study, question: str | None) -> list[str]:
    """The name of the question that was asked for, or else of all."""
    return [one.name for one in ([study.question(question)] if question else study.questions)]


@main.command()
@on_study
@question_option
@click.option("--wave", metavar="NAME", help="Count one wave. Default: all.")
def show(study: Study, question: str | None, wave: str | None) -> None:
    """List a study's codes, with their counts."""
    show_codes(study, question, wave)


@main.command()
@on_study
@question_option
@click.option("--code", multiple=True, help="With this code, by number or label.")
@click.option("--net", help="With a code of this net.")
@click.option("--status", type=STATUS)
@click.option("--confirmed/--unconfirmed", default=None, help="Decided by a person, or not.")
@click.option("--near-copies", "near_copy", flag_value=True, default=None, help="Flagged as such.")
@click.option("--wave", metavar="NAME")
@click.option("--words", help="With words that begin with each of these.")
@click.option("--meaning", metavar="TEXT", help="Closest in meaning to this.")
@click.option("--to-check", is_flag=True, help="The answers most worth checking.")
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True)
def answers(study: Study, question: str | None, to_check: bool, limit: int, **where: Any) -> None:
    """List distinct answers, commonest first, with the numbers that `edit set` takes."""
    if to_check and any(value not in (None, ()) for value in where.values()):
        raise ValueError("--to-check chooses among all answers. Leave out the filters.")
    with progress_bar():
        page = study.answers(question, limit=limit, **where)
        found = study.queue(question, limit) if to_check else page.answers
    rows = (
        [
            a.id,
            a.count,
            (";".join(map(str, a.codes)) or a.status) + "*" * a.confirmed,
            shorten(a.text, 200),
        ]
        for a in found
    )
    table(["No.", "Count", "Codes", "Answer"], rows, right=[0, 1])
    say(f"{len(found):,} of {page.total:,} distinct answers. A * marks a person's decision.")


@main.command()
@on_study
def history(study: Study) -> None:
    """List every change to a study."""
    steps = study.history()
    rows = (
        [s.number, s.time[:19].replace("T", " "), s.person, "(undone) " * s.undone + s.summary]
        for s in steps
    )
    table(["Step", "Time (UTC)", "By", "Change"], rows, right=[0])
