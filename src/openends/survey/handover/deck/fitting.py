"""How much room text takes. A file has no renderer to ask, so the estimates err on the wide side.

Lengths are in points.
"""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple, TypeVar

T = TypeVar("T")

LEADING = 1.25
"""A line's height, in font sizes."""
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff\s]+")


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def rows(self, top: float, bottom: float) -> Box:
        return self._replace(top=top, height=bottom - top)

    def column(self, place: int, of: int, gap: float) -> Box:
        width = (self.width - gap * (of - 1)) / of
        return self._replace(left=self.left + place * (width + gap), width=width)


def clean(text: str) -> str:
    """One line that XML can hold."""
    return _UNPRINTABLE.sub(" ", text)


@cache
def _ems(character: str) -> float:
    if character.isascii():
        if character in " iljtfr.,:;'!|()":
            return 0.38
        return 0.95 if character in "mwMW@%" else 0.72 if character.isupper() else 0.6
    is_wide = unicodedata.east_asian_width(character) in "WF" or character in "…▲▼"
    return 1.05 if is_wide else 0.0 if unicodedata.combining(character) else 0.7


def wrapped(text: str, width: float, size: float) -> list[str]:
    """The lines that a text breaks into: between words, or within one that is too long."""
    lines, used, room = [""], 0.0, width / size
    for word in re.findall(r"[\u2e80-\ud7a3]|[^ \u2e80-\ud7a3]+| ", clean(text)):
        for piece in word if sum(map(_ems, word)) > room else [word]:
            length = sum(map(_ems, piece))
            if used + length > room and piece != " " and lines[-1]:
                lines, used = [*lines, ""], 0.0
            lines[-1] += piece
            used += length
    return lines


def height_of(text: str, width: float, size: float) -> float:
    return len(wrapped(text, width, size)) * size * LEADING


def cut(text: str, width: float, size: float, lines: int) -> str:
    """As much as fits so many lines."""
    parts = wrapped(text[:4000], width, size)
    if len(parts) <= (lines := max(lines, 1)):
        return "".join(parts)
    last = "".join(parts[lines - 1 : lines + 1])
    widths = accumulate(map(_ems, last), initial=_ems("…"))
    kept = sum(used * size <= width for used in widths) - 1
    return "".join(parts[: lines - 1]) + last[: max(kept, 0)].rstrip() + "…"


def fitted(text: str, box: Box, largest: float, smallest: float) -> tuple[str, float]:
    """The largest size at which a text fits a box, and the text, cut if even the smallest fails."""
    size, text = largest, text[:4000]
    while size > smallest and height_of(text, box.width, size) > box.height:
        size -= 1
    return cut(text, box.width, size, int(box.height / size / LEADING)), size


def pages(items: Sequence[T], most: int) -> list[Sequence[T]]:
    """As few pages as hold the items, evenly filled."""
    size = math.ceil(len(items) / math.ceil(len(items) / max(most, 1))) if items else 1
    return [items[start : start + size] for start in range(0, len(items), size)]


def numbered(title: str, parts: Sequence[T]) -> Iterator[tuple[str, T]]:
    for n, part in enumerate(parts, 1):
        yield title + f" ({n} of {len(parts)})" * (len(parts) > 1), part
