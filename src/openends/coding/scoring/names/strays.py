"""Names that hardly ever stand alone, in lists that have nothing but spaces."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from openends.coding.scoring.names.gathering import Item, Worded, proper
from openends.coding.scoring.names.padding import within
from openends.coding.scoring.names.sifting import Sifted
from openends.coding.scoring.names.writing import Word, key_of, spelling, written
from openends.text import non_answer

MOSTLY = 0.3  # The `spacing` from which names are sought between other names.

Run = tuple[Worded, list[Word]]


def strays(sifted: Sifted, answers: Sequence[Worded]) -> list[Item]:
    """What several people wrote between the names that are known."""
    lexicon = sifted.lexicon()
    runs = [
        (answer, answer.words[start:end])
        for answer in answers
        for start, end in lexicon.strangers(answer.words, lexicon.hits(answer.text, answer.words))
    ]
    seen: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (text, people, _), words in _parted(runs, answers):
        seen[key_of(words)][spelling(text, words)] += people
    for item in sifted.names.values():  # Such a piece is what a slip left of the name.
        for key in list(within(item.words, seen, sifted.fillers)):
            if seen[key].total() < item.people:
                seen[key].clear()
    named = ((proper(forms), forms) for forms in seen.values() if forms.total() > 1)
    return [
        Item(text, written(text), forms, forms.total())
        for text, forms in named
        if not non_answer(text)
    ]


def spacing(answers: Sequence[Worded]) -> float:
    """How far people list with spaces: then neighbours come in both orders, as in no phrase."""
    pairs = _neighbours(answers)
    turned = sum(count for (one, other), count in pairs.items() if (other, one) in pairs)
    return turned / max(1, pairs.total(), sum(answer.people for answer in answers))


def _neighbours(answers: Sequence[Worded]) -> Counter[tuple[str, str]]:
    pairs = Counter[tuple[str, str]]()
    for _, people, words in answers:
        pairs.update({(a.key, b.key): people for a, b in pairwise(words) if not b.gap})
    return pairs


def _parted(runs: list[Run], answers: Sequence[Worded]) -> Iterator[Run]:
    """In lists with spaces, a run is cut between words that mostly have other neighbours."""
    if spacing(answers) <= MOSTLY:
        yield from runs
        return
    pairs, uses = _neighbours(answers), Counter[str]()
    for _, people, words in answers:
        uses.update({word.key: people for word in words})
    for answer, words in runs:
        cuts = [
            place
            for place, (a, b) in enumerate(pairwise(words), 1)
            if 2 * pairs[a.key, b.key] < min(uses[a.key], uses[b.key])
        ]
        yield from ((answer, words[start:end]) for start, end in pairwise([0, *cuts, len(words)]))
