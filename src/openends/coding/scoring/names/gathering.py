"""Find the names in a survey's answers, told nothing."""

from __future__ import annotations

import unicodedata
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from openends.coding.scoring.names.slips import Speller
from openends.coding.scoring.names.writing import (
    BREAK,
    CONJUNCTIONS,
    JOINT,
    SPACE,
    Word,
    fold,
    items,
    key_of,
    spelling,
    written,
)
from openends.text import function_words_of, non_answer
from openends.text.masking import mask_all
from openends.text.vocabulary import function_words

SAMPLE = 30_000  # People whose answers the names are found in.
LONGEST = 400  # Characters of an answer that are looked at.


class Worded(NamedTuple):
    text: str
    people: int
    words: list[Word]


@dataclass
class Item:
    """What people wrote between two separators, in all its cases and accents."""

    text: str
    words: list[Word]
    forms: Counter[str] = field(default_factory=Counter)
    """Its spellings, weighted: those in answers that are all capitals count for less."""
    people: int = 0
    alone: int = 0
    """People who wrote nothing else."""
    listed: int = 0
    """People who set it apart from another item with a comma."""
    last: int = 0

    def absorb(self, other: Item) -> None:
        self.people += other.people
        self.alone += other.alone
        self.listed += other.listed
        self.last += other.last


class Gathered(NamedTuple):
    answers: list[Worded]
    items: dict[str, Item]
    """By key."""
    function_words: frozenset[str]


def sampled(texts: Sequence[str], counts: Iterable[int]) -> list[tuple[str, int]]:
    """What about `SAMPLE` people say, each text with its count. The order of texts is ignored."""
    counts = list(map(int, counts))
    share = min(SAMPLE / max(sum(counts), 1), 1)
    kept = []
    for text, count in zip(texts, counts, strict=True):
        if people := int(count * share + zlib.crc32(text.encode(errors="replace")) / 2**32):
            kept.append((text, people))
    return [(text[:LONGEST], people) for text, people in sorted(kept) if not non_answer(text)]


def gather(said: Sequence[tuple[str, int]]) -> Gathered:
    """Contact details are left out, so that no label has a part of one."""
    masked = zip(mask_all([text for text, _ in said], keep_length=True), said, strict=True)
    answers = [Worded(text, one[1], words) for text, one in masked if (words := written(text))]
    function = function_words_of(text for text, _ in said) | function_words("en") | CONJUNCTIONS
    return Gathered(answers, _items(answers), frozenset(map(fold, function)))


def _items(answers: Sequence[Worded]) -> dict[str, Item]:
    is_bound = _bound(answers)
    found: dict[str, Item] = {}
    for text, people, words in answers:
        runs = list(_runs(words, is_bound))
        typed = [(run, spelling(text, run)) for run in runs]
        typed = [(run, form) for run, form in typed if not _is_aside(form)] or typed
        runs = [run for run, _ in typed]
        commas = any(run[0].gap == BREAK for run in runs[1:])
        for run, form in typed:
            item = found.get(key := key_of(run)) or found.setdefault(key, Item(form, run))
            item.forms[form] += people * (1 if _shouts(text) else 3)
            item.people += people
            item.alone += people * (len(runs) == 1)
            item.listed += people * commas
            item.last += people * (run is runs[-1])
    for item in found.values():
        item.text = proper(item.forms)
        item.words = written(item.text) or item.words
    return found


def proper(forms: Counter[str]) -> str:
    """The spelling that those who take care use: "Málaga", "New Balance", "SPSS", "eBay"."""

    def merit(form: str) -> tuple[float, str]:
        care = 0.2 if form.islower() else 0.6 if form.isupper() else 1
        accents = 1 + (unicodedata.normalize("NFD", form) != form)
        signs = sum(not sign.isalnum() for sign in form) + sum(w[0].isupper() for w in form.split())
        return forms[form] * care * accents * (1 + min(signs, 6) / 2), form

    return max(forms, key=merit)


def is_capital(text: str, word: Word) -> bool | None:
    """Whether a word has a capital of its own. None where it would have one anyway, or cannot."""
    typed = text[word.start : word.end]
    if typed.lower() == typed.upper() or _shouts(text):
        return None
    before = text[: word.start].rstrip(" -*\"'(¿¡")
    opens = not before or before[-1] in ".!?\n"
    return None if opens and typed[1:] == typed[1:].lower() else not typed.islower()


def _shouts(text: str) -> bool:
    return text.isupper() and len(text) > 5


@lru_cache(2**14)
def _is_aside(form: str) -> bool:
    """Such as the end of "Nike, that's all"."""
    return non_answer(form) in ("nothing", "dont_know")


def _runs(words: list[Word], is_bound: Callable[[str], bool]) -> Iterator[list[Word]]:
    start = 0
    for _, end in items(words):
        if (
            end == len(words)
            or words[end].gap == BREAK
            or not is_bound(key_of(words[end - 1 : end + 1]))
        ):
            yield words[start:end]
            start = end


def _bound(answers: Sequence[Worded]) -> Callable[[str], bool]:
    """Tells by their key the two words that a sign or a conjunction between them does not part.

    "Marks & Spencer" is one name, since its halves hardly occur apart. "Aldi and Lidl" is two.
    """
    uses: Counter[str] = Counter()
    ahead: defaultdict[str, Counter[str]] = defaultdict(Counter)
    behind: defaultdict[str, Counter[str]] = defaultdict(Counter)
    joints = set()
    for _, people, words in answers:
        runs = [(key_of(words[start:end]), start) for start, end in items(words)]
        uses.update(dict.fromkeys((key for key, _ in runs), people))
        for (one, _), (other, place) in pairwise(runs):
            if SPACE < words[place].gap < BREAK:
                pair = key_of(words[place - 1 : place + 1])
                ahead[pair][one] += people
                behind[pair][other] += people
                if words[place].gap == JOINT:
                    joints.add(pair)

    def share(side: Counter[str]) -> float:
        return max((count / uses[key] for key, count in side.items() if count > 1), default=0)

    shares = {pair: sorted((share(ahead[pair]), share(behind[pair]))) for pair in ahead}
    bound = {
        pair
        for pair, (low, high) in shares.items()
        if (high >= 0.75 and pair in joints) or (low >= 0.5 and high >= 0.6)
    }
    speller = Speller(bound)
    return lambda pair: pair in bound or bool(speller(pair))
