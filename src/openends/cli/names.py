"""Commands for lists of names, for rules, and for Other boxes."""

from __future__ import annotations

import click

from openends.cli.edit import added, changes, edit
from openends.cli.group import main
from openends.cli.listing import say, shorten, table
from openends.cli.show import chosen, on_study, question_option

TYPE_CHECKING = False
if TYPE_CHECKING:
    from openends.survey import Study


@main.command()
@on_study
@question_option
@click.option("--wave", metavar="NAME", help="Default: all.")
@click.option("--limit", type=click.IntRange(1), default=30, help="Spellings in a line.")
def spellings(study: Study, question: str | None, wave: str | None, limit: int) -> None:
    """List the spellings that each name took, and the rare names in Other."""

    def line(some: list[tuple[str, int]]) -> str:
        more = f"; and {len(some) - limit:,} more" * (len(some) > limit)
        return "; ".join(f"{spelling} ({count:,})" for spelling, count in some[:limit]) + more

    for name in chosen(study, question):
        say(name, bold=True)
        if study.question(name).kind == "themes":
            say("Coded by meaning. To count names as written: openends edit kind FOLDER names")
        found = study.spellings(name, wave)
        for code in study.codebook(name):
            if code.number in found.codes:
                say(f"{code.number} {code.label}: {line(found.codes[code.number])}")
        if found.rare:
            say(f"Without a code: {line(found.rare)}")


@edit.command()
@changes
@click.argument("kind", type=click.Choice(["auto", "themes", "names", "mixed"]))
@question_option
def kind(study: Study, question: str | None, kind: str) -> str:
    """Code a question by meaning, as a list of names, or as both."""
    return study.set_kind(question, kind)


@edit.command()
@changes
@click.argument("spellings", metavar="SPELLING...", nargs=-1, required=True)
@click.option("--to", metavar="CODE", help="The code that takes them, in later waves too.")
@click.option("--other", is_flag=True, help="Leave them in Other.")
@click.option("--new", is_flag=True, help="Give the one SPELLING a code of its own.")
@question_option
def spelling(
    study: Study,
    question: str | None,
    spellings: tuple[str, ...],
    to: str | None,
    other: bool,
    new: bool,
) -> str:
    """Move spellings of a name to another code."""
    if (to is not None) + other + new != 1 or (new and len(spellings) > 1):
        raise click.UsageError("Give --to CODE, --other or, for one spelling, --new.")
    if not new:
        return study.move_spelling(question, spellings, to)
    return added(study, question, study.add_name(question, spellings[0]))


@edit.command()
@changes
@click.argument("code")
@click.option("--always", metavar="WORDS", multiple=True, help="They earn the code: 'refund*'.")
@click.option(
    "--never", metavar="WORDS", multiple=True, help="They bar it. '*' bars all but --always."
)
@click.option("--clear", is_flag=True, help="Remove the rules that it had.")
@click.option("--preview", is_flag=True, help="Show what would change, and change nothing.")
@question_option
def rules(
    study: Study,
    question: str | None,
    code: str,
    always: tuple[str, ...],
    never: tuple[str, ...],
    clear: bool,
    preview: bool,
) -> str:
    """Add words or phrases that always earn a code, or that bar it."""
    old = study.codebook(question).find(code)
    if not clear:
        always, never = (*old.always, *always), (*old.never, *never)
    before = study.answers(question, code=old.number, limit=20_000)
    plan = study.plan_change(question, old.number, 20_000, always=always, never=never)
    after = plan.previews[0].page
    say(f"Always: {'; '.join(always) or 'none'}. Never: {'; '.join(never) or 'none'}.")
    rows = [
        (sign, answer.id, answer.count, shorten(answer.text, 80))
        for sign, page, others in (("+", after, before), ("-", before, after))
        for ids in [set(others.ids.tolist())]
        for answer in [answer for answer in page.answers if answer.id not in ids][:20]
    ]
    if rows:
        table(["", "No.", "Count", "Answer"], rows, right=[1, 2])
    if not preview:
        study.apply(plan)
    verb = "would go" if preview else "went"
    return f"“{old.label}” {verb} from {before.respondents:,} to {after.respondents:,} respondents"


@edit.command("code-back")
@changes
@click.argument("column", required=False)
@question_option
def code_back(study: Study, question: str | None, column: str | None) -> str:
    """Code an Other box into the choices of the closed question in COLUMN or, without it, stop."""
    return study.code_back(question, column)
