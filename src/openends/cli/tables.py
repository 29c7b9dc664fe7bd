"""Commands that tabulate a study, and the one that says which tables its report holds."""

from __future__ import annotations

import click

from openends.cli.code import write_views
from openends.cli.group import main
from openends.cli.listing import say, shorten, table
from openends.cli.show import chosen, on_study, question_option

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from openends.survey import Study
    from openends.survey.tables import Estimate, Line, Table

base_option = click.option(
    "--base",
    type=click.Choice(["answering", "all", "substantive"]),
    default="answering",
    help="Those who answered (default), everyone, or answers but for don't know and gibberish.",
)
wave_option = click.option("--wave", metavar="NAME", help="One wave. Default: all together.")
min_count_option = click.option(
    "--min-count", metavar="N", type=click.IntRange(0), help="Hide figures on fewer respondents."
)


@main.command("table")
@on_study
@question_option
@click.option("--by", metavar="COLUMN", multiple=True, help="A closed question; repeat for more.")
@base_option
@wave_option
@min_count_option
def crosstab(study: Study, question: str | None, by: tuple[str, ...], **options: Any) -> None:
    """Tabulate codes and nets, in all or by group, with significance letters."""
    for name in chosen(study, question):
        for column in by or [None]:
            _show(study.crosstab(name, column, **options))


@main.command()
@on_study
@question_option
@base_option
@min_count_option
def trend(study: Study, question: str | None, **options: Any) -> None:
    """Tabulate codes by wave, and mark the significant changes."""
    if len(study.waves) < 2:
        raise ValueError("A trend needs two waves. Add one with: openends wave")
    for name in chosen(study, question):
        _show(study.trend(name, **options))


@main.command()
@on_study
@question_option
@click.option(
    "--trait",
    "traits",
    metavar="COLUMN",
    multiple=True,
    required=True,
    help="A closed question, or 'wave'; repeat for more.",
)
@wave_option
@min_count_option
def prevalence(study: Study, question: str | None, **options: Any) -> None:
    """Estimate how each code depends on several traits at once."""
    for name in chosen(study, question):
        result = study.prevalence(name, **options)
        for position, term in enumerate(result.terms):
            _title(
                f"{name} by {term.trait}: {term.level} ({term.count:,}) against {term.reference}"
            )
            effects = sorted(result.effects.items(), key=lambda pair: -pair[1][position].value)
            rows = [[_label(line), *_interval(some[position], 1)] for line, some in effects]
            table(["", "Points", "95% interval", ""], rows, right=[1, 2])
        _footnote(f"{result.note} * The interval leaves out 0.")


@main.command()
@on_study
@question_option
@click.option("--score", metavar="COLUMN", required=True, help="A rating, such as 0 to 10.")
@wave_option
@min_count_option
def scores(study: Study, question: str | None, **options: Any) -> None:
    """Show which codes go with a high or a low score."""
    for name in chosen(study, question):
        result = study.scores(name, **options)
        _title(f"{name} against {result.score} (mean {result.mean:.2f})")
        rows = [
            [_label(row.line), f"{row.count:,}", f"{row.mean:.2f}", *_interval(row.difference, 2)]
            for row in result.rows
        ]
        table(["", "Count", "Mean", "Difference", "95% interval", ""], rows, right=[1, 2, 3, 4])
        _footnote(f"{result.note} * The interval leaves out 0.")


@main.command()
@on_study
@click.option("--by", metavar="COLUMN", multiple=True, help="Add tables by these closed questions.")
@click.option(
    "--trait", "traits", metavar="COLUMN", multiple=True, help="Add these traits' effects."
)
@click.option("--score", metavar="COLUMN", help="Add the codes against this rating.")
@click.option("--title", metavar="TEXT", help="The report's heading. Default: the export's name.")
@click.option("--mask/--no-mask", default=None, help="Hide contact details and long numbers.")
@click.option("--quotes/--no-quotes", default=None, help="Show respondents' words. Default: yes.")
@min_count_option
@click.option("--reset", is_flag=True, help="Drop the tables that were asked for earlier.")
def report(study: Study, reset: bool, **wanted: Any) -> None:
    """Choose what the report and the Excel workbook show, and write the report again.

    The choices are kept for later waves and edits.
    """
    from openends.survey.tables import choose

    if reset:
        study.prefer(by=None, traits=None, score=None)
    choose(study, **wanted)
    write_views(study)
    say(f"Wrote {study.folder / 'report.html'}")


def _title(text: str) -> None:
    say()
    say(text, bold=True)


def _footnote(note: str) -> None:
    for line in click.wrap_text(note, width=96).splitlines():
        say(line)


def _label(line: Line, nested: bool = False) -> str:
    prefix = "NET " if line.kind == "net" else "  " * (nested and bool(line.net))
    return prefix + shorten(line.label, 44)


def _interval(estimate: Estimate, places: int) -> list[str]:
    value, low, high = (f"{x:+z.{places}f}" for x in (estimate.value, estimate.low, estimate.high))
    return [value, f"{low} to {high}", "*" * estimate.significant]


def _show(result: Table) -> None:
    """Each group has a column of percentages, and a narrow one for their marks."""
    _title(f"{result.question} by {result.by}" if result.by else result.question)
    header = ["", *(part for base in result.bases for part in (shorten(base.name, 18), base.marks))]
    rows = [
        [label, *(part for size in sizes for part in (f"{size:,.0f}", ""))]
        for label, sizes in result.base_rows().items()
    ]
    for row in result.rows:
        cells = [_label(row.line, nested=True)]
        for cell in row.cells:
            cells += [
                cell.placeholder if cell.percent is None else f"{cell.percent:.1f}%",
                cell.marks,
            ]
        rows.append(cells)
    table(header, rows, right=range(1, len(header), 2))
    _footnote(result.note)
