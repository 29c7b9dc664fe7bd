"""What `openends assist` and `openends code --assist` share."""

from __future__ import annotations

import sys
from collections.abc import Callable

import click

from openends.cli.group import progress_bar
from openends.cli.listing import say

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from openends.assist import Assistant, Outlay
    from openends.survey import Study


def model_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--yes", "confirm", is_flag=True, help="Send to another host without asking."),
        click.option(
            "--budget",
            metavar="N",
            type=click.IntRange(1),
            help="The most answers that the language model codes for a question. Default: 300.",
        ),
        click.option(
            "--address",
            metavar="URL",
            help="Its OpenAI-compatible address. Default: none, so requests and replies are files.",
        ),
    ):
        command = option(command)
    return command


def assistant_of(model: str, confirm: bool, everything: bool = False, **settings: Any) -> Assistant:
    from openends.assist import Assistant

    def ask(plan: Outlay) -> bool:
        if confirm:
            say(str(plan))
        return confirm or (sys.stdin.isatty() and click.confirm(f"{plan} Send them?"))

    given: dict[str, Any] = {name: value for name, value in settings.items() if value}
    given |= {"budget": None} if everything else {}
    return Assistant(model, confirm=ask, **given)


def teach(study: Study, assistant: Assistant, question: str | None = None) -> None:
    assistant = assistant.agreed(study.plan_assist(assistant, question))
    with progress_bar():
        outcome = study.assist(assistant, question)
    for line in outcome.done or ([] if outcome.waiting else ["There is nothing left to ask"]):
        say(f"{line}.")
    if outcome.waiting:
        say("Give each of these to the model, and save its reply beside it as NAME.reply.txt:")
        for path in outcome.waiting:
            say(f"  {path}")
        say("Or give batch.jsonl to a batch service, and put its output in that folder.")
        say(f'Then run openends assist "{study.folder}" --model "{assistant.model}" as before.')
