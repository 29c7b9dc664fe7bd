"""What a hand-over holds, whatever its format: described columns, and the codebook."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from openends.coding.codebook import Codebook
from openends.survey.columns import closed_columns, is_open, is_personal
from openends.survey.exports import Export
from openends.survey.headers import unique
from openends.survey.masking import mask, mask_column
from openends.survey.tables.lines import themes

if TYPE_CHECKING:
    from openends.survey.study import Study
    from openends.survey.study.responses import Responses

Layout = Literal["labels", "binary", "mentions", "long"]
LAYOUTS = ("labels", "binary", "mentions", "long")
EXACT_NUMBER = r"0|-?[1-9]\d{0,14}|-?(?:0|[1-9]\d{0,5})\.\d{1,9}|"
"""Cells that lose nothing as numbers, unlike 007 or a number of 16 digits."""


@dataclass(frozen=True)
class Column:
    name: str
    values: pd.Series
    label: str = ""
    variable: str = ""
    """A short name, for formats that need one."""
    meanings: dict[int, str] = field(default_factory=dict)
    member_of: tuple[str, str, str] | None = None
    """The multiple-response set that it is in: layout, short name and question."""
    verbatim: bool = False
    """An answer or an ID, which stays text even if it looks like a number."""

    def typed(self) -> Column:
        """The column as numbers, if all of its cells are, for formats that tell the two apart."""
        cells = self.values
        if self.verbatim or cells.dtype != "str" or not (cells != "").any():
            return self
        if not all(part.str.fullmatch(EXACT_NUMBER).all() for part in (cells[:50], cells)):
            return self
        return replace(self, values=cells.where(cells != "").astype(float))

    def pieces(self, most: int, encoding: str) -> list[Column]:
        """Text of over `most` bytes goes on in further columns, so that none is cut off."""
        cells = self.values
        if cells.dtype != "str":
            return [self]
        heads, tails = {}, {}
        for row, text in cells[cells.str.len() > most // 4].items():
            if (head := text.encode(encoding)[:most].decode(encoding, "ignore")) != text:
                heads[row] = head.rstrip(" ") or head  # SPSS drops the spaces that end a text.
                tails[row] = text[len(heads[row]) :]
        if not heads:
            return [self]
        first = pd.Series(heads, dtype=str).reindex(cells.index).fillna(cells)
        more = pd.Series(tails, dtype=str).reindex(cells.index, fill_value="")
        name = self.name.removesuffix(" (continued)") + " (continued)"
        rest = Column(name, more, name, verbatim=True)
        return [replace(self, values=first), *rest.pieces(most, encoding)]


@dataclass(frozen=True)
class Contents:
    """A study as it is to be handed over."""

    study: Study
    questions: Sequence[Responses]
    text: bool
    masked: bool

    def columns(self, layout: Layout) -> list[Column]:
        """The table in one layout. Its names are unique."""
        if layout not in LAYOUTS:
            raise ValueError(f"There is no layout {layout!r}. Choose from: {', '.join(LAYOUTS)}.")
        columns = self._long() if layout == "long" else list(self._wide(layout))
        names = unique(column.name for column in columns)
        return [replace(column, name=name) for column, name in zip(columns, names, strict=True)]

    def frame(self, layout: Layout) -> pd.DataFrame:
        columns = self.columns(layout)
        return pd.DataFrame({column.name: column.values for column in columns}, copy=False)

    def codebook(self, responses: Responses) -> Codebook:
        """Examples are respondents' words too."""
        codes = (
            replace(code, keywords=(), quote="", examples=())
            if not self.text
            else replace(code, quote=mask(code.quote), examples=tuple(map(mask, code.examples)))
            if self.masked
            else code
            for code in responses.codebook
        )
        return replace(responses.codebook, codes=tuple(codes))

    def personal_columns(self) -> list[str]:
        table = self._export.table
        return [
            name for name in table if is_personal(self._export, name) and (table[name] != "").any()
        ]

    def short_name(self, responses: Responses) -> str:
        """A question's own name, or Q and its position where that name is a whole sentence."""
        name, names = responses.question.name, [question.name for question in self.study.questions]
        return name if len(name) <= 24 else f"Q{names.index(name) + 1}"

    @cached_property
    def _export(self) -> Export:
        return Export(self.study.table(), self.study.column_texts)

    @cached_property
    def _answers(self) -> set[str]:
        return {column for question in self.study.questions for column in question.columns}

    @cached_property
    def _id_names(self) -> set[str]:
        return {wave.id for wave in self.study.waves if wave.id}

    @cached_property
    def _keys(self) -> list[Column]:
        """Who a row is. An ID that is an e-mail address or a name gives way to the row's number."""
        first = self.questions[0]
        ids = first.ids
        if (self.masked or not self.text) and any(
            is_personal(self._export, n) for n in self._id_names
        ):
            ids = pd.Series(np.arange(1, len(ids) + 1)).astype(str)
        keys = [Column("id", ids, "Respondent", verbatim=True)]
        if len(first.waves) > 1:
            waves = pd.Series(first.waves, dtype=str).take(first.wave).reset_index(drop=True)
            keys.append(Column("wave", waves, "Wave", verbatim=True))
        return keys + [Column("weight", pd.Series(first.weights), "Weight")] * first.weighted

    def _originals(self) -> dict[str, pd.Series]:
        """The export's columns that may leave: all, or only those that are safe."""
        export, table = self._export, self._export.table
        if self.text and not self.masked:
            return dict(table.items())
        closed = [name for name in closed_columns(export) if name not in self._answers]
        if not self.text:
            return {name: table[name] for name in closed if not _may_be_typed(export, name)}
        exempt = {*self._id_names, *(wave.weight for wave in self.study.waves)}
        return {
            name: cells if name in exempt else mask_column(cells)
            for name, cells in table.items()
            if name in self._answers or not is_personal(export, name)
        }

    def _wide(self, layout: Layout) -> Iterator[Column]:
        """Each question's codes follow its last box. Without the answers, they come at the end."""
        originals, waves = self._originals(), self.study.waves
        for key in self._keys:
            sources = {getattr(wave, key.name, None) for wave in waves}
            if len(sources) == 1 and (source := sources.pop()) in originals:
                originals[source] = key.values
            else:
                yield key
        waiting = list(self.questions)
        for name, cells in originals.items():
            is_verbatim = name in self._answers or name in self._id_names
            yield Column(name, cells, self._export.questions[name], verbatim=is_verbatim)
            for responses in [one for one in waiting if one.question.columns[-1] == name]:
                waiting.remove(responses)
                yield from self._codes(responses, layout)
        for responses in waiting:
            yield from self._codes(responses, layout)

    def _codes(self, responses: Responses, layout: Layout) -> Iterator[Column]:
        short, text = self.short_name(responses), responses.question.text
        labels = {code.number: code.label for code in responses.codebook}
        yield Column(f"{short}_status", _statuses(responses), f"Status: {text}")
        if layout == "labels":
            numbers = responses.joined({number: str(number) for number in labels})
            yield Column(f"{short}_codes", numbers, f"Codes: {text}", verbatim=True)
            yield Column(f"{short}_labels", responses.joined(labels, "; "), f"Labels: {text}")
        elif layout == "binary":
            yield from _binary(responses, short)
        else:
            mentions = _ranked(responses.mentions())
            for rank in range(1, max(2, mentions["mention"].to_numpy().max(initial=0)) + 1):
                codes = mentions[mentions["mention"] == rank].set_index("row")["code"]
                codes = codes.astype("Int32").reindex(range(len(responses)))
                label, group = f"Mention {rank}: {text}", (layout, short, text)
                yield Column(f"{short}_m{rank}", codes, label, meanings=labels, member_of=group)

    def _long(self) -> list[Column]:
        """A line for each mention, and one for each answer without any, to give the base."""
        parts = []
        for responses in self.questions:
            mentions = _ranked(responses.mentions(clauses=self.text and not self.masked))
            bare = np.flatnonzero(responses.answering & ~responses.codes.any(axis=1))
            kinds = {"mention": "Int16", "code": "Int32", "tone": "Int8", "confirmed": "Int8"}
            part = pd.concat([mentions.astype(kinds), pd.DataFrame({"row": bare})])
            part = part.sort_values("row", kind="stable", ignore_index=True)
            rows, codebook = part.pop("row").to_numpy(), responses.codebook
            part["confirmed"] = responses.confirmed[rows].astype("int8")
            part["confidence"] = part["confidence"].astype(float).round(3)
            for place, name in enumerate(("label", "net"), 2):
                names = pd.Series([getattr(code, name) for code in codebook], codebook.numbers, str)
                part.insert(place, name, names.reindex(part["code"]).array)
            front = {key.name: key.values for key in self._keys} | {"status": _statuses(responses)}
            left = pd.DataFrame(front, copy=False).take(rows).reset_index(drop=True)
            left.insert(len(self._keys), "question", responses.question.name)
            parts.append(pd.concat([left, part], axis="columns"))
        return [
            Column(name, cells.fillna("") if cells.dtype == "str" else cells, verbatim=True)
            for name, cells in pd.concat(parts, ignore_index=True).items()
        ]


