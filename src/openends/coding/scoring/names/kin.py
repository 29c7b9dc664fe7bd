"""Spellings of one name that are no slips: endings, initials, acronyms and synonyms."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from openends.coding.scoring.names.gathering import Item
from openends.coding.scoring.names.writing import WORDS, key_of, tokens

ENDING = 3  # Letters, at most.
STEM = 4  # Letters, at least.

Pairs = Iterator[tuple[str, str]]


def kin(names: Mapping[str, Item]) -> list[tuple[str, str]]:
    """Pairs of keys: a spelling, and the name that it stands for."""
    finders = _endings, _initials, _acronyms, _run_together, _synonyms
    return [pair for pairs in finders for pair in pairs(names)]


def _run_together(names: Mapping[str, Item]) -> Pairs:
    """ "ProcterandGamble" has the conjunction that the name's key leaves out."""
    for key, item in names.items():
        if (whole := key_of(tokens(item.text))) != key:
            yield whole, key


def fuller(names: Mapping[str, Item], uses: Mapping[str, int]) -> list[tuple[str, str]]:
    """ "Sublime Text" is Sublime, and "D3.js" D3, where the short name begins little else."""
    return [
        (key, short)
        for key, item in names.items()
        if len(item.words) == 2
        and (short := item.words[0].key) in names
        and item.words[1].key not in names
        and names[short].people + uses[key] >= 0.7 * uses[short]
    ]


def _synonyms(names: Mapping[str, Item]) -> Pairs:
    for listed in WORDS["synonyms"].split(","):
        keys = sorted(names.keys() & listed.split(), key=lambda key: (-names[key].people, key))
        yield from ((key, keys[0]) for key in keys[1:])


def _endings(names: Mapping[str, Item]) -> Pairs:
    """ "Western" is West, if another name takes the same ending."""
    takers = defaultdict(list)
    for key, item in names.items():
        for size in range(1, ENDING + 1) if len(item.words) == 1 and key.isalpha() else ():
            stem = names.get(key[:-size])
            if stem and len(key) - size >= STEM and stem.people >= item.people:
                takers[key[-size:]].append((key, key[:-size]))
    return (pair for pairs in takers.values() if len(pairs) > 1 for pair in pairs)


def _initials(names: Mapping[str, Item]) -> Pairs:
    """ "M" and "F" are Male and Female: each of the two commonest answers has its letter."""
    top = sorted(names, key=lambda key: -names[key].people)[:2]
    letters = [names.get(key[0]) for key in top]
    if len({key[0] for key in top}) == 2 and all(
        letter and letter.alone == letter.people < names[key].people / 4
        for key, letter in zip(top, letters, strict=True)
    ):
        yield from ((key[0], key) for key in top)


def _acronyms(names: Mapping[str, Item]) -> Pairs:
    """ "USA" and "M&S". Two plain letters may stand for too much."""
    spelled = defaultdict(list)
    for key, item in names.items():
        capitals = [word.key[0] for word in item.words if item.text[word.start].isupper()]
        spelled["".join(capitals)].append(key)
    for short, keys in spelled.items():
        if len(keys) == 1 and short in names and (typed := names[short].text).isupper():
            joined = "&" in typed and any(word.gap for word in names[keys[0]].words[1:])
            if len(short) > 2 or joined:
                yield short, keys[0]
