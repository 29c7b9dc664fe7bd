"""What a study holds at one moment, but for people's and models' verdicts: a small tree."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from openends.coding.codebook import Code, Codebook, label_key
from openends.errors import Fixable
from openends.survey.store.answers import AnswerList
from openends.survey.store.blobs import Blob


@dataclass(frozen=True)
class Wave:
    name: str
    file: str
    rows: int
    table: Blob
    """The whole export, as text."""
    headers: Blob
    """Each column's name and question text."""
    id: str | None = None
    weight: str | None = None
    weights: Blob | None = None
    closed: bool = False


@dataclass(frozen=True)
class Figure:
    """One number of a wave as it was first published."""

    kind: str
    """ "code", "net", "state" or "base"."""
    key: str
    label: str
    net: str
    count: int
    percent: float | None


@dataclass(frozen=True)
class Batch:
    """The answers to one question in one wave."""

    key: int
    """What verdicts know this batch by. No other batch in the history has it."""
    columns: tuple[str, ...]
    """Empty if the wave did not ask the question."""
    answers: AnswerList
    boxes: Blob
    """For each column, the distinct answer in each row, or -1."""
    coding: Blob | None = None
    """The coder's verdicts."""
    known: tuple[int, ...] = ()
    """The codes that the coder looked for."""
    restated: bool = True
    """False if an older coder than the present one gave the verdicts."""
    blind: Blob | None = None
    """For the answers that the coder learned from, what it says without having seen them."""
    rulings: Blob | None = None
    rules: str = ""
    """The rules' verdicts, and a checksum of the rules that gave them."""
    published: tuple[Figure, ...] = ()

    @property
    def size(self) -> int:
        return len(self.answers.counts)


@dataclass(frozen=True)
class Question:
    name: str
    text: str
    frame: int
    batches: tuple[Batch, ...]
    """One for each wave."""
    closed: str = ""
    """For an Other box, the closed question that it is coded back into."""
    agreement: Any = None
    """What double coding found, as plain values."""


@dataclass(frozen=True)
class Frame:
    """A codebook, which several questions may share, and the coder that applies it."""

    codebook: Codebook
    coder: Blob
    examples: Blob
    """Coded texts that teach the coder but are not among the answers."""
    model: str
    source: str
    proposals: tuple[Code, ...] = ()
    kind: str = "themes"
    asked_kind: str = "auto"
    reliability: Mapping[int, float] = field(default_factory=dict)
    born: Mapping[int, int] = field(default_factory=dict)
    """The generation of each code that came after the first codebook, whose own is 0."""
    splits: Mapping[int, list[int]] = field(default_factory=dict)
    """The parts of each code that was split."""
    summaries: Mapping[int, str] = field(default_factory=dict)
    """What a language model wrote about each code."""
    assisted: Mapping[str, str] = field(default_factory=dict)
    """By step, a sentence on what else language models did."""
    learned: str = ""
    """A checksum of the verdicts that the coder has learned from."""

    @property
    def generation(self) -> int:
        return max(self.born.values(), default=0)

    def successors(self, number: int) -> list[int]:
        """The present codes among which a code's answers are, after merges and splits."""
        if number not in self.codebook.retired:
            return [number]
        heir = self.codebook.retired[number]
        heirs = self.splits.get(number, []) if heir is None else [heir]
        return [found for heir in heirs for found in self.successors(heir)]

    def parts(self, number: int) -> list[int]:
        """The present codes that are this code or were split from it, but none that took it in."""
        if number in self.splits:
            return [found for part in self.splits[number] for found in self.parts(part)]
        return [number] * (number in self.codebook.numbers)

    def namesakes(self, number: int, other: Codebook) -> list[int]:
        """The codes of another codebook that have the labels of this code's `parts`."""
        labels = {label_key(self.codebook.find(part).label) for part in self.parts(number)}
        return [code.number for code in other if label_key(code.label) in labels]


@dataclass(frozen=True)
class State:
    waves: tuple[Wave, ...] = ()
    questions: tuple[Question, ...] = ()
    frames: tuple[Frame, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    """What the user asked for when the study was made."""
    sheets: Mapping[str, str] = field(default_factory=dict)
    """The hand-coded sheets that have been taken in: each one's digest, and its name."""

    def find_question(self, name: str | None) -> int:
        """The position of the question with this name, wording, column or number."""
        if name is None and len(self.questions) == 1:
            return 0
        names = [question.name for question in self.questions]
        if name in names:
            return names.index(name)
        aliases = [
            [q.name, q.text, *(column for batch in q.batches for column in batch.columns)]
            for q in self.questions
        ]
        return _find("question", name, aliases)

    def find_wave(self, name: str) -> int:
        return _find("wave", name, [[wave.name] for wave in self.waves])

    def sharing(self, question: int) -> list[int]:
        """The questions that have this one's codebook, itself included."""
        frame = self.questions[question].frame
        return [i for i, other in enumerate(self.questions) if other.frame == frame]

    def owners(self, questions: Iterable[int]) -> list[int]:
        """Of these questions, one for each codebook."""
        return list({self.questions[i].frame: i for i in questions}.values())

    def frame(self, question: int) -> Frame:
        return self.frames[self.questions[question].frame]

    def codebook(self, question: int) -> Codebook:
        return self.frame(question).codebook

    def with_frame(self, question: int, **changes: Any) -> State:
        frames = _changed(self.frames, self.questions[question].frame, changes)
        return replace(self, frames=frames)

    def with_codebook(self, question: int, codebook: Codebook) -> State:
        frame = self.frame(question)
        new = set(codebook.numbers) - set(frame.codebook.numbers)
        born = {**frame.born, **dict.fromkeys(sorted(new), frame.generation + 1)}
        return self.with_frame(question, codebook=codebook, born=born)

    def with_question(self, question: int, **changes: Any) -> State:
        return replace(self, questions=_changed(self.questions, question, changes))

    def with_batch(self, question: int, wave: int, **changes: Any) -> State:
        batches = _changed(self.questions[question].batches, wave, changes)
        return self.with_question(question, batches=batches)

    def with_wave(self, wave: int, **changes: Any) -> State:
        return replace(self, waves=_changed(self.waves, wave, changes))


def _changed(items: tuple[Any, ...], position: int, changes: Mapping[str, Any]) -> tuple[Any, ...]:
    return (*items[:position], replace(items[position], **changes), *items[position + 1 :])


def _find(kind: str, name: str | None, aliases: list[list[str]]) -> int:
    """By a whole alias, by a number from 1, or by a part of the aliases of only one."""
    key = "" if name is None else label_key(str(name))
    keys = [[label_key(alias) for alias in names] for names in aliases]
    for found in (
        [i for i, names in enumerate(keys) if key and key in names],
        [i for i in range(len(keys)) if str(i + 1) == key],
        [i for i, names in enumerate(keys) if len(key) > 3 and any(key in n for n in names)],
    ):
        if found:
            break
    if len(found) == 1:
        return found[0]
    problem = f"{name!r} fits several {kind}s" if found else f"There is no {kind} {name!r}"
    if name is None:
        problem = f"There is more than one {kind}"
    known = ", ".join(f"{i} {names[0]!r}" for i, names in enumerate(aliases, 1))
    choices = (names[0] for names in aliases)
    raise Fixable(f"{problem}. Choose one by name or number: {known}.", kind, choices)
