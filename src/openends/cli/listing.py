"""A study in the terminal. Respondents' words are shown as text, never as control codes."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Sequence

import click

TYPE_CHECKING = False
if TYPE_CHECKING:
    from openends.survey import Study

UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
STATES = {
    "other": "fit no code",
    "nothing": "nothing",
    "dont_know": "don't know",
    "gibberish": "gibberish",
}


def plain(text: str) -> str:
    """One line that any terminal can show."""
    encoding = sys.stdout.encoding or "utf-8"
    return (
        UNSAFE.sub("\ufffd", re.sub(r"[\t\n\r]+", " ", text))
        .encode(encoding, "replace")
        .decode(encoding)
    )


def say(text: str = "", bold: bool = False) -> None:
    click.secho(plain(text), bold=bold or None)


def table(header: Sequence[str], rows: Iterable[Sequence[object]], right: Sequence[int]) -> None:
    """Columns that line up, whatever the script. Those at `right` are aligned right."""
    from rich.cells import cell_len

    lines = [[plain(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        pads = (" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
        cells = (
            pad + cell if position in right else cell + pad
            for position, (cell, pad) in enumerate(zip(line, pads, strict=True))
        )
        click.secho("  ".join(cells).rstrip(), dim=line is lines[0] or None)


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 3].rstrip()}..."


def show_codes(study: Study, questions: Iterable[str] = ()) -> None:
    study = study.frozen()
    names = [question.name for question in study.questions]
    for name in [study.question(question).name for question in questions] or names:
        _show_question(study, name, names.index(name) + 1)


def _show_question(study: Study, name: str, number: int) -> None:
    question, counts, responses = study.question(name), study.counts(name), study.responses(name)
    boxes = f", in {len(question.columns)} boxes" * (len(question.columns) > 1)
    weighted = "; percentages are weighted" * responses.weighted
    say()
    say(f"{number}. {name}" + f": {question.text}" * (question.text != name), bold=True)
    say(f"{counts.answering:,} of {counts.respondents:,} answered{boxes}{weighted}")
    base = responses.weights[responses.answering].sum() or 1
    codebook, rows = responses.codebook, []
    for code, members in zip(codebook, responses.codes.T, strict=True):
        percent = f"{100 * responses.weights[members].sum() / base:.1f}"
        f1 = (
            f"{question.reliability[code.number]:.2f}"
            if code.number in question.reliability
            else ""
        )
        count = f"{counts.codes[code.number]:,}"
        rows.append(
            [code.number, shorten(code.label, 50), shorten(code.net, 30), count, percent, f1]
        )
    header = [
        "No.",
        "Code",
        "Net" * bool(counts.nets),
        "Count",
        "%",
        "F1" * bool(question.reliability),
    ]
    if rows:
        table(header, rows, right=[0, 3, 4, 5])
    elif counts.answering:
        say("There are no codes: too few answers say something in common.")
    if rest := [
        f"{counts.statuses[s]:,} {words}" for s, words in STATES.items() if counts.statuses[s]
    ]:
        say(f"Without a code: {', '.join(rest)}")
    if copied := study.answers(name, near_copy=True, limit=0).count:
        say(f"{copied:,} long answers are near copies of others. They are counted; see the report.")
    if proposals := study.proposals(name):
        themes = "; ".join(f"{code.number} {code.label}" for code in proposals)
        say(f"Proposed new codes (add one with openends edit accept): {themes}")
