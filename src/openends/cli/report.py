"""Commands that choose what a client sees in the report, the deck and the workbook."""

from __future__ import annotations

from pathlib import Path

import click

from openends.cli.code import write_views
from openends.cli.group import main
from openends.cli.listing import say
from openends.cli.show import on_study, question_option
from openends.cli.tables import min_count_option

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from openends.survey import Study


@main.command()
@on_study
@click.option("--by", metavar="COLUMN", multiple=True, help="Add tables by these closed questions.")
@click.option(
    "--trait", "traits", metavar="COLUMN", multiple=True, help="Add these traits' effects."
)
@click.option("--score", metavar="COLUMN", help="Add the codes against this rating.")
@click.option("--title", metavar="TEXT", help="The report's heading. Default: the export's name.")
@click.option(
    "--mask/--no-mask",
    default=None,
    help="Hide contact details and personal columns in all that is for a client. Default: yes.",
)
@click.option("--quotes/--no-quotes", default=None, help="Show respondents' words. Default: yes.")
@min_count_option
@click.option("--reset", is_flag=True, help="Drop the tables that were asked for earlier.")
def report(study: Study, reset: bool, **wanted: Any) -> None:
    """Choose the tables of the report, the deck and the workbook, and write the report again.

    The choices are kept for later waves and edits.
    """
    from openends.survey.tables.choices import choose

    choose(study, reset=reset, **wanted)
    _rewrite(study)


@main.command()
@on_study
@click.option("--reword", type=(int, str), metavar="N TEXT", help="Put a finding in your words.")
@click.option("--restore", type=int, metavar="N", help="Drop your words, or your own finding.")
@click.option("--add", metavar="TEXT", help="Add a finding: about --question, or the whole survey.")
@question_option
@click.option("--hide", type=int, metavar="N", multiple=True, help="Leave a finding out.")
@click.option("--show", type=int, metavar="N", multiple=True, help="Bring a hidden one back.")
@click.option("--first", type=int, metavar="N", multiple=True, help="Put these first, in order.")
def findings(study: Study, question: str | None, **asked: Any) -> None:
    """List the report's findings, or edit them by their numbers."""
    curator = study.report
    if first := asked["first"]:  # The numbers are those from before this command.
        first = [found.key for found in curator.find(first)]
    for option, hidden in (("hide", True), ("show", False)):
        if asked[option]:
            curator.hide_findings(asked[option], hidden)
    if asked["reword"]:
        curator.reword(*asked["reword"])
    if asked["restore"] is not None:
        curator.reword(asked["restore"], None)
    if first:
        curator.order_findings(first)
    if asked["add"] is not None:
        curator.add_finding(asked["add"], question)
    heading = None
    for number, found in enumerate(curator.findings(), 1):
        if heading != (heading := found.question):
            say(heading or "The whole survey", bold=True)
        say(f"{number:3}  {'(hidden) ' * found.hidden}{found.text}")
        if found.outdated:
            say(f"     The facts have changed since you wrote: {found.outdated}")
    if any(asked.values()):
        _rewrite(study)


@main.command()
@on_study
@question_option
@click.option("--code", help="Only this code, by number or label.")
@click.option("--pin", type=int, metavar="N", multiple=True, help="Always quote this answer.")
@click.option("--veto", type=int, metavar="N", multiple=True, help="Never quote this answer.")
@click.option("--release", type=int, metavar="N", multiple=True, help="Take back a pin or a veto.")
def quotes(study: Study, question: str | None, code: str | None, **asked: tuple[int, ...]) -> None:
    """List the report's quotes, or pin and veto answers by their numbers.

    `openends answers` has the numbers of those that are not quoted.
    """
    from openends.survey.summary import summarize_question

    for answer in asked["release"]:
        study.report.release(question, answer)
    for answer in asked["veto"]:
        study.report.veto(question, answer)
    for answer in asked["pin"]:
        study.report.pin(question, answer, code)
    only = code and study.codebook(question).find(code).number
    for theme in summarize_question(study.snapshot(), question).themes:
        if code is None or theme.line.key == only:
            say(f"{theme.line.key} {theme.line.label}", bold=True)
            for quote in theme.quotes:
                say(f"{quote.answer:7}  {'(pinned) ' * quote.pinned}{quote.text}")
    if any(asked.values()):
        _rewrite(study)


@main.command()
@on_study
@question_option
@click.option("--hide", metavar="CODE", multiple=True, help="Leave a code out.")
@click.option("--show", metavar="CODE", multiple=True, help="Bring a hidden code back.")
@click.option("--first", metavar="CODE", multiple=True, help="Put these codes first, in order.")
@click.option("--hide-question", metavar="NAME", multiple=True, help="Leave a question out.")
@click.option("--show-question", metavar="NAME", multiple=True, help="Bring a question back.")
@click.option("--first-question", metavar="NAME", multiple=True, help="Put these first, in order.")
@click.option("--reset", is_flag=True, help="Show all codes and questions, in the usual order.")
def arrange(study: Study, question: str | None, reset: bool, **asked: tuple[str, ...]) -> None:
    """Hide or order the codes and questions of the report, the deck and the workbook."""
    from openends.survey.summary.building import in_order, shown
    from openends.survey.summary.figures import hidden_codes

    curator = study.report
    if reset:
        study.prefer(hidden_codes=None, code_order=None, hidden_questions=None, question_order=None)
    for option, hidden in (("show", False), ("hide", True)):
        if asked[option]:
            curator.hide_codes(question, asked[option], hidden)
        if asked[f"{option}_question"]:
            curator.hide_questions(asked[f"{option}_question"], hidden)
    if asked["first"]:
        curator.order_codes(question, asked["first"])
    if asked["first_question"]:
        curator.order_questions(asked["first_question"])
    now = study.snapshot()
    for name in in_order(now):
        labels = [now.codebook(name).find(n).label for n in sorted(hidden_codes(now, name))]
        state = "shown" if name in shown(now) else "hidden"
        say(f"{name}: {state}" + f", without {'; '.join(labels)}" * bool(labels))
    if reset or any(asked.values()):
        _rewrite(study)


def _rewrite(study: Study) -> None:
    write_views(study)
    say(f"Wrote {Path(study.folder or '', 'report.html')}")
