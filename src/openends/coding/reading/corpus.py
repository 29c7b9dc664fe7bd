"""A list of answers, with each distinct one read once."""

from __future__ import annotations

import math
import threading
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import accumulate, takewhile
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from openends import progress
from openends.coding.arrays import Indices
from openends.coding.memory import Memory
from openends.coding.reading import parsing
from openends.coding.reading.block import Block
from openends.coding.reading.distinct import distinct
from openends.coding.reading.reader import Reader
from openends.text import non_answer

RESIDENT = 100_000  # Distinct answers. Past this, vectors are made a chunk at a time and let go.
CHUNK = 20_000
FIRST = 12_000  # Answers that the encoder reads however many there are. They hold the sample.
SAMPLE = 12_000  # Clauses that codes are discovered from.


class Column(NamedTuple):
    """Answers in the order given, with their index if they had one."""

    texts: list[str]
    rows: Indices
    labels: Any

    def to_series(self) -> Any:
        import pandas as pd

        return pd.Series(np.array(self.texts, object)[self.rows], self.labels, dtype=object)


class Corpus:
    """Answers that the coder reads once, however many of its methods they are passed to.

    `texts` holds the distinct answers: the `size` that say something, then the non-answers, whose
    `states` follow in order. Of answers that differ only in letter case or spacing, one speaks
    for all and has their count. These `voices` come first, in an order that depends on their words
    and count alone, so that any first few are a sample in which common answers are more likely.
    """

    def __init__(self, answers: Iterable[object], times: Iterable[int] | None = None) -> None:
        """With `times`, each answer stands for that many people."""
        if getattr(answers, "shape", ())[1:] == (1,):
            answers = getattr(answers, "iloc", answers)[:, 0]  # type: ignore[index]
        if isinstance(answers, str | bytes) or getattr(answers, "ndim", 1) != 1:
            raise ValueError("Pass the answers as a list or a column, with one text per row.")
        self.index = getattr(answers, "index", None) if hasattr(answers, "iloc") else None
        given = [answer if type(answer) is str else as_text(answer) for answer in answers]
        counts = Counter(given if times is None else ())
        for text, count in () if times is None else zip(given, times, strict=True):
            counts[text] += count
        states = {text: state for text in counts if (state := non_answer(text))}
        said = sorted(text for text in counts if text not in states)
        marks, speakers, same = distinct(said)
        totals = np.bincount(same, [counts[text] for text in said]).astype(int)
        order = np.argsort(marks / totals, kind="stable")
        others = np.setdiff1d(np.arange(len(said)), speakers, assume_unique=True)
        self.size, self.voices = len(said), len(speakers)
        self.texts = [*(said[i] for i in np.append(speakers[order], others).tolist()), *states]
        self.states = list(states.values())
        self.counts = np.append(totals[order], np.zeros_like(others))
        self.times = np.fromiter(map(counts.__getitem__, self.texts), int, len(self.texts))
        """How many people wrote each text, letter for letter."""
        self.speakers = np.arange(len(self.texts))
        """The position of the voice that speaks for each text."""
        self.speakers[self.voices : self.size] = np.argsort(order)[same[others]]
        place = {text: position for position, text in enumerate(self.texts)}
        self.rows: Indices = np.array([place[text] for text in given], int)
        self.population = self.voices
        """The voices of all the answers, where these are only the first of them."""
        self.memory = Memory()
        self._ready: dict[Hashable, Block] = {}
        self._reading = threading.RLock()

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def resident(self) -> bool:
        return self.voices <= RESIDENT

    @property
    def column(self) -> Column:
        return Column(self.texts, self.rows, self.index)

    @property
    def first_rows(self) -> Indices:
        """For each of `texts`, the first row that has it."""
        return np.unique(self.rows, return_index=True)[1]

    def rewritten(self, texts: list[str]) -> Corpus:
        """The same rows, with each of these in place of one of `texts`."""
        other = Corpus(texts, self.times.tolist())
        other.rows = other.rows[self.rows]
        other.population += self.population - self.voices
        return other

    def places_in(self, other: Corpus) -> Indices:
        """Where each of `texts` is in a corpus with the same rows."""
        places = np.empty(len(self.texts), int)
        places[self.rows] = other.rows
        return places

    def block(self, reader: Reader, positions: npt.ArrayLike) -> Block:
        """The distinct answers at these positions."""
        chosen = np.asarray(positions, int)
        if self.voices > FIRST > chosen.max(initial=0) and not reader.word_table:
            return self._first(reader).take(chosen)
        return self._whole(reader).take(chosen) if self.resident else self._read(reader, chosen)

    def blocks(self, reader: Reader) -> Iterator[tuple[int, Block]]:
        """Every distinct answer that says something, in order, with each block's first position."""
        if self.resident:
            yield from [(0, self._whole(reader))] if self.size else []
            return
        for start in range(0, self.size, CHUNK):
            progress.report("Coding the answers", start, self.size)
            with progress.listen(lambda *_: None):
                yield start, self.block(reader, np.arange(start, min(start + CHUNK, self.size)))

    def sample(self, reader: Reader, among: Indices | None = None) -> Block:
        """As many of the first answers, or of those at `among`, as fill a sample."""
        if among is None:
            return self._keep("sample", reader, lambda: self.sample(reader, np.arange(self.voices)))
        sizes: Iterable[int] = (
            np.diff(self._whole(reader).bounds)[among].tolist()
            if self.voices <= FIRST
            else (len(parsing.said(self.texts[position])) for position in among)
        )
        enough = sum(1 for _ in takewhile(lambda total: total < SAMPLE, accumulate(sizes)))
        return self.block(reader, among[: enough + 1])

    def _whole(self, reader: Reader) -> Block:
        return self._keep("whole", reader, lambda: self._read(reader, np.arange(self.size)))

    def _first(self, reader: Reader) -> Block:
        """A fit reads these alone, since a word table may read the rest."""
        first = self._keep("first", reader, lambda: self._read(reader, np.arange(FIRST)))
        self._ready = {reader.model: first}
        return first

    def _read(self, reader: Reader, positions: Indices) -> Block:
        texts = [self.texts[position] for position in positions]
        return reader.read(texts, self.counts[positions], self._ready.get(reader.model))

    def _keep(self, name: str, reader: Reader, read: Callable[[], Block]) -> Block:
        with self._reading:
            return self.memory.keep(name, reader.key, read)


Answers = Iterable[object] | Corpus


def corpus_of(answers: Answers) -> Corpus:
    return answers if isinstance(answers, Corpus) else Corpus(answers)


def as_text(answer: object) -> str:
    """Missing values of Python, NumPy and pandas are blank. Numbers are read as typed."""
    absent = answer is None or type(answer).__name__ in ("NAType", "NaTType")
    if absent or (isinstance(answer, float | np.floating) and math.isnan(answer)):
        return ""
    if isinstance(answer, bytes):
        raise ValueError("An answer is bytes, not text. Decode the answers first.")
    return str(answer)