def _statuses(responses: Responses) -> pd.Series:
    statuses = responses.statuses
    return pd.Series(statuses.categories.array.take(statuses.codes))


def _ranked(mentions: pd.DataFrame) -> pd.DataFrame:
    rows = mentions["row"].to_numpy()
    mentions.insert(1, "mention", np.arange(1, len(rows) + 1) - np.searchsorted(rows, rows))
    return mentions


def _binary(responses: Responses, short: str) -> Iterator[Column]:
    """0 or 1 for each code and net. Missing for who did not answer, or was not coded for it."""
    lines, members, measured = themes(responses)
    nets = 0
    for line, ticks, waves in zip(lines, members.T, measured.T, strict=True):
        missing = ~(responses.answering & waves[responses.wave])
        values = pd.Series(pd.arrays.IntegerArray(ticks.astype(np.int8), missing))
        nets += line.kind == "net"
        variable = f"{short}_{line.key}" if line.kind == "code" else f"{short}_net{nets}"
        label = line.label if line.kind == "code" else f"NET {line.label}"
        group = ("binary", short, responses.question.text) if line.kind == "code" else None
        meanings = {0: "Not mentioned", 1: "Mentioned"}
        yield Column(f"{variable}: {label}", values, label, variable, meanings, group)


def _may_be_typed(export: Export, name: str) -> bool:
    """A choice that only one or two made may be what they wrote beside "Other"."""
    counts = export.table[name].value_counts()
    rare = counts.index[counts < 3]
    return bool(rare.str.contains(r"[^\d\s.,-]|\d{5}").any()) or is_open(export, [name])
