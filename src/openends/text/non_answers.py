"""Answers that say nothing: blank, don't know, nothing and gibberish."""

import re
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache

from openends import missing
from openends.text.gibberish import is_mash, is_scrap
from openends.text.vocabulary import MARKS, UNSPACED, word_lists

LONGEST = 120  # Characters. People do not take longer to say nothing.
STATES = ("padding", "gibberish", "blank", "nothing", "dont_know")  # In a mix, the last one wins.

_ACCENTS = re.compile("[\u0300-\u036f\u064b-\u065f]")
_APOSTROPHES = re.compile("['’‘`´]")
_TOKEN = re.compile(rf"[{UNSPACED}]|(?:[^\W_{UNSPACED}]|[{MARKS}])+")
_HELD_KEY = re.compile(r"([a-zа-я])\1{2,}")
# What an editor or a program puts in place of an answer: "[REDACTED]", "<no text>".
_PLACEHOLDER = re.compile(r"\s*(?:\[[^\[\]\d,]{2,40}\]|<[^\W\d][^<>\d,]{1,40}>)[\s.]*")
_POINTS = re.compile(r"(?i)\W*(?:[\w/]+\W+)?(?:see|as|same|refer|answered|said)\b")
_POINTER = re.compile(
    r"(?:(?:please|just|again|the|n ?a|no|none|nothing) )?"
    r"(?:see|as(?: per)?|same(?: \w+)? as|refer to|answered|said)"
    r"(?: (?:i|my|the|in|to|for|said|stated|mentioned|noted|answered|already|answers?|responses?|"
    r"comments?|questions?|box|one|(?P<where>above|below|before|earlier|previous(?:ly)?|prior|"
    r"last|q ?\d+|question \d+)))+"
)
"""An answer that only points to another, such as "see my last comment" or "same as Q3"."""
_MEANT = re.compile(r"[:;=]-?[()|]|[$€£¥+<>]")


def non_answer(text: str) -> str | None:
    """The kind of non-answer that a text is, or None if it says something.

    The kinds are "blank", "dont_know", "nothing" and "gibberish". The whole text must be one:
    "nothing except the price" is an answer. When in doubt it is an answer too.
    """
    if _PLACEHOLDER.fullmatch(text):
        return "dont_know" if non_answer(text.strip()[1:]) == "dont_know" else "blank"
    if _POINTS.match(text) and _is_pointer(text):
        return "blank"
    for piece in text[:LONGEST].split(maxsplit=4)[:-1]:  # Most answers are settled here.
        if _says_something(piece.rstrip(",;./")):
            return None
    text = text.strip()
    if len(text) > LONGEST and len(set(text[: 4 * LONGEST])) > 12:
        return None
    if missing.MARKER.fullmatch(text):
        return "blank"
    if missing.ERROR.fullmatch(text):
        return "gibberish"
    tokens = _tokens(text)
    if not tokens:
        return _of_signs(text)
    if state := _of_phrases(_known(tokens)):
        return state
    return "gibberish" if is_mash(text) else None


def _is_pointer(text: str) -> bool:
    match = len(text) <= LONGEST and _POINTER.fullmatch(" ".join(_tokens(text)))
    return bool(match and match["where"])


@lru_cache(maxsize=2**14)
def _says_something(piece: str) -> bool:
    """Whether a word rules out a non-answer, whatever stands around it."""
    return piece.isalpha() and not (_known(_tokens(piece)) or is_scrap(piece) or is_mash(piece))


def _known(tokens: list[str]) -> list[str]:
    """The tokens, with "nooo" as "no", if phrases have them all; otherwise none."""
    known = _phrases()[1]
    tokens = [token if token in known else _HELD_KEY.sub(r"\1", token) for token in tokens]
    return tokens if known.issuperset(tokens) else []


def _tokens(text: str) -> list[str]:
    text = _APOSTROPHES.sub("", text).casefold()
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
        text = unicodedata.normalize("NFC", text)
    return _TOKEN.findall(text)


def _of_signs(text: str) -> str | None:
    """The state of a text with no letter or digit. Emoji, ":)", "$$$" and "<-" are answers."""
    signs = {sign for sign in text if unicodedata.category(sign)[0] not in "ZCM"}
    if "🤷" in signs:
        return "dont_know"
    if any(unicodedata.category(sign) == "So" for sign in signs - {"\ufffd"}):
        return None
    if len(signs) <= 4 and _MEANT.search(text):
        return None
    signs -= set("-‐–—―−_.…。·/\\,*'\"")
    if not signs:
        return "blank"
    return "dont_know" if signs - {"!"} and signs <= set("?¿？؟!") else "gibberish"


def _of_phrases(tokens: list[str]) -> str | None:
    """The state of a text that is wholly made of one language's phrases."""
    phrases, _, longest = _phrases()
    # For each number of tokens, the languages that can say them, in how few phrases (negated) and
    # with what strongest state. So "no answer" is one phrase, and not "no" with padding.
    reached: list[dict[str, tuple[int, int]]] = [{} for _ in range(len(tokens) + 1)]
    for start in range(len(tokens)):
        for end in range(start + 1, min(start + longest, len(tokens)) + 1):
            for language, state in phrases.get(tuple(tokens[start:end]), ()):
                if not start or language in reached[start]:
                    fewness, before = reached[start].get(language, (0, 0))
                    way = fewness - 1, max(state, before)
                    reached[end][language] = max(way, reached[end].get(language, way))
    state = max((state for _, state in reached[-1].values()), default=0)
    return STATES[state] if state else None


@cache
def _phrases() -> tuple[dict[tuple[str, ...], list[tuple[str, int]]], frozenset[str], int]:
    """Each phrase's languages and states, all their tokens, and the most tokens in one."""
    phrases = defaultdict(list)
    for language, lists in word_lists("non_answers").items():
        for state, listed in lists.items():
            for phrase in listed.split(","):
                phrases[tuple(_tokens(phrase))].append((language, STATES.index(state)))
    known = frozenset(token for phrase in phrases for token in phrase)
    return dict(phrases), known, max(map(len, phrases))
