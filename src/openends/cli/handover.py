"""`openends export`: a study's results for PowerPoint, Excel, SPSS, NVivo and data frames."""

from __future__ import annotations

from pathlib import Path

import click

from openends.cli.code import PATH
from openends.cli.group import main, progress_bar
from openends.cli.listing import say
from openends.cli.show import on_study

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from openends.survey import Study

overwrite_option = click.option("--overwrite", is_flag=True, help="Replace FILE if it exists.")


@main.command()
@on_study
@click.argument("file", type=PATH)
@click.option(
    "--question",
    "-q",
    "questions",
    metavar="NAME",
    multiple=True,
    help="A question's name or number; repeat for more. Default: all.",
)
@click.option(
    "--layout",
    type=click.Choice(["labels", "binary", "mentions", "tone", "long"]),
    help="Codes in one cell (default for Excel), in 0/1 columns (default otherwise), as first, "
    "second and third mention, as praise or complaint, or one to a row.",
)
@click.option(
    "--by",
    metavar="COLUMN",
    multiple=True,
    help="A closed question for the tables; repeat for more. Default: the report's.",
)
@click.option("--text/--no-text", default=True, help="Leave out all that respondents typed.")
@click.option(
    "--mask/--no-mask",
    default=None,
    help="--no-mask keeps contact details and personal columns. Default: as the report.",
)
@click.option("--template", type=PATH, help="A .pptx or .potx file that sets the deck's look.")
@overwrite_option
def export(study: Study, file: Path, by: tuple[str, ...], **options: Any) -> None:
    """Write the results to FILE: .pptx, .xlsx, .csv, .parquet, .sav, .qdpx or .qdc."""
    study.check_views()
    with progress_bar():
        from openends.survey.handover import caution

        written = study.export(file, by=by or None, **options)
    say(f"Wrote {' and '.join(map(str, written))}")
    settings = (options[name] for name in ("layout", "text", "mask"))
    if note := caution(study.snapshot(), file, *settings):
        say(note)
