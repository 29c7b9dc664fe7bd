"""Prepared models: each is converted once into a folder in the user's cache.

The folder holds `settings.json`, `tokenizer.json`, `model.onnx` and, for a graph that we built,
`words.npy`. It needs nothing else, and may be deleted at any time.
"""

import hashlib
import os
import re
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from openends import progress
from openends.text import hub

MODELS = {
    "english": "sentence-transformers/all-MiniLM-L6-v2",
    "english-large": "sentence-transformers/all-mpnet-base-v2",
    "multilingual": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
VERSION = 1  # Raise it whenever a prepared model would give other vectors.


def source_of(name: str) -> Path | str:
    """The folder or the Hub repository that an encoder's name stands for."""
    if name in MODELS:
        return MODELS[name]
    folder = Path(name).expanduser()
    if name and folder.is_dir():
        return folder.resolve()
    if re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name, re.ASCII):
        return name
    raise ValueError(
        f"There is no encoder or folder {name!r}. Use {', '.join(MODELS)}, tfidf, "
        "a model's folder, or its name on the Hugging Face Hub, as owner/model."
    )


def fingerprint(source: Path | str, int8: bool) -> str:
    """A name for the prepared model, which changes when a folder's files do."""
    facts: list[object] = [VERSION, str(source), int8]
    if isinstance(source, Path):
        files = (source / name for name in (*hub.SETTINGS, *hub.WEIGHTS))
        facts += [(file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.exists()]
    return f"{Path(source).name}-{hashlib.sha256(repr(facts).encode()).hexdigest()[:16]}"


def cache_folder(kind: str, holding: str = "") -> Path:
    """A folder in the user's cache. It can be written, unless it has the name `holding` already."""
    home = Path(os.environ.get("OPENENDS_CACHE") or user_cache_path("openends")) / kind
    with suppress(OSError):
        home.mkdir(parents=True, exist_ok=True)
    usable = os.access(home, os.W_OK) or (holding and os.access(home / holding, os.R_OK))
    return home if usable else Path(_temporary_home().name)


def prepared(source: Path | str, int8: bool) -> Path:
    """The prepared model's folder, made if it is not there. It appears whole or not at all."""
    name = fingerprint(source, int8)
    folder = cache_folder("models", name) / name
    if folder.is_dir():
        return folder
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        from openends.text.conversion import convert

        original = source if isinstance(source, Path) else hub.fetch(source)
        progress.report("Preparing the model, once")
        draft = Path(scratch) / "model"
        draft.mkdir()
        convert(original, draft, int8)
        try:
            draft.rename(folder)
        except OSError:
            if not folder.is_dir():  # Otherwise another process was quicker.
                raise
    return folder


@cache
def _temporary_home() -> tempfile.TemporaryDirectory[str]:
    """Where the user's cache cannot be written, files are kept until the process ends."""
    return tempfile.TemporaryDirectory(prefix="openends-", ignore_cleanup_errors=True)
