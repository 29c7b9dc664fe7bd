"""The encoder protocol, and the way from a name or a user's object to an encoder."""

import os
from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from openends.text.tfidf import TfidfEncoder
from openends.text.transformer import SentenceEncoder
from openends.text.vectors import Vectors, unit_rows


class Encoder(Protocol):
    """Turns texts into rows of length 1. A text's vector does not depend on its batch."""

    def encode(self, texts: Sequence[str]) -> Vectors: ...


class OwnEncoder:
    """A user's object with an `encode` method, its output checked and scaled to length 1."""

    name = None  # No name loads it again.

    def __init__(self, encoder: Any) -> None:
        if not callable(getattr(encoder, "encode", None)):
            raise ValueError(
                f"The encoder, a {type(encoder).__name__}, has no encode method. Pass a model's "
                "name or folder, or an object whose encode(texts) returns one vector per text."
            )
        self.encoder = encoder

    def encode(self, texts: Sequence[str]) -> Vectors:
        asked = list(texts) or ["text"]  # Even an empty result has the right width.
        output = self.encoder.encode(asked)
        try:
            rows = np.asarray(output.toarray() if hasattr(output, "toarray") else output, float)
        except (TypeError, ValueError) as error:
            raise ValueError(
                "The encoder did not return a table of numbers. "
                "Make its encode(texts) return one vector per text, all of one length."
            ) from error
        if rows.ndim != 2 or len(rows) != len(asked) or not rows.size:
            raise ValueError(
                f"The encoder returned shape {rows.shape} for {len(asked)} texts. "
                "Make its encode(texts) return one vector per text."
            )
        if not np.isfinite(rows).all():
            raise ValueError("The encoder returned NaN or infinity. Check it or use another.")
        return unit_rows(rows[: len(texts)])


def load_encoder(name: str | os.PathLike[str] | Encoder) -> Any:
    """The encoder for "english", "multilingual", "tfidf", a model's hub name or its folder.

    Nothing is read or fetched before the first `encode`, and the result's `name` loads it again.
    Any other object with an `encode` method comes back as an `OwnEncoder`, whose `name` is None.
    """
    if isinstance(name, str | os.PathLike):
        return TfidfEncoder() if name == "tfidf" else SentenceEncoder(os.fspath(name))
    if isinstance(name, SentenceEncoder | TfidfEncoder | OwnEncoder):
        return name
    return OwnEncoder(name)
