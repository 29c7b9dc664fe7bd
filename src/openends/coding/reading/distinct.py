"""Which answers are the same: those that differ only in letter case or spacing."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from openends.text import plain


class Distinct(NamedTuple):
    """The distinct answers, in an order that depends on their words alone."""

    marks: NDArray[np.uint64]
    """A hash of each."""
    first: NDArray[np.intp]
    """Where each is first given."""
    which: NDArray[np.intp]
    """For each text, the distinct answer that it is."""


def distinct(texts: Iterable[str]) -> Distinct:
    marks = np.fromiter(map(_mark, texts), np.uint64)
    return Distinct(*np.unique(marks, return_index=True, return_inverse=True))


def _mark(text: str) -> int:
    digest = hashlib.blake2b(plain(text).encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest)
