"""A new wave's questions, ID and weight, matched to a study's or left for a person to settle."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from rapidfuzz import fuzz

from openends.errors import Fixable
from openends.formats.headings import listed, match_column, unique
from openends.survey.intake.columns import id_column
from openends.survey.intake.exports import Export
from openends.survey.intake.openness import is_open
from openends.survey.intake.pairing import gist, is_worded, pair_columns, shared_words
from openends.survey.intake.questions import OpenQuestion, grouped, open_questions
from openends.survey.intake.samples import sample

Typed = Mapping[OpenQuestion, Sequence[str]]
"""An export's open questions, each with some of its answers."""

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

    def wording(self, question: str) -> str:
        boxes = {box: self.columns[box] for box in self.questions[question]}
        return grouped(Export.headed(boxes))[0].text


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
    notes: tuple[str, ...] = ()
    """What was matched, added and left out."""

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
                f"It is not clear whether the study's {question!r} is now "
                f"{' or '.join(map(repr, shown))}. "
                "Name its column, or say that it was not asked."
                + f" Also unclear: {listed(list(self.doubts)[1:])}."
                * (len(self.doubts) > 1),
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
    every, (chosen, pairs) = grouped(export), _by_hand(tracked, export, columns or {})
    placed = {box for question in chosen for box in tracked.questions[question]}
    known = {name: text for name, text in tracked.columns.items() if name not in placed}
    pairs, questions = pair_columns(known, export.questions, pairs), {}
    for question, olds in tracked.questions.items():
        boxes = chosen[question] if question in chosen else _boxes(tracked, question, every, pairs)
        names = olds if pairs.keys().isdisjoint(boxes) else ()
        pairs = dict.fromkeys(boxes, "") | dict(zip(boxes, names, strict=False)) | pairs
        questions[question] = boxes
    unknown = [q for q in every if pairs.keys().isdisjoint(q.columns)]
    typed = {
        q: sample(export.table, q.columns, 500)
        for q in every
        if len(every) == 1 or is_open(export, q.columns)
    }
    new, doubts = [q for q in unknown if q in typed], dict[str, tuple[str, ...]]()
    for question in (q for q in questions if q not in chosen):
        if boxes := questions[question]:
            rivals = _renumbered(tracked, question, export, boxes, typed)
        else:
            rivals = _reworded(tracked, question, unknown, typed)
        doubts |= {question: tuple(q.name for q in rivals)} if rivals else {}
    rest = [name for name in export.table if not pairs.get(name)]
    fresh = unique([*tracked.columns, *rest])[len(tracked.columns) :]
    there = {old: name for name, old in pairs.items() if old}
    wanted = tracked.weight if weight is None else None
    match = Match(
        {
            question: boxes if question not in doubts and sample(export.table, boxes, 1) else ()
            for question, boxes in questions.items()
        },
        doubts,
        pairs | dict(zip(rest, fresh, strict=True)),
        id=export.column(id) if id else there.get(tracked.id or "") or id_column(export),
        weight=export.column(weight) if weight else there.get(wanted or ""),
        lacks_weight=None if wanted in there else wanted,
        left_out=tuple(question.name for question in new),
    )
    return replace(match, notes=tuple(_notes(tracked, export, match, new)))


def _by_hand(
    tracked: Tracked, export: Export, columns: Mapping[str, str | Sequence[str]]
) -> tuple[dict[str, tuple[str, ...]], dict[str, str]]:
    """The boxes of the questions that a person placed, and the pairs of columns that follow.

    A box that the study has no name for is paired with "".
    """
    chosen, pairs = {}, dict[str, str]()
    for key, names in columns.items():
        names = [names] if isinstance(names, str) and names else names
        found = open_questions(export, names) if names else []
        boxes = tuple(box for question in found for box in question.columns)
        if twice := [box for box in boxes if box in pairs]:
            raise Fixable(f"{twice[0]!r} cannot answer two questions.", "columns")
        if key in tracked.questions:
            chosen[key] = boxes
        olds = tracked.questions.get(key) or [match_column(key, tracked.columns)]
        pairs |= dict.fromkeys(boxes, "") | dict(zip(boxes, olds, strict=False))
    return chosen, pairs


def _boxes(
    tracked: Tracked, question: str, every: list[OpenQuestion], pairs: Mapping[str, str]
) -> tuple[str, ...]:
    """A question's paired boxes and their new neighbours, or else those of the same wording."""
    wording = tracked.wording(question)
    paired = {name for name, old in pairs.items() if old in tracked.questions[question]}
    own = [q for q in every if not paired.isdisjoint(q.columns)]
    if not own:
        is_only = len(tracked.questions) == len(every) == 1
        is_bare = is_only and not (is_worded(every[0].text) and is_worded(wording))
        alike = [q for q in every if is_bare or gist(q.text) == gist(wording)]
        own = alike if len(alike) == 1 else []
    return tuple(box for q in own for box in q.columns if box in paired or box not in pairs)


def _reworded(
    tracked: Tracked, question: str, unknown: list[OpenQuestion], typed: Typed
) -> list[OpenQuestion]:
    """What a question that was not found may have become: any new one, or a column worded alike."""
    wording, before = tracked.wording(question), tracked.answers.get(question, ())
    alike = {q: fuzz.ratio(wording, q.text) / 100 for q in unknown}
    rivals = [q for q in unknown if q in typed or (is_worded(wording) and alike[q] > 0.7)]
    return sorted(rivals, key=lambda q: -alike[q] - shared_words(before, typed.get(q, ())))[:5]


def _renumbered(
    tracked: Tracked, question: str, export: Export, boxes: tuple[str, ...], typed: Typed
) -> list[OpenQuestion]:
    """Without wording only the answers can show that a name has passed to another question."""
    before, wording = tracked.answers.get(question, ()), tracked.wording(question)
    if len(before) < 20 or (is_worded(wording) and is_worded(export.questions[boxes[0]])):
        return []
    least = shared_words(before, own := sample(export.table, boxes, 500)) + CLOSER
    closer = [q for q in typed if len(own) >= 20 and shared_words(before, typed[q]) > least]
    return closer and [*closer, *grouped(export, boxes)]


def _notes(
    tracked: Tracked, export: Export, match: Match, new: list[OpenQuestion]
) -> Iterator[str]:
    names, boxes = match.names, match.questions
    if same := [q for q, own in boxes.items() if own == tuple(tracked.questions[q])]:
        yield f"Matched, under the same headers: {listed(same, 6)}."
    for question in (q for q in boxes if q not in same and q not in match.doubts):
        kept = [box for box in boxes[question] if names[box] in tracked.questions[question]]
        added = [box for box in boxes[question] if box not in kept]
        outcome = f"is now in {listed(kept)}" if kept else "was not asked in this wave"
        yield (
            f"{tracked.wording(question)!r} {outcome}"
            + f", with {listed(added)} added" * bool(added)
            + "."
        )
    if new:
        yield f"Left uncoded, as the study has no such question: {listed(q.text for q in new)}."
    told = {*chain(*boxes.values(), *(question.columns for question in new))}
    if added := [names[n] for n in names if names[n] not in tracked.columns and n not in told]:
        yield f"Added columns that are new or reworded: {listed(added, 6)}."
    told = {*chain(names.values(), *tracked.questions.values())}
    if gone := [name for name in tracked.columns if name not in told]:
        yield f"Columns that this wave lacks: {listed(gone, 6)}."
