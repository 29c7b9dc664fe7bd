"""A new wave's questions, ID and weight, matched to a study's or left for a person to settle."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import sqrt

from rapidfuzz import fuzz

from openends.errors import Fixable
from openends.formats.headings import listed, match_column, unique, words_of
from openends.survey.intake.columns import id_column
from openends.survey.intake.exports import Export
from openends.survey.intake.openness import is_open
from openends.survey.intake.pairing import gist, pair_columns
from openends.survey.intake.questions import OpenQuestion, grouped, open_questions
from openends.survey.intake.samples import sample

CLOSER = 0.15
"""By how much another column's words must be more like a question's to cast doubt on its name."""


@dataclass(frozen=True)
class Tracked:
    """What a study expects of its next wave."""

    columns: Mapping[str, str]
    """Every column of any wave, with its wording."""
    questions: Mapping[str, Sequence[str]]
    """Each question's boxes when it was last asked."""
    id: str | None = None
    weight: str | None = None
    answers: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Some of each question's answers."""


@dataclass(frozen=True)
class Match:
    """How an export fits a study. Columns go by the export's names."""

    questions: Mapping[str, tuple[str, ...]]
    """Each of the study's questions with its boxes: none if it was not asked, or is in doubt."""
    doubts: Mapping[str, tuple[str, ...]]
    """The questions that a person must place, each with the likeliest candidate first."""
    names: Mapping[str, str]
    """What the study will call each column."""
    id: str | None
    weight: str | None
    lacks_weight: str | None
    """The study's weight, if the export has none and nobody has said what to do."""
    left_out: tuple[str, ...]
    """Open questions that the study does not have."""
    notes: tuple[str, ...]

    def settled(self, export: Export) -> tuple[Export, Match]:
        """The export and this match under the study's names. Anything in doubt is refused."""
        if export.table.empty:
            raise ValueError("The export has a header but no rows. Export it again with its rows.")
        for question, candidates in self.doubts.items():
            shown = (
                name if (text := export.questions.get(name, name)) == name else f"{name}: {text}"
                for name in candidates
            )
            raise Fixable(
                f"It is not clear whether {question!r} is now {' or '.join(map(repr, shown))}. "
                "Name its column, or say that it was not asked.",
                "columns",
                candidates,
            )
        if not any(self.questions.values()):
            raise Fixable(
                f"The export has answers to none of the study's questions "
                f"({listed(self.questions)}). If a column has been renamed, name it.",
                "columns",
                export.table,
            )
        if self.lacks_weight:
            raise Fixable(
                f"The study is weighted by {self.lacks_weight!r}, which the new export lacks. "
                "Name its weights, or add it unweighted.",
                "weight",
                export.table,
            )
        names = self.names
        return export.renamed(names), replace(
            self,
            questions={q: tuple(names[box] for box in own) for q, own in self.questions.items()},
            names={name: name for name in names.values()},
            id=self.id and names[self.id],
            weight=self.weight and names[self.weight],
        )


def match_wave(
    tracked: Tracked,
    export: Export,
    columns: Mapping[str, str | Sequence[str]] | None = None,
    id: str | None = None,
    weight: str | None = None,
) -> Match:
    """Match what is sure, and list the rest as doubts.

    `columns` places the study's questions or other columns by hand; no column means "not asked".
    A `weight` of "" means unweighted.
    """
    chosen, given = _by_hand(tracked, export, columns or {})
    placed = {box for question in chosen for box in tracked.questions[question]}
    known = {n: text for n, text in tracked.columns.items() if n not in placed}
    pairs = pair_columns(known, export.questions, given)
    taken = {box for boxes in chosen.values() for box in boxes}
    pairs = {name: old for name, old in pairs.items() if name in given or name not in taken}
    every = grouped(export)
    questions = {}
    for question, olds in tracked.questions.items():
        boxes = chosen.get(question)
        if boxes is None:
            boxes = _boxes(tracked, question, export, every, pairs, taken)
        if not any(box in pairs for box in boxes):
            pairs.update(zip(boxes, olds, strict=False))
        taken |= set(boxes)
        questions[question] = boxes
    new = [q for q in every if not any(box in pairs or box in taken for box in q.columns)]
    new = [q for q in new if len(every) == 1 or is_open(export, q.columns)]
    doubts = {
        question: candidates
        for question, boxes in questions.items()
        if question not in chosen
        and (candidates := _candidates(tracked, question, boxes, export, every, new))
    }
    questions = {
        question: boxes if question not in doubts and sample(export.table, boxes, 1) else ()
        for question, boxes in questions.items()
    }
    rest = [name for name in export.table if name not in pairs]
    fresh = unique([*tracked.columns, *rest])[len(tracked.columns) :]
    there = {old: name for name, old in pairs.items()}
    match = Match(
        questions,
        doubts,
        pairs | dict(zip(rest, fresh, strict=True)),
        export.column(id) if id else there.get(tracked.id or "") or id_column(export),
        export.column(weight)
        if weight
        else there.get(tracked.weight or "")
        if weight is None
        else None,
        tracked.weight if weight is None and tracked.weight not in there else None,
        tuple(question.name for question in new),
        (),
    )
    return replace(match, notes=tuple(_notes(tracked, export, match, new)))


