"""What people write around names: "mostly", "etc", "I guess", the "side" of "West side"."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from itertools import compress

from openends.coding.scoring.names.gathering import Item, Worded, is_capital
from openends.coding.scoring.names.lexicon import Lexicon
from openends.coding.scoring.names.writing import Word, items, key_of

RARELY = 0.1


def without_padding(
    answers: Sequence[Worded], common: dict[str, Item], function: frozenset[str]
) -> tuple[dict[str, Item], frozenset[str]]:
    """The items that are no mere remarks, and the words that are fillers."""
    cased = sum(item.text != item.text.lower() for item in common.values()) > len(common) / 2
    kept = {key: item for key, item in common.items() if not _is_remark(item, function, cased)}
    atoms = {key for key, item in common.items() if not any(within(item.words, kept, function))}
    closing = {word.key for key in atoms if _is_closing(common[key]) for word in common[key].words}
    names = {item.text: place for place, (key, item) in enumerate(kept.items()) if key in atoms}
    return kept, function | closing | _fillers(answers, Lexicon(names, function), kept, cased)


def _is_closing(item: Item) -> bool:
    """Such as "I guess": it only ever comes after a list."""
    plain = item.text.islower() or item.text.partition(" ")[2].islower()
    return plain and not item.alone and item.last == item.people > 2


def _is_remark(item: Item, function: frozenset[str], cased: bool) -> bool:
    """Such as "e.g." or "and so on": it is hardly ever the answer, and has no capital."""
    if item.alone > 0.05 * item.people:
        return False
    if all(word.key in function for word in item.words):
        return len(item.words) > 1 or item.text.islower() or item.listed < item.people / 2
    return _is_closing(item) or (cased and item.text.islower())


def _fillers(
    answers: Sequence[Worded], lexicon: Lexicon, common: dict[str, Item], cased: bool
) -> set[str]:
    """Words with no capital that go before or after several names, and hardly between two."""
    partners: defaultdict[str, Counter[int]] = defaultdict(Counter)
    between, capitals, judged = Counter[str](), Counter[str](), Counter[str]()
    for text, people, words in answers:
        hits = lexicon.hits(text, words)
        unknown = lexicon.unknown(words, hits)
        for start, end in items(words):
            named = [hit for hit in hits if start <= hit.first < end]
            for place in compress(range(start, end), unknown[start:end]) if named else ():
                key = words[place].key
                partners[key][named[0 if place < named[0].first else -1].name] += people
                between[key] += people * (named[0].first < place < named[-1].first)
                if (capital := is_capital(text, words[place])) is not None:
                    capitals[key] += people * capital
                    judged[key] += people
    return {
        key
        for key, names in partners.items()
        if len(names) >= (2 if cased and judged[key] else 4)
        and max(names.values()) < 0.8 * names.total()
        and max(between[key], common[key].people if key in common else 0) < RARELY * names.total()
        and capitals[key] <= RARELY * judged[key]
    }


def within(words: list[Word], known: Container[str], function: frozenset[str]) -> Iterator[str]:
    """The known names that are a part of these words."""
    for start in range(len(words)):
        for end in range(start + 1, len(words) + (start > 0)):
            if (key := key_of(words[start:end])) in known and key not in function:
                yield key
