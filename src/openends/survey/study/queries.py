"""Counting, filtering and paging a question's distinct answers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from openends.coding.codebook import Codebook, label_key
from openends.formats.headings import listed
from openends.survey.intake.numbers import read_scores
from openends.survey.store import records
from openends.survey.store.records import BLANK, STATUSES, Filter, Page
from openends.survey.store.responses import Responses
from openends.survey.store.snapshot import Snapshot
from openends.survey.study import searching
from openends.survey.tables.groups import closed_questions, groups_of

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
        nets = ", ".join(codebook.nets) or "none"
        raise ValueError(f"There is no net {net!r}. The nets are: {nets}.")
    return numbers


def numbers(codebook: Codebook, names: Any) -> list[int]:
    """The numbers of one code or of several, each once."""
    names = [names] if isinstance(names, str) or not isinstance(names, Iterable) else names
    return list(dict.fromkeys(codebook.find(name).number for name in names))


class Selection:
    """The answers that meet a filter. Blank ones are left out unless asked for."""

    def __init__(
        self, snapshot: Snapshot, question: int, where: Filter, closeness: Closeness | None = None
    ) -> None:
        if unknown := where.keys() - Filter.__annotations__:
            raise TypeError(f"Answers cannot be filtered by {min(unknown)!r}.")
        self.sheet = sheet = snapshot.sheet(question)
        self.revision = snapshot.revision
        self.where: dict[str, Any] = {k: v for k, v in where.items() if v is not None}
        self.codes = numbers(sheet.codebook, self.where.get("code", ()))
        self.across_boxes = len(self.codes) > 1 and len(sheet.answers.boxes) > 1
        self.rows = np.ones(sheet.answers.boxes.shape[1], bool)
        if "group" in self.where:
            self.rows = _in_group(snapshot, *self.where["group"])
        if self.across_boxes:
            having = Responses(sheet).having
            self.rows = self.rows & np.all([having([number]) for number in self.codes], axis=0)
        self.counts: NDArray[np.integer] = sheet.answers.counts
        if not self.rows.all():
            cells = sheet.answers.boxes[:, self.rows]
            self.counts = np.bincount(cells[cells >= 0], minlength=len(sheet.answers))
        kept = self.counts > 0
        for condition in self._conditions():
            kept &= condition
        self.ids = np.flatnonzero(kept)
        self.ranked = False
        for text in self._meanings() if closeness else ():
            self.ids = self.ids[self.ids != self.where.get("like", -1)]
            self.ids = self.ids[_least(-closeness(text)[self.ids], NEAREST)]  # type: ignore[misc]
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
        answers = (self.sheet.describe(id, self.counts[id]) for id in ids[offset : offset + limit])
        count = int(self.counts[self.ids].sum())
        respondents = count if len(self.sheet.answers.boxes) == 1 else self._respondents()
        return Page(tuple(answers), len(self.ids), count, respondents, self.ids, self.revision)

    def _respondents(self) -> int:
        """As in a table, a box without a code does not count beside one that says more."""
        sheet = self.sheet
        rows = np.append(self._flags(self.ids), False)[sheet.speaking(sheet.coding)].any(axis=0)
        if self.where.get("status") not in (None, "coded", *sheet.stand_ins.codes):
            rows &= Responses(sheet).statuses == self.where["status"]
        return int(np.count_nonzero(rows & self.rows))

    def confidence(self) -> NDArray[np.float32]:
        """The lowest among each answer's codes, or among the chosen ones; NaN if it has none."""
        mentions = self._mentions(self.codes) if self.codes else self.sheet.coding.mentions
        lowest = np.full(len(self.counts), np.inf, np.float32)
        np.minimum.at(lowest, mentions["answer"].astype(np.intp), mentions["confidence"].copy())
        lowest[np.isinf(lowest)] = np.nan
        return lowest

    def _meanings(self) -> list[str]:
        like = self.sheet.checked(self.where.get("like", ()))
        texts = [*self.sheet.answers.texts.take(like).to_pylist(), self.where.get("meaning", "")]
        return [text.strip() for text in texts if text.strip()]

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
            yield self._flags(sheet.checked(where["ids"]))
        if "status" in where:
            asked = status_number(where["status"])
            yield (status == asked) | (sheet.stand_ins.statuses(sheet.coding) == asked)
        elif "ids" not in where:
            yield status != BLANK
        wanted = [self.codes] if self.across_boxes else [[code] for code in self.codes]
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
            yield from searching.matches(sheet, where["words"])


def closed(snapshot: Snapshot) -> dict[str, list[str]]:
    """The closed questions, each with the groups that a table by it would have."""
    key = snapshot.masked, snapshot.state.waves
    return snapshot.memo.keep("closed", key, lambda: closed_questions(snapshot))


def ratings(snapshot: Snapshot) -> list[str]:
    """The closed questions that hold scores."""

    def find() -> Iterator[str]:
        for name, cells in snapshot.table(list(closed(snapshot))).items():
            with suppress(ValueError):
                read_scores(cells, name)
                yield name

    return snapshot.memo.keep("ratings", closed(snapshot), lambda: list(find()))


def _in_group(snapshot: Snapshot, column: str, name: str) -> NDArray[np.bool_]:
    """The rows in one of a column's groups."""
    key = column, snapshot.masked, [wave.table for wave in snapshot.state.waves]
    found = snapshot.memo.keep("group", key, lambda: groups_of(snapshot, column))
    for known, rows in zip(found.names, found.members, strict=True):
        if label_key(known) == label_key(name):
            return rows
    raise ValueError(f"{column!r} has no group {name!r}. Its groups are: {listed(found.names)}.")


def _least(keys: NDArray, n: int) -> NDArray[np.intp]:
    """The positions of the `n` least keys, in order. NaN is last, and ties keep their order."""
    keys = np.nan_to_num(keys, nan=np.inf)
    positions = np.arange(len(keys))
    if n < len(keys):
        positions = np.flatnonzero(keys <= np.partition(keys, n)[n])
    return positions[np.argsort(keys[positions], kind="stable")][:n]