def _by_hand(
    tracked: Tracked, export: Export, columns: Mapping[str, str | Sequence[str]]
) -> tuple[dict[str, tuple[str, ...]], dict[str, str]]:
    """The boxes of the questions that a person placed, and the pairs of columns that follow."""
    chosen, pairs = {}, dict[str, str]()
    for key, names in columns.items():
        found = (
            open_questions(export, [names] if isinstance(names, str) else names) if names else []
        )
        boxes = tuple(box for question in found for box in question.columns)
        if twice := [box for box in boxes if box in pairs]:
            raise Fixable(f"{twice[0]!r} cannot answer two questions.", "columns")
        if key in tracked.questions:
            chosen[key] = boxes
        olds = tracked.questions.get(key) or [match_column(key, tracked.columns)]
        pairs.update(zip(boxes, olds, strict=False))
    return chosen, pairs


def _boxes(
    tracked: Tracked,
    question: str,
    export: Export,
    every: list[OpenQuestion],
    pairs: Mapping[str, str],
    taken: set[str],
) -> tuple[str, ...]:
    """A question's paired boxes and their new neighbours, or else those of the same wording."""
    olds, wording = tracked.questions[question], _wording(tracked, question)
    paired = {name for name, old in pairs.items() if old in olds}
    own = [q for q in every if paired & set(q.columns)]
    own = own or [q for q in every if gist(q.text) == gist(wording)]
    if not own and len(tracked.questions) == len(every) == 1:
        own = [q for q in every if not (_is_worded(q.text) and _is_worded(wording))]
    boxes = (box for q in own * (bool(paired) or len(own) == 1) for box in q.columns)
    return tuple(box for box in boxes if box in paired or not (box in pairs or box in taken))


def _wording(tracked: Tracked, question: str) -> str:
    export = Export.headed({box: tracked.columns[box] for box in tracked.questions[question]})
    return grouped(export)[0].text


def _is_worded(text: str) -> bool:
    return len(words_of(text).split()) > 2 or text.endswith(("?", "？"))


def _candidates(
    tracked: Tracked,
    question: str,
    boxes: tuple[str, ...],
    export: Export,
    every: list[OpenQuestion],
    new: list[OpenQuestion],
) -> tuple[str, ...]:
    """Where else a question may be: reworded, or renumbered in a file that has no wording."""
    wording, before = _wording(tracked, question), tracked.answers.get(question, ())

    def likeness(columns: Sequence[str]) -> float:
        return _likeness(before, sample(export.table, columns, 500))

    if not boxes:
        rivals = sorted(new, key=lambda q: -fuzz.ratio(wording, q.text) / 100 - likeness(q.columns))
        return tuple(q.name for q in rivals[:5])
    if len(before) < 20 or (_is_worded(wording) and _is_worded(export.questions[boxes[0]])):
        return ()
    least = likeness(boxes) + CLOSER
    own = [q.name for q in every if boxes[0] in q.columns]
    closer = [q.name for q in every if is_open(export, q.columns) and likeness(q.columns) > least]
    return (*closer, *own) if closer else ()


def _likeness(first: Sequence[str], second: Sequence[str]) -> float:
    """From 0 to 1, how far two sets of answers use the same words."""
    one, other = (Counter(words_of(" ".join(texts).lower()).split()) for texts in (first, second))
    shared = sum(sqrt(count * other[word]) for word, count in one.items())
    return shared / sqrt(one.total() * other.total() or 1)


def _notes(
    tracked: Tracked, export: Export, match: Match, new: list[OpenQuestion]
) -> Iterator[str]:
    names, asked = match.names, {box for boxes in tracked.questions.values() for box in boxes}
    for question, boxes in match.questions.items():
        olds = tracked.questions[question]
        if boxes:
            added = [box for box in boxes if names[box] not in olds]
            kept = [box for box in boxes if box not in added]
            more = f", and added {listed(added)} to it" if added else ""
            yield f"Matched {_wording(tracked, question)!r} with {listed(kept)}{more}."
        elif question not in match.doubts:
            yield f"{_wording(tracked, question)!r} was not asked in this wave."
    if new:
        yield f"Left uncoded, as the study has no such question: {listed(q.text for q in new)}."
    coded = {box for boxes in match.questions.values() for box in boxes}
    coded |= {box for question in new for box in question.columns}
    if added := [
        names[n] for n in export.table if names[n] not in tracked.columns and n not in coded
    ]:
        yield f"Added columns that are new or reworded: {listed(added, 6)}."
    present = set(names.values())
    if gone := [name for name in tracked.columns if name not in present and name not in asked]:
        yield f"Columns that this wave lacks: {listed(gone, 6)}."
