"""Keys hit at random."""

import re
from itertools import pairwise

ROWS = (
    *("qwertyuiop", "asdfghjkl", "zxcvbnm", "azertyuiop", "qsdfghjklm", "qwertzuiop", "yxcvbnm"),
    *("йцукенгшщзхъ", "фывапролджэ", "ячсмитьбю", "1234567890", "abcdefghijklmnopqrstuvwxyz"),
)
HOME_ROW = frozenset("asdfghjkl")

_RUNS = " ".join(row + " " + row[::-1] for row in ROWS)
_STARTS = {row[:4] for row in ROWS if row.isalpha()}
_NEIGHBOURS = {pair for row in ROWS[:3] for keys in (row, row[::-1]) for pair in pairwise(keys)}
_PIECE = re.compile(r"[^\W_]+")
_REPEAT = re.compile(r"(.{1,4}?)\1+")
_CONSONANTS = re.compile(r"[^aeiouy]+")
_SOUNDS = re.compile("s?ch|th|sz|cz|rz|ck")  # One sound, as in "Durchschnitt".


def is_mash(text: str) -> bool:
    """Whether a text has a mashed word, and nothing else but scraps of one.

    Abbreviations, names of products and numbers are not mash: "SQL", "ggplot2", "007".
    """
    found = False
    for piece in _PIECE.findall(text):
        if _is_mashed(piece):
            found = True
        elif not is_scrap(piece):
            return False
    return found


def is_scrap(word: str) -> bool:
    """Whether a short word may be the tail of a mash, such as "jk"."""
    return len(word) <= 4 and word.isalpha() and (word in _RUNS or set(word) <= HOME_ROW - {"a"})


def _is_mashed(typed: str) -> bool:
    word = typed.lower()
    if word in _STARTS or (len(word) >= 5 and word in _RUNS):
        return True
    if not word.isalpha() or max(word) > "ӿ":  # Past Cyrillic, repeated signs are often words.
        return False
    if repeat := _REPEAT.fullmatch(word):
        unit, times = repeat[1], len(word) // len(repeat[1])
        if len(unit) == 1:  # But "AAA", "www" and "iii" are in use.
            return times > 3 or unit == "x" or (times == 3 and typed.islower() and unit not in "wi")
        if len(word) >= 6 and (unit in _RUNS or _CONSONANTS.fullmatch(unit) or times > 3):
            return word.isascii() or unit in _RUNS
    if not word.isascii() or len(word) < 5:
        return False
    consonants = max(map(len, _CONSONANTS.findall(_SOUNDS.sub("c", word))), default=0)
    at_home = sum(letter in HOME_ROW for letter in word) / len(word)
    sliding = sum(pair in _NEIGHBOURS for pair in pairwise(word)) / (len(word) - 1)
    return (
        (consonants >= 7 and not typed.isupper() and consonants > len(word) / 2)
        or (consonants >= 5 and at_home >= 0.75)
        or (consonants >= 4 and at_home == 1)
        or (consonants >= 3 and len(word) >= 6 and sliding >= 0.75)
    )
