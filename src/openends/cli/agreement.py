"""Commands for blind double coding, and for the paragraph that reports it."""

from __future__ import annotations

from pathlib import Path

import click

from openends.cli.code import PATH
from openends.cli.edit import changes
from openends.cli.group import main
from openends.cli.handover import overwrite_option
from openends.cli.listing import say, shorten, table
from openends.cli.show import chosen, on_study, question_option

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from openends.survey import Study

machine_option = click.option(
    "--machine", is_flag=True, help="Count the machine as a coder. It is, beside a single sheet."
)


@main.command()
@on_study
@click.argument("file", type=PATH)
@question_option
@click.option("--size", type=click.IntRange(1), default=200, show_default=True)
@click.option(
    "--seed", type=click.IntRange(0), default=0, help="The same seed draws the same answers."
)
@overwrite_option
def sample(study: Study, file: Path, **options: Any) -> None:
    """Write random answers without their codes to FILE (.xlsx or .csv), for blind coding."""
    size = study.draw_sample(file, **options)
    say(f"Wrote {size:,} answers to {file}. Give each coder a copy, and have them fill in 'codes':")
    say("numbers or labels with ; between, or 'none'. Then run: openends agreement")


@main.command()
@on_study
@click.argument("sheets", metavar="SHEET...", type=PATH, nargs=-1, required=True)
@question_option
@machine_option
@click.option(
    "--disagreements",
    "listing",
    metavar="FILE",
    type=PATH,
    help="Write the answers that people coded differently to a sheet, for one person to settle.",
)
@overwrite_option
def agreement(
    study: Study,
    sheets: tuple[Path, ...],
    question: str | None,
    machine: bool,
    listing: Path | None,
    overwrite: bool,
) -> None:
    """Give Cohen's kappa and Krippendorff's alpha per code, from filled-in samples."""
    result = study.agreement(sheets, question, machine=machine)
    say(f"{' and '.join(result.coders)}, on {result.count:,} answers", bold=True)
    rows = [
        [
            "" if code.number is None else code.number,
            shorten(code.label, 44),
            f"{code.prevalence:.1%}",
            f"{code.raw:.1%}",
            *("n/a" if value is None else f"{value:.2f}" for value in (code.kappa, code.alpha)),
        ]
        for code in (*result.codes, result.mean)
    ]
    table(["No.", "Code", "Prevalence", "Agreement", "Kappa", "Alpha"], rows, right=[0, 2, 3, 4, 5])
    say("An alpha of 0.80 conventionally passes, and 0.667 is tentative. Rare codes are unstable.")
    if result.left_out:
        say(f"The machine is not rated on {result.left_out:,} answers that a person has decided.")
    if not (disputed := len(result.disagreements)):
        say("To take the people's codes into the study, run: openends settle")
    elif listing:
        study.write_disagreements(listing, result, overwrite=overwrite)
        say(f"Wrote {disputed:,} to settle to {listing}. Have one person fill in 'codes', and run:")
        say(f"openends settle, with these sheets and --settled {listing.name}")
    else:
        say(f"Answers coded differently: {disputed:,}. To settle them, add --disagreements FILE.")


@main.command()
@changes
@click.argument("sheets", metavar="SHEET...", type=PATH, nargs=-1, required=True)
@question_option
@click.option("--settled", metavar="FILE", type=PATH, help="The filled-in sheet of disagreements.")
@click.option("--by", metavar="NAME", help="Who settled them. Default: you.")
def settle(study: Study, sheets: tuple[Path, ...], **options: Any) -> str:
    """Take a double coding into the study, as decisions and as random checks."""
    return f"{study.settle(sheets, **options)}. To set the counts by it, run `openends recode`"


@main.command()
@on_study
@click.argument("sheets", metavar="[SHEET]...", type=PATH, nargs=-1)
@question_option
@machine_option
def methods(study: Study, sheets: tuple[Path, ...], question: str | None, machine: bool) -> None:
    """Print a methods paragraph for a paper, with the agreement of any filled-in samples."""
    if sheets:
        say(study.methods(question, study.agreement(sheets, question, machine=machine)))
        return
    for position, name in enumerate(chosen(study, question)):
        if position:
            say()
        say(study.methods(name))
