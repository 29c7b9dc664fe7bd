"""Finds words, or their beginnings, whatever the letter case, accents and apostrophes."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from openends.survey.store.sheet import Sheet

QUOTES = '"“”„«»「」'
TERM = re.compile(f"[{QUOTES}]([^{QUOTES}]+)[{QUOTES}]|([^\\s{QUOTES}]+)")
INSIDE = r"['`&\x01]*"
"""What may stand inside a word, typed or not. Folding drops apostrophes, which also part words,
as in "l'eau", so \\x01 keeps their place."""
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
START = rf"(?:^|[^\pL\pN]|[{UNSPACED}])"


def folded(sheet: Sheet) -> pa.Array:
    def make() -> pa.Array:
        texts = sheet.answers.texts
        odd = pc.invert(pc.string_is_ascii(texts))
        changed = pa.array(map(_fold, texts.filter(odd).to_pylist()), texts.type)
        return pc.replace_with_mask(pc.ascii_lower(texts), odd, changed)

    return sheet.memo.keep(("folded", sheet.index), [b.answers for b in sheet.batches], make)


def matches(sheet: Sheet, query: str) -> Iterator[NDArray[np.bool_]]:
    """For each word of the query, or phrase in quotes, the answers that have it."""
    for phrase, word in TERM.findall(query):
        words = _fold(phrase or word).replace("\x01", "").split()
        words = [word.strip(".,;:!?()") or word for word in words]
        pattern = r"[^\pL\pN]+".join(INSIDE.join(map(_escaped, word)) for word in words)
        is_spaced = pc.match_substring_regex("".join(words), rf"^[^\PL{UNSPACED}]|^\pN").as_py()
        found = pc.match_substring_regex(folded(sheet), START * is_spaced + pattern)
        yield found.to_numpy(zero_copy_only=False)


def _fold(text: str) -> str:
    from openends.coding.scoring.names.writing import APOSTROPHES, fold

    return fold.__wrapped__(re.sub(f"[{APOSTROPHES}&]", "\x01", text))


def _escaped(letter: str) -> str:
    return f"\\x{{{ord(letter):x}}}"
