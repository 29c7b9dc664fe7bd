"""Some of a column's cells, and what a single cell or header looks like."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from openends.text.vocabulary import UNSPACED

ASKS_FOR_TEXT = re.compile(
    r"\b(?:comments?|feedback|verbatims?|answers?|responses?|text|open|reviews?|suggestions?|"
    r"remarks?|why|explain|kommentare?|antwort|anmerkungen|warum|commentaires?|r[eé]ponse|"
    r"pourquoi|comentarios?|respuesta|por qu[eé]|opmerkingen|antwoord|waarom)\b|意见|建议|评论"
)
DATE = re.compile(r"\d:\d\d|\b(?:19|20)\d\d\b")


def sample(table: pd.DataFrame, columns: Sequence[str], size: int = 1000) -> list[str]:
    """The starts of up to `size` filled cells, spread evenly over the rows."""
    cells = []
    for name in columns:
        rows = np.flatnonzero(table[name] != "")
        chosen = rows[:: max(1, -(-len(rows) * len(columns) // size))]
        cells += [cell[:400].strip() for cell in table[name].iloc[chosen].tolist()]
    return [cell for cell in cells if cell]


def is_wordy(cell: str) -> bool:
    """Numbers, dates, serial numbers and JSON are not."""
    letters, digits = sum(map(str.isalpha, cell)), sum(map(str.isdigit, cell))
    is_serial = digits > 0 and cell.isascii() and " " not in cell
    is_serial |= cell.startswith(('{"', '["', "[{"))
    return letters > digits and not is_serial and not (letters < 18 and DATE.search(cell))


def is_proper_name(cell: str) -> bool:
    """Up to four words that start with capitals, but for particles such as `van` and `de`."""
    words = cell.replace(",", " ").split() or [""]
    return (
        len(words) <= 4
        and not cell.isupper()
        and words[0][:1].isupper()
        and words[-1][:1].isupper()
    )


def count_words(cell: str) -> float:
    """Scripts without spaces have about a word in two characters."""
    unspaced = 0 if cell.isascii() else len(re.findall(f"[{UNSPACED}]", cell))
    return max(len(cell.split()), unspaced / 2)
