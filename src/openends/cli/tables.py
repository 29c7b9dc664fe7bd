"""Commands that tabulate a study."""

from __future__ import annotations

import click

from openends.cli.group import main
from openends.cli.listing import say, shorten, table
from openends.cli.show import chosen, on_study, question_option

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from openends.survey import Study
    from openends.survey.tables.records import Estimate, Line, Table

base_option = click.option(
    "--base",
    type=click.Choice(["answering", "all", "substantive"]),
    default="answering",
    help="Those who answered (default), everyone, or answers but for don't know and gibberish.",
)
mentions_option = click.option(
    "--mentions",
    type=click.Choice(["all", "first", "praise", "complaint", "choices"]),
    help="Count every code (default), each respondent's first, only praise, only complaints, or an "
    "Other box with the choices of its closed question (its default).",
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
@mentions_option
@wave_option
@min_count_option
def crosstab(study: Study, question: str | None, by: tuple[str, ...], **options: Any) -> None:
    """Tabulate codes and nets, in all or by group, with significance letters."""
    for name in chosen(study, question):
        for column in by or [None]:
            show_table(study.crosstab(name, column, **options))


@main.command()
@on_study
@question_option
@base_option
@mentions_option
@min_count_option
@click.option("--published", is_flag=True, help="Each wave as it stood when it was closed.")
def trend(study: Study, question: str | None, **options: Any) -> None:
    """Tabulate codes by wave, like with like, and mark the significant changes."""
    if len(study.waves) < 2:
        raise ValueError("A trend needs two waves. Add one with: openends wave")
    for name in chosen(study, question):
        show_table(study.trend(name, **options))


@main.command()
@on_study
@question_option
@click.option(
    "--margin",
    metavar="POINTS",
    type=click.FloatRange(0, 50, min_open=True),
    default=5.0,
    show_default=True,
    help="The precision that you want: half a 95% interval.",
)
def precision(study: Study, question: str | None, margin: float) -> None:
    """Say which codes are not yet to be trusted, and how many more random answers to check."""
    for name in chosen(study, question):
        result = study.precision(name, margin)
        _title(name)
        rows = [
            [
                _label(code.line),
                "–" if code.percent is None else f"{code.percent:.1f}%",
                "" if code.low is None else f"{code.low:.1f} to {code.high:.1f}",
                "" if code.f1 is None else f"{code.f1:.2f}",
                code.doubt,
            ]
            for code in result.codes
        ]
        if result.checked:
            table(["", "Share", "95% interval", "F1", "Not yet trusted"], rows, right=[1, 2, 3])
        _footnote(result.note)
        if result.more:
            say("Check them under “Random sample” in: openends review")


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


def _title(text: str) -> None:
    say()
    say(text, bold=True)


def _footnote(note: str) -> None:
    for line in click.wrap_text(note, width=96).splitlines():
        say(line)


def _label(line: Line, nested: bool = False) -> str:
    return "  " * (nested and bool(line.net)) + shorten(line.heading, 48)


def _interval(estimate: Estimate, places: int) -> list[str]:
    value, low, high = (f"{x:+z.{places}f}" for x in (estimate.value, estimate.low, estimate.high))
    return [value, f"{low} to {high}", "*" * estimate.significant]


def show_table(result: Table) -> None:
    """Each group has a column of percentages, and a narrow one for their intervals and marks."""
    _title(result.title)
    header = ["", *(part for base in result.bases for part in (shorten(base.name, 18), base.marks))]
    rows = [
        [label, *(part for size in sizes for part in (f"{size:,.0f}", ""))]
        for label, sizes in result.base_rows().items()
    ]
    for row in result.rows:
        cells = [_label(row.line, nested=True)]
        for cell in row.cells:
            interval = "" if cell.low is None else f"({cell.low:.0f}–{cell.high:.0f})"
            cells += [
                cell.placeholder if cell.percent is None else f"{cell.percent:.1f}%",
                f"{interval} {cell.marks}".strip(),
            ]
        rows.append(cells)
    table(header, rows, right=range(1, len(header), 2))
    _footnote(result.note)
