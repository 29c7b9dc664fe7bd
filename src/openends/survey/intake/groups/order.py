"""The order of a closed question's choices, which a text export has lost.

A scale is read from its parts, so "not very useful" needs no entry for "useful".
"""

from __future__ import annotations

import math
import re
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from openends.text import non_answer


def in_order(names: Sequence[str]) -> list[str]:
    """Low to high on a scale of time, of numbers or of words; the others last, by name."""
    names = sorted(names, key=_natural)
    unsure = {name for name in names if non_answer(name) in ("dont_know", "blank")}
    rated = {name: _words(name) for name in names if name not in unsure}
    numbered = sum(_natural(name)[0] < math.inf for name in rated) > len(rated) / 2
    for read in (_by_list, _by_time) if numbered else (_by_list, _by_time, _by_degree):
        places = read(rated)
        if len(set(places.values())) >= max(3, 0.6 * len(rated)):
            return sorted(names, key=lambda name: (places.get(name, math.inf), name in unsure))
    return sorted(names, key=lambda name: name in unsure and _natural(name)[0] == math.inf)


@cache
def _lexicon() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("scales.toml").read_text("utf-8"))


def _words(name: str) -> list[str]:
    bare = unicodedata.normalize("NFKD", name.casefold())
    return re.findall(r"[^\W\d_]+|\d+", "".join(c for c in bare if not unicodedata.combining(c)))


def _value(kind: str, words: list[str]) -> float | None:
    """That of the longest phrase of this kind among the words."""
    text = f" {' '.join(words)} "
    found = [
        (len(phrase), float(value))
        for value, phrases in _lexicon()[kind].items()
        for phrase in phrases.replace("\n", " ").split(", ")
        if f" {phrase} " in text
    ]
    return max(found)[1] if found else None


def _by_list(names: dict[str, list[str]]) -> dict[str, float]:
    """Months and days, in full or by their first three letters."""
    places = (
        {
            name: float(place)
            for name, words in names.items()
            for place, item in enumerate(items.split())
            if words in ([item], [item[:3]])
        }
        for items in _lexicon()["lists"]
    )
    return max(places, key=len)


def _by_time(names: dict[str, list[str]]) -> dict[str, float]:
    """How often, in times a day, or how long, in days."""
    are_rates = any(_value(kind, w) for w in names.values() for kind in ("times", "often"))
    places = {}
    for name, words in names.items():
        numbers = [float(word) for word in words if word.isdecimal()]
        count = numbers[0] if numbers else _value("times", words) or 1
        days = next(filter(None, (_value("days", [word]) for word in words)), None)
        if not days or _value("often", words[:1]):
            place = _value("often", words)
        elif not are_rates:
            place = count * days
        else:
            place = 1 / (count * days) if _value("every", words) else count / days
        if place is not None:
            places[name] = place * (_value("bound", words) or 1)
    return places


def _by_degree(names: dict[str, list[str]]) -> dict[str, float]:
    """The side that a choice takes, times its strength."""
    uses = Counter(word for words in names.values() for word in set(words))
    places = {}
    for name, words in names.items():
        side, degree = _value("sides", words), _value("degrees", words)
        if side is None and any(
            word.startswith(prefix) and len(stem := word.removeprefix(prefix)) > 3 and stem in uses
            for word in words
            for prefix in _lexicon()["opposites"]
        ):
            side = -1
        if side is not None or degree is not None:
            places[name] = (1 if side is None else side) * (1 if degree is None else degree)
    shared = {word for name in places for word in names[name] if len(word) > 3}
    return {name: 1 for name, words in names.items() if shared & set(words)} | places


def _natural(name: str) -> tuple[float, int, list[object]]:
    """By the first number, so that "Under 18" precedes "18-24" and 9 precedes 10; then by name."""
    number = re.search(
        r"(?:^-)?\d+(?:\.\d+)?", re.sub(r"(?<=\d)(?<!\b0)[,. ](?=\d{3}\b)", "", name)
    )
    bound = 0.99 if name.startswith("<") else _value("bound", _words(name)[:2])
    is_point = bound or not re.match(r"[^\W\d]", name)
    parts: list[object] = [
        (int(p), "") if p.isdecimal() else (-1, p) for p in re.findall(r"\d{1,9}|\D+", name)
    ]
    return (float(number[0]) if number and is_point else math.inf, (bound or 1) >= 1, parts)
