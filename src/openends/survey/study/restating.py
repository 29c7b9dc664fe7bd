"""Codes every wave with today's coder, and with what people have decided in any of them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from openends.coding.mentions import SOURCES
from openends.survey.store.assignments import Assignments
from openends.survey.store.snapshot import Snapshot
from openends.survey.store.state import State
from openends.survey.study.estimating import calibrated
from openends.survey.study.models import Rows, stored
from openends.survey.tables.likeness import lent, twins

if TYPE_CHECKING:
    from openends.coding import Coder
    from openends.coding.reading.corpus import Corpus


def restated(
    snapshot: Snapshot,
    question: int,
    coder: Coder,
    rows: Rows,
    corpus: Corpus,
    examples: Sequence[Any],
) -> tuple[Coder, State]:
    """From a coder that has just learned the `examples`: with its cut-offs set, and its verdicts.

    Where a person has decided the very same answer in another wave, the coder repeats that.
    """
    coder, held_out = calibrated(snapshot, question, coder, corpus, examples)
    state, found = snapshot.state, iter(rows.assignments(coder.code(corpus)))
    for sheet, blind in zip(snapshot.sheets(question), held_out, strict=True):
        own = Assignments.concatenate([next(found) for _ in sheet.batches])
        twin = np.where(sheet.confirmed, -1, twins(sheet, sheet.confirmed))
        repeated = lent(sheet.coding, twin)
        repeated.mentions["source"] = SOURCES.index("coder")
        untaught = lent(own, np.where(twin >= 0, np.arange(len(twin)), -1))
        state = stored(state, sheet, "coding", own.overlaid(repeated))
        state = stored(state, sheet, "blind", untaught.overlaid(blind))
        for wave in range(len(sheet.batches)):
            known = tuple(sheet.codebook.numbers)
            state = state.with_batch(sheet.index, wave, known=known, restated=True)
    return coder, state
