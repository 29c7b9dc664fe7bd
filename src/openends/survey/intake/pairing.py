"""Which columns of a later export are surely those of an earlier one."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from itertools import pairwise
from math import sqrt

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
    olds, names = free()
    spellings = {_words(old): old for old in olds}
    for name in names:
        old = spellings.get(_words(name))
        if old and (name == new[name] or old == known[old]) and old not in pairs.values():
            pairs[name] = old
    return pairs


def gist(wording: str) -> tuple[str, ...]:
    """The words that make a question what it is. One letter may change it: Iceland, Ireland."""
    found = _words(NUMBERING.sub("", wording).casefold())
    letters = re.findall(r"(?<=[a-z] )A\b", wording)  # That of "plan A" is no article.
    return (*(word for word in found[:-1] if not IDLE.fullmatch(word)), *found[-1:], *letters)


def _words(text: str) -> tuple[str, ...]:
    """With the signs of "C++" and "C#"."""
    return (*words_of(text).split(), *re.findall(r"(?<=\w)[+#]+(?!\d)", text))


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


def is_worded(text: str) -> bool:
    """Whether a header is a question's wording, and not just a name for it."""
    return len(words_of(text).split()) > 2 or text.endswith(("?", "？"))


def shared_words(first: Sequence[str], second: Sequence[str]) -> float:
    """From 0 to 1, how far two sets of answers use the same words."""
    one, other = (Counter(words_of(" ".join(texts).lower()).split()) for texts in (first, second))
    shared = sum(sqrt(count * other[word]) for word, count in one.items())
    return shared / sqrt(one.total() * other.total() or 1)
