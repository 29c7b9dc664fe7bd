"""The bridge to `Coder`: its input from a study, and its output as assignments."""

from __future__ import annotations

import io
import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from openends.coding.codebook import Code, Codebook
from openends.survey.store.assignments import DETAILS, MENTION, Assignments
from openends.survey.store.blobs import Blob
from openends.survey.store.records import STATUSES, CodeName
from openends.survey.store.snapshot import Sheet
from openends.survey.store.state import Batch, Frame

if TYPE_CHECKING:
    from openends.coding import Coder
    from openends.coding.model import Coding
    from openends.coding.reading.corpus import Corpus

CACHE = ".vectors"
KEPT = 4
"""So many coders, and as many sets of encoded answers, stay in memory."""

Examples = list[Sequence[CodeName] | None]


class Rows:
    """What a coder reads: the distinct answers of some batches, then `extra` texts."""

    def __init__(self, batches: Sequence[Batch], extra: Sequence[str] = ()) -> None:
        self.batches, self.extra = batches, tuple(extra)

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        counts = [batch.answers.table(["count"])[0].to_numpy() for batch in self.batches]
        return np.concatenate([*counts, np.ones(len(self.extra), int)])

    def texts(self) -> list[str]:
        return [text for b in self.batches for text in b.answers.table(["text"])[0].to_pylist()]

    def corpus(self) -> Corpus:
        from openends.coding.reading.corpus import Corpus

        return Corpus([*self.texts(), *self.extra], self.counts.tolist())

    def examples(self, coded: Mapping[int, Sequence[CodeName]]) -> Examples:
        """From the codes of some rows, an entry for each."""
        return list(map(coded.get, range(len(self.counts))))

    def assignments(self, coding: Coding) -> list[Assignments]:
        """From the coder's result for all rows, the assignments of each batch."""
        mentions = np.zeros(len(coding.mentions), MENTION)
        for name in ("answer", *DETAILS):
            mentions[name] = coding.mentions[name]
        status = np.zeros(len(coding.status), np.int8)
        for number, name in enumerate(STATUSES):
            status[coding.status == name] = number
        rows = Assignments(status, mentions, coding.doubt.astype(np.float32))
        bounds = np.cumsum([0, *(batch.size for batch in self.batches)])
        return [rows.take(np.arange(*ends)) for ends in pairwise(bounds)]


def lesson(sheets: Sequence[Sheet]) -> tuple[Rows, Examples]:
    """All the answers that one codebook serves, and all that people have said about them."""
    coded: dict[int, Sequence[CodeName]] = {}
    first, codebook = 0, sheets[0].codebook
    for sheet in sheets:
        coded |= _decided(sheet, np.arange(len(sheet.answers)), first)
        first += len(sheet.answers)
    outside = sheets[0].frame.examples.json()
    for position, (_, codes) in enumerate(outside, first):
        heirs = [heir for code in codes if (heir := codebook.heir(code)) is not None]
        if len(heirs) == len(codes):
            coded[position] = list(dict.fromkeys(heirs))
    rows = Rows([b for sheet in sheets for b in sheet.batches], [text for text, _ in outside])
    return rows, rows.examples(coded)


def _decided(sheet: Sheet, ids: NDArray[np.intp], first: int = 0) -> dict[int, list[int]]:
    """The decided codes by position in `ids`, counted from `first`."""
    positions = np.flatnonzero(sheet.confirmed[ids])
    layer = sheet.decisions.take(ids[positions])
    codes, bounds = layer.mentions["code"].tolist(), layer.bounds.tolist()
    return {first + p: codes[bounds[i] : bounds[i + 1]] for i, p in enumerate(positions.tolist())}


def proposals_blob(codes: Iterable[Code]) -> Blob:
    """Proposals are kept as a codebook, numbered from 1."""
    numbered = (replace(code, number=number) for number, code in enumerate(codes, 1))
    return Blob.of_json(Codebook(tuple(numbered)).to_dict())


class Models:
    """Keeps the coders and encoded answers that were used last."""

    def __init__(self, folder: Path, encoder: Any = None) -> None:
        self.cache = folder / CACHE
        self.encoder = None if isinstance(encoder, str | Path) else encoder
        self._coders: dict[Any, Coder] = {}
        self._corpora: dict[Any, Corpus] = {}
        self._loading, self._reading = threading.Lock(), threading.Lock()

    def coder(self, frame: Frame) -> Coder:
        from openends.coding import Coder

        with self._loading:
            if frame.coder not in self._coders:
                file = io.BytesIO(frame.coder.data)
                _keep(self._coders, frame.coder, Coder.load(file, self.encoder, self.cache))
            return self._coders[frame.coder]

    def corpus(self, coder: Coder, rows: Rows) -> Corpus:
        key = coder.model_name_, tuple(batch.answers for batch in rows.batches), rows.extra
        with self._reading:
            if key not in self._corpora:
                for old in [old for old in self._corpora if set(old[1]) < set(key[1])]:
                    del self._corpora[old]  # Such as all waves but the one just added.
                _keep(self._corpora, key, coder.read(rows.corpus()))
            return self._corpora[key]

    def describe(self, coder: Coder) -> dict[str, Any]:
        """The fields of a frame that come from its coder."""
        coder.save(file := io.BytesIO())
        blob = Blob.of(file.getvalue())
        with self._loading:
            _keep(self._coders, blob, coder)
        reliability = {str(number): float(f1) for number, f1 in coder.reliability_.items()}
        return {"coder": blob, "model": coder.model_name_, "reliability": reliability}

    def closeness(self, sheet: Sheet, text: str) -> NDArray[np.floating]:
        coder = self.coder(sheet.frame)
        return coder.search(text, self.corpus(coder, Rows(sheet.batches)))

    def to_check(self, sheet: Sheet, waves: Sequence[int], n: int) -> list[int]:
        """The ids of the answers in these waves that the coder most wants checked."""
        coder, rows = self.coder(sheet.frame), Rows([sheet.batches[wave] for wave in waves])
        ids, known = np.flatnonzero(np.isin(sheet.answers.waves, waves)), coder.codebook_.numbers
        coded = {i: [c for c in codes if c in known] for i, codes in _decided(sheet, ids).items()}
        return ids[coder.to_check(self.corpus(coder, rows), n, rows.examples(coded))].tolist()


def _keep(held: dict[Any, Any], key: Any, value: Any) -> None:
    held.pop(key, None)
    held[key] = value
    if len(held) > KEPT:
        del held[next(iter(held))]
