"""One question's coding by respondent, as the plain arrays that tables and exports start from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from openends.coding.codebook import Codebook
from openends.coding.mentions import SOURCES
from openends.formats.gathering import TEXT
from openends.survey.intake.questions import BOX_SEPARATOR
from openends.survey.store import respondents
from openends.survey.store.assignments import Assignments
from openends.survey.store.records import BLANK, STATUSES, Counts
from openends.survey.store.sheet import Sheet


def nets_of(codebook: Codebook, codes: NDArray[np.bool_]) -> dict[str, NDArray[np.bool_]]:
    """From codes by respondents, who is in each net."""
    nets = np.array([code.net for code in codebook], object)
    return {net: codes[nets == net].any(axis=0) for net in codebook.nets}


class Responses:
    """Every array has an entry for each row of each wave, in input order. Boxes are united."""

    def __init__(self, sheet: Sheet, layer: Assignments | None = None) -> None:
        """Of the coding that counts, or of another layer, in which nothing is confirmed."""
        self._sheet, self._state = sheet, sheet.state
        self._layer = sheet.coding if layer is None else layer
        self._decided = np.append(sheet.confirmed & (layer is None), False)
        self._boxes = sheet.speaking(self._layer)
        self._status = self._layer.row_status(self._boxes)
        self.question = sheet.info
        self.codebook, self.stand_ins = sheet.codebook, sheet.stand_ins
        self.waves = tuple(wave.name for wave in self._state.waves)
        self.weighted = any(wave.weight for wave in self._state.waves)

    def __len__(self) -> int:
        return len(self._status)

    @cached_property
    def ids(self) -> pd.Series:
        return respondents.ids(self._state)

    @cached_property
    def wave(self) -> NDArray[np.intp]:
        """Positions in `waves`."""
        return respondents.waves(self._state)

    @cached_property
    def weights(self) -> NDArray[np.float64]:
        """Ones, unless the study is `weighted`."""
        return respondents.weights(self._state)

    @cached_property
    def status(self) -> NDArray[np.str_]:
        return np.array(STATUSES).take(self._status)

    @property
    def answering(self) -> NDArray[np.bool_]:
        """Who left at least one box not blank."""
        return self._status != BLANK

    @cached_property
    def codes(self) -> NDArray[np.bool_]:
        """Respondents by codes, in codebook order. With a long list of names it is large."""
        return self.codes_of(slice(None))

    def codes_of(self, some: slice) -> NDArray[np.bool_]:
        (first, last, _), (rows, places) = some.indices(len(self)), self._given
        own = slice(*np.searchsorted(rows, [first, last]))
        codes = np.zeros((len(self.codebook), last - first), bool)
        codes[places[own], rows[own] - first] = True
        return codes.T

    def having(self, numbers: Sequence[int]) -> NDArray[np.bool_]:
        """Who has any of these codes."""
        (rows, places), found = self._given, np.zeros(len(self), bool)
        found[rows[np.isin(self.codebook.numbers, numbers)[places]]] = True
        return found

    def sizes(self, weights: NDArray | None = None) -> NDArray:
        """For each code, its respondents or the sum of their weights."""
        rows, places = self._given
        return np.bincount(places, None if weights is None else weights[rows], len(self.codebook))

    @cached_property
    def nets(self) -> dict[str, NDArray[np.bool_]]:
        nets = self.codebook.nets
        return {net: self.having([c.number for c in self.codebook if c.net == net]) for net in nets}

    def find_wave(self, name: str) -> int:
        return self._state.find_wave(name)

    def in_wave(self, name: str | None) -> NDArray[np.bool_]:
        """The rows of one wave, or of all."""
        return np.ones(len(self), bool) if name is None else self.wave == self.find_wave(name)

    def percents(self, wave: str | None = None) -> list[float | None]:
        """Each code's weighted percentage of those who answered in the waves `measured` for it."""
        weights = self.weights * (self.answering & self.in_wave(wave))
        bases = np.bincount(self.wave, weights, len(self.waves)) @ self.measured
        by_wave = [self.sizes(weights * (self.wave == n)) for n in range(len(self.waves))]
        sums = (self.measured * by_wave).sum(axis=0)
        return [100 * float(a / b) if b else None for a, b in zip(sums, bases, strict=True)]

    @cached_property
    def confirmed(self) -> NDArray[np.bool_]:
        """Whose answers a person has all decided."""
        boxes = self._sheet.answers.boxes
        decided = self._decided[boxes]
        return decided.any(axis=0) & (decided | (boxes < 0)).all(axis=0)

    @cached_property
    def measured(self) -> NDArray[np.bool_]:
        """Waves by codes. False where a code is newer than a closed wave: that 0 is no finding."""
        found = map(self._sheet.measured, range(len(self.waves)))
        return np.array([np.isin(self.codebook.numbers, numbers) for numbers in found])

    @cached_property
    def texts(self) -> pd.Series:
        """The answers as they were typed, with `BOX_SEPARATOR` between filled boxes."""
        parts = []
        for wave, batch in zip(self._state.waves, self._sheet.batches, strict=True):
            joined, *others = respondents.cells(wave, batch.columns or [""]).columns
            for box in others:
                both = pc.binary_join_element_wise(joined, box, pa.scalar(BOX_SEPARATOR, TEXT))
                joined = pc.if_else(_empty(box), joined, pc.if_else(_empty(joined), box, both))
            parts += joined.chunks
        return pa.chunked_array(parts, TEXT).to_pandas()

    @cached_property
    def statuses(self) -> pd.Categorical:
        """`status`, in a form that is cheap to write."""
        return pd.Categorical.from_codes(self._status, STATUSES)

    @cached_property
    def _given(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Each row, in order, with the place of each of its codes."""
        rows, positions = self._positions
        numbers = pa.array(self.codebook.numbers, pa.int64())
        return rows, pc.index_in(self._layer.mentions["code"], numbers).to_numpy()[positions]

    @cached_property
    def _mentions(self) -> tuple[NDArray[np.intp], NDArray]:
        rows, positions = self._positions
        return rows, self._layer.mentions.take(positions)

    @cached_property
    def _positions(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        return self._layer.row_mentions(self._boxes)

    def mentions(self) -> pd.DataFrame:
        """A line for each respondent (`row`) and code, in order of mention."""
        rows, mentions = self._mentions
        names = "code", "confidence", "tone", "answer", "start", "end"
        details = {name: mentions[name] for name in names}
        source = pd.Categorical.from_codes(mentions["source"], SOURCES)
        confirmed = self._decided[mentions["answer"]]
        return pd.DataFrame({"row": rows, **details, "confirmed": confirmed, "source": source})

    def joined(self, names: Mapping[int, str], separator: str = ";") -> pd.Series:
        """Each respondent's codes in one cell, by their `names`, in order of mention.

        A code without a name is left out.
        """
        rows, mentions = self._mentions
        if not (named := np.isin(mentions["code"], list(names))).all():
            rows, mentions = rows[named], mentions.compress(named)
        positions = pc.index_in(mentions["code"], pa.array(list(names), pa.int64()))
        bounds = np.searchsorted(rows, np.arange(len(self) + 1))
        words = pa.array(list(names.values()), TEXT).take(positions)
        lists = pa.LargeListArray.from_arrays(bounds, words)
        return pc.binary_join(lists, pa.scalar(separator, TEXT)).to_pandas()


def _empty(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.equal(pc.utf8_trim_whitespace(cells), "")


def counts(sheet: Sheet, wave: str | None = None) -> Counts:
    responses, listed = Responses(sheet), sheet.coding.status != BLANK
    rows = responses.in_wave(wave)
    if wave is not None:
        listed &= sheet.answers.waves == responses.find_wave(wave)
    statuses = np.bincount(responses.statuses.codes[rows], minlength=len(STATUSES)).tolist()
    return Counts(
        respondents=sum(statuses),
        answering=sum(statuses) - statuses[BLANK],
        codes=dict(zip(sheet.codebook.numbers, map(int, responses.sizes(rows)), strict=True)),
        nets={net: _count(own & rows) for net, own in responses.nets.items()},
        statuses=dict(zip(STATUSES, statuses, strict=True)),
        distinct=_count(listed),
        confirmed=_count(listed & sheet.confirmed),
    )


def _count(flags: NDArray[np.bool_]) -> int:
    return int(np.count_nonzero(flags))
