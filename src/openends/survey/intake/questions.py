"""The open-ended questions of an export, each with the boxes in which it was answered."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from openends.errors import Fixable
from openends.formats.headings import listed, match_column, unique
from openends.survey.intake.exports import Export
from openends.survey.intake.openness import CHOICES, FEW, LABELS, NO_TEXT, is_open, why_not_open
from openends.survey.intake.personal import is_personal
from openends.survey.intake.samples import sample

BOX_SEPARATOR = " | "
"""What stands between a respondent's boxes where they share one cell."""
BOX_FIRST = re.compile(r"[^:?]{0,40}?#?(?P<box>\d\d?) ?: ?(?P<stem>.{12,})")
BOX_LAST = re.compile(
    r"(?P<stem>.+?)(?: - [^\d?]{0,20}| ?\[[^\d\]]{0,20}| ?[#(]|[ _.]|(?<=\d)r)"
    r"0*(?P<box>\d\d?)[.):\]]?(?:_TEXT)?"
)
SERIES = re.compile(
    r"[a-z]{1,3}|[\d.]+|question|frage|pregunta|vraag|column|item|open(?:.?end(?:ed)?)?|text|"
    r"comments?|answer|response|verbatim|feedback",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class OpenQuestion:
    name: str
    """Its column's name, or what the names of its boxes share."""
    text: str
    columns: tuple[str, ...]


def open_questions(export: Export, names: Sequence[str] = ()) -> list[OpenQuestion]:
    """The questions that `names` mean, or else all that look open-ended, in the file's order."""
    every = grouped(export)
    if names:
        chosen = {column for name in names for column in _columns_of(export, every, name)}
        return grouped(export, [column for column in export.table if column in chosen])
    if len(every) == 1 and not is_personal(export, every[0].columns[0]):
        return every
    if export.table.empty:
        raise ValueError("The file has a header but no answers. Export it again with its rows.")
    if found := [question for question in every if is_open(export, question.columns)]:
        return found
    found = [question for question in every if is_open(export, question.columns, last_resort=True)]
    if not found:
        found = [q for q in every if why_not_open(export, q.columns) in (CHOICES, FEW, LABELS)]
        found = [q for q in found if len(found) == 1 and (q.text.endswith("?") or len(every) == 2)]
    if len(found) == 1 and len(every) <= 12:  # Among many, one is wordy by chance.
        return found
    sheet = f" Or choose another sheet than {export.sheets[0]!r}." if export.sheets[1:] else ""
    choices = [question.name for question in found or every]
    raise Fixable(
        f"No column clearly holds open-ended answers. Name one of {listed(choices)}.{sheet}",
        "columns",
        choices,
    )


def left_out(export: Export, questions: Sequence[OpenQuestion]) -> dict[str, str]:
    """The other questions that hold text, each with the reason why it is not coded."""
    taken = {column for question in questions for column in question.columns}
    rest = grouped(export, [column for column in export.table if column not in taken])
    reasons = {question.name: why_not_open(export, question.columns) for question in rest}
    return {name: why for name, why in reasons.items() if why and why != NO_TEXT}


def left_out_notes(export: Export, questions: Sequence[OpenQuestion]) -> list[str]:
    """A line for each reason. Among choices, the most varied come first: they may be answers."""
    names: dict[str, list[str]] = {}
    for name, why in left_out(export, questions).items():
        names.setdefault(why, []).append(name)
    variety = {q.name: len(set(sample(export.table, q.columns))) for q in grouped(export)}
    names.get(CHOICES, []).sort(key=lambda name: -variety.get(name, 0))
    return [f"Not coded, as {why}: {listed(some, 6)}." for why, some in names.items()]


def _columns_of(export: Export, questions: list[OpenQuestion], name: str) -> tuple[str, ...]:
    """A question's name or wording means all of its boxes; a box's own name means that box."""
    try:
        match = match_column(name, {question.name: question.text for question in questions})
    except ValueError:
        return (export.column(name),)
    return next(question.columns for question in questions if question.name == match)


def _box(header: str) -> tuple[str, int] | None:
    """What a box's header shares with its neighbours', and its number among them."""
    if len(header) > 1000:
        return None
    match = BOX_FIRST.fullmatch(header) or BOX_LAST.fullmatch(header)
    if not match or SERIES.fullmatch(stem := match["stem"].strip(" -_:")):
        return None
    return stem, int(match["box"])


def grouped(export: Export, columns: Sequence[str] | None = None) -> list[OpenQuestion]:
    """Neighbours whose wording differs only in a rising number are boxes of one question."""
    groups: list[list[str]] = []
    before = None
    for column in export.table if columns is None else columns:
        box = _box(export.questions[column])
        if box and before and box == (before[0], before[1] + 1):
            groups[-1].append(column)
        else:
            groups.append([column])
        before = box
    questions = [_question(export, group) for group in groups]
    names = unique(question.name for question in questions)
    return [replace(question, name=name) for question, name in zip(questions, names, strict=True)]


def _question(export: Export, columns: list[str]) -> OpenQuestion:
    name, text = columns[0], export.questions[columns[0]]
    if len(columns) > 1:
        name, text = ((_box(header) or (header,))[0] for header in (name, text))
    return OpenQuestion(name, text, tuple(columns))
