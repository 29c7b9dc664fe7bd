"""Which answers have which codes, as arrays. The machine's and people's are layers of one kind."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from openends.coding.codebook import Codebook
from openends.ragged import ranges
from openends.survey.store.blobs import Blob
from openends.survey.store.records import CODED, OTHER

SILENT = -1
"""The status of an answer about which a layer says nothing."""

DETAILS = {"code": "i8", "confidence": "f4", "start": "i4", "end": "i4", "tone": "i1"}
MENTION = np.dtype([("answer", "i4"), *DETAILS.items()], align=True)


def certain(answers: ArrayLike, codes: ArrayLike) -> NDArray:
    """Mentions as a person makes them: with full confidence and no clause."""
    mentions = np.zeros(np.size(answers), MENTION)
    mentions["answer"], mentions["code"], mentions["confidence"] = answers, codes, 1
    return mentions


def by_answer(*mentions: NDArray) -> NDArray:
    """All the mentions, sorted by answer and otherwise in the order given."""
    # NumPy copies records many times faster as plain bytes than field by field.
    raw = np.dtype((np.void, MENTION.itemsize))
    joined = np.concatenate([part.view(raw) for part in mentions]).view(MENTION)
    return joined.take(np.argsort(joined["answer"], kind="stable"))


@dataclass(frozen=True)
class Assignments:
    status: NDArray[np.int8]
    """For each answer, a position in `STATUSES`, or `SILENT`."""
    mentions: NDArray
    """Of type `MENTION`, sorted by answer and then in order of mention."""
    doubt: NDArray[np.float32]

    @classmethod
    def of(cls, status: ArrayLike, mentions: NDArray | None = None) -> Assignments:
        """A layer without doubt."""
        status = np.asarray(status, np.int8)
        mentions = certain([], []) if mentions is None else mentions
        return cls(status, mentions, np.zeros(len(status), np.float32))

    @classmethod
    def from_blob(cls, blob: Blob) -> Assignments:
        status, doubt, lists = (column.combine_chunks() for column in blob.table().columns)
        flat = lists.flatten()
        mentions = np.zeros(len(flat), MENTION)
        mentions["answer"] = lists.value_parent_indices()
        for name in DETAILS:
            mentions[name] = flat.field(name)
        return cls(status.to_numpy(), mentions, doubt.to_numpy())

    def to_blob(self) -> Blob:
        flat = pa.StructArray.from_arrays([self.mentions[name] for name in DETAILS], list(DETAILS))
        lists = pa.ListArray.from_arrays(self.bounds, flat)
        table = pa.table({"status": self.status, "doubt": self.doubt, "mentions": lists})
        return Blob.of_table(table)

    @classmethod
    def concatenate(cls, parts: Sequence[Assignments]) -> Assignments:
        if len(parts) == 1:
            return parts[0]
        shifted = [part.mentions.copy() for part in parts]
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

    def take(self, answers: NDArray) -> Assignments:
        """These answers, numbered from 0."""
        sizes = self.sizes[answers]
        mentions = self.mentions.take(ranges(self.bounds[answers], sizes))
        mentions["answer"] = np.repeat(np.arange(len(answers)), sizes)
        return Assignments(self.status[answers], mentions, self.doubt[answers])

    def with_mentions(self, mentions: NDArray) -> Assignments:
        """Answers that gain a code become `coded`, and those that lose their last one `other`."""
        status = np.where(self.status == CODED, np.int8(OTHER), self.status)
        status[mentions["answer"]] = CODED
        return replace(self, status=status, mentions=mentions)

    def through(self, codebook: Codebook) -> Assignments:
        """Follow merges and deletions. Of an answer's merged mentions, the surest stays."""
        retired = np.isin(self.mentions["code"], list(codebook.retired))
        if not retired.any():
            return self
        mentions, kept = self.mentions.copy(), np.ones(len(retired), bool)
        codes, heirs = mentions["code"], set()
        for number in np.unique(codes[retired]).tolist():
            if (heir := codebook.heir(number)) is None:
                kept[codes == number] = False
            else:
                codes[codes == number] = heir
                heirs.add(heir)
        for heir in heirs:
            found = np.flatnonzero(codes == heir)
            found = found[np.lexsort([-mentions["confidence"][found], mentions["answer"][found]])]
            kept[found[1:][np.diff(mentions["answer"][found]) == 0]] = False
        return self.with_mentions(mentions.compress(kept))

    def under(self, top: Assignments) -> Assignments:
        """`top` wherever it speaks. Where both give a code, this layer lends its clause."""
        covered = top.status != SILENT
        if not covered.any():
            return self
        own, sizes = top.mentions.copy(), self.sizes[top.mentions["answer"]]
        theirs = ranges(self.bounds[own["answer"]], sizes)
        ours = np.repeat(np.arange(len(own)), sizes)
        same = self.mentions["code"][theirs] == own["code"][ours]
        ours, theirs = ours[same], theirs[same]
        for name in ("start", "end", "tone"):
            own[name][ours] = self.mentions[name][theirs]
        mentions = by_answer(self.mentions.compress(~covered[self.mentions["answer"]]), own)
        status = np.where(covered, top.status, self.status)
        return Assignments(status, mentions, np.where(covered, top.doubt, self.doubt))
