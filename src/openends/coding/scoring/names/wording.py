"""Find a phrase in a text."""

import re
from collections.abc import Iterator, Sequence

from openends.coding.scoring.names.writing import APOSTROPHES, BREAK, Word, fold, tokens

_PIECE = re.compile(f"[^{APOSTROPHES}&]{{2,}}")


class Wording:
    """Whole words in a row, whatever their letter case, accents and apostrophes.

    A star after a word stands for any ending: "refund*" finds "refunded".
    """

    def __init__(self, phrase: str) -> None:
        self.words = tokens(phrase)
        if not self.words:
            raise ValueError(f"A rule needs a word or a number, and {phrase!r} has none.")
        self.starred = [phrase.startswith("*", word.end) for word in self.words]
        self.longest = max((word.key for word in self.words), key=len)

    def spans(self, text: str, words: Sequence[Word]) -> Iterator[tuple[int, int]]:
        """Where the text has it. It reaches over no comma that it does not have itself."""
        for place in range(len(words) - len(self.words) + 1):
            these = words[place : place + len(self.words)]
            if all(
                _fits(text, word, own.key, starred) and (word.gap < BREAK or own.gap == BREAK)
                for word, own, starred in zip(these, self.words, self.starred, strict=True)
            ):
                yield these[0].start, these[-1].end


def _fits(text: str, word: Word, key: str, starred: bool) -> bool:
    """ "Lidl's" and "d'Orange" mention Lidl and Orange."""
    if key not in word.key:
        return False
    readings = word.key, *map(fold, _PIECE.findall(text[word.start : word.end]))
    return any(reading.startswith(key) if starred else reading == key for reading in readings)
