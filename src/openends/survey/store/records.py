"""The plain values that a study hands out."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from openends.coding.codebook import Code
from openends.errors import Fixable

STATUSES = ("coded", "other", "nothing", "dont_know", "gibberish", "blank")
"""Of a respondent's several boxes, the one that comes first here speaks for all."""
CODED, OTHER, BLANK = map(STATUSES.index, ("coded", "other", "blank"))

CodeName = int | str
"""A code's number, or its label in any letter case."""
Verdict = Sequence[CodeName] | str
"""An answer's codes, or a status other than "coded"."""


class Conflict(ValueError):
    """A change was refused because the study has moved on since the person saw it."""


class Occupied(Fixable, FileExistsError):
    """A file or a folder was left alone, because it may hold somebody's work."""


class Seen(NamedTuple):
    """What a person was shown for an answer, and at which revision."""

    verdict: Verdict
    revision: int


@dataclass(frozen=True)
class QuestionInfo:
    name: str
    text: str
    columns: tuple[str, ...]
    """The export's columns that hold its answers, one for each box."""
    shares: tuple[str, ...]
    """The other questions that use the same codebook."""
    model: str
    options: Mapping[str, object]
    """The coder's settings that the user chose."""
    source: str
    """Where the codebook came from: "discovered", "codebook" or "examples"."""
    reliability: Mapping[int, float]
    """Cross-validated F1 by code number. Empty until the coder has learned from decisions."""
    kind: str
    """What it is coded as: "themes", "names" or "mixed"."""
    closed: str
    """For an Other box, the closed question that it is coded back into."""


@dataclass(frozen=True)
class WaveInfo:
    name: str
    file: str
    rows: int
    id: str | None
    weight: str | None
    closed: bool
    """A closed wave's figures are kept as published, and its answers are not queued."""


@dataclass(frozen=True)
class Mention:
    """A code on an answer. `text[start:end]` earned it; the span is empty if no clause did."""

    code: int
    confidence: float
    start: int
    end: int
    tone: int
    source: str = "coder"


@dataclass(frozen=True)
class Answer:
    """A wave's answers to a question that differ only in letter case or spacing."""

    id: int
    text: str
    wave: str
    count: int
    """How often it was given, in the chosen group if any."""
    status: str
    mentions: tuple[Mention, ...]
    confirmed: bool
    near_copy: bool
    source: str = "coder"
    """The highest source with a verdict on it: "coder", "model", "rule" or "person"."""
    by: str = ""
    """The name of that person or model."""
    sampled: bool = False
    """The queue drew it at random: pass this on to `decide`, for the estimate of accuracy."""

    @property
    def codes(self) -> list[int]:
        return [mention.code for mention in self.mentions]


class Filter(TypedDict, total=False):
    """Conditions on answers. An answer must meet all of them; None is no condition."""

    ids: Iterable[int] | None
    code: CodeName | Sequence[CodeName] | None
    """Several codes must all be there."""
    net: str | None
    status: str | None
    confirmed: bool | None
    min_confidence: float | None
    max_confidence: float | None
    """Confidence is that of `code`, or else of the answer's least certain code."""
    tone: int | None
    near_copy: bool | None
    group: tuple[str, str] | None
    """A column of the export, and a value in it."""
    wave: str | None
    words: str | None
    """Each word, or phrase in double quotes, must begin a word of the answer."""
    meaning: str | None
    like: int | None
    """`meaning` and `like` keep the 200 answers closest to a text or to another answer."""


Order = Literal["count", "confidence", "doubt", "input"]


@dataclass(frozen=True)
class Page:
    answers: tuple[Answer, ...]
    total: int
    """The distinct answers on all pages."""
    count: int
    """The same, with every repeat."""
    respondents: int
    """Those who gave them, as tables count them."""
    ids: NDArray[np.intp] = field(compare=False, repr=False)
    """Of the answers on all pages."""
    revision: int = field(compare=False)


@dataclass(frozen=True)
class Counts:
    """Unweighted numbers of respondents, and how far the checking has come."""

    respondents: int
    answering: int
    """Respondents who left at least one box not blank."""
    codes: Mapping[int, int]
    nets: Mapping[str, int]
    statuses: Mapping[str, int]
    distinct: int
    confirmed: int
    """Of the `distinct` answers, those that a person has decided."""


@dataclass(frozen=True)
class Preview:
    """A code that an edit would make, with the answers that it would take."""

    code: Code
    page: Page


@dataclass(frozen=True)
class Copies:
    """Long answers from different respondents that are the same or nearly so."""

    answers: tuple[Answer, ...]
    """Its first 20 distinct wordings."""
    respondents: tuple[str, ...]
    """The IDs of all who gave one."""


@dataclass(frozen=True)
class Accuracy:
    """How often the machine had exactly the codes that a person then chose, in a random sample.

    `low` and `high` bound the 95% Wilson interval. All three are shares, from 0 to 1.
    """

    checked: int
    estimate: float | None
    low: float
    high: float


@dataclass(frozen=True)
class HistoryStep:
    number: int
    time: str
    summary: str
    undone: bool
    question: str | None
    person: str
