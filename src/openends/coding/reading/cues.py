"""Which clauses say given words, in any of their forms."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy import sparse

from openends.coding.reading.block import Block
from openends.text import words

Cues = Sequence[str]
"""A clause needs one of them. Of a cue with several words, it needs all, in any order."""

ENDINGS = ("s", "'s", "es", "en", "ed", "ing", "ings", "er", "ers", "ly", "ness", "ion", "ions")
NEEDED = ("no", "not", "too", "more", "out")  # Function words that a phrase cannot do without.
SHORTEST = 3  # Letters that must be left of a word.

_JOINT = re.compile(" and |[&,/]")


def saying(block: Block, cues: Sequence[Cues]) -> sparse.csc_array:
    """Clauses × lists of cues. "wait" is said by "waited" too, but "waiting" not by "wait"."""
    listed = [(column, set(words(cue))) for column, some in enumerate(cues) for cue in some]
    place, has = block.memory.keep("roots", None, lambda: _by_root(block))
    parts = [(n, place[word]) for n, (_, cue) in enumerate(listed) for word in cue if word in place]
    found = (_table(parts, len(listed), len(place)) @ has).T.tocoo()
    columns, sizes = np.array([(c, len(cue)) for c, cue in listed], int).reshape(-1, 2).T
    whole = found.data == sizes[found.col]
    at = found.row[whole], columns[found.col[whole]]
    return sparse.csc_array((whole[whole], at), (len(block.vectors), len(cues)))


def cues_of(label: str, function_words: frozenset[str]) -> list[str]:
    """A cue for each part of a label such as "Pay & benefits"."""
    return [cue_of(part, function_words) for part in _JOINT.split(label)]


def cue_of(phrase: str, function_words: frozenset[str]) -> str:
    """The words that a clause needs if it is to say the phrase."""
    found = words(phrase)
    needed = [word for word in found if word not in function_words or word in NEEDED] or found
    return " ".join(sorted(set(map(singular, needed))))


@lru_cache(20_000)
def roots(word: str) -> tuple[str, ...]:
    """The word, and those that it may be a form of."""
    found = [word, word[:-3] + "y"] if word.endswith(("ies", "ied", "ier")) else [word]
    for ending in filter(word.endswith, ENDINGS):
        if len(root := word[: -len(ending)]) >= SHORTEST:
            found.append(root)
            if ending[0] in "ei":
                found.append(root[:-1] if root[-1] == root[-2] else root + "e")
    return tuple(found)


def singular(word: str) -> str:
    if len(word) <= SHORTEST or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith(("sses", "xes", "shes")):
        return word[:-2]
    return word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s")


def _by_root(block: Block) -> tuple[dict[str, int], sparse.csr_array]:
    """Each root's row, and roots × clauses: where some form of it is said."""
    place: dict[str, int] = {}
    forms = [
        (column, place.setdefault(root, len(place)))
        for column, word in enumerate(block.vocabulary)
        for root in roots(word)
    ]
    return place, (block.words @ _table(forms, len(block.vocabulary), len(place))).sign().T.tocsr()


def _table(places: list[tuple[int, int]], rows: int, columns: int) -> sparse.csr_array:
    at = np.array(places, int).reshape(-1, 2).T
    return sparse.csr_array((np.ones(len(places), np.float32), tuple(at)), (rows, columns))
