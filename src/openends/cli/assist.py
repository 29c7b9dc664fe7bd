"""`openends assist`: the analyst's own language model teaches the coder."""

from __future__ import annotations

import click

from openends.cli.assistant import assistant_of, model_options, teach
from openends.cli.code import write_views
from openends.cli.group import main
from openends.cli.show import on_study, question_option

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from openends.survey import Study


@main.command()
@on_study
@click.option("--model", metavar="NAME", required=True, help="The language model's name.")
@model_options
@click.option("--all", "everything", is_flag=True, help="Have it code every answer.")
@click.option(
    "--step",
    "steps",
    multiple=True,
    type=click.Choice(["frame", "code", "summarise"]),
    help="Do only this; repeat it for more. Default: all three.",
)
@click.option(
    "--context",
    metavar="TOKENS",
    type=click.IntRange(1024),
    help="The model's context length. Default: 8192 at an address, 32768 by files.",
)
@question_option
def assist(study: Study, question: str | None, everything: bool, **settings: Any) -> None:
    """Let your own language model draft the codebook and teach the coder.

    It is sent masked answers and no other column. A key is read from OPENENDS_API_KEY or
    OPENAI_API_KEY. Run it again to go on where it stopped.
    """
    study.check_views()
    assistant, before = assistant_of(everything=everything, **settings), study.revision
    try:
        teach(study, assistant, question)
    finally:
        if study.revision != before:
            write_views(study)
