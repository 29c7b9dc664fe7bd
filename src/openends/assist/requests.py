"""One question to a language model: its words, the shape of its reply, and its size."""

from __future__ import annotations

import hashlib
import json
import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, TypeVar

T = TypeVar("T")

PROMPTS = tomllib.loads(files(__package__).joinpath("prompts.toml").read_text("utf-8"))
TONES = {"praise": 1, "complaint": -1, "neither": 0}

_DESCRIBED = {"description": str, "examples": [str]}
SHAPES: dict[str, dict[str, Any]] = {
    "draft": {"codes": [{"label": str, **_DESCRIBED, "net": str, "groups": [int]}]},
    "describe": {"codes": [{"code": int, **_DESCRIBED}]},
    "aliases": {"codes": [{"code": int, "aliases": [str]}]},
    "code": {"answers": [{"id": int, "codes": [{"code": int, "quote": str, "tone": (*TONES,)}]}]},
    "summarise": {"codes": [{"code": int, "summary": str}]},
}
"""By task. A list holds any number of its one item, and a tuple lists the values allowed."""


@dataclass(frozen=True)
class Request:
    task: str
    data: dict[str, Any]
    """All that is sent of the survey. It is masked already."""

    @property
    def instructions(self) -> str:
        return f"{PROMPTS['always']}\n\n{PROMPTS[self.task]}"

    @property
    def text(self) -> str:
        """For a chat window."""
        return f"{self.instructions}\n\n{_json(self.data)}\n"

    def body(self, model: str) -> dict[str, Any]:
        """For /v1/chat/completions."""
        schema = {"name": self.task, "strict": True, "schema": _schema(SHAPES[self.task])}
        return {
            "model": model,
            "messages": [
                {"role": "system", "content": self.instructions},
                {"role": "user", "content": _json(self.data)},
            ],
            "response_format": {"type": "json_schema", "json_schema": schema},
        }

    def name(self, model: str) -> str:
        """The same for the same words to the same model, so that nothing is asked twice."""
        return f"{self.task}-{hashlib.sha256((model + self.text).encode()).hexdigest()[:10]}"

    def halves(self) -> list[Request]:
        """Two smaller requests for the same answers' codes, if there can be."""
        answers = self.data["answers"] if self.task == "code" else []
        middle = len(answers) // 2
        parts = (answers[:middle], answers[middle:]) if middle else ()
        return [Request(self.task, self.data | {"answers": part}) for part in parts]


def tokens(value: Any) -> int:
    """About how many tokens a text or some data takes, in any script."""
    return round(len((value if isinstance(value, str) else _json(value)).encode()) / 3.6)


def batches(items: Iterable[T], room: int, extra: int = 0) -> Iterator[list[T]]:
    """The items in order, as many at a time as fit, if each takes `extra` tokens more."""
    batch: list[T] = []
    used = 0
    for item in items:
        if (used := used + (size := tokens(item) + extra)) > room and batch:
            yield batch
            batch, used = [], size
        batch.append(item)
    yield from [batch] if batch else []


def _json(value: Any) -> str:
    """A record a line. No string is cut, since a quotation mark inside one is escaped."""
    return re.sub(r'}, (?={"\w+": )', "},\n", json.dumps(value, ensure_ascii=False))


def _schema(shape: Any) -> dict[str, Any]:
    """Every key required and no other allowed: the part of JSON Schema that all servers take."""
    if isinstance(shape, dict):
        properties = {key: _schema(inner) for key, inner in shape.items()}
        closed = {"required": list(shape), "additionalProperties": False}
        return {"type": "object", "properties": properties, **closed}
    if isinstance(shape, list):
        return {"type": "array", "items": _schema(shape[0])}
    if isinstance(shape, tuple):
        return {"type": "string", "enum": list(shape)}
    return {"type": "integer" if shape is int else "string"}
