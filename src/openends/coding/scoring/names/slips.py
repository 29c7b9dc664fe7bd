"""Tell a slip of the finger from another name."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise, product

from rapidfuzz import process
from rapidfuzz.distance import OSA, Levenshtein

from openends.coding.scoring.names.writing import WORDS
from openends.text.gibberish import ROWS

MILD, PLAIN, ODD, NEVER = 0.5, 1.0, 1.5, 9.0
"""What an edit costs: one that hardly ever makes another name, most others, and so on."""

_VOWELS = frozenset("aeiouyаеиоуыэюяієαεηιουω")
_SOUNDS = {frozenset(pair) for pair in WORDS["sounds"].split()}
_QWERTY = list(zip(*(row.ljust(10) for row in ROWS[:3]), strict=True))
_NEIGHBOURS = {frozenset(pair) for keys in (*ROWS[:-2], *_QWERTY) for pair in pairwise(keys)}


def allowance(name: str) -> float:
    """How much may be wrong in a name of this length. In "SAS" or "C#", nothing."""
    size = len(name)
    return 0 if size < 4 else MILD if size < 5 else PLAIN if size < 8 else ODD


def cost(name: str, typed: str) -> float:
    """How far a spelling is from a name. Both are keys."""
    if len(name) == len(typed) and OSA.distance(name, typed) == 1 and sorted(name) == sorted(typed):
        return (
            MILD if all(a == b or a.isalpha() for a, b in zip(name, typed, strict=True)) else NEVER
        )
    total = 0.0
    for edit in Levenshtein.editops(name, typed):
        if edit.tag == "replace":
            total += _replaced(name, edit.src_pos, typed[edit.dest_pos])
        elif edit.tag == "insert":
            total += _added(typed, edit.dest_pos)
        else:
            total += _added(name, edit.src_pos)
    return total


def _replaced(name: str, place: int, letter: str) -> float:
    """Names that differ in one letter mostly do so at an edge, or in a consonant: Valencia and
    Palencia, Mario and Maria, Iceland and Ireland."""
    pair = frozenset((name[place], letter))
    if not all(map(str.isalpha, pair)):
        return NEVER
    if pair in _SOUNDS:
        return PLAIN
    if 0 < place < len(name) - 1:
        return PLAIN if pair & _VOWELS or pair in _NEIGHBOURS else ODD
    return PLAIN if place >= 5 and pair in _NEIGHBOURS else NEVER


def _added(longer: str, place: int) -> float:
    letter, before, after = longer[place], longer[place - 1 : place], longer[place + 1 : place + 2]
    if not letter.isalpha():
        return NEVER
    plural, umlaut = letter == "s" and not after, letter == "e" and before in ("a", "o", "u")
    if letter in (before, after) or plural or umlaut:
        return MILD
    return PLAIN if place else NEVER


class Speller:
    """Finds the one name of which a spelling is a slip."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self._near: defaultdict[tuple[int, str], list[str]] = defaultdict(list)
        for name in names:
            self.add(name)

    def add(self, name: str) -> None:
        if allowance(name):
            reach = _edits(len(name))
            starts = set(name[:2]).union(*(pair for pair in _SOUNDS if name[0] in pair))
            for place in product(range(len(name) - reach, len(name) + reach + 1), starts):
                self._near[place].append(name)

    def __call__(self, typed: str) -> list[tuple[float, str]]:
        """The names that it may stand for, each with its cost, the likeliest first."""
        if not (names := self._near.get((len(typed), typed[:1]))):
            return []
        most = _edits(len(typed) + 1)
        close = process.extract(typed, names, scorer=OSA.distance, score_cutoff=most, limit=None)
        costs = ((cost(name, typed), name) for name, _, _ in close)
        return sorted((paid, name) for paid, name in costs if paid <= allowance(name))


def _edits(size: int) -> int:
    return 1 if size < 5 else 2
