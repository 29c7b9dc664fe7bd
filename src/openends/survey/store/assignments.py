"""Which answers have which codes, as arrays. Each source's verdicts are such a layer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from openends.coding.codebook import Codebook
from openends.coding.mentions import MENTION, Mentions, by_answer, certain, follow_merges
from openends.ragged import ranges
from openends.survey.store.blobs import Blob
from openends.survey.store.records import BLANK, CODED, OTHER
from openends.survey.store.schema import MENTION_FIELDS

SILENT = -1
"""The status of an answer about which a layer says nothing."""

UNSAID = 2
"""The tone of a mention whose source gives it none, so that a lower source's holds."""


def bare(answers: ArrayLike, codes: ArrayLike, source: str = "person") -> Mentions:
    """Mentions that give a code, and say nothing of its clause or tone."""
    mentions = certain(answers, codes, source=source)
    mentions["tone"] = UNSAID
    return mentions


def copied(mentions: Mentions) -> Mentions:
    """As plain bytes, which is many times faster than field by field."""
    return mentions.view(np.uint8).copy().view(MENTION)


@dataclass(frozen=True, eq=False)
class Assignments:
    status: NDArray[np.int8]
    """For each answer, a position in `STATUSES`, or `SILENT`."""
    mentions: Mentions
    """Sorted by answer and then in order of mention."""
    doubt: NDArray[np.float32]

    @classmethod
    def of(cls, status: ArrayLike, mentions: NDArray | None = None) -> Assignments:
        """A layer without doubt."""
        status = np.asarray(status, np.int8)
        mentions = certain([], []) if mentions is None else mentions
        return cls(status, mentions, np.zeros(len(status), np.float32))

    @classmethod
    def silent(cls, size: int) -> Assignments:
        return cls.of(np.full(size, SILENT))

    @classmethod
    def from_blob(cls, blob: Blob) -> Assignments:
        status, doubt, lists = (column.combine_chunks() for column in blob.table().columns)
        flat = lists.flatten()
        mentions = np.zeros(len(flat), MENTION)
        mentions["answer"] = lists.value_parent_indices()
        for name in MENTION_FIELDS:
            mentions[name] = flat.field(name)
        return cls(status.to_numpy(), mentions, doubt.to_numpy())

    def to_blob(self) -> Blob:
        flat = pa.StructArray.from_arrays(
            [self.mentions[name] for name in MENTION_FIELDS], list(MENTION_FIELDS)
        )
        lists = pa.ListArray.from_arrays(self.bounds, flat)
        table = pa.table({"status": self.status, "doubt": self.doubt, "mentions": lists})
        return Blob.of_table(table)

    @classmethod
    def concatenate(cls, parts: Sequence[Assignments]) -> Assignments:
        if len(parts) == 1:
            return parts[0]
        shifted = [copied(part.mentions) for part in parts]
        for mentions, first in zip(shifted[1:], np.cumsum(list(map(len, parts))), strict=False):
            mentions["answer"] += first
        status = np.concatenate([part.status for part in parts])
        return cls(status, by_answer(*shifted), np.concatenate([part.doubt for part in parts]))

    def __len__(self) -> int:
        return len(self.status)

    @cached_property
    def sizes(self) -> NDArray[np.intp]:
        """How many codes each answer has."""
        return np.bincount(self.mentions["answer"], minlength=len(self))

    @cached_property
    def bounds(self) -> NDArray[np.intp]:
        return np.concatenate([[0], self.sizes.cumsum()])

    def mentions_of(self, answer: int) -> NDArray:
        return self.mentions[self.bounds[answer] : self.bounds[answer + 1]]

    def codes_of(self, answer: int) -> list[int]:
        return self.mentions_of(answer)["code"].tolist()

    def having(self, code: int) -> NDArray:
        """The answers with this code."""
        return self.mentions["answer"][self.mentions["code"] == code]

    def row_status(self, boxes: NDArray[np.intp]) -> NDArray[np.int8]:
        """From the answers in boxes by rows, each respondent's status."""
        return np.append(self.status, np.int8(BLANK))[boxes].min(axis=0)

    def row_mentions(self, boxes: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Each row, with the position in `mentions` of its first mention of each code."""
        cells = boxes.T.ravel()
        sizes = np.append(self.sizes, 0)[cells]
        positions = ranges(self.bounds[cells], sizes)
        rows = np.repeat(np.arange(len(cells)) // len(boxes), sizes)
        if len(boxes) == 1:
            return rows, positions
        pairs = pd.DataFrame({"row": rows, "code": self.mentions["code"][positions]})
        first = ~pairs.duplicated().to_numpy()
        return rows[first], positions[first]

    def take(self, answers: NDArray) -> Assignments:
        """These answers, numbered from 0."""
        if len(answers) == len(self) and (answers == np.arange(len(self))).all():
            return self
        sizes = self.sizes[answers]
        mentions = self.mentions.take(ranges(self.bounds[answers], sizes))
        mentions["answer"] = np.repeat(np.arange(len(answers)), sizes)
        return Assignments(self.status[answers], mentions, self.doubt[answers])

    def with_mentions(self, mentions: NDArray) -> Assignments:
        """Answers that gain a code become `coded`, and those that lose their last one `other`."""
        status = np.where(self.status == CODED, np.int8(OTHER), self.status)
        status[mentions["answer"]] = CODED
        return replace(self, status=status, mentions=mentions)

    def only(self, kept: NDArray[np.bool_]) -> Assignments:
        """With just these of the mentions."""
        return self if kept.all() else self.with_mentions(self.mentions.compress(kept))

    def through(self, codebook: Codebook) -> Assignments:
        """After the codebook's merges and deletions."""
        mentions = follow_merges(self.mentions, codebook)
        return self if mentions is self.mentions else self.with_mentions(mentions)

    def find(self, mentions: Mentions) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The positions of those mentions that this layer has too, and its own positions."""
        sizes = self.sizes[mentions["answer"]]
        own = ranges(self.bounds[mentions["answer"]], sizes)
        given = np.repeat(np.arange(len(mentions)), sizes)
        same = self.mentions["code"][own] == mentions["code"][given]
        return given[same], own[same]

    def without(self, mentions: Mentions) -> Assignments:
        kept = np.ones(len(self.mentions), bool)
        kept[self.find(mentions)[1]] = False
        return self.only(kept)

    def plus(self, mentions: Mentions, ousted: Sequence[int] = ()) -> Assignments:
        """With those mentions that it lacks. The answers that they name lose the `ousted` codes."""
        named, lacking = np.zeros(len(self), bool), np.ones(len(mentions), bool)
        named[mentions["answer"]], lacking[self.find(mentions)[0]] = True, False
        lost = named[self.mentions["answer"]] & np.isin(self.mentions["code"], ousted)
        found = by_answer(self.mentions.compress(~lost), mentions.compress(lacking))
        if mentions["end"].any():
            found = found.take(np.lexsort([found["start"], found["answer"]]))
        return self.with_mentions(found)

    def overlaid(self, top: Assignments) -> Assignments:
        """`top` wherever it speaks."""
        covered = top.status != SILENT
        if covered.all() or not covered.any():
            return top if covered.any() else self
        own = self.mentions.compress(~covered[self.mentions["answer"]])
        status = np.where(covered, top.status, self.status)
        doubt = np.where(covered, top.doubt, self.doubt)
        return Assignments(status, by_answer(own, top.mentions), doubt)

    def differs(self, other: Assignments) -> NDArray[np.bool_]:
        """The answers whose status, codes or tones are not as in the other layer."""
        theirs, own = self.find(other.mentions)
        own = own[self.mentions["tone"][own] == other.mentions["tone"][theirs]]
        shared = np.bincount(self.mentions["answer"][own], minlength=len(self))
        return (self.status != other.status) | (shared != self.sizes) | (shared != other.sizes)
