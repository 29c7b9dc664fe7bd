"""Find known names in a text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from openends.coding.scoring.names.slips import Speller
from openends.coding.scoring.names.writing import (
    BREAK,
    LINK,
    SPACE,
    WORDS,
    Word,
    items,
    key_of,
    tokens,
    written,
)

NEGATIONS = frozenset(WORDS["negations"].split())
HEDGES, PREFIXES = (frozenset(WORDS[kind].split()) for kind in ("hedges", "prefixes"))
SLIP = 1.5  # Letters that a slip must cover more than an exact match does, to be preferred.


class Hit(NamedTuple):
    """The words from `first` up to `last` stand for `name`."""

    first: int
    last: int
    name: int


class Lexicon:
    """Spellings, each with a number for the name that it stands for.

    `fillers` are the words that people put around names. Of two spellings with one key, the later
    one holds. In `spaced` lists, an unknown word before a name may be a rare name of its own.
    """

    def __init__(
        self, spellings: Mapping[str, int], fillers: Iterable[str] = (), spaced: bool = True
    ) -> None:
        self.fillers, self.spaced = frozenset(fillers), spaced
        self.names: dict[str, int] = {}
        self._widest: dict[str, int] = {}
        self._longest = 1
        for spelling, name in spellings.items():
            for words in filter(None, (tokens(spelling), written(spelling))):
                self.names[key := key_of(words)] = name
                self._widest[key] = max((word.gap for word in words[1:]), default=SPACE)
                self._longest = max(self._longest, len(words) + 1)
        self._beginnings = {key[:size] for key in self.names for size in range(1, len(key) + 1)}
        self._speller = Speller(self.names)
        self._meant = lru_cache(2**18)(self._slip_of)

    def hits(self, text: str, words: Sequence[Word], parted: bool = False) -> list[Hit]:
        """The names that together cover the most letters, in order.

        A text is `parted` if it is one part of a list with separators.
        """
        exact = list(self._exact(words))
        hits = _best(words, exact)
        if _leaves_words(words, hits):
            hits = _best(words, exact, list(self._slips(words, self.unknown(words, hits))))
        if _leaves_words(words, hits):
            free = set(range(len(words))).difference(*(range(*hit[:2]) for hit in hits))
            alone = len(hits) == 1 and (parted or not self.spaced)
            hits = [
                hit
                for hit in hits
                if self._is_meant(hit, text, words, free)
                and not (hit.first - 1 in free and self._is_longer(hit.first, text, words, alone))
            ]
        return hits

    def unknown(self, words: Sequence[Word], hits: Sequence[Hit]) -> list[bool]:
        """Per word: whether it is neither part of a name nor a filler."""
        flags = [word.key not in self.fillers for word in words]
        for first, last, _ in hits:
            flags[first:last] = [False] * (last - first)
        return flags

    def strangers(self, words: Sequence[Word], hits: Sequence[Hit]) -> Iterator[tuple[int, int]]:
        """The runs of words between names and separators, less the fillers at their ends."""
        if not any(unknown := self.unknown(words, hits)):
            return
        ends = sorted({*(end for span in (*items(words), *hits) for end in span[:2])})
        for start, end in pairwise(ends):
            if places := [place for place in range(start, end) if unknown[place]]:
                yield places[0], places[-1] + 1

    def _exact(self, words: Sequence[Word]) -> Iterator[Hit]:
        for first in range(len(words)):
            key, widest = "", SPACE
            for last in range(first, len(words)):
                if (key := key + words[last].key) not in self._beginnings:
                    break
                widest = max(widest, words[last].gap) if last > first else SPACE
                if key in self.names and self._spans(key, widest):
                    yield Hit(first, last + 1, self.names[key])

    def _slips(self, words: Sequence[Word], unknown: list[bool]) -> Iterator[Hit]:
        for first in range(len(words)):
            key, widest, needed = "", SPACE, False
            for last in range(first, min(first + self._longest, len(words))):
                key, needed = key + words[last].key, needed or unknown[last]
                widest = max(widest, words[last].gap) if last > first else SPACE
                if needed and (meant := self._meant(key)) and self._spans(meant, widest):
                    yield Hit(first, last + 1, self.names[meant])

    def _spans(self, key: str, gap: int) -> bool:
        """ "Amazon, Prime" is two names, and "Marks and Spencer" one."""
        return gap < LINK or self._widest[key] >= (BREAK if gap == BREAK else SPACE + 1)

    def _slip_of(self, typed: str) -> str | None:
        """None, too, if it is as close to two names."""
        close = self._speller(typed)
        best = {self.names[key] for cost, key in close if cost == close[0][0]}
        return close[0][1] if len(best) == 1 else None

    def _is_meant(self, hit: Hit, text: str, words: Sequence[Word], free: set[int]) -> bool:
        """Not the Excel of "not Excel", the Go of "easy to go back" or the IT of "all of it"."""
        first, last, _ = hit
        before = [p for p in (first - 1, first - 2) if p >= 0 and _unbroken(words, p, first)]
        if any(words[p].key in NEGATIONS and p in free for p in before):
            return False
        after = [last] if last < len(words) and not words[last].gap else []
        beside = [words[p] for p in (*before[:1], *after) if p in free]
        typed = text[words[first].start : words[last - 1].end]
        if "&" not in typed and all(word.key in self.fillers for word in words[first:last]):
            return not beside or typed.isupper() or (typed.istitle() and bool(before))
        if len(typed) <= 2 and typed.islower():
            return all(w.key in self.fillers or text[w.start].isupper() for w in beside)
        return True

    def _is_longer(self, first: int, text: str, words: Sequence[Word], alone: bool) -> bool:
        """Whether the word before a name makes another of it: "New York", "Objective-C"."""
        before, name = words[first - 1], words[first]
        if name.gap or before.key in self.fillers or before.key in HEDGES:
            return False
        if before.key in PREFIXES:
            return True
        one, other = text[before.start], text[name.start]
        is_bare = len(words) <= 3 and words[0].key not in self.fillers
        is_alike = one.isupper() or (one.islower() and other.islower() and is_bare)
        return alone and is_alike and not before.key.endswith(("ly", "ment", "mente"))


def _leaves_words(words: Sequence[Word], hits: Sequence[Hit]) -> bool:
    return sum([last - first for first, last, _ in hits]) < len(words)


def _unbroken(words: Sequence[Word], first: int, last: int) -> bool:
    return not any(word.gap for word in words[first + 1 : last + 1])


def _best(words: Sequence[Word], exact: list[Hit], slips: Sequence[Hit] = ()) -> list[Hit]:
    """Weighted interval scheduling. Of two ways to cover as much, that with fewer names wins."""
    if not slips and all(one.last <= two.first for one, two in pairwise(exact)):
        return exact
    ending: dict[int, list[tuple[Hit, float]]] = {}
    for hits, fine in (exact, 0.1), (slips, SLIP):
        for hit in hits:
            letters = len(key_of(words[hit.first : hit.last]))
            ending.setdefault(hit.last, []).append((hit, letters - fine))
    totals: list[float] = [0]
    choices: list[Hit | None] = [None]
    for place in range(1, len(words) + 1):
        total, choice = totals[-1], None
        for hit, gain in ending.get(place, ()):
            if totals[hit.first] + gain > total:
                total, choice = totals[hit.first] + gain, hit
        totals.append(total)
        choices.append(choice)
    chosen, place = [], len(words)
    while place:
        if choice := choices[place]:
            chosen.append(choice)
        place = choice.first if choice else place - 1
    return chosen[::-1]
