"""Chooses the answers that show best what a code means."""

from __future__ import annotations

import numpy as np
import pyarrow.compute as pc

from openends.coding.codebook import Code
from openends.survey.store.records import Answer, CodeName
from openends.survey.store.sheet import Sheet

CANDIDATES = 40
LONGEST = 1000
READABLE = 20, 200
"""The lengths, in characters, that say something and still fit on a slide."""


def quotes(sheet: Sheet, code: CodeName, n: int) -> list[Answer]:
    """Sure of the code, of a readable length, not copied, and unlike each other."""
    mentions = sheet.coding.mentions
    mentions = mentions.compress(mentions["code"] == sheet.codebook.find(code).number)
    ids, texts = mentions["answer"], sheet.answers.texts
    lengths = pc.utf8_length(texts.take(ids)).to_numpy()
    misfit = np.abs(np.log(lengths / lengths.clip(*READABLE)))
    merit = mentions["confidence"] - misfit / 4 - (sheet.answers.copies[ids] >= 0) / 4
    best = np.argsort(-merit, kind="stable")[: max(CANDIDATES, n)]
    ids, merit = ids[best], merit[best]
    letters = [_trigrams(text) for text in texts.take(ids).to_pylist()]
    chosen: list[int] = []
    likeness = np.zeros(len(ids))
    for _ in range(min(n, len(ids))):
        chosen.append(pick := int(np.argmax(merit - likeness)))
        shares = [len(own & letters[pick]) / len(own | letters[pick]) for own in letters]
        likeness = np.maximum(likeness, shares)
        merit[pick] = -np.inf
    return [sheet.describe(id) for id in ids[chosen]]


def examples_of(sheet: Sheet | None, code: Code) -> tuple[str, ...]:
    """The code's own examples or, if it has none, some of its answers."""
    texts = [text for text in (code.quote, *code.examples) if text]
    if sheet and not texts:
        texts = [answer.text for answer in quotes(sheet, code.number, 3)]
    return tuple(dict.fromkeys(text[:LONGEST].strip() for text in texts))


def _trigrams(text: str) -> set[str]:
    text = text[:LONGEST].lower()
    return {text[i : i + 3] for i in range(max(len(text) - 2, 1))}
