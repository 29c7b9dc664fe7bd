"""Hides contact details and long numbers in answers. It misses names, so it does not anonymise."""

from __future__ import annotations

import re

import pandas as pd

BLOCK = "█"
_PATTERNS = {
    "email": r"(?<![\w.+%'-])[\w.+%'-]{1,64} ?(?:@|[(\[]at[)\]]) ?[\w-]{1,63}(?:\.[\w-]{1,63})+",
    "link": r"(?i:https?://|www\.)[^\s<>]*[^\s<>.,;:!?)]",
    "handle": r"(?<![\w@])@[^\W\d]\w{2,30}",
    "address": r"(?ai:\b(?:[\da-f]{1,4}::?){3,7}[\da-f]{1,4}\b|"
    r"(?<![\d.])(?:[1-9]\d\d?\.)(?:\d{1,3}\.){2}\d{1,3}(?!\.?\d))",
    "account": r"(?a:\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?\b)",
    "postcode": r"(?a:\b(?:[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d)\b)",
    "number": r"(?<!\d)(?:\+|\(\+?)?\d(?:[ \xa0./()\-–]{0,3}\d){6,}",
}
DETAIL = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _PATTERNS.items()))
HARMLESS = re.compile(
    r"(?:(?:19|20)\d\d[ /\-–]{0,3})+|\d\d?[./-]\d\d?[./-](?:19|20)\d\d|"
    r"(?:19|20)\d\d-\d\d-\d\d(?: \d\d)?|\d\d?/\d\d?/\d{4} \d\d?|\d\d?\.\d+|"
    r"\d{1,3}(?:[ \xa0.]000)+|\d{0,3}00 ?[-–] ?\d{1,3}00|\d\d?\.\d\d ?[-–] ?\d\d?\.\d\d"
)
"""Years, dates, amounts and ranges can have as many digits as a phone number."""


def mask(text: str, keep_length: bool = False) -> str:
    """Replace e-mail addresses, links, handles, IP addresses, postcodes and long numbers.

    Each becomes a word such as `[email]`, or with `keep_length` as many blocks as it had
    characters, so that positions in the text still hold.
    """

    def hide(match: re.Match[str]) -> str:
        if match.lastgroup == "number" and HARMLESS.fullmatch(match[0]):
            return match[0]
        return BLOCK * len(match[0]) if keep_length else f"[{match.lastgroup}]"

    return DETAIL.sub(hide, text)


def mask_column(cells: pd.Series) -> pd.Series:
    """`mask` for each cell, skipping the many that can hold nothing to hide."""
    suspect = cells.astype(str).str.contains(r"[0-9０-９٠-٩@]|[wW]{3}\.|://|at[)\]]")
    return cells.where(~suspect, cells[suspect].map(mask)) if suspect.any() else cells
