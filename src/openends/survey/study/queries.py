"""Counting, filtering and paging a question's distinct answers."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from openends.coding.codebook import Codebook, label_key
from openends.survey.store import records
from openends.survey.store.records import BLANK, STATUSES, Answer, Filter, Mention, Page
from openends.survey.store.snapshot import Sheet, Snapshot
from openends.survey.study.groups import in_group

NEAREST = 200

Closeness = Callable[[str], NDArray[np.floating]]
"""How close each distinct answer is in meaning to a text."""


def status_number(status: str) -> int:
    if status not in STATUSES:
        raise ValueError(f"There is no status {status!r}. Use one of: {', '.join(STATUSES)}.")
    return STATUSES.index(status)


def codes_in_net(codebook: Codebook, net: str) -> list[int]:
    numbers = [code.number for code in codebook if label_key(code.net) == label_key(net)]
    if not numbers:
        nets = ", ".join(dict.fromkeys(code.net for code in codebook if code.net)) or "none"
        raise ValueError(f"There is no net {net!r}. The nets are: {nets}.")
    return numbers


def numbers(codebook: Codebook, names: Any) -> list[int]:
    """The numbers of one code or of several, each once."""
    names = [names] if isinstance(names, str) or not isinstance(names, Iterable) else names
    return list(dict.fromkeys(codebook.find(name).number for name in names))


def checked_ids(sheet: Sheet, ids: int | Iterable[int]) -> NDArray[np.intp]:
    given = np.array(list(ids) if isinstance(ids, Iterable) else [ids])
    if given.size and given.dtype.kind not in "iu":
        raise ValueError("An answer's id is a whole number. Take it from the list of answers.")
    given = given.astype(np.intp)
    for unknown in given[(given < 0) | (given >= len(sheet.answers))]:
        raise ValueError(f"There is no answer {unknown}. Take its number from the list of answers.")
    return given


def describe(sheet: Sheet, id: int, count: int | None = None, sampled: bool = False) -> Answer:
    answers, coding = sheet.answers, sheet.coding
    return Answer(
        id=int(id),
        text=answers.texts[id].as_py(),
        wave=sheet.state.waves[answers.waves[id]].name,
        count=int(answers.counts[id] if count is None else count),
        status=STATUSES[coding.status[id]],
        mentions=tuple(Mention(*row[1:]) for row in coding.mentions_of(id).tolist()),
        confirmed=bool(sheet.confirmed[id]),
        near_copy=bool(answers.copies[id] >= 0),
        sampled=sampled,
    )


class Selection:
    """The answers that meet a filter. Blank ones are left out unless asked for."""

    def __init__(
        self, snapshot: Snapshot, question: int, where: Filter, closeness: Closeness | None = None
    ) -> None:
        if unknown := where.keys() - Filter.__annotations__:
            raise TypeError(f"Answers cannot be filtered by {min(unknown)!r}.")
        self.sheet = sheet = snapshot.sheet(question)
        self.where: dict[str, Any] = {k: v for k, v in where.items() if v is not None}
        self.codes = numbers(sheet.codebook, self.where.get("code", ()))
        self.counts: NDArray[np.integer] = sheet.answers.counts
        if "group" in self.where:
            cells = sheet.answers.boxes[:, in_group(snapshot, *self.where["group"])]
            self.counts = np.bincount(cells[cells >= 0], minlength=len(sheet.answers))
        kept = self.counts > 0
        for condition in self._conditions():
            kept &= condition
        self.ids = np.flatnonzero(kept)
        self.ranked = False
        if closeness and (text := self._meaning()):
            self.ids = self.ids[self.ids != self.where.get("like", -1)]
            self.ids = self.ids[_least(-closeness(text)[self.ids], NEAREST)]
            self.ranked = True

    def page(self, offset: int = 0, limit: int = 50, order: records.Order = "count") -> Page:
        if offset < 0 or limit < 0:
            raise ValueError("A page's offset and limit cannot be negative.")
        keys: dict[str, Callable[[], NDArray]] = {
            "count": lambda: -self.counts,
            "confidence": lambda: -self.confidence(),
            "doubt": lambda: -self.sheet.coding.doubt,
            "input": lambda: np.arange(len(self.counts)),
        }
        if order not in keys:
            raise ValueError(f"There is no order {order!r}. Use one of: {', '.join(keys)}.")
        ids = self.ids if self.ranked else self.ids[_least(keys[order]()[self.ids], offset + limit)]
        answers = (describe(self.sheet, id, self.counts[id]) for id in ids[offset : offset + limit])
        return Page(tuple(answers), len(self.ids), int(self.counts[self.ids].sum()))

    def confidence(self) -> NDArray[np.float32]:
        """The lowest among each answer's codes, or among the chosen ones; NaN if it has none."""
        mentions = self._mentions(self.codes) if self.codes else self.sheet.coding.mentions
        lowest = np.full(len(self.counts), np.inf, np.float32)
        np.minimum.at(lowest, mentions["answer"].astype(np.intp), mentions["confidence"].copy())
        lowest[np.isinf(lowest)] = np.nan
        return lowest

    def _meaning(self) -> str:
        if "like" not in self.where:
            return self.where.get("meaning", "").strip()
        return self.sheet.answers.texts[checked_ids(self.sheet, self.where["like"])[0]].as_py()

    def _mentions(self, codes: Sequence[int]) -> NDArray:
        mentions = self.sheet.coding.mentions
        return mentions.compress(np.isin(mentions["code"], codes))

    def _flags(self, ids: NDArray) -> NDArray[np.bool_]:
        flags = np.zeros(len(self.counts), bool)
        flags[ids] = True
        return flags

    def _conditions(self) -> Iterator[NDArray[np.bool_]]:
        sheet, where, status = self.sheet, self.where, self.sheet.coding.status
        if "ids" in where:
            yield self._flags(checked_ids(sheet, where["ids"]))
        if "status" in where:
            asked = status_number(where["status"])
            yield (status == asked) | (sheet.stand_ins.statuses(sheet.coding) == asked)
        elif "ids" not in where:
            yield status != BLANK
        wanted = [[code] for code in self.codes]
        if "net" in where:
            wanted.append(codes_in_net(sheet.codebook, where["net"]))
        if "tone" in where and not wanted:
            wanted.append(sheet.codebook.numbers)
        for mentions in map(self._mentions, wanted):
            if "tone" in where:
                mentions = mentions.compress(mentions["tone"] == where["tone"])
            yield self._flags(mentions["answer"])
        if "confirmed" in where:
            yield sheet.confirmed == where["confirmed"]
        if "near_copy" in where:
            yield (sheet.answers.copies >= 0) == where["near_copy"]
        if "wave" in where:
            yield sheet.answers.waves == sheet.state.find_wave(where["wave"])
        if where.keys() & {"min_confidence", "max_confidence"}:
            confidence = self.confidence()
            yield confidence >= where.get("min_confidence", 0)
            yield confidence <= where.get("max_confidence", 1)
        if "words" in where:
            for phrase, word in re.findall(r'"([^"]+)"|([^\s"]+)', where["words"]):
                yield _containing(sheet, phrase or word)


def _containing(sheet: Sheet, words: str) -> NDArray[np.bool_]:
    key = [batch.answers for batch in sheet.batches]
    lower = sheet.memo.get(("lower", sheet.index), key, lambda: pc.utf8_lower(sheet.answers.texts))
    found = pc.match_substring(lower, pc.utf8_lower(pa.scalar(words)).as_py())
    return found.to_numpy(zero_copy_only=False)


def _least(keys: NDArray, n: int) -> NDArray[np.intp]:
    """The positions of the `n` least keys, in order. NaN is last, and ties keep their order."""
    keys = np.nan_to_num(keys, nan=np.inf)
    positions = np.arange(len(keys))
    if n < len(keys):
        positions = np.flatnonzero(keys <= np.partition(keys, n)[n])
    return positions[np.argsort(keys[positions], kind="stable")][:n]
