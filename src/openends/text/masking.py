"""Hides contact details and long numbers in answers. It misses names, so it does not anonymise."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from openends.text.vocabulary import UNSPACED

if TYPE_CHECKING:
    import pandas as pd

BLOCK = "█"
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | {0x3000: 32, 0xA0: 32}
"""Full-width letters, digits and signs as plain ones, one for one."""

_W = rf"[^\W{UNSPACED}]"  # Chinese runs on into an address without a space.
_PART, _USER = rf"(?:{_W}|-){{1,63}}", rf"(?<!{_W})(?:{_W}|[.+%'-]){{1,64}}"
_PATH = rf"[^\s<>{UNSPACED}。、]*[^\s<>{UNSPACED}。、.,;:!?)\"']"
_AT, _DOT = r" ?(?:@|[(\[]at[)\]]) ?", r"(?: ?[(\[]dot[)\]] ?| dot )"
_PLACE = r"(?: (?:de|del|della|des|du|da|do|di|la|las|los)){0,2}(?: (?:[ld]')?[A-ZÀ-Þ][\w-]+){1,3}"
_UK_AREA = r"(?:[begl-nsw]|[a-pr-uwyz][a-hk-y])\d[a-z\d]?"
PATTERNS = {
    "email": rf"{_USER}(?i:(?: dot {_PART}){{0,3}}(?:{_AT}{_PART}(?:(?:\.|{_DOT}){_PART})+|"
    rf" at {_PART}(?:\.{_PART})*(?:{_DOT}{_PART})+|"
    r"@(?:gmail|hotmail|yahoo|outlook|icloud)\b))",
    "link": rf"(?i:https?://|www\.){_PATH}|(?<![\w.@-])(?:{_PART}\.){{1,5}}"
    rf"(?:net|(?i:com|org|edu|gov|info|app|social|(?!js|py|md|sh)[a-z]{{2}}))/{_PATH}",
    "handle": rf"(?<!{_W})(?<![@&$#*])@(?!\d){_W}(?:\.?{_W}){{2,30}}",
    "address": r"(?ai:\b(?:[\da-f]{1,4}::?){3,7}[\da-f]{1,4}\b|"
    r"(?<![\d.])(?:[1-9]\d\d?\.)(?:\d{1,3}\.){2}\d{1,3}(?!\.?\d))|"
    r"\b\d{1,5}[a-z]?,? (?:[A-Z][a-z]+ ){1,3}"
    r"(?:Street|St|Road|Rd|Avenue|Ave|Lane|Drive|Close|Crescent|Boulevard|Blvd)\b|"
    r"(?<=\b[ai][tn] )\d{1,5}[a-z]? [a-z]{4,} (?:street|road|avenue)\b|"
    r"\b[A-ZÄÖÜ]\w{2,30}(?:stra(?:ß|ss)e|str\.|straat) \d{1,4}[a-z]?\b|"
    rf"\b\d{{1,4}},? (?i:rue|avenue|boulevard|chemin|impasse|allée){_PLACE}|"
    rf"\b(?:Calle|Avenida|Avda\.|Paseo|Plaza|Rua|Via|Viale|Piazza){_PLACE},? \d{{1,4}}\b",
    "position": r"(?<![\d.])-?\d\d?\.\d{4,}(?:, ?| )-?\d{1,3}\.\d{4,}",
    "account": r"(?a:\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?\b)",
    "postcode": rf"(?a:\b(?![\w]{{2,4}} \d(?:st|nd|rd|th|[gt][bB])\b)"
    rf"(?i:{_UK_AREA} ?\d[abd-hjlnp-uw-z]{{2}}|[a-z]\d[a-z] ?\d[a-z]\d)\b)|"
    r"\b(?!19|20)[1-9]\d{3} ?(?![GMT]B|HP)[A-Z]{2}(?=,? [A-Z][a-z]{3})",
    "number": r"(?<!\d)(?:\d{1,6},(?=\d{7}))?(?:\+|\(\+?)?\d(?:[ ./()\-–]{0,3}\d){6,}",
}
_DETAIL = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in PATTERNS.items()))
_QUANTITY = re.compile(
    r"(?:(?:19|20)\d\d[ /\-–]{0,3})+|"
    r"\(?(?:\d\d?[./-]\d\d?[./-](?:19|20)\d\d(?: ?[-–] ?)?){1,2}(?: \d\d?)?|"
    r"(?:19|20)\d\d[./-]\d\d?[./-]\d\d?(?: \d\d)?|\d\d?\.\d+|\d{4,6}\.\d{1,3}|\d{1,6}\.\d{5,}|"
    r"0,\d+|\d+,(?!0\d{9,10}$)\d+|(?:[1-9]\d{0,2}(?:[ .]\d{3})?(?:[ .]000)+(?: ?[-–] ?)?){1,2}|"
    r"\d{0,3}00 ?[-–] ?\d{1,3}00|\d\d?\.\d\d ?[-–] ?\d\d?\.\d\d"
)
"""Years, dates, decimals, round amounts and ranges can have as many digits as a phone number."""
_DIGITS = re.compile(r"\d(?:\W{0,3}\d){5}")
_SIGN = re.compile(
    r"[@．／＠]|://|\.\w+/|(?i:www\.|at[)\]]|\bdot\b)|"
    r"\d(?:\W{0,3}\d){4}|\d\w?,? [A-Z]|[A-Za-z]\d|(?:ße|sse|r\.|aat) \d|"
    r"\d,? (?:rue|av|bou|che|imp|all|[a-z]+ (?:street|road|avenue))|\d[A-Z]|"
    r"(?:Calle|Av|Paseo|Plaza|Rua|Via|Piazza).{1,60}\d"
)
"""Every detail holds one of these, and few answers do."""
_VALUE = r"^(?:\d{1,4}[./-]\d\d?[./-]\d{1,4},?[ T]\d\d?:[\d:.]+[ +\-\d:A-Z]{0,7}|-?\d\d?[.,]\d+)$"
"""Times and decimals, of which an export can have a million."""
_DIALLED_FROM = "DE"
"""A number without a country code is read by the plan that allows the most lengths."""


class Detail(NamedTuple):
    start: int
    end: int
    kind: str


def details(text: str) -> list[Detail]:
    """Where a text holds an e-mail, postal or IP address, link, handle, position or long number."""
    if not _SIGN.search(text) or re.match(_VALUE, text):
        return []
    text = text if text.isascii() else text.translate(_NARROW)
    found = [
        Detail(*match.span(), str(match.lastgroup))
        for match in _DETAIL.finditer(text)
        if match.lastgroup != "number" or not _QUANTITY.fullmatch(match[0])
    ]
    if found and found[0][:2] == (0, len(text)):
        return found
    joined: list[Detail] = []
    for detail in sorted([*found, *_phone_numbers(text)], key=lambda one: one.start):
        if joined and detail.start < joined[-1].end:
            joined[-1] = joined[-1]._replace(end=max(detail.end, joined[-1].end))
        else:
            joined.append(detail)
    return joined


def _phone_numbers(text: str) -> Iterator[Detail]:
    """Also those that are short, oddly spaced or have an extension, unlike other long numbers."""
    if not _DIGITS.search(text):
        return
    from phonenumbers import Leniency, PhoneNumberMatcher

    for match in PhoneNumberMatcher(text, _DIALLED_FROM, leniency=Leniency.POSSIBLE):
        dialled = re.split("[,;]", match.raw_string)[0]  # These would make a decimal an extension.
        is_long = sum(map(str.isdigit, dialled)) >= 7
        is_fraction = re.search(r"\d[.,:]$", text[max(match.start - 2, 0) : match.start])
        if "+" in dialled or (is_long and not is_fraction and not _QUANTITY.fullmatch(dialled)):
            yield Detail(match.start, match.start + len(dialled), "number")


class Masked:
    """A text with a word such as `[email]` for each detail, and the way between the two.

    A span that takes in part of a detail, or of its word, takes in all of it.
    """

    def __init__(self, text: str, keep_length: bool = False) -> None:
        self.text, done = "", 0
        self._was = details(text)
        self._now: list[Detail] = []
        for start, end, kind in self._was:
            word = BLOCK * (end - start) if keep_length else f"[{kind}]"
            self.text += text[done:start] + word
            self._now.append(Detail(len(self.text) - len(word), len(self.text), kind))
            done = end
        self.text += text[done:]

    def original(self, start: int, end: int) -> tuple[int, int]:
        """Where a span of the masked text lies in the original."""
        return _carried(start, end, self._now, self._was)

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where a span of the original lies in the masked text."""
        return _carried(start, end, self._was, self._now)


