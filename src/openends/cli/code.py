"""`openends code` and `openends wave`: an export goes in, and a study's files come out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

import click

from openends.cli.assistant import assistant_of, model_options, teach
from openends.cli.group import main, progress_bar
from openends.cli.listing import say, show_codes
from openends.errors import Fixable
from openends.wording import plural

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from openends.survey import Study

PATH = click.Path(path_type=Path)
KINDS = click.Choice(["auto", "themes", "names", "mixed"], case_sensitive=False)
NEXT_STEPS = {
    "columns": "Use --column QUESTION=COLUMN or --not-asked QUESTION.",
    "weight": "Use --weight or --unweighted.",
    "new_rows": "Use --replace or --new-rows; --all-rows counts them again.",
}


def export_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--all-rows", is_flag=True, help="Also count rows that repeat others."),
        click.option(
            "--header",
            metavar="ROW",
            type=click.IntRange(0),
            help="The header's row, from 1; 0 for none. Default: detected.",
        ),
        click.option("--sheet", metavar="NAME", help="The workbook's sheet, or the zip's file."),
        click.option("--encoding", metavar="NAME", help="The text encoding. Default: detected."),
        click.option("--weight", metavar="NAME", help="The column of weights."),
        click.option("--id", metavar="NAME", help="The column of IDs. Default: detected."),
    ):
        command = option(command)
    return command


def write_views(study: Study) -> None:
    from openends.report import write_report

    try:
        with progress_bar():
            kept = study.write_views(write_report)
    except OSError as error:
        later = "study.db has the change, and the next change will write the other files."
        raise OSError(f"{error} {later}") from error
    for path in kept:
        say(f"{path} was edited by hand, so it was left as it is.")


def _kinds(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> Any:
    """One kind for all questions, or a kind for each that is named."""
    pairs = (value.rpartition("=") for value in values)
    kinds = {question: KINDS.convert(kind, option, context) for question, _, kind in pairs}
    if "" in kinds and len(kinds) > 1:
        raise click.BadParameter("Give one kind for all questions, or name the question of each.")
    return kinds.get("") or kinds or None


def _placed(study: Study, pairs: Sequence[str]) -> dict[str, list[str]]:
    """Each question's columns, from QUESTION=COLUMN."""
    placed: dict[str, list[str]] = {}
    for pair in pairs:
        question, _, column = pair.partition("=") if "=" in pair else (None, "", pair)
        placed.setdefault(question or study.question(None).name, []).append(column)
    return placed


def _finish(study: Study, notes: Sequence[str], wave: str | None = None) -> None:
    write_views(study)
    show_codes(study, wave=wave)
    say()
    for note in notes:
        say(note)
    say(f"Wrote coded.csv, codebook.csv, report.html and study.db in {study.folder}")
    say(f'Check and correct the codes with: openends review "{study.folder}"')


