"""Commands that change a study. Each rewrites the study's files."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from pathlib import Path

import click

from openends.cli.code import PATH, write_views
from openends.cli.group import main, progress_bar
from openends.cli.listing import say
from openends.cli.show import STATUS, Command, on_study, question_option

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from openends.survey import Study

ids_argument = click.argument("ids", metavar="NUMBER...", nargs=-1, required=True, type=int)


def changes(action: Callable[..., str]) -> Command:
    """Make a command of a function that changes a study and returns what it did."""

    @on_study
    @wraps(action)
    def command(study: Study, **options: Any) -> None:
        study.check_views()
        with progress_bar():
            summary = action(study, **options)
        _report(study, summary)

    return command


def _report(study: Study, summary: str) -> None:
    for line in (f"{summary}.", *study.notes):
        say(line)
    write_views(study)


@main.command()
@changes
def undo(study: Study) -> str:
    """Undo the last change to a study."""
    return f"Undone: {study.undo()}"


@main.command()
@changes
def redo(study: Study) -> str:
    """Redo the change that was undone last."""
    return f"Redone: {study.redo()}"


@main.command()
@changes
@question_option
def recode(study: Study, question: str | None) -> str:
    """Learn from your decisions, and recode the other answers of the open waves."""
    return study.recode(question)


@main.group()
def edit() -> None:
    """Change a study's codes and answers. Name a CODE by its number or label."""


@edit.command()
@changes
@click.argument("code")
@click.argument("label")
@question_option
def rename(study: Study, question: str | None, code: str, label: str) -> str:
    """Give a code another label."""
    return study.rename(question, code, label)


@edit.command()
@changes
@click.argument("code")
@click.argument("text")
@question_option
def describe(study: Study, question: str | None, code: str, text: str) -> str:
    """Say what a code covers."""
    return study.describe(question, code, text)


@edit.command()
@changes
@click.argument("net")
@click.argument("codes", metavar="CODE...", nargs=-1, required=True)
@question_option
def net(study: Study, question: str | None, net: str, codes: tuple[str, ...]) -> str:
    """Put codes in a net or, with "" as NET, in none."""
    return study.set_net(question, codes, net)


@edit.command()
@changes
@click.argument("label")
@click.option("--description", default="")
@click.option("--example", "examples", multiple=True, help="A phrase that should get the code.")
@click.option("--net", default="")
@question_option
def add(study: Study, question: str | None, **details: Any) -> str:
    """Add a code, and recode the open waves with it."""
    return _added(study, question, study.add_code(question, **details))


def _added(study: Study, question: str | None, *codes: Any) -> str:
    counts = study.counts(question).codes
    parts = (
        f"{code.number} “{code.label}” ({counts[code.number]:,} respondents)" for code in codes
    )
    return f"Added {', '.join(parts)}"


@edit.command()
@changes
@click.argument("codes", metavar="CODE...", nargs=-1, required=True)
@question_option
def delete(study: Study, question: str | None, codes: tuple[str, ...]) -> str:
    """Delete codes. Their numbers are never used again."""
    return study.delete(question, *codes)


@edit.command()
@changes
@click.argument("into")
@click.argument("codes", metavar="CODE...", nargs=-1, required=True)
@click.option("--label", help="A new label for INTO.")
@question_option
def merge(study: Study, question: str | None, into: str, codes: tuple[str, ...], label: str) -> str:
    """Merge codes into the code INTO. It takes exactly their answers."""
    return study.merge(question, into, *codes, label=label)


@edit.command()
@changes
@click.argument("code")
@click.option("--parts", type=click.IntRange(2), default=2, show_default=True)
@question_option
def split(study: Study, question: str | None, code: str, parts: int) -> str:
    """Split a code into new ones that share out its answers."""
    label = study.codebook(question).find(code).label
    return f"Split “{label}”. {_added(study, question, *study.split(question, code, parts))}"


@edit.command()
@changes
@question_option
def propose(study: Study, question: str | None) -> str:
    """Look for new themes among the answers that fit no code."""
    study.propose(question)
    found = "; ".join(f"{code.number} {code.label}" for code in study.proposals(question))
    return f"Proposed: {found}" if found else "Found no new theme"


@edit.command()
@changes
@click.argument("proposal")
@question_option
def accept(study: Study, question: str | None, proposal: str) -> str:
    """Add a proposed theme as a code."""
    return _added(study, question, study.accept(question, proposal))


@edit.command()
@changes
@click.argument("proposal")
@question_option
def dismiss(study: Study, question: str | None, proposal: str) -> str:
    """Drop a proposed theme."""
    return study.dismiss(question, proposal)


@edit.command()
@changes
@click.argument("question")
@click.argument("others", metavar="OTHER...", nargs=-1, required=True)
def share(study: Study, question: str, others: tuple[str, ...]) -> str:
    """Recode other questions with QUESTION's codebook. They then share it."""
    return study.share(question, *others)


@edit.command("set")
@changes
@ids_argument
@click.option("--code", "codes", multiple=True, help="Give exactly these codes.")
@click.option("--add", metavar="CODE", multiple=True)
@click.option("--remove", metavar="CODE", multiple=True)
@click.option("--status", type=STATUS, help="Give this status, such as 'other' for no code.")
@question_option
def set_codes(study: Study, question: str | None, ids: Any, codes: Any, **change: Any) -> str:
    """Decide the codes of answers or, with no option, confirm them.

    Each NUMBER is an answer's, as `openends answers` lists it, and not a respondent's ID.
    """
    return study.decide(question, ids, codes or None, **change)


@edit.command()
@changes
@ids_argument
@question_option
def clear(study: Study, question: str | None, ids: tuple[int, ...]) -> str:
    """Withdraw your decisions on answers. The machine codes them again."""
    return study.clear(question, ids)


@edit.command("rename-wave")
@changes
@click.argument("wave")
@click.argument("name")
def rename_wave(study: Study, wave: str, name: str) -> str:
    """Give a wave another name."""
    return study.rename_wave(wave, name)


@edit.command()
@changes
@click.argument("wave")
def close(study: Study, wave: str) -> str:
    """Keep a wave's codes as they are from now on."""
    return study.close_wave(wave)


@edit.command()
@changes
@click.argument("wave")
def reopen(study: Study, wave: str) -> str:
    """Let `openends recode` reach an earlier wave again."""
    return study.reopen_wave(wave)


@edit.command()
@on_study
@click.option("--codebook", metavar="FILE", type=PATH, help="Make the codebook as in this file.")
@click.option("--coded", metavar="FILE", type=PATH, help="Take each coded line as a decision.")
@question_option
def load(study: Study, question: str | None, codebook: Path | None, coded: Path | None) -> None:
    """Take in your edits of codebook.csv and coded.csv. Or name other files."""
    done = []
    with progress_bar():
        if codebook or coded:
            study.check_views()
        else:
            done.append(study.load_edits())
        if codebook:
            done.append(study.set_codebook(question, codebook))
        if coded:
            done.append(study.load_coded(question, coded))
    _report(study, ". ".join(done))
