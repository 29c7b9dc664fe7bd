"""Respondents' words as a page shows them: cut to length, masked, with their clauses marked."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from openends.survey.store.records import Answer, Mention
from openends.text.masking import BLOCK, mask

LONGEST = 260
"""The characters of a quote, its clause first."""
HIDDEN = "[hidden]"
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@dataclass(frozen=True)
class Quote:
    before: str
    clause: str
    after: str
    tone: int = 0
    count: int = 1

    @property
    def text(self) -> str:
        return self.before + self.clause + self.after


def excerpt(answer: Answer, code: int | None = None, masked: bool = False) -> Quote:
    """The part of an answer around the clause that earned `code`."""
    mention = next((each for each in answer.mentions if each.code == code), Mention(0, 0, 0, 0, 0))
    # Masking comes before cutting, since half a phone number no longer looks like one.
    text = mask(answer.text, keep_length=True) if masked else answer.text
    before, clause, after = (
        _CONTROL.sub(" ", part)
        for part in (text[: mention.start], text[mention.start : mention.end], text[mention.end :])
    )
    if len(clause) > LONGEST:
        before, clause, after = _ending(before, 0), _opening(clause, LONGEST), ""
    else:
        room = LONGEST - len(clause)
        before = _ending(before, max(room // 2, room - len(after)))
        after = _opening(after, room - len(before))
    parts = (re.sub(f"{BLOCK}+", HIDDEN, part) for part in (before, clause, after))
    before, clause, after = (re.sub(r"\s+", " ", part) for part in parts)
    return Quote(before.lstrip(), clause, after.rstrip(), mention.tone, answer.count)


def _opening(text: str, length: int) -> str:
    if len(text) <= max(length, 1):
        return text
    return re.sub(r"\s+\S{0,20}$", "", text[: max(length, 0)]) + " …"


def _ending(text: str, length: int) -> str:
    return _opening(text[::-1], length)[::-1]


def pieces(answer: Answer) -> Iterator[tuple[str, list[int], list[int]]]:
    """The whole text in runs, each with the mentions that cover it and that end with it."""
    spans = [(mention.start, mention.end) for mention in answer.mentions]
    cuts = sorted({0, len(answer.text), *(cut for span in spans for cut in span)})
    for start, end in pairwise(cuts):
        covering = [n for n, span in enumerate(spans) if span[0] <= start and end <= span[1]]
        ending = [n for n in covering if spans[n][1] == end]
        yield _CONTROL.sub(" ", answer.text[start:end]), covering, ending