@main.command()
@click.argument("file", type=PATH)
@click.option(
    "--column",
    "columns",
    metavar="NAME",
    multiple=True,
    help="A question to code; repeat it for more. Default: every open-ended one.",
)
@click.option("--out", metavar="DIR", type=PATH, help="Default: FILE's name with '-coded'.")
@click.option(
    "--codes",
    "n_codes",
    metavar="K",
    type=click.IntRange(1),
    help="The number of codes to discover. Default: chosen from the answers.",
)
@click.option(
    "--kind",
    metavar="[QUESTION=]KIND",
    multiple=True,
    callback=_kinds,
    help="Code by meaning (themes), by what is written (names), or both (mixed). Default: auto.",
)
@click.option("--codebook", metavar="FILE", type=PATH, help="Use these codes.")
@click.option("--coded", metavar="FILE", type=PATH, help="Learn from a partly hand-coded sheet.")
@click.option("--one-codebook", "share", is_flag=True, help="Give all questions the same codes.")
@export_options
@click.option("--wave", metavar="NAME", help="This wave's name. Default: FILE's name.")
@click.option(
    "--encoder",
    metavar="NAME",
    help="english, english-large, multilingual, tfidf (no download), a hub name or a folder. "
    "Default: by the answers' language.",
)
@click.option(
    "--overlap",
    metavar="X",
    type=float,
    help="Extra codes per answer: 0.3 gives 1.3 on average. Default: chosen.",
)
@click.option(
    "--outliers",
    metavar="SHARE",
    type=click.FloatRange(0, 1, max_open=True),
    help="The share of answers to leave without a code. Default: chosen.",
)
@click.option(
    "--engine",
    type=click.Choice(["kmedoids", "kmeans", "nmf", "cocluster"]),
    help="The clusterer that discovers codes. Default: kmedoids.",
)
@click.option(
    "--scheduler", metavar="ADDRESS", help="Code a partitioned Parquet set on this Dask cluster."
)
@click.option("--study", metavar="DIR", type=PATH, help="With --scheduler: use this study's coder.")
@click.option(
    "--by", metavar="COLUMN", multiple=True, help="With --scheduler: tabulate by this question."
)
@click.option("--assist", metavar="MODEL", help="Then let this language model teach the coder.")
@model_options
def code(
    file: Path, out: Path | None, scheduler: str | None, assist: str | None, **options: Any
) -> None:
    """Code the open-ended answers in a survey export.

    FILE is CSV, TSV, XLSX, SPSS, Stata, Parquet, a zip of one of those, or one answer a line.
    Running again keeps any work that you have done in the folder, or stops and says why.
    """
    asking = {name: options.pop(name) for name in ("confirm", "address", "budget")}
    if any(asking.values()) and not assist:
        raise click.UsageError("--address, --budget and --yes need --assist.")
    if assist and scheduler:
        raise click.UsageError("--assist does not work with --scheduler.")
    assistant = assistant_of(assist, **asking) if assist else None
    if scheduler:
        from openends.cli.scheduler import code_on_cluster

        if options["study"]:
            from openends.survey import Study

            study = Study(options["study"])
            options |= {"study": study, "columns": _placed(study, options["columns"])}
        code_on_cluster(scheduler, file, out, options)
        return
    if any([options.pop("study"), options.pop("by")]):
        raise click.UsageError("--study and --by need --scheduler.")
    with progress_bar():
        from openends.survey import Study

        study = Study.create(file, out, **options)
    ids = study.waves[-1].id
    count = len(study.questions)
    say(
        f"Took {plural(count, 'open-ended question')} from {file.name}, "
        + (f"with IDs from {ids!r}." if ids else "with row numbers as IDs.")
    )
    notes = list(study.notes)
    try:
        if assistant:
            teach(study, assistant)
    finally:
        _finish(study, notes)


@main.command()
@click.argument("folder", type=PATH)
@click.argument("file", type=PATH)
@click.option("--name", help="The wave's name. Default: FILE's name.")
@click.option(
    "--column",
    "columns",
    metavar="QUESTION=COLUMN",
    multiple=True,
    help="Where a question is, if its column has been renamed.",
)
@click.option(
    "--not-asked", metavar="QUESTION", multiple=True, help="A question that this wave did not ask."
)
@export_options
@click.option("--unweighted", is_flag=True, help="Give this wave of a weighted study no weights.")
@click.option("--encoder", metavar="NAME", help="The model to go on with, for another language.")
@click.option("--new-rows", is_flag=True, help="FILE holds earlier waves too: add only the rest.")
@click.option("--replace", is_flag=True, help="Put FILE in place of the last wave.")
def wave(
    folder: Path,
    file: Path,
    columns: tuple[str, ...],
    not_asked: tuple[str, ...],
    unweighted: bool,
    **options: Any,
) -> None:
    """Add the next wave's export to a study.

    It is coded with the existing codebook, and new themes come as proposals. Where it is not sure
    which column is which question, it asks.
    """
    if unweighted and options["weight"]:
        raise click.UsageError("Give --weight or --unweighted, not both.")
    if unweighted:
        options["weight"] = ""
    with progress_bar():
        from openends.survey import Study

        study = Study(folder)
        study.check_views()
        placed = {question: list[str]() for question in not_asked} | _placed(study, columns)
        try:
            summary = study.add_wave(file, columns=placed, **options)
        except Fixable as error:
            if error.setting not in NEXT_STEPS:
                raise
            raise ValueError(f"{error} {NEXT_STEPS[error.setting]}") from error
    say(f"{summary}.")
    _finish(study, study.notes, study.waves[-1].name)
