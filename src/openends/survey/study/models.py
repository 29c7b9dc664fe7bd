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
from openends.survey.store.assignments import SILENT, UNSAID, Assignments
from openends.survey.store.blobs import Blob
from openends.survey.store.records import STATUSES
from openends.survey.store.sheet import Sheet
from openends.survey.store.state import Batch, Frame, State

if TYPE_CHECKING:
    from openends.coding import Coder
    from openends.coding.examples import Example
    from openends.coding.reading.corpus import Corpus
    from openends.coding.result import Coding

CACHE = ".vectors"
KEPT = 4
"""So many coders, and as many sets of encoded answers, stay in memory."""


class Rows:
    """What a coder reads: the distinct answers of some batches, then `extra` texts."""

    def __init__(self, batches: Sequence[Batch], extra: Sequence[str] = ()) -> None:
        self.batches, self.extra = batches, tuple(extra)

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        counts = [batch.answers.counts for batch in self.batches]
        return np.concatenate([*counts, np.ones(len(self.extra), int)])

    def texts(self) -> list[str]:
        return [text for b in self.batches for text in b.answers.texts.to_pylist()]

    def corpus(self) -> Corpus:
        from openends.coding.reading.corpus import Corpus

        return Corpus([*self.texts(), *self.extra], self.counts.tolist())

    def examples(self, coded: Mapping[int, Any]) -> list[Any]:
        """From the codes of some rows, an entry for each."""
        return list(map(coded.get, range(len(self.counts))))

    def assignments(self, coding: Coding) -> list[Assignments]:
        """From the coder's result for all rows, the assignments of each batch."""
        status = np.zeros(len(coding.status), np.int8)
        for number, name in enumerate(STATUSES):
            status[coding.status == name] = number
        rows = Assignments(status, coding.records, coding.doubt.astype(np.float32))
        bounds = np.cumsum([0, *(batch.size for batch in self.batches)])
        return [rows.take(np.arange(*ends)) for ends in pairwise(bounds)]


def stored(state: State, sheet: Sheet, field: str, layer: Assignments) -> State:
    """The state with a layer of all waves as the `coding`, or the `blind`, of their batches."""
    for wave in range(len(sheet.batches)):
        own = layer.take(np.flatnonzero(sheet.answers.waves == wave))
        speaks = field == "coding" or (own.status != SILENT).any()
        state = state.with_batch(sheet.index, wave, **{field: own.to_blob() if speaks else None})
    return state


def without_rules(codebook: Codebook) -> Codebook:
    """What a study's coder is given. The study lays the rules over its verdicts."""
    return replace(codebook, codes=tuple(replace(code, always=(), never=()) for code in codebook))


def knowing(coder: Coder, codebook: Codebook, corpus: Corpus) -> Coder:
    """The coder with this codebook. If that is its own, it keeps the coding that it remembers.

    Its codes keep their roles until it relearns, or it would code a new wave unlike the last.
    """
    roles = {code.number: code.role for code in coder.codebook_}
    codes = (replace(code, role=roles.get(code.number, code.role)) for code in codebook)
    codebook = without_rules(replace(codebook, codes=tuple(codes)))
    return coder if coder.codebook_ == codebook else coder.extend(codebook, corpus)


def as_edited(coder: Coder, sheet: Sheet) -> Coder:
    """With the question's present codes and rules, for use outside the study."""
    return coder.extend(sheet.codebook, Rows(sheet.batches).corpus())


def rows_of(sheets: Sequence[Sheet]) -> Rows:
    """All the answers that one codebook serves, and its examples from elsewhere."""
    outside = [text for text, *_ in sheets[0].frame.examples.json()]
    return Rows([batch for sheet in sheets for batch in sheet.batches], outside)


def lesson(sheets: Sequence[Sheet]) -> tuple[Rows, list[Example | None]]:
    """`rows_of`, and all that has been said about them."""
    from openends.coding.examples import Example

    coded: dict[int, Example] = {}
    first, codebook = 0, sheets[0].codebook
    for sheet in sheets:
        coded |= _examples(sheet, np.arange(len(sheet.answers)), first)
        first += len(sheet.answers)
    outside = sheets[0].frame.examples.json()
    for position, (_, codes, *source) in enumerate(outside, first):
        heirs = [heir for code in codes if (heir := codebook.heir(code)) is not None]
        if len(heirs) == len(codes):
            later = [number for number in codebook.numbers if number in sheets[0].frame.born]
            unjudged = [number for number in later if number not in heirs]
            coded[position] = Example(list(dict.fromkeys(heirs)), *source, unjudged=unjudged)  # type: ignore[misc]
    rows = rows_of(sheets)
    return rows, rows.examples(coded)


def _examples(sheet: Sheet, ids: NDArray[np.intp], first: int = 0) -> dict[int, Example]:
    """The verdicts by position in `ids`, counted from `first`. A person's replaces a model's."""
    from openends.coding.examples import Example

    found, numbers = {}, np.array(sheet.codebook.numbers, int)
    for source in ("model", "person"):
        positions = np.flatnonzero(sheet.said(source).latest[ids] >= 0)
        layer = sheet.layer(source).take(ids[positions])
        codes, tones = layer.mentions["code"].tolist(), layer.mentions["tone"].tolist()
        spans = (slice(*ends) for ends in pairwise(layer.bounds.tolist()))
        offered = sheet.offered(ids[positions], source)
        for position, own, knew in zip(positions.tolist(), spans, offered, strict=True):
            toned = {c: t for c, t in zip(codes[own], tones[own], strict=True) if t != UNSAID}
            unjudged = [number for number in numbers[~knew].tolist() if number not in codes[own]]
            found[first + position] = Example(codes[own], source, toned, unjudged)
    return found


def numbered(proposals: Iterable[Code]) -> tuple[Code, ...]:
    return tuple(replace(code, number=number) for number, code in enumerate(proposals, 1))


class Models:
    """Keeps the coders and encoded answers that were used last."""

    def __init__(self, folder: Path | None, encoder: Any = None) -> None:
        self.cache = folder and folder / CACHE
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
        reliability = {int(number): float(f1) for number, f1 in coder.reliability_.items()}
        details = {"model": coder.model_name_, "kind": coder.kind_, "reliability": reliability}
        return {"coder": blob, **details}

    def is_warm(self, sheet: Sheet) -> bool:
        """Whether the question's answers have been read, so that the coder replies at once."""
        return any(sheet.batches[-1].answers in lists for _, lists, _ in list(self._corpora))

    def closeness(self, sheet: Sheet, text: str) -> NDArray[np.floating]:
        coder = self.coder(sheet.frame)
        return coder.search(text, self.corpus(coder, Rows(sheet.batches)))

    def to_check(self, sheet: Sheet, waves: Sequence[int], n: int) -> list[int]:
        """The ids of the answers in these waves that the coder most wants checked."""
        coder, rows = self.coder(sheet.frame), Rows([sheet.batches[wave] for wave in waves])
        ids, known = np.flatnonzero(np.isin(sheet.answers.waves, waves)), coder.codebook_.numbers
        coded = {i: [c for c in e.codes if c in known] for i, e in _examples(sheet, ids).items()}
        return ids[coder.to_check(self.corpus(coder, rows), n, rows.examples(coded))].tolist()


def _keep(held: dict[Any, Any], key: Any, value: Any) -> None:
    held.pop(key, None)
    held[key] = value
    if len(held) > KEPT:
        del held[next(iter(held))]
