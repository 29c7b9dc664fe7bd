"""A fitted coder as one file: a NumPy archive of arrays and a JSON tree. No pickle."""

import io
import json
import os
import tomllib
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from importlib.resources import files
from numbers import Integral
from pathlib import Path
from pkgutil import resolve_name
from typing import IO, Any

import numpy as np

from openends.coding.model import Model
from openends.coding.reading.reader import Cache
from openends.files import atomic
from openends.text import TfidfEncoder, load_encoder

Target = str | os.PathLike[str] | IO[bytes]

VERSION = 2
_DECLARED = tomllib.loads(files(__package__).joinpath("stored.toml").read_text("utf-8"))
_CLASSES = {kind: f"{__package__}.{entry['class']}" for kind, entry in _DECLARED.items()}
_KINDS = {path: kind for kind, path in _CLASSES.items()}
_COLLECTIONS = {"frozenset": frozenset, "list": list, "tuple": tuple}


def write(settings: dict[str, Any], model: Model, target: Target) -> None:
    """A file that is there already is replaced whole, or not at all."""
    if isinstance(target, str | os.PathLike):
        with atomic(target) as draft, draft.open("wb") as file:
            write(settings, model, file)
        return
    simple = str | float | Integral
    settings = {n: v for n, v in settings.items() if isinstance(v, simple) and n != "cache"}
    if model.meaning:
        used = model.meaning.reader.encoder
        state = used.state() if isinstance(used, TfidfEncoder) else used.name
        model = model.reading(encoder=state, cache=None)
    arrays: dict[str, Any] = {}
    value = _pack({"settings": settings, "model": model}, arrays, {})
    tree = json.dumps({"openends_coder": VERSION, "value": value})
    np.savez(target, tree=np.frombuffer(tree.encode(), np.uint8), **arrays)


def read(source: Target, encoder: Any, cache: Cache) -> tuple[dict[str, Any], Model]:
    """The settings, and the model with its encoder, which `encoder` may supply."""
    settings, model = stored(source)
    if model.meaning:
        if isinstance(saved := model.meaning.reader.encoder, dict):
            encoder = TfidfEncoder.from_state(saved)
        elif encoder is None and (encoder := saved) is None:
            raise ValueError("This coder was fitted with your own encoder. Pass it as `encoder`.")
        model = model.reading(encoder=load_encoder(encoder), cache=cache)
    if encoder is not None:
        settings["encoder"] = encoder
    return settings | {"cache": cache}, model


def stored(source: Target) -> tuple[dict[str, Any], Model]:
    """The settings and the model, whose encoder is not loaded."""
    named = isinstance(source, str | os.PathLike)
    name = source if named else "The stored coder"
    data = Path(source).read_bytes() if named else source.read()  # type: ignore[arg-type,union-attr]
    try:
        arrays = dict(np.load(io.BytesIO(data), allow_pickle=False))
        tree = json.loads(arrays["tree"].tobytes())
        if (version := tree["openends_coder"]) <= VERSION:
            value = _unpack(tree["value"], arrays, _make if version > 1 else _make_from_first)
            return value["settings"], value["model"] if version > 1 else _first_model(value)
    except Exception as error:  # Damage shows as nearly any kind, in zipfile, NumPy or a class.
        raise ValueError(f"{name} is damaged, or is not a saved coder.") from error
    raise ValueError(f"{name} was saved by a newer openends. Upgrade to open it.")


def attributes(kind: str) -> dict[str, str]:
    """For each stored field of a kind, the attribute that it is read into."""
    pairs = (entry.split("=") for entry in _DECLARED[kind]["fields"].split())
    return {pair[0]: pair[-1] for pair in pairs}


def _pack(value: Any, arrays: dict[str, Any], seen: dict[int, str]) -> Any:
    """An array that several parts share is written once."""
    if isinstance(value, np.ndarray):
        arrays[name := seen.setdefault(id(value), f"array{len(arrays)}")] = value
        return {"array": name}
    if is_dataclass(value):
        kind = _KINDS[f"{type(value).__module__}.{type(value).__name__}"]
        stored = {attribute: name for name, attribute in attributes(kind).items()}
        parts = {stored.get(f.name, f.name): getattr(value, f.name) for f in fields(value)}
        return {kind: {name: _pack(part, arrays, seen) for name, part in parts.items()}}
    if isinstance(value, dict):
        return {"dict": [[key, _pack(item, arrays, seen)] for key, item in value.items()]}
    if isinstance(value, frozenset):
        return {"frozenset": sorted(value)}
    if isinstance(value, tuple | list):
        return {type(value).__name__: [_pack(item, arrays, seen) for item in value]}
    return value.item() if isinstance(value, np.generic) else value


def _unpack(packed: Any, arrays: dict[str, Any], make: Callable[..., Any]) -> Any:
    if not isinstance(packed, dict):
        return packed
    ((kind, inside),) = packed.items()
    if kind == "array":
        return arrays[inside]
    if kind == "dict":
        return {key: _unpack(item, arrays, make) for key, item in inside}
    if kind in _COLLECTIONS:
        return _COLLECTIONS[kind](_unpack(item, arrays, make) for item in inside)
    return make(kind, **{name: _unpack(item, arrays, make) for name, item in inside.items()})


def _make(kind: str, /, **parts: Any) -> Any:
    names = attributes(kind)
    return resolve_name(_CLASSES[kind])(**{names.get(n, n): part for n, part in parts.items()})


def _make_from_first(kind: str, /, **parts: Any) -> Any:
    """Format 1 named its kinds after classes, and had a simpler tone."""
    if kind == "Tone":
        asked = parts.pop("asked")
        return _make("tone", scale=_make("scale", **parts), asked=asked, contrast=0.6, neutral=0.6)
    if kind == "Model":
        return parts
    return _make("word_table" if kind == "Student" else kind.lower(), **parts)


def _first_model(stored: dict[str, Any]) -> Model:
    """Format 1 coded by meaning alone, and knew its Other only by a step."""
    parts, question = stored["model"], stored["settings"].get("question")
    states, book = parts.pop("states"), parts["codebook"]
    made = (s.numbers[0] for s in parts["steps"] if type(s) is resolve_name(_CLASSES["rest"]))
    rest = next((number for number in made if book.heir(number) is not None), None)
    book = book.change(rest, role="other") if rest in book.numbers else book
    reading = {"word_table": stored["student"], "lexicon": stored["lexicon"]}
    reader = _make("reader", encoder=stored["encoder"], **reading)
    meaning = _make("meaning", **parts, reader=reader, question=question, rest=rest)
    return Model(book, None, meaning.knowing(book), states)
