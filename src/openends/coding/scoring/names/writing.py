"""The words of an answer, with what stands between them."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from importlib.resources import files
from typing import NamedTuple

from openends.text.vocabulary import MARKS, UNSPACED

SPACE, JOINT, LINK, BREAK = range(4)
"""What comes before a word: a space, a hyphen or the dot of "St."; "&"; "and", a slash, a bracket
or a full stop; a comma, a semicolon or a new line."""

APOSTROPHES = "'’‘`´"
BREAKS = ",;\n\r\t|•·，、；،؛"
WORDS = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))
CONJUNCTIONS = frozenset(WORDS["conjunctions"].split())

_LETTERS = rf"(?:[^\W_{UNSPACED}]|[{MARKS}])+"
_WORD = re.compile(
    rf"[{UNSPACED}]|(?:[^\W_]{{1,2}}&[^\W_]{{1,2}}\b|{_LETTERS}(?:[{APOSTROPHES}]{_LETTERS})*)"
    r"(?:\+\+|[+#](?![^\W_]))?"
)
_IGNORED = re.compile(f"[\u0300-\u036f\u064b-\u065f{APOSTROPHES}&]")
_NUMBER = re.compile(r"(?<![\w.])\(?\d{1,2}(?:[.):]| -)(?= *[^\W\d])")
_NUMBERED = re.compile(rf"\s*{_NUMBER.pattern}")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_ATTACHED = ("و", "ו")  # Arabic and Hebrew write "and" onto the next word.
_STROKES = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


class Word(NamedTuple):
    key: str
    start: int
    end: int
    gap: int


@lru_cache(2**16)
def fold(word: str) -> str:
    """Without letter case, accents and apostrophes."""
    bare = _IGNORED.sub("", unicodedata.normalize("NFKD", _IGNORED.sub("", word)))
    return unicodedata.normalize("NFC", bare).casefold().translate(_STROKES)


def tokens(text: str) -> list[Word]:
    """Every word. "C++", "H&M" and "Levi's" are one each, and so is a Chinese character."""
    found: list[Word] = []
    end, depth = 0, 0
    for match in _WORD.finditer(text):
        start, gap = match.start(), SPACE
        if (between := text[end:start]) != " ":
            gap = _gap(between)
            depth = ("(" in between and ")" in text[start : start + 200]) or (
                depth and ")" not in between
            )
            if depth:
                gap = min(gap, LINK)
            elif between == ". " and found and len(found[-1].key) <= 2:
                gap = SPACE
        end = match.end()
        found.append(Word(fold(match[0]), start, end, gap if found else BREAK))
    return found


def written(text: str) -> list[Word]:
    """The words that a name may have. A conjunction is a gap, and so are "1." and "2."."""
    if _NUMBERED.match(text):
        text = _NUMBER.sub(lambda number: ",".ljust(len(number[0])), text)
    every, found, least = tokens(text), [], SPACE
    for place, word in enumerate(every, 1):
        if word.key in CONJUNCTIONS and place < len(every) and _joins(text, word, every[place]):
            least = LINK
        elif word.key.startswith(_ATTACHED) and (bare := word.key.lstrip("".join(_ATTACHED))):
            found.append(word._replace(key=bare, gap=max(word.gap, LINK)))
            least = SPACE
        else:
            found.append(word._replace(gap=least) if least else word)
            least = SPACE
    return found


def key_of(words: Sequence[Word]) -> str:
    return "".join([word.key for word in words])


def name_key(name: str) -> str:
    """Equal for two spellings that differ only in case, accents, spaces and punctuation."""
    return key_of(written(name))


def items(words: Sequence[Word]) -> Iterator[tuple[int, int]]:
    """From which word to which each run goes that only spaces divide."""
    start = 0
    for place in range(1, len(words) + 1):
        if place == len(words) or words[place].gap:
            yield start, place
            start = place


def length(words: Sequence[Word]) -> float:
    """In words. In a script without spaces, three characters count as one."""
    return sum(1 / 3 if _UNSPACED.match(word.key) else 1 for word in words)


def spelling(text: str, words: Sequence[Word]) -> str:
    """These words as they were typed, with a bracket that they open closed."""
    typed = " ".join(text[words[0].start : words[-1].end].split())
    return typed + ")" * (typed.count("(") > typed.count(")"))


def _joins(text: str, word: Word, following: Word) -> bool:
    """The "Y" of "Model Y Long Range" and the "e" of "e-commerce" are no conjunctions."""
    if word.gap or text[word.end : following.start].strip():
        return False
    typed = text[word.start : word.end]
    return len(typed) > 1 or not typed.isupper() or text.isupper()


@lru_cache(2**10)
def _gap(between: str) -> int:
    if any(sign in BREAKS for sign in between):
        return BREAK
    if not between.strip() or set(between) == {"-"} or between in (".", "_", "‐", "・"):
        return SPACE
    return JOINT if between.strip() == "&" else LINK
