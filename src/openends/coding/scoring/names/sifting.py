"""Tell which items are names, which are slips of them, and which are several or padded."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass

from openends.coding.scoring.names.gathering import Gathered, Item, Worded
from openends.coding.scoring.names.kin import fuller, kin
from openends.coding.scoring.names.lexicon import Lexicon
from openends.coding.scoring.names.padding import without_padding
from openends.coding.scoring.names.slips import MILD, PLAIN, Speller
from openends.coding.scoring.names.writing import (
    CONJUNCTIONS,
    Word,
    items,
    key_of,
)

MOST_WORDS = 12  # In a name.
OWN_PHRASE = 0.25  # The share of a name's uses from which a phrase with it is a name too.


@dataclass
class Sifted:
    """What at least two people named."""

    names: dict[str, Item]
    """By key."""
    aliases: dict[str, str]
    """Spellings that are no slips, each with the key of its name."""
    fillers: frozenset[str]

    def join(self, key: str, name: str) -> None:
        self.names[name].absorb(item := self.names.pop(key))
        self.aliases = {alias: name if to == key else to for alias, to in self.aliases.items()}
        self.aliases[item.text] = name

    def lexicon(self) -> Lexicon:
        """It numbers the names in their order."""
        place = {key: number for number, key in enumerate(self.names)}
        aliases = {alias: place[key] for alias, key in self.aliases.items() if key in place}
        named = {item.text: place[key] for key, item in self.names.items()}
        return Lexicon(aliases | named, self.fillers)


def sift(gathered: Gathered, phrases: bool = False, strays: Iterable[Item] = ()) -> Sifted:
    """Among `phrases`, a common one stays whole: "software engineer" beside "engineer"."""
    answers, function = gathered.answers, gathered.function_words
    found = {key: copy(item) for key, item in gathered.items.items()}
    for stray in strays:
        stray.alone = found.get(key := key_of(stray.words), stray).alone
        found[key] = stray
    common = {
        key: item
        for key, item in _without_slips(found, answers).items()
        if item.people > 1 and len(item.words) <= MOST_WORDS
    }
    common, fillers = without_padding(answers, common, function)
    uses = _uses(answers, common)
    sifted, speller = Sifted({}, {}, fillers), Speller(k for k in common if common[k].people > 2)
    for key, item in sorted(common.items(), key=lambda pair: len(pair[1].words)):
        parts = _parts(item.words, sifted, speller)
        if parts is None or (len(parts) > 1 and _is_whole(key, parts, common, uses)):
            sifted.names[key] = item
        elif len(parts) == 1:
            part = sifted.names[parts[0]]
            added = {word.key for word in item.words} - {word.key for word in part.words}
            if not added <= function:
                if phrases and item.people >= OWN_PHRASE * uses[parts[0]]:
                    sifted.names[key] = item
            elif item.people > part.people:
                sifted.names[key] = item
                if not added & CONJUNCTIONS:  # "Guardian" is short for "The Guardian".
                    sifted.join(parts[0], key)
    for key, name in kin(sifted.names) + (fuller(sifted.names, uses) if phrases else []):
        if key in sifted.names and name in sifted.names:
            sifted.join(key, name)
    return sifted


def _without_slips(found: dict[str, Item], answers: Sequence[Worded]) -> dict[str, Item]:
    """Each spelling joins a commoner one that it is a slip of.

    It is none if it is too common for its kind of slip, or if people give the two together.
    """
    givers = defaultdict(set)
    for number, (_, _, words) in enumerate(answers):
        for start, end in items(words):
            givers[key_of(words[start:end])].add(number)
    speller, kept = Speller(), dict[str, Item]()
    for key, item in sorted(found.items(), key=lambda pair: (-pair[1].people, pair[0])):
        for cost, name in speller(key):
            if _mark(item) != _mark(kept[name]):
                continue
            usual = 1 if cost <= MILD else 0.08 if cost <= PLAIN else 0
            together = sum(answers[number].people for number in givers[key] & givers[name])
            if item.people <= 1 + usual * kept[name].people and together < 2:
                kept[name].absorb(item)
                break
        else:
            kept[key] = item
            if item.people > 1:
                speller.add(key)
    return kept


def _mark(item: Item) -> str:
    """The short last word that tells one model from the next: the "XS" of "iPhone XS"."""
    last = item.words[-1]
    is_mark = len(item.words) > 1 and len(last.key) <= 2 and item.text[last.start - 1] == " "
    return last.key if is_mark else ""


def _uses(answers: Sequence[Worded], common: dict[str, Item]) -> Counter[str]:
    """How many people wrote each item, as a part of a longer one too."""
    uses = Counter[str]()
    for _, people, words in answers:
        for start in range(len(words)):
            key = ""
            for word in words[start : start + MOST_WORDS]:
                if (key := key + word.key) in common:
                    uses[key] += people
    return uses


def _parts(words: list[Word], sifted: Sifted, speller: Speller) -> list[str] | None:
    """The names that, with fillers, make up all of these words. None if no names do."""
    reached: dict[int, list[str]] = {0: []}
    for start in range(len(words)):
        if (parts := reached.get(start)) is None:
            continue
        for end in range(start + 1, len(words) + (start > 0)):
            key = key_of(words[start:end])
            for name in (key, *(name for _, name in speller(key))):
                if name in sifted.names:
                    reached.setdefault(end, [*parts, name])
        if words[start].key in sifted.fillers:
            reached.setdefault(start + 1, parts)
    return reached.get(len(words)) or None


def _is_whole(key: str, parts: list[str], common: dict[str, Item], uses: Counter[str]) -> bool:
    """Whether two names in a row are a third, as "Amazon Prime" is and "Nike Adidas" is not.

    They are if people who use commas put none between them, or if one is hardly used elsewhere.
    """
    item, used = common[key], uses[key]
    gaps = [sum(word.gap > 0 for word in common[name].words[1:]) for name in (key, *parts)]
    if item.listed >= max(0.2 * used, 3) or gaps[0] > sum(gaps[1:]):
        return True
    return used >= 5 and used >= 0.8 * min(uses[part] for part in parts)
