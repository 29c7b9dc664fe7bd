"""The names of columns: tidied, told apart, looked up and listed in a message."""

from __future__ import annotations

import difflib
import re
import unicodedata
from collections.abc import Iterable, Mapping


def tidy(text: str) -> str:
    """One line, with single spaces and no control characters, and accents in one form."""
    text = unicodedata.normalize("NFC", text)
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f\u200b\ufeff]", " ", text).split())


def unique(names: Iterable[str]) -> list[str]:
    """Name the unnamed and number the repeated, so that no two differ only in letter case."""
    wanted = [name or f"column {position}" for position, name in enumerate(names, 1)]
    reserved, copies, result = {name.casefold() for name in wanted}, dict[str, int](), []
    for name in wanted:
        key, new = name.casefold(), name
        copies[key] = copies.get(key, 0) + 1
        if copies[key] > 1:
            while (new := f"{name} ({copies[key]})").casefold() in reserved:
                copies[key] += 1
            reserved.add(new.casefold())
        result.append(new)
    return result


def words_of(name: str) -> str:
    """`RecipientFirstName` and `recipient_first_name` as the same lower-case words."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z\d])", " ", name))).lower()


def match_column(name: str, columns: Mapping[str, str] | Iterable[str]) -> str:
    """Find `name` among column names, or among a mapping of names to their wording."""
    texts = columns if isinstance(columns, Mapping) else {column: column for column in columns}
    key = tidy(name).casefold()
    for found in (
        [column for column in texts if column.casefold() == key],
        [column for column, text in texts.items() if text.casefold() == key],
        [column for column, text in texts.items() if len(key) > 3 and key in text.casefold()],
    ):
        if len(found) == 1:
            return found[0]
        if found:
            raise ValueError(f"{name!r} fits several columns: {listed(found)}. Give one in full.")
    close = difflib.get_close_matches(name, list(texts), n=3)
    advice = f"Did you mean {listed(close)}?" if close else f"The columns are: {listed(texts)}."
    raise ValueError(f"There is no column {name!r}. {advice}")


def listed(names: Iterable[str], most: int = 12) -> str:
    """Names for a one-line message."""
    quoted = [repr(name if len(name) < 70 else f"{name[:66]}...") for name in names]
    return ", ".join(quoted[:most]) + (f" and {len(quoted) - most:,} more" if quoted[most:] else "")
