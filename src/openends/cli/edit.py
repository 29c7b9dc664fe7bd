"""Commands that change a study. Each rewrites the study's files."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import wraps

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
by_option = click.option("--by", metavar="NAME", help="Whose decisions these are.")


def changes(action: Callable[..., str]) -> Command:
    """Make a command of a function that changes a study and returns what it did."""

    @on_study
    @wraps(action)
    def command(study: Study, **options: Any) -> None:
        study.check_views()
        with progress_bar():
            summary = action(study, **options)
        _report(study, summary, study.notes)

    return command


def _report(study: Study, summary: str, notes: Sequence[str]) -> None:
    for line in (f"{summary}.", *notes):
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
    """Recode the undecided answers by the codebook and your decisions."""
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
@click.argument("text", required=False)
@click.option("--example", "examples", multiple=True, help="A phrase that should get the code.")
@question_option
def describe(study: Study, question: str | None, code: str, text: str | None, examples: Any) -> str:
    """Say what a code covers. It follows that from the next recode on.

    With neither TEXT nor an example, its description is removed.
    """
    if not examples:
        return study.describe(question, code, text or "")
    known = study.codebook(question).find(code).examples
    return study.change(question, code, description=text, examples=[*known, *examples])


@edit.command()
@changes
@click.argument("code")
@click.argument("role", type=click.Choice(["theme", "other", "nothing", "dont_know"]))
@question_option
def role(study: Study, question: str | None, code: str, role: str) -> str:
    """Say whether a code is a theme, or stands for Other, Nothing or Don't know."""
    return study.change(question, code, role=role)


@edit.command()
@changes
@click.argument("names", metavar="NET CODE...", nargs=-1, required=True)
@click.option("--none", is_flag=True, help="Take the codes out of any net. Give no NET.")
@question_option
def net(study: Study, question: str | None, names: tuple[str, ...], none: bool) -> str:
    """Put codes in a net."""
    net, *codes = ("", *names) if none else names
    if not codes:
        raise click.UsageError("Name the net, and then at least one code.")
    return study.set_net(question, codes, net)


@edit.command()
@changes
@click.argument("label")
@click.option("--description", default="")
@click.option("--example", "examples", multiple=True, help="A phrase that should get the code.")
@click.option("--net", default="")
@question_option
def add(study: Study, question: str | None, **details: Any) -> str:
    """Add a code. It takes its answers, and nothing else moves."""
    return added(study, question, study.add_code(question, **details))


def added(study: Study, question: str | None, *codes: Any) -> str:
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
    return f"Split “{label}”. {added(study, question, *study.split(question, code, parts))}"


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
    return added(study, question, study.accept(question, proposal))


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
@click.option("--praise", metavar="CODE", multiple=True, help="This code's tone is praise.")
@click.option("--complaint", metavar="CODE", multiple=True, help="It is a complaint.")
@click.option("--neutral", metavar="CODE", multiple=True, help="It is neither.")
@by_option
@question_option
def set_codes(study: Study, question: str | None, ids: Any, codes: Any, **change: Any) -> str:
    """Decide the codes of answers or, with no option, confirm them.

    Each NUMBER is an answer's, as `openends answers` lists it, and not a respondent's ID.
    """
    tones = {"praise": 1, "complaint": -1, "neutral": 0}
    tone = {code: value for name, value in tones.items() for code in change.pop(name)}
    return study.decide(question, ids, codes or None, tone=tone, **change)


@edit.command()
@changes
@ids_argument
@question_option
def clear(study: Study, question: str | None, ids: tuple[int, ...]) -> str:
    """Withdraw your decisions on answers. The machine codes them again."""
    return study.clear(question, ids)


@edit.command()
@changes
@click.argument("source", type=click.Choice(["person", "model"]))
@by_option
@question_option
def withdraw(study: Study, question: str | None, source: str, by: str | None) -> str:
    """Take back all verdicts of people or of language models, or those of one."""
    return study.withdraw(question, source, by)


@edit.command()
@changes
@click.argument("column", required=False)
@click.option("--wave", metavar="NAME", help="Default: every wave.")
def weight(study: Study, column: str | None, wave: str | None) -> str:
    """Weight the study by a column or, without one, by none."""
    return study.set_weight(column, wave)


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
    """Keep a wave's figures as published, and stop checking it."""
    return study.close_wave(wave)


@edit.command()
@changes
@click.argument("wave")
def reopen(study: Study, wave: str) -> str:
    """Check an earlier wave, and look for new themes in it, again."""
    return study.reopen_wave(wave)


@edit.command()
@on_study
@click.option("--codebook", metavar="FILE", type=PATH, help="Make the codebook as in this file.")
@click.option("--coded", metavar="FILE", type=PATH, help="Take each coded line as a decision.")
@by_option
@question_option
def load(study: Study, question: str | None, codebook: Any, coded: Any, by: str | None) -> None:
    """Take in your edits of codebook.csv and coded.csv. Or name other files."""
    done, notes, study.person = [], list[str](), by or study.person
    steps = [lambda: study.set_codebook(question, codebook)] * bool(codebook)
    steps += [lambda: study.load_coded(question, coded, by)] * bool(coded)
    if steps:
        study.check_views()
    with progress_bar():
        for step in steps or [study.load_edits]:
            done.append(step())
            notes += study.notes
    _report(study, ". ".join(done), notes)
