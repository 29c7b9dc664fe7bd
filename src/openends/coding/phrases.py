"""Phrases that respondents used and that could head a row of a table."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from openends.text import words as words_of

_HAN = "\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"[{_HAN}]|[^\W{_HAN}]+(?:['’/.&-][^\W{_HAN}]+)*[+#]*|\S")
_UNSPACED = re.compile(f"[{_HAN}]")
LONGEST = 4
FRAGMENT = 0.85  # A phrase is only a piece of a longer one that has this share of its uses.

# What follows one of these is usually a thing, not an action or a quality.
_BEFORE_NOUNS = frozenset(
    [
        "the",
        "a",
        "an",
        "my",
        "our",
        "your",
        "their",
        "his",
        "her",
        "its",
        "of",
        "about",
        "for",
        "with",
        "on",
        "in",
        "more",
        "better",
        "no",
        "any",
        "some",
        "el",
        "la",
        "los",
        "las",
        "un",
        "una",
        "del",
        "al",
        "su",
        "der",
        "die",
        "das",
        "den",
        "dem",
        "des",
        "ein",
        "eine",
        "einen",
        "le",
        "les",
        "une",
        "du",
        "het",
        "een",
        "de",
        "onze",
        "il",
        "lo",
        "gli",
        "o",
        "os",
        "um",
        "uma",
    ]
)
# The only function words that a label may have inside it, or start with.
_LINKS = frozenset(
    [
        "of",
        "for",
        "to",
        "with",
        "in",
        "on",
        "and",
        "&",
        "de",
        "del",
        "la",
        "du",
        "des",
        "di",
        "da",
        "do",
        "para",
        "con",
        "en",
        "y",
        "et",
        "à",
        "und",
        "für",
        "von",
        "mit",
        "van",
        "voor",
    ]
)
_OPENERS = frozenset(["no", "not", "too", "more"])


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
    clauses: Iterable[str], weights: Iterable[float], function_words: frozenset[str]
) -> list[Phrase]:
    """Every run of up to four words that starts and ends with a content word."""
    empty = function_words | _LINKS | _OPENERS
    tallies: dict[tuple[str, ...], list[float]] = defaultdict(lambda: [0.0, 0.0, 0.0])
    spellings: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for clause, weight in zip(clauses, weights, strict=True):
        for words, text, whole, noun in _runs(clause, empty):
            tally = tallies[words]
            tally[0] += weight
            tally[1] += weight * whole
            tally[2] += weight * noun
            # Capitals say little where the clause starts or shouts.
            unsure = clause.isupper() or (clause.startswith(text) and text == text.capitalize())
            spelling = text.lower() if unsure and (len(text) > 4 or not text.isupper()) else text
            spellings[words][spelling] += 1 if unsure else 10
    fragments = {
        part
        for words, (uses, _, _) in tallies.items()
        for part in (words[1:], words[:-1])
        if uses > 2 and part in tallies and uses > FRAGMENT * tallies[part][0]
    }
    return [
        Phrase(
            spellings[words].most_common(1)[0][0],
            tuple(word for word in words_of(min(spellings[words])) if word not in empty),
            uses,
            whole / uses,
            noun / uses,
        )
        for words, (uses, whole, noun) in tallies.items()
        if words not in fragments
    ]


def _runs(
    clause: str, function_words: frozenset[str]
) -> Iterator[tuple[tuple[str, ...], str, float, bool]]:
    tokens = list(_TOKEN.finditer(clause))
    words = [token.group().casefold().replace("’", "'") for token in tokens]
    content = [word[0].isalpha() and word not in function_words for word in words] + [False]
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
                text = " ".join(clause[tokens[first].start() : tokens[last].end()].split())
                yield tuple(words[first : last + 1]), text, whole, noun
