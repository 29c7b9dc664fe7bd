"""One question of a study at one revision: its distinct answers, and every source's verdicts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from openends.coding.codebook import Code, label_key
from openends.coding.memory import Memory
from openends.coding.mentions import SOURCES, columns_of
from openends.survey.store import rulings, verdicts
from openends.survey.store.answers import Answers
from openends.survey.store.assignments import SILENT, Assignments
from openends.survey.store.blobs import Blob
from openends.survey.store.precedence import Rulings, settle
from openends.survey.store.records import STATUSES, Answer, Mention, QuestionInfo
from openends.survey.store.standins import StandIns
from openends.survey.store.state import State
from openends.survey.store.verdicts import DRAW, GUESS, Log, Said, Verdicts


class Voice(NamedTuple):
    """Some of one author's verdicts, as `Sheet.records` takes them."""

    ids: NDArray[np.intp]
    layer: Assignments
    source: str
    author: str
    generations: NDArray[np.int32]


class Sheet:
    """Its layers have the present codes, whatever has been merged or deleted since a verdict."""

    def __init__(self, state: State, question: int, log: Log, memo: Memory) -> None:
        self.state, self.index, self.memo, self._log = state, question, memo, log
        self.question, self.frame = state.questions[question], state.frame(question)
        self.batches, self.codebook = self.question.batches, self.frame.codebook
        self.stand_ins = StandIns.of(self.codebook)
        self._said: dict[tuple[str, str | None], Said] = {}

    @cached_property
    def info(self) -> QuestionInfo:
        state, question, frame = self.state, self.question, self.frame
        shares = [state.questions[i].name for i in state.sharing(self.index) if i != self.index]
        columns = max((batch.columns for batch in self.batches), key=len)
        given = state.options.items()
        own = {k: v.get(question.name) if isinstance(v, dict) else v for k, v in given}
        options = {k: v for k, v in own.items() if k not in ("codebook", "share") and v is not None}
        details = frame.model, options, frame.source, dict(frame.reliability), frame.kind
        return QuestionInfo(
            question.name, question.text, columns, (*shares,), *details, question.closed
        )

    @property
    def asked(self) -> list[bool]:
        """Whether each wave has the question."""
        return [bool(batch.columns) for batch in self.batches]

    @property
    def proposals(self) -> list[Code]:
        """The proposed codes whose label no code has."""
        taken = set(map(label_key, self.codebook.labels))
        return [code for code in self.frame.proposals if label_key(code.label) not in taken]

    @cached_property
    def answers(self) -> Answers:
        parts = [b.answers for b in self.batches], [b.boxes for b in self.batches]
        return self.memo.keep(("answers", self.index), parts, lambda: Answers.join(*parts))

    @cached_property
    def coder(self) -> Assignments:
        return self._stored("coder", [batch.coding for batch in self.batches])

    @cached_property
    def held_out(self) -> Assignments:
        return self._stored("blind", [batch.blind for batch in self.batches])

    @cached_property
    def rule_blobs(self) -> list[Blob | None]:
        key = [batch.answers for batch in self.batches], rulings.checksum(self.codebook)
        return self.memo.keep(
            ("ruled", self.index),
            key,
            lambda: [rulings.find(b, self.codebook) for b in self.batches],
        )

    @cached_property
    def rulings(self) -> Rulings:
        return rulings.parted(self._read("rules", self.rule_blobs))

    def said(self, source: str, author: str | None = None) -> Said:
        """The verdicts of a logged source, or of one of its authors, with their codes of then."""
        if (source, author) not in self._said:
            entries = [e for e in self._entries(source) if author in (None, e.author or "")]
            self._said[source, author] = verdicts.fold(self.batches, entries)
        return self._said[source, author]

    def layer(self, source: str, author: str | None = None) -> Assignments:
        return self._current(
            self.said(source, author).layer, "coder" if source == GUESS else source
        )

    def authors(self, source: str) -> NDArray[np.object_]:
        """For each answer, the name of the person or model whose verdict stands, or None."""
        return self.said(source).authors

    @cached_property
    def decisions(self) -> Assignments:
        return self.layer("person")

    def offered(self, ids: NDArray, source: str = "person") -> NDArray[np.bool_]:
        """Answers by codes: whether the code, and all merged into it, were there at the verdict."""
        born = dict.fromkeys(self.codebook.numbers, 0)
        for number, generation in self.frame.born.items():
            for heir in self.frame.successors(number):
                born[heir] = max(born[heir], generation)
        return self.said(source).generations[ids, None] >= np.array(list(born.values()), int)

    @cached_property
    def guesses(self) -> Assignments:
        return self.layer(GUESS)

    @cached_property
    def confirmed(self) -> NDArray[np.bool_]:
        return self.said("person").latest >= 0

    @cached_property
    def machine(self) -> Assignments:
        """The coding without people's decisions."""
        model, said, offers = self.layer("model"), self.said("model"), self.coder.mentions
        if said.entries:  # The coder speaks for the codes that are newer than a model's verdict.
            born = np.array([self.frame.born.get(code.number, 0) for code in self.codebook])
            newer = born[columns_of(offers, self.codebook)] > said.generations[offers["answer"]]
            offers = offers.compress(newer & (said.latest[offers["answer"]] >= 0))
            model = model.plus(offers, list(self.stand_ins.codes.values()))
        return settle(self.stand_ins, self.coder, model=model, rule=self.rulings)

    @cached_property
    def blind(self) -> Assignments:
        """What the coder and the rules would say of each answer if nobody had taught them it."""
        return settle(self.stand_ins, self.coder.overlaid(self.held_out), rule=self.rulings)

    @cached_property
    def coding(self) -> Assignments:
        """The coding that counts."""
        return settle(self.stand_ins, self.machine, person=self.decisions)

    @cached_property
    def sources(self) -> NDArray[np.intp]:
        """For each answer, the position in `SOURCES` of the highest that speaks of it."""
        found = np.zeros(len(self.answers), np.intp)
        ruled = np.concatenate([mentions["answer"] for mentions in self.rulings])
        spoken = {"model": self.said("model").latest >= 0, "rule": ruled, "person": self.confirmed}
        for rank, source in enumerate(SOURCES[1:], 1):
            found[spoken[source]] = rank
        return found

    @cached_property
    def draws(self) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        """The respondents who were drawn for a check, in order, and the chance that each had."""
        draws = verdicts.joined(self._log.draws, DRAW)
        rows = verdicts.position(self.batches, self._rows, draws["batch"], draws["row"])
        latest = dict(zip(rows.tolist(), draws["chance"].tolist(), strict=True))
        drawn = {row: chance for row, chance in latest.items() if row >= 0 and chance}
        return np.array(list(drawn), np.intp), np.array(list(drawn.values()), float)

    def drawn(self, rows: NDArray, chances: NDArray | float) -> tuple[NDArray, ...]:
        """The `draws` of a change."""
        draws = np.zeros(len(rows), DRAW)
        draws["batch"], draws["row"] = verdicts.locate(self.batches, self._rows, np.asarray(rows))
        draws["chance"] = chances
        return (draws,) if len(draws) else ()

    def records(
        self,
        ids: NDArray,
        layer: Assignments,
        source: str = "person",
        author: str | None = None,
        generation: ArrayLike | None = None,
    ) -> tuple[Verdicts, ...]:
        """The `verdicts` of a change, which say that the answers `ids` are as the layer's rows."""
        if not len(ids):
            return ()
        generation = self.frame.generation if generation is None else generation
        layer = self.stand_ins.given(layer, "person")
        records = verdicts.encode(self.batches, np.asarray(ids), layer, generation)
        return (Verdicts(source, author, records),)

    def voices(self, source: str) -> Iterator[Voice]:
        """Every author's verdicts, overruled too. Logged again in this order, the same stand."""
        names = dict.fromkeys(entry.author or "" for entry in self._entries(source))
        for stands in (False, True):
            for name in names:
                layer = self.layer(source, name)
                own = (layer.status != SILENT) & ((self.authors(source) == name) == stands)
                if len(ids := np.flatnonzero(own)):
                    generations = self.said(source, name).generations[ids]
                    yield Voice(ids, layer.take(ids), source, name, generations)

    def withdrawal(
        self, source: str, author: str | None = None, among: NDArray | None = None
    ) -> tuple[Verdicts, ...]:
        """The `verdicts` that withdraw a source's or an author's, perhaps only `among` some."""
        found: tuple[Verdicts, ...] = ()
        for ids, _, _, name, _ in self.voices(source):
            if author in (None, name):
                ids = ids if among is None else ids[np.isin(ids, among)]
                found += self.records(ids, Assignments.silent(len(ids)), source, name)
        return found

    def measured(self, wave: int) -> list[int]:
        """The codes that the machine has looked for in this wave."""
        heirs = map(self.codebook.heir, (*self.batches[wave].known, *self.stand_ins.codes.values()))
        return list({number: None for number in heirs if number is not None})

    def checked(self, ids: int | Iterable[int]) -> NDArray[np.intp]:
        """The ids as an array, if they are answers'."""
        listed = isinstance(ids, np.ndarray) or not isinstance(ids, Iterable)
        given = np.atleast_1d(ids if listed else list(ids))  # type: ignore[arg-type]
        if given.size and given.dtype.kind not in "iu":
            raise ValueError("An answer's id is a whole number. Take it from the list of answers.")
        for unknown in given[(given < 0) | (given >= len(self.answers))]:
            raise ValueError(
                f"There is no answer {unknown}. Take its number from the list of answers."
            )
        return given.astype(np.intp)

    def describe(self, id: int, count: int | None = None, sampled: bool = False) -> Answer:
        answers, coding, source = self.answers, self.coding, SOURCES[self.sources[id]]
        said, mentions = self.said(source), coding.mentions_of(id).tolist()
        return Answer(
            id=int(id),
            text=answers.texts[id].as_py(),
            wave=self.state.waves[answers.waves[id]].name,
            count=int(answers.counts[id] if count is None else count),
            status=STATUSES[coding.status[id]],
            mentions=tuple(Mention(*row[1:-1], SOURCES[row[-1]]) for row in mentions),  # type: ignore[call-arg]
            confirmed=bool(self.confirmed[id]),
            near_copy=bool(answers.copies[id] >= 0),
            source=source,
            by=(said.entries[said.latest[id]].author or "") if said.entries else "",
            sampled=sampled,
        )

    def speaking(self, layer: Assignments) -> NDArray[np.intp]:
        return self.stand_ins.speaking(layer, self.answers.boxes)

    @property
    def _rows(self) -> list[int]:
        return [wave.rows for wave in self.state.waves]

    def _entries(self, source: str) -> list[Verdicts]:
        return [entry for entry in self._log.verdicts if entry.source == source]

    def _current(self, layer: Assignments, source: str = "coder") -> Assignments:
        return self.stand_ins.given(layer.through(self.codebook), source)

    def _read(self, name: str, blobs: list[Blob | None]) -> Assignments:
        def read() -> Assignments:
            parts = [
                Assignments.from_blob(blob) if blob else Assignments.silent(batch.size)
                for blob, batch in zip(blobs, self.batches, strict=True)
            ]
            return Assignments.concatenate(parts)

        sized = blobs, [batch.size for batch in self.batches]
        return self.memo.keep((name, self.index), sized, read)

    def _stored(self, name: str, blobs: list[Blob | None]) -> Assignments:
        stored = self._read(name, blobs)
        key = stored, self.codebook.retired, self.stand_ins
        return self.memo.keep((name, self.index, "now"), key, lambda: self._current(stored))
