"""Answers that have been coded already, as a coder is given them and as it learns from them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from openends.coding.arrays import Flags, Floats, Indices
from openends.coding.codebook import Codebook, label_key
from openends.coding.reading.corpus import Corpus

WEIGHTS = {"person": 1.0, "model": 0.5}

Name = int | str


@dataclass(frozen=True)
class Example:
    """One answer's codes, by label or number, where there is more to say than the codes."""

    codes: Sequence[Name]
    source: str = "person"
    """Or "model". A language model counts half, and not at all on a text that a person coded."""
    tones: Mapping[Name, int] = field(default_factory=dict)
    """The tone of some of its codes: 1, 0 or -1."""
    unjudged: Sequence[Name] = ()
    """Codes of which it says nothing, such as those that were made after it."""

    def __post_init__(self) -> None:
        if self.source not in WEIGHTS:
            raise ValueError(f"An example's source is person or model, not {self.source!r}.")


Examples = Iterable[Example | Iterable[Name] | Name | None]


def by_row(examples: Examples | None, rows: int, codebook: Codebook | None) -> dict[int, Example]:
    """The rows that have been coded."""
    if examples is None:
        return {}
    given: list[Any] = list(_from_ticks(examples, codebook))
    if len(given) != rows:
        raise ValueError(
            f"There are {rows} answers but {len(given)} examples. "
            "Give one per answer, with None for those that nobody has coded."
        )
    return {
        row: entry if isinstance(entry, Example) else Example(_listed(entry))
        for row, entry in enumerate(given)
        if entry is not None and isinstance(entry, Example | Iterable | Integral)  # Not NaN or NA.
    }


def _listed(codes: Any) -> list[Name]:
    return [codes] if isinstance(codes, str | Integral) else list(codes)  # type: ignore[list-item]


def _from_ticks(examples: Any, codebook: Codebook | None) -> Examples:
    """A table of answers × codes, as `predict` gives, in the form of lists. Others stay."""
    if getattr(examples, "ndim", 1) != 2:
        return examples
    names = list(getattr(examples, "columns", codebook.numbers if codebook else ()))
    table = examples.toarray() if hasattr(examples, "toarray") else np.asarray(examples)
    if len(names) == table.shape[1] and np.isin(table, [0, 1]).all():
        return [[names[column] for column in np.flatnonzero(row)] for row in table]
    if table.dtype == bool or hasattr(examples, "columns"):
        raise ValueError(
            "A table of examples needs a column for each code, with 1 or 0 in each cell."
        )
    return table


def codebook_from(examples: Iterable[Example]) -> Codebook:
    labels = sorted({str(name) for example in examples for name in example.codes}, reverse=True)
    return Codebook.from_labels(sorted({label_key(label): label for label in labels}.values()))


class Lessons(NamedTuple):
    """The distinct answers among some examples."""

    answers: Indices
    truth: Floats
    """Answers × codes: the share of an answer's examples that have the code."""
    weights: Floats
    """Answers × codes: how much that counts."""
    by_people: Flags

    @classmethod
    def of(cls, examples: Mapping[int, Example], corpus: Corpus, book: Codebook) -> Lessons:
        names = {name for one in examples.values() for name in (*one.codes, *one.unjudged)}
        column = {name: book.numbers.index(book.find(name).number) for name in names}
        rows = list(examples)
        person = np.array([one.source == "person" for one in examples.values()], bool)
        speakers = corpus.speakers[corpus.rows[rows]]
        kept = np.flatnonzero(person | ~np.isin(speakers, speakers[person]))
        answers, same = np.unique(corpus.rows[rows][kept], return_inverse=True)
        given, judged = np.zeros((2, len(answers), len(book)))
        for place, one in zip(same, (examples[rows[i]] for i in kept), strict=True):
            has = {column[name] for name in one.codes}
            given[place, list(has)] += 1
            judged[place] += 1
            judged[place, list({column[name] for name in one.unjudged} - has)] -= 1
        by_people = np.isin(answers, corpus.rows[rows][person])
        weights = np.where(by_people, WEIGHTS["person"], WEIGHTS["model"])[:, None] * (judged > 0)
        return cls(answers, given / np.maximum(judged, 1), weights, by_people)

    def take(self, rows: Flags, columns: Any = slice(None)) -> Lessons:
        truth, weights = self.truth[rows][:, columns], self.weights[rows][:, columns]
        return Lessons(self.answers[rows], truth, weights, self.by_people[rows])
