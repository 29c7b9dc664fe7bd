"""How people wrote the names that a question's codes count."""

from __future__ import annotations

import io
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from openends.survey.store.answers import Answers
from openends.survey.store.assignments import Assignments
from openends.survey.store.records import OTHER
from openends.survey.store.sheet import Sheet
from openends.survey.store.snapshot import Snapshot
from openends.survey.store.standins import StandIns

if TYPE_CHECKING:
    from openends.coding.scoring.names import Names


SPELLED = 100_000
"""With more distinct answers, only who asks for the spellings waits for them."""


@dataclass(frozen=True)
class Spellings:
    """Each with how often it was written, the commonest first."""

    codes: dict[int, list[tuple[str, int]]] = field(default_factory=dict)
    """By code number."""
    rare: list[tuple[str, int]] = field(default_factory=list)
    """The names that have no code."""


def spellings(
    snapshot: Snapshot, question: str | None = None, wave: str | None = None
) -> Spellings:
    """As the coder reads them, before rules and decisions. A question of themes has none."""
    sheet = snapshot.find(question)
    if sheet.frame.kind == "themes":
        return Spellings()
    batches = sheet.batches if wave is None else [sheet.batches[sheet.state.find_wave(wave)]]

    def read() -> Spellings:
        from openends.coding.scoring.names import UNLISTED

        texts = [text for batch in batches for text in batch.answers.texts.to_pylist()]
        counts = [count for batch in batches for count in batch.answers.counts.tolist()]
        found = _names(sheet).spellings(texts, counts, sheet.codebook)
        rare = list(found.pop(UNLISTED, {}).items())
        return Spellings({number: list(some.items()) for number, some in found.items()}, rare)

    key = sheet.frame.coder, sheet.codebook, [batch.answers for batch in batches]
    return snapshot.memo.keep(("spellings", sheet.index, wave), key, read)


def starts_with_other(sheet: Sheet) -> NDArray[np.bool_]:
    """For each respondent, whether the first name that they gave has no code: "Booths, Aldi"."""
    if sheet.frame.kind != "names":
        return np.zeros(sheet.answers.boxes.shape[1], bool)
    return first_is_unlisted(_names(sheet), sheet.answers, sheet.coding, sheet.stand_ins)


def first_is_unlisted(
    names: Names, answers: Answers, coding: Assignments, stand_ins: StandIns
) -> NDArray[np.bool_]:
    boxes, status = answers.boxes, stand_ins.statuses(coding)
    other = np.append(status == OTHER, False)
    ids, places = np.unique(coding.mentions["answer"], return_index=True)
    starts = coding.mentions["start"][places]
    for id, start in zip(ids[starts > 0].tolist(), starts[starts > 0], strict=True):
        other[id] = names.has_unlisted(answers.texts[id].as_py()[:start])
    first = np.append(status <= OTHER, False)[boxes].argmax(0)
    return other[boxes[first, np.arange(boxes.shape[1])]]


def _names(sheet: Sheet) -> Names:
    """Those of the question's coder, whose encoder is not loaded."""
    from openends.coding import storage

    names = storage.stored(io.BytesIO(sheet.frame.coder.data))[1].names
    assert names
    return names.revised(sheet.codebook)
