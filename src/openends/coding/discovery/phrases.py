"""Phrases that respondents used and that could head a row of a table."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from heapq import nlargest
from itertools import islice
from typing import NamedTuple

import numpy as np

from openends.coding.reading.seeds import SEEDS
from openends.text import words as words_of

Key = tuple[str, ...]

_HAN = "\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"[{_HAN}]|[^\W{_HAN}]+(?:['’/.&-][^\W{_HAN}]+)*[+#]*|\S")
_UNSPACED = re.compile(f"[{_HAN}]")
LONGEST = 4
FRAGMENT = 0.85  # A phrase is only a piece of a longer one that has this share of its uses.
ACRONYM = 7  # More capitals than this in a row are a shout.
LOOKED_AT = 40  # Uses of a phrase that show how it is used.

_BEFORE_NOUNS, _BEFORE_OTHERS, _AFTER_VERBS, _LINKS, _OPENERS = (
    frozenset(SEEDS["phrases"][kind].split())
    for kind in ("before_nouns", "before_others", "after_verbs", "links", "openers")
)


class Usage(NamedTuple):
    """Shares of a phrase's uses."""

    closed: float
    """No content word follows it."""
    alone: float
    """It is the whole clause."""
    noun: float
    """It is closed, and follows an article or a preposition."""
    other: float
    """It stands where verbs and adjectives do."""


class Phrase(NamedTuple):
    text: str
    words: tuple[str, ...]
    """Its content words, in lower case."""
    support: float
    """The weight of the clauses that have it."""
    usage: Usage


class _Clause:
    def __init__(self, text: str, function_words: frozenset[str]) -> None:
        self.text, tokens = text, _TOKEN.findall(text)
        self.words = [sys.intern(token.casefold().replace("’", "'")) for token in tokens]
        shouted = text.isupper() and len(tokens) > 1
        self.content = [  # "IT" is not "it".
            word[0].isalpha()
            and (word not in function_words or (_is_acronym(token) and not shouted))
            for word, token in zip(self.words, tokens, strict=True)
        ] + [False]

    def runs(self) -> Iterator[tuple[Key, int]]:
        """Each run of up to four words that could be a label, and where it starts."""
        words, content = self.words, self.content
        for first, word in enumerate(words):
            if not content[first] and word not in _OPENERS:
                continue
            for last in range(first, min(first + LONGEST, len(words))):
                if not content[last]:
                    if last == first or words[last] in _LINKS:
                        continue
                    break
                if last > first or not _UNSPACED.match(word):
                    yield tuple(words[first : last + 1]), first

    def spelling(self, first: int, size: int) -> tuple[str, str]:
        tokens = list(islice(_TOKEN.finditer(self.text), first, first + size))
        return self.text[tokens[0].start() : tokens[-1].end()], self.text

    def usage(self, first: int, size: int) -> Usage:
        closed, around = not self.content[first + size], ["", *self.words, ""]
        before, after = around[first], around[first + size + 1]
        return Usage(
            closed,
            size == len(self.words),
            closed and before in _BEFORE_NOUNS,
            before in _BEFORE_OTHERS or after in _AFTER_VERBS,
        )


def phrases(
    clauses: Iterable[str], weights: Iterable[float], function_words: frozenset[str], most: int
) -> list[Phrase]:
    """The `most` used runs of words, less those that are only pieces of longer ones."""
    empty = function_words | _LINKS | _OPENERS
    uses: dict[Key, float] = defaultdict(float)
    places: dict[Key, list[tuple[_Clause, int]]] = defaultdict(list)
    for text, weight in zip(clauses, weights, strict=True):
        for key, first in (clause := _Clause(text, empty)).runs():
            uses[key] += weight
            places[key].append((clause, first))
    fragments = {
        part
        for key, count in uses.items()
        if count > 2
        for part in (key[1:], key[:-1], key[2:] if key[0] in _OPENERS else ())
        if count > FRAGMENT * uses.get(part, 0)
    }
    least = min(3, max(uses.values(), default=0) / 8)
    whole = (key for key in uses if uses[key] >= least and key not in fragments)
    found = []
    for key in nlargest(most, whole, lambda key: uses[key] * min(len(key), 2)):
        seen = places[key][:LOOKED_AT]
        text = _usual([clause.spelling(first, len(key)) for clause, first in seen])
        usage = np.mean([clause.usage(first, len(key)) for clause, first in seen], axis=0)
        content = tuple([word for word in words_of(text) if word not in empty] or words_of(text))
        found.append(Phrase(text, content, uses[key], Usage(*usage.tolist())))
    return found


def _usual(spellings: list[tuple[str, str]]) -> str:
    """The commonest spelling. Capitals say little where the clause starts or shouts.

    Inside a word they say much: many type "pdf", but only a name is typed as "PDF" or "GitHub".
    """
    votes: Counter[str] = Counter()
    for text, clause in spellings:
        shouted = clause.isupper() or (text.isupper() and len(text) > ACRONYM)
        unsure = shouted or (clause.startswith(text) and text == text.capitalize())
        lowered = unsure and (len(text) > 4 or not text.isupper())
        named = any(word[1:] != word[1:].lower() for word in text.split())
        votes[" ".join((text.lower() if lowered else text).split())] += (
            1 if unsure else 40 if named else 10
        )
    return votes.most_common(1)[0][0]


def _is_acronym(word: str) -> bool:
    return len(word) == 2 and word.isupper()
