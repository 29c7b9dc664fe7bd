"""All that a study holds at one moment, but for decisions: a small tree with blobs as leaves.

The names of these classes and fields are the stored format. New fields need defaults.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from openends.coding.codebook import Codebook, label_key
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
class Batch:
    """The answers to one question in one wave."""

    key: int
    """What decisions know this batch by. No other batch in the history has it."""
    columns: tuple[str, ...]
    size: int
    answers: Blob
    """The distinct answers: `text`, `count`, and `copies`, their group of near copies or -1."""
    boxes: Blob
    """For each column, the distinct answer in each row, or -1."""
    coding: Blob | None = None
    known: tuple[int, ...] = ()
    """The codes that the machine looked for when it last coded these answers."""


@dataclass(frozen=True)
class Question:
    name: str
    text: str
    frame: int
    batches: tuple[Batch, ...]
    """One for each wave."""


@dataclass(frozen=True)
class Frame:
    """A codebook, which several questions may share, and the coder that applies it."""

    codebook: Blob
    coder: Blob
    proposals: Blob
    examples: Blob
    """Coded texts that teach the coder but are not among the answers."""
    model: str
    source: str
    reliability: Mapping[str, float] = field(default_factory=dict)
    learned: str = ""
    """A digest of the decisions that the coder has learned from."""


@dataclass(frozen=True)
class State:
    waves: tuple[Wave, ...] = ()
    questions: tuple[Question, ...] = ()
    frames: tuple[Frame, ...] = ()
    options: Mapping[str, Any] = field(default_factory=dict)
    """What the user asked for when the study was made."""
    coded: str = ""
    """A digest of the hand-coded sheet that it was made with."""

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

    def frame(self, question: int) -> Frame:
        return self.frames[self.questions[question].frame]

    def codebook(self, question: int) -> Codebook:
        return Codebook.from_dict(self.frame(question).codebook.json())

    def with_frame(self, question: int, **changes: Any) -> State:
        frames = _changed(self.frames, self.questions[question].frame, changes)
        return replace(self, frames=frames)

    def with_codebook(self, question: int, codebook: Codebook) -> State:
        return self.with_frame(question, codebook=Blob.of_json(codebook.to_dict()))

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
    raise ValueError(f"{problem}. Choose one by name or number: {known}.")


_TYPES: dict[str, Any] = {kind.__name__: kind for kind in (State, Wave, Question, Batch, Frame)}


def dump(state: State) -> tuple[str, list[Blob]]:
    """The state as JSON, and the blobs that it names."""
    blobs = []

    def plain(value: Any) -> dict[str, Any]:
        if isinstance(value, Blob):
            blobs.append(value)
            return {"$blob": value.digest}
        return {"$type": type(value).__name__, **vars(value)}

    return json.dumps(state, default=plain), blobs


def load(text: str, fetch: Callable[[str], Blob]) -> State:
    """The inverse of `dump`."""

    def rich(stored: dict[str, Any]) -> Any:
        if "$blob" in stored:
            return fetch(stored["$blob"])
        if "$type" not in stored:
            return stored
        kind = _TYPES[stored.pop("$type")]
        return kind(**{k: tuple(v) if isinstance(v, list) else v for k, v in stored.items()})

    return json.loads(text, object_hook=rich)


def digests(text: str) -> Iterator[str]:
    """The blobs that a dumped state names."""
    return iter(re.findall(r'"\$blob": "(\w+)"', text))
