"""A study in the terminal. Respondents' words are shown as text, never as control codes."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Sequence

import click

TYPE_CHECKING = False
if TYPE_CHECKING:
    from openends.coding import Code
    from openends.survey import Study

UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
STATES = {
    "other": "fit no code",
    "nothing": "nothing",
    "dont_know": "don't know",
    "gibberish": "gibberish",
}
KINDS = {
    "names": "a list of names, counted as written",
    "mixed": "common names, counted as written, and themes for the rest",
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


def show_codes(study: Study, question: str | None = None, wave: str | None = None) -> None:
    """The codes of one question or of all, counted in one wave or in all."""
    study = study.frozen()
    for number, asked in enumerate(study.questions, 1):
        if question is None or asked == study.question(question):
            say()
            say(f"{number}. {asked.name}" + f": {asked.text}" * (asked.text != asked.name), True)
            sheet = study.snapshot().find(asked.name)
            if wave and not sheet.asked[sheet.state.find_wave(wave)]:
                say("Not asked in this wave.")
                continue
            _show_counts(study, asked.name, wave)
            _show_findings(study, asked.name, wave)


def _show_counts(study: Study, name: str, wave: str | None) -> None:
    question, counts, responses = (
        study.question(name),
        study.counts(name, wave),
        study.responses(name),
    )
    say(
        f"{counts.answering:,} of {counts.respondents:,} answered"
        + f", in {len(question.columns)} boxes" * (len(question.columns) > 1)
        + (f" (wave {wave})" if wave else " (all waves)" * (len(study.waves) > 1))
        + "; percentages are weighted" * responses.weighted
    )
    rows = [
        [
            code.number,
            shorten(code.label, 50) + _role(code),
            shorten(code.net, 30),
            f"{counts.codes[code.number]:,}",
            "–" if percent is None else f"{percent:.1f}",
            f"{f1:.2f}" if (f1 := question.reliability.get(code.number)) is not None else "",
        ]
        for code, percent in zip(responses.codebook, responses.percents(wave), strict=True)
    ]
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
    rest = [
        f"{count:,} {STATES[s]}" for s, count in counts.statuses.items() if count and s in STATES
    ]
    if rest:
        say(f"Without a code: {', '.join(rest)}")


def _role(code: Code) -> str:
    role = code.role.replace("dont_know", "don't know")
    return f" [{role}]" * (role not in ("theme", code.label.lower()))


def _show_findings(study: Study, name: str, wave: str | None) -> None:
    from openends.survey.tables.spellings import SPELLED

    if (kind := study.question(name).kind) != "themes":
        say(f"Coded as {KINDS[kind]}. Overrule that with: openends edit kind")
    is_quick = kind == "names" and study.counts(name, wave).distinct <= SPELLED
    if is_quick and (rare := study.spellings(name, wave).rare):
        some = "; ".join(f"{shorten(text, 30)} ({count})" for text, count in rare[:8])
        say(f"{len(rare):,} names have no code: {some}. List all with: openends spellings")
    if copied := study.answers(name, near_copy=True, wave=wave, limit=0).count:
        say(f"{copied:,} long answers are near copies. They are counted, and listed in the report.")
    if proposals := study.proposals(name):
        themes = "; ".join(f"{code.number} {code.label}" for code in proposals)
        say(f"Proposed new codes (add one with openends edit accept): {themes}")
