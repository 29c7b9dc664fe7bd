"""A fitted coder as one file: a NumPy archive of arrays and a JSON tree. No pickle."""

import json
import os
import zipfile
from dataclasses import fields, is_dataclass
from typing import IO, Any, get_args

import numpy as np

from openends.coding.codebook import Code, Codebook
from openends.coding.model import Model, Step
from openends.coding.reading.space import Space
from openends.coding.reading.student import Student
from openends.coding.scoring.profile import Profiler
from openends.coding.scoring.sides import Sides
from openends.coding.scoring.tone import Precedents, Scale, Tone
from openends.files import atomic

Target = str | os.PathLike[str] | IO[bytes]

VERSION = 1
_COLLECTIONS = {kind.__name__: kind for kind in (frozenset, list, tuple)}
_KINDS = {
    kind.__name__: kind
    for kind in (
        Code,
        Codebook,
        Model,
        Profiler,
        Sides,
        Space,
        Student,
        Tone,
        Scale,
        Precedents,
        *get_args(Step),
    )
}


def write(value: dict[str, Any], target: Target) -> None:
    """A file that is there already is replaced whole, or not at all."""
    if isinstance(target, str | os.PathLike):
        with atomic(target) as draft, draft.open("wb") as file:
            write(value, file)
        return
    arrays: dict[str, Any] = {}
    tree = json.dumps({"openends_coder": VERSION, "value": _pack(value, arrays)})
    np.savez(target, tree=np.frombuffer(tree.encode(), np.uint8), **arrays)


def read(source: Target) -> dict[str, Any]:
    name = source if isinstance(source, str | os.PathLike) else "The stored coder"
    try:
        with np.load(source, allow_pickle=False) as arrays:
            tree = json.loads(arrays["tree"].tobytes())
            if tree["openends_coder"] <= VERSION:
                return _unpack(tree["value"], arrays)
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise ValueError(f"{name} is damaged, or is not a saved coder.") from error
    raise ValueError(f"{name} was saved by a newer openends. Upgrade to open it.")


def _pack(value: Any, arrays: dict[str, Any]) -> Any:
    if isinstance(value, np.ndarray):
        arrays[name := f"array{len(arrays)}"] = value
        return {"array": name}
    if is_dataclass(value):
        parts = {field.name: _pack(getattr(value, field.name), arrays) for field in fields(value)}
        return {type(value).__name__: parts}
    if isinstance(value, dict):
        return {"dict": [[key, _pack(item, arrays)] for key, item in value.items()]}
    if isinstance(value, frozenset):
        return {"frozenset": sorted(value)}
    if isinstance(value, tuple | list):
        return {type(value).__name__: [_pack(item, arrays) for item in value]}
    return value.item() if isinstance(value, np.generic) else value


def _unpack(packed: Any, arrays: Any) -> Any:
    if not isinstance(packed, dict):
        return packed
    ((kind, inside),) = packed.items()
    if kind == "array":
        return arrays[inside]
    if kind == "dict":
        return {key: _unpack(item, arrays) for key, item in inside}
    if kind in _COLLECTIONS:
        return _COLLECTIONS[kind](_unpack(item, arrays) for item in inside)
    parts = {name: _unpack(item, arrays) for name, item in inside.items()}
    if kind == "Tone" and "aim" in parts:
        return Tone(asked=parts.pop("asked"), scale=Scale(**parts), contrast=0.6, neutral=0.6)
    return _KINDS[kind](**parts)
