"""How people wrote the names that a question's codes count."""

from __future__ import annotations

import io
from dataclasses import dataclass, field

from openends.survey.store.snapshot import Snapshot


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
        from openends.coding import storage
        from openends.coding.scoring.names import UNLISTED

        names = storage._stored(io.BytesIO(sheet.frame.coder.data))[1].names
        if names is None:
            return Spellings()
        texts = [text for batch in batches for text in batch.answers.texts.to_pylist()]
        counts = [count for batch in batches for count in batch.answers.counts.tolist()]
        found = names.revised(sheet.codebook).spellings(texts, counts, sheet.codebook)
        rare = list(found.pop(UNLISTED, {}).items())
        return Spellings({number: list(some.items()) for number, some in found.items()}, rare)

    key = sheet.frame.coder, sheet.codebook, [batch.answers for batch in batches]
    return snapshot.memo.keep(("spellings", sheet.index, wave), key, read)