def _carried(start: int, end: int, here: list[Detail], there: list[Detail]) -> tuple[int, int]:
    first, last = start, end
    for old, new in zip(here, there, strict=True):
        if start >= old.start:
            first = new.start if start < old.end else start + new.end - old.end
        if end > old.start:
            last = new.end + max(end - old.end, 0)
    return first, last if end > start else first


def mask(text: str, keep_length: bool = False) -> str:
    """Replace each of a text's `details` by a word such as `[email]`.

    With `keep_length` it becomes as many blocks as it had characters, so that positions hold.
    """
    return Masked(text, keep_length).text


def mask_all(texts: Sequence[str], keep_length: bool = False) -> list[str]:
    """`mask` for each of many texts."""
    found = with_details(pa.array(texts, pa.large_string()), keep_length)
    return [found[text].text if text in found else text for text in texts]


def mask_column(cells: pd.Series) -> pd.Series:
    """`mask` for each cell."""
    changes = {old: new.text for old, new in with_details(pa.array(cells)).items()}
    return cells.map(changes).fillna(cells).astype(cells.dtype) if changes else cells


def with_details(texts: pa.Array, keep_length: bool = False) -> dict[str, Masked]:
    """Those of many texts that masking changes."""
    sign = _SIGN.pattern.replace(r"\d", r"\pN").replace(r"\W", r"\PL")  # Arrow's are ASCII.
    texts = texts.cast(pa.large_string())
    texts = texts.filter(pc.match_substring_regex(texts, sign)).unique()
    suspects = texts.filter(pc.invert(pc.match_substring_regex(texts, _VALUE))).to_pylist()
    return {old: new for old in suspects if (new := Masked(old, keep_length)).text != old}
