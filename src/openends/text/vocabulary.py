"""Words in any script, and which of them carry no content."""

import re
import tomllib
import unicodedata
from functools import cache
from importlib.resources import files
from typing import Any

HAN = "\u3005\u3400-\u9fff\uf900-\ufaff"
KANA = "\u3041-\u3096\u30a1-\u30fa\u30fc"
THAI = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3"  # With Lao, Burmese and Khmer.
UNSPACED = HAN + KANA + THAI  # Scripts that put no space between words.
MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"  # Not all are \w.

_PARTICLES = "的了很也吗呢吧啊"
_LETTERS = rf"(?:[^\W_{UNSPACED}]|[{MARKS}])+"
_WORD = re.compile(
    rf"((?:(?![{_PARTICLES}])[{HAN}{THAI}]){{3,}})"  # To be cut into pairs.
    rf"|([{_PARTICLES}]|(?:(?![{_PARTICLES}])[{HAN}{THAI}])+"
    rf"|[\u3041-\u3096]+|[\u30a1-\u30fa\u30fc]+|{_LETTERS}(?:'{_LETTERS})*)"
)
_ASCII_WORD = re.compile(r"[a-z0-9]+(?:'[a-z0-9]+)*")


def plain(text: str) -> str:
    """Two answers are the same if this is: letter case and spacing do not count."""
    return " ".join(text.lower().split())


def words(text: str) -> list[str]:
    """A text's words, in lower case. In Chinese and Thai, each pair of neighbouring characters."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    text = unicodedata.normalize("NFKC", text.replace("’", "'").replace("´", "'")).lower()
    found: list[str] = []
    for run, word in _WORD.findall(text):
        found += [run[i : i + 2] for i in range(len(run) - 1)] if run else [word]
    return found


@cache
def function_words(*languages: str) -> frozenset[str]:
    """The words, such as "the" and "pero", that carry no content in the given languages.

    Languages are ISO 639-1 codes, as `languages_of` gives them. With none, it is the words of all
    languages, but for those that also mean something in English, such as "die" and "door".
    """
    lists = word_lists("function_words")
    if languages:
        return frozenset(
            word for code in languages for word in lists["words"].get(code, "").split()
        )
    every = function_words(*lists["words"])
    return every.difference(lists["english_too"].split()) | function_words("en")


@cache
def word_lists(name: str) -> dict[str, Any]:
    """The contents of one of this package's TOML files."""
    return tomllib.loads(files("openends.text").joinpath(f"{name}.toml").read_text("utf-8"))
