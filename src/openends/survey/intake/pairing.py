"""Which columns of a later export are surely those of an earlier one."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import pairwise
from math import sqrt

from rapidfuzz.distance import OSA

from openends.formats.headings import words_of

Columns = Mapping[str, str]
"""Names, each with its wording or else with itself."""

NUMBERING = re.compile(r"^\W*(?:[A-Za-z]{1,2}\d+[a-z]?[.):]?|\d+(?:\.\d+)*[a-z]?[.)])\s+(?=\D)")
IDLE = re.compile(
    r"an?|the|this|y?our|please|optional|de[rnms]|die|das|(?:unser|ihr|dies|ein)e[rnms]?|bitte|"
    r"l[aeo]s?|un[ae]?|[nv]otre|ce|cette|el|nuestr[oa]s?|su|de|het|onze|uw"
)
"""Articles and the like. Any other word, even "most" or "not", may turn a question round."""


def pair_columns(known: Columns, new: Columns, given: Mapping[str, str]) -> dict[str, str]:
    """The `known` name of each `new` column that has one, starting from the `given` pairs.

    Survey tools renumber questions, so a name counts only where a file has no wording.
    """
    pairs = dict(given)

    def free() -> tuple[list[str], list[str]]:
        taken = set(pairs.values())
        return [n for n in known if n not in taken], [n for n in new if n not in pairs]

    for keys in (_in_context, _wording, _name_and_wording, _gist):
        before, now = map(_grouped, free(), (keys(known), keys(new)))
        for key, names in now.items():
            if key and len(names) == len(before.get(key, ())):
                pairs.update(zip(names, before[key], strict=True))
    for old, name in _alike(known, new, *free()):
        if name not in pairs and old not in pairs.values():
            pairs[name] = old
    return pairs


def gist(wording: str) -> tuple[str, ...]:
    """The words that make a question what it is."""
    found = words_of(NUMBERING.sub("", wording).casefold()).split()
    # The last word may be a name, as in "What of product A?"
    return (*(word for word in found[:-1] if not IDLE.fullmatch(word)), *found[-1:])


def _grouped(names: list[str], keys: Mapping[str, Hashable]) -> dict[Hashable, list[str]]:
    groups: dict[Hashable, list[str]] = {}
    for name in names:
        groups.setdefault(keys[name], []).append(name)
    return groups


def _wording(columns: Columns) -> dict[str, str]:
    return {name: " ".join(text.casefold().split()) for name, text in columns.items()}


def _in_context(columns: Columns) -> dict[str, tuple[str, str]]:
    """One "Why?" differs from another by the question before it."""
    return dict(zip(columns, pairwise(["", *_wording(columns).values()]), strict=True))


def _name_and_wording(columns: Columns) -> dict[str, Hashable]:
    """Not for names such as `Why? (2)`, which only count the repeats."""
    return {
        name: None if name.casefold().startswith(text) else (name.casefold(), text)
        for name, text in _wording(columns).items()
    }


def _gist(columns: Columns) -> dict[str, tuple[str, ...]]:
    return {name: gist(text) for name, text in columns.items()}


def _alike(
    known: Columns, new: Columns, olds: list[str], names: list[str]
) -> Iterator[tuple[str, str]]:
    """Pairs with one name where a side has no wording, or whose wordings differ by a slip."""
    spellings, before, now = {words_of(old): old for old in olds}, _gist(known), _gist(new)
    lengths = _grouped(olds, {old: len(before[old]) for old in olds})
    for name in names:
        old = spellings.get(words_of(name))
        if old and (name == new[name] or old == known[old]):
            yield old, name
        rivals = lengths.get(len(now[name]), [])[:500]
        slips = [old for old in rivals if _differ_by_a_slip(before[old], now[name])]
        if len(slips) == 1:
            yield slips[0], name


def _differ_by_a_slip(before: tuple[str, ...], now: tuple[str, ...]) -> bool:
    changes = [(old, new) for old, new in zip(before, now, strict=True) if old != new]
    return len(changes) == 1 and all(
        (old + new).isalpha() and len(old) > 4 and old[0] == new[0] and OSA.distance(old, new) == 1
        for old, new in changes
    )


def is_worded(text: str) -> bool:
    """Whether a header is a question's wording, and not just a name for it."""
    return len(words_of(text).split()) > 2 or text.endswith(("?", "？"))


def shared_words(first: Sequence[str], second: Sequence[str]) -> float:
    """From 0 to 1, how far two sets of answers use the same words."""
    one, other = (Counter(words_of(" ".join(texts).lower()).split()) for texts in (first, second))
    shared = sum(sqrt(count * other[word]) for word, count in one.items())
    return shared / sqrt(one.total() * other.total() or 1)
