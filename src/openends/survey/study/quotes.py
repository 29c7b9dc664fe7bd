"""Chooses the answers that show best what a code means."""

from __future__ import annotations

from itertools import islice

from openends.coding.codebook import Code
from openends.survey.store.records import Answer, CodeName
from openends.survey.store.sheet import Sheet

LONGEST = 1000


def quotes(sheet: Sheet, code: CodeName, n: int) -> list[Answer]:
    from openends.survey.summary.quotes import telling

    return list(islice(telling(sheet, sheet.codebook.find(code).number), n))


def examples_of(sheet: Sheet, code: Code) -> tuple[str, ...]:
    """The code's own examples or, if it has none, some of its answers."""
    texts = [text for text in (code.quote, *code.examples) if text]
    if not texts:
        texts = [answer.text for answer in quotes(sheet, code.number, 3)]
    return tuple(dict.fromkeys(text[:LONGEST].strip() for text in texts))
