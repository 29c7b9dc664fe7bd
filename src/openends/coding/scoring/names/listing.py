"""A text's names as they were typed, for a person to look through."""

from collections.abc import Iterator

from openends.coding.scoring.names.lexicon import Hit, Lexicon
from openends.coding.scoring.names.writing import Word, items, key_of, length, spelling, written
from openends.text import non_answer

UNLISTED = -1
"""In place of a code's number: a name that has no code."""
AROUND = 2  # Words beside a name that still are about the name alone.


def spelled(
    text: str, lexicon: Lexicon, parted: bool = False
) -> Iterator[tuple[tuple[int, str], str]]:
    """Each name's code and key, and its spelling. That takes in the odd word beside the name, so
    that "York centre" shows under York."""
    words = written(text)
    hits = lexicon.hits(text, words, parted)
    strangers = list(lexicon.strangers(words, hits))
    for hit in hits:
        first, last = (
            _widened(hit, words, hits, strangers) if strangers and len(words) < 50 else hit[:2]
        )
        yield (hit.name, key_of(words[first:last])), spelling(text, words[first:last])
    for first, last in strangers:
        form = spelling(text, words[first:last])
        if length(words[first:last]) <= 4 and not non_answer(form):
            yield (UNLISTED, key_of(words[first:last])), form


def _widened(
    hit: Hit, words: list[Word], hits: list[Hit], strangers: list[tuple[int, int]]
) -> tuple[int, int]:
    """Takes the strangers that it joins out of their list."""
    first, last, _ = hit
    start, end = next(span for span in items(words) if span[0] <= first < span[1])
    if sum(start <= other.first < end for other in hits) == 1:
        for stranger in [span for span in strangers if start <= span[0] < end]:
            if stranger[1] - stranger[0] <= AROUND and (
                stranger[1] == first or stranger[0] == last
            ):
                first, last = min(first, stranger[0]), max(last, stranger[1])
                strangers.remove(stranger)
    return first, last
