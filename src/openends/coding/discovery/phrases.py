"""Phrases that respondents used and that could head a row of a table."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from heapq import nlargest
from typing import NamedTuple

from openends.coding.reading.seeds import SEEDS
from openends.text import words as words_of

Key = tuple[str, ...]
Tally = dict[Key, float]

_HAN = "\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"[{_HAN}]|[^\W{_HAN}]+(?:['’/.&-][^\W{_HAN}]+)*[+#]*|\S")
_UNSPACED = re.compile(f"[{_HAN}]")
LONGEST = 4
FRAGMENT = 0.85  # A phrase is only a piece of a longer one that has this share of its uses.

_BEFORE_NOUNS, _LINKS, _OPENERS = (
    frozenset(SEEDS["phrases"][kind].split()) for kind in ("before_nouns", "links", "openers")
)


class Phrase(NamedTuple):
    text: str
    words: tuple[str, ...]
    """Its content words, in lower case."""
    support: float
    """The weight of the clauses that have it."""
    whole: float
    """The share of its uses in which no other content word touches it."""
    noun: float
    """The share of its uses that are a whole clause, or follow an article or a preposition."""


def phrases(
    clauses: Iterable[str], weights: Iterable[float], function_words: frozenset[str], most: int
) -> list[Phrase]:
    """The `most` likeliest labels among the runs of up to four words, by use and by form."""
    empty = function_words | _LINKS | _OPENERS
    uses: Tally = defaultdict(float)
    whole: Tally = defaultdict(float)
    noun: Tally = defaultdict(float)
    spellings: dict[Key, list[tuple[str, str]]] = defaultdict(list)
    for clause, weight in zip(clauses, weights, strict=True):
        for key, text, is_whole, is_noun in _runs(clause, empty):
            uses[key] += weight
            whole[key] += weight * is_whole
            noun[key] += weight * is_noun
            spellings[key].append((text, clause))
    fragments = {
        part
        for key, count in uses.items()
        if count > 2
        for part in (key[1:], key[:-1], key[2:] if key[0] in _OPENERS else ())
        if count > FRAGMENT * uses.get(part, 0)
    }
    least = min(3, max(uses.values(), default=0) / 8)

    def promise(key: Key) -> float:
        return (uses[key] * len(key)) ** 0.7 * (0.2 + (whole[key] + noun[key]) / uses[key])

    found = []
    for key in nlargest(
        most, (k for k in uses if uses[k] >= least and k not in fragments), promise
    ):
        text, count = _usual(spellings[key]), uses[key]
        content = tuple([word for word in words_of(text) if word not in empty] or words_of(text))
        found.append(Phrase(text, content, count, whole[key] / count, noun[key] / count))
    return found


def _usual(spellings: list[tuple[str, str]]) -> str:
    """The commonest spelling. Capitals say little where the clause starts or shouts.

    Inside a word they say much: many type "pdf", but only a name is typed as "PDF" or "GitHub".
    """
    votes: Counter[str] = Counter()
    for text, clause in spellings:
        unsure = clause.isupper() or (clause.startswith(text) and text == text.capitalize())
        lowered = unsure and (len(text) > 4 or not text.isupper())
        named = any(word[1:] != word[1:].lower() for word in text.split())
        votes[" ".join((text.lower() if lowered else text).split())] += (
            1 if unsure else 40 if named else 10
        )
    return votes.most_common(1)[0][0]


def _runs(clause: str, function_words: frozenset[str]) -> Iterator[tuple[Key, str, float, bool]]:
    tokens = list(_TOKEN.finditer(clause))
    words = [token.group().casefold().replace("’", "'") for token in tokens]
    shouted = clause.isupper() and len(tokens) > 1
    content = [  # "IT" is not "it".
        word[0].isalpha()
        and (word not in function_words or (_is_acronym(token[0]) and not shouted))
        for word, token in zip(words, tokens, strict=True)
    ] + [False]
    for first, word in enumerate(words):
        if not content[first] and word not in _OPENERS:
            continue
        for last in range(first, min(first + LONGEST, len(words))):
            if not content[last]:
                if last == first or words[last] in _LINKS:
                    continue
                break
            if last > first or not _UNSPACED.match(word):
                whole = (not content[last + 1]) * (0.7 + 0.3 * (not content[first - 1]))
                alone = first == 0 and last == len(words) - 1
                noun = alone or (whole > 0 and first > 0 and words[first - 1] in _BEFORE_NOUNS)
                text = clause[tokens[first].start() : tokens[last].end()]
                yield tuple(words[first : last + 1]), text, whole, noun


def _is_acronym(word: str) -> bool:
    return len(word) == 2 and word.isupper()
