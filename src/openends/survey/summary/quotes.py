"""Respondents' words for a client: well chosen, masked, cut to length and free of names."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from openends.coding.codebook import Code
from openends.coding.mentions import Mentions
from openends.survey.store.records import Answer
from openends.survey.store.sheet import Sheet
from openends.survey.store.snapshot import Snapshot
from openends.survey.summary.records import Quote
from openends.survey.tables.sums import Floats
from openends.text.masking import Masked, mask
from openends.text.people import Doubt, NameSpotter
from openends.text.vocabulary import plain
from openends.wording import opening

LONGEST = 260
"""The characters of a quote, its clause first."""
READABLE = 20, 200
"""The lengths that say something and fit on a slide, in bytes: Chinese needs few characters."""
CANDIDATES = 30
SAMPLE = 2000
TERM, REPEAT = 0.1, 0.3
"""The merit that an answer loses for an unknown word, and for being quoted under another code."""
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def excerpt(answer: Answer, code: int | None = None, masked: bool = False) -> Quote:
    """The part of an answer around the clause that earned `code`."""
    mention = next((each for each in answer.mentions if each.code == code), None)
    text, (start, end) = answer.text, (mention.start, mention.end) if mention else (0, 0)
    if masked:  # Before cutting, since half a phone number no longer looks like one.
        hidden = Masked(text)
        text, (start, end) = hidden.text, hidden.span(start, end)
    before, clause, after = (
        re.sub(r"\s+", " ", CONTROL.sub(" ", part))
        for part in (text[:start], text[start:end], text[end:])
    )
    if len(clause) > LONGEST:
        before, clause, after = _ending(before, 0), opening(clause, LONGEST), ""
    else:
        room = LONGEST - len(clause)
        before = _ending(before, max(room // 2, room - len(after)))
        after = opening(after, room - len(before))
    tone = mention.tone if mention else 0
    return Quote(before.lstrip(), clause, after.rstrip(), tone, answer.count, answer.id)


def _ending(text: str, length: int) -> str:
    return opening(text[::-1], length)[::-1]


def merits(mentions: Mentions, texts: pa.Array) -> Floats:
    """How sure each mention is, less how far its answer is from a readable length."""
    lengths = pc.binary_length(texts).to_numpy()[mentions["answer"]]
    return mentions["confidence"] - np.abs(np.log(lengths / lengths.clip(*READABLE))) / 4


def telling(
    sheet: Sheet, code: int, flaw: Callable[[Answer], float] = lambda _: 0
) -> Iterator[Answer]:
    """A code's answers: sure of it, of a readable length, not copied, and unlike those before.

    `flaw` is taken from an answer's merit, and is asked only of those that would come next.
    """
    mentions = sheet.coding.mentions
    mentions = mentions.compress(mentions["code"] == code)
    ids, texts = mentions["answer"], sheet.answers.texts
    worth = merits(mentions, texts) - (sheet.answers.copies[ids] >= 0) / 4
    ranked = np.argsort(-worth, kind="stable")
    for first in range(0, len(ranked), CANDIDATES):
        some, merit = ids[best := ranked[first : first + CANDIDATES]], worth[best]
        letters = [_trigrams(text) for text in texts.take(some).to_pylist()]
        likeness, judged = np.zeros(len(some)), set()
        while merit.max() > -np.inf:
            answer = sheet.describe(some[pick := int(np.argmax(merit - likeness))])
            if pick not in judged:
                judged.add(pick)
                merit[pick] -= flaw(answer)
                continue
            yield answer
            shares = [len(own & letters[pick]) / len(own | letters[pick]) for own in letters]
            likeness, merit[pick] = np.maximum(likeness, shares), -np.inf


def _trigrams(text: str) -> set[str]:
    text = text[: 2 * LONGEST].lower()
    return {text[i : i + 3] for i in range(max(len(text) - 2, 1))}


def own_description(code: Code) -> str:
    """Empty if it was drafted from the code's keywords, which are respondents' words."""
    is_drafted = any(f"“{word}”" in code.description for word in code.keywords)
    return "" if is_drafted else code.description


class Quoter:
    """Quotes one question's answers as the study's preferences allow."""

    def __init__(self, snapshot: Snapshot, question: str, sample: Sequence[str] = ()) -> None:
        """A `sample` shows which words are common, where the snapshot's own answers do not."""
        wanted, self._sample = snapshot.preferences, sample
        self._sheet, self._masked = snapshot.find(question), snapshot.masked
        self.is_wanted = wanted.get("quotes", True)
        self._used: set[int] = set()
        self._least = wanted.get("min_count") or 0
        self._pinned = wanted.get("pinned", {}).get(question, [])
        self._barred = set(map(plain, wanted.get("vetoed", {}).get(question, ())))

    def of_code(self, code: int, n: int) -> list[Quote]:
        """All that the analyst pinned, and then the most telling, up to `n`."""
        if not self.is_wanted:
            return []
        pinned = list(self._pinned_to(code))
        taken, budget = {plain(answer.text) for answer in pinned}, iter(range(20 * CANDIDATES))

        def flaw(answer: Answer) -> float:
            if next(budget, None) is None or plain(answer.text) in taken:
                return np.inf
            return self._flaw(answer, code) + REPEAT * (answer.id in self._used)

        chosen = list(islice(telling(self._sheet, code, flaw), max(n - len(pinned), 0)))
        self._used |= {answer.id for answer in (*pinned, *chosen)}
        return [
            *(replace(excerpt(answer, code, self._masked), pinned=True) for answer in pinned),
            *(excerpt(answer, code, self._masked) for answer in chosen),
        ]

    def among(self, answers: Iterable[Answer], n: int) -> list[Quote]:
        """The first `n` that may be shown."""
        fit = (one for one in answers if self.is_wanted and np.isfinite(self._flaw(one, None)))
        return [excerpt(answer, None, self._masked) for answer in islice(fit, n)]

    def allows(self, words: str) -> bool:
        """Whether a keyword or an example, which are respondents' words too, may be shown."""
        return (
            self.is_wanted
            and plain(words) not in self._barred
            and self._doubt(words) < Doubt.PERSON
        )

    def written(self, names: Sequence[tuple[str, int]]) -> list[tuple[str, int]]:
        """Of names with their counts, those that are not too rare to show, nor a known person's."""
        names = [one for one in names if one[1] >= self._least and self.is_wanted]
        if not names:
            return []
        spotter = NameSpotter([], (name for name, _ in names))
        fit = (one for one in names if spotter.doubt(mask(one[0])) < Doubt.PERSON)
        return [(mask(name) if self._masked else name, count) for name, count in fit]

    def _flaw(self, answer: Answer, code: int | None) -> float:
        if plain(answer.text) in self._barred:
            return np.inf
        text = excerpt(answer, code, masked=True).text
        return {Doubt.NONE: 0, Doubt.TERM: TERM, Doubt.PERSON: np.inf}[self._doubt(text)]

    def _doubt(self, text: str) -> Doubt:
        return self._spotter.doubt(mask(text))

    def _pinned_to(self, code: int) -> Iterator[Answer]:
        """A pin follows merges and splits, and lapses if the answer loses the code."""
        for number, text in self._pinned:
            id = pc.index(self._sheet.answers.texts, text).as_py()
            if id >= 0 and code in self._sheet.frame.successors(number):
                answer = self._sheet.describe(id)
                yield from [answer] * (code in answer.codes)

    @cached_property
    def _spotter(self) -> NameSpotter:
        texts = self._sheet.answers.texts
        sample = texts.take(np.arange(0, len(texts), len(texts) // SAMPLE + 1)).to_pylist()
        return NameSpotter(
            self._sample or sample, [self._sheet.info.text, *self._sheet.codebook.labels]
        )
