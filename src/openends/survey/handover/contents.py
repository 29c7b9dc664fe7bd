"""What a hand-over holds, whatever its format: the columns that may leave, and the codebook."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from openends.coding.codebook import Codebook
from openends.survey.handover import layouts
from openends.survey.handover.column import Column
from openends.survey.handover.layouts import LAYOUTS, Layout
from openends.survey.intake.columns import closed_columns, is_open, is_personal
from openends.survey.intake.exports import Export
from openends.survey.intake.headers import unique
from openends.text.masking import mask, mask_column

if TYPE_CHECKING:
    from openends.survey.store.responses import Responses
    from openends.survey.study import Study


@dataclass(frozen=True)
class Contents:
    """A study as it is to be handed over."""

    study: Study
    questions: Sequence[Responses]
    text: bool
    masked: bool

    def columns(self, layout: Layout, *more: Layout) -> list[Column]:
        """The table in one layout, or in several wide ones. Its names are unique."""
        if layout not in LAYOUTS:
            raise ValueError(f"There is no layout {layout!r}. Choose from: {', '.join(LAYOUTS)}.")
        columns = self._long() if layout == "long" else list(self._wide([layout, *more]))
        names = unique(column.name for column in columns)
        return [replace(column, name=name) for column, name in zip(columns, names, strict=True)]

    def frame(self, layout: Layout) -> pd.DataFrame:
        columns = self.columns(layout)
        return pd.DataFrame({column.name: column.values for column in columns}, copy=False)

    def codebook(self, responses: Responses) -> Codebook:
        """Examples are respondents' words too."""
        codes = list(responses.codebook)
        if not self.text:
            codes = [replace(code, keywords=(), quote="", examples=()) for code in codes]
        elif self.masked:
            codes = [
                replace(code, quote=mask(code.quote), examples=tuple(map(mask, code.examples)))
                for code in codes
            ]
        return replace(responses.codebook, codes=tuple(codes))

    def personal_columns(self) -> list[str]:
        table = self._export.table
        return [
            name for name in table if is_personal(self._export, name) and (table[name] != "").any()
        ]

    def short_name(self, responses: Responses) -> str:
        """A question's own name, or Q and its position where that name is a whole sentence."""
        name, names = responses.question.name, [question.name for question in self.study.questions]
        return name if re.fullmatch(r"[\w .-]{1,24}", name) else f"Q{names.index(name) + 1}"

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

    def _wide(self, wanted: Sequence[Layout]) -> Iterator[Column]:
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
                yield from layouts.wide(responses, self.short_name(responses), wanted)
        for responses in waiting:
            yield from layouts.wide(responses, self.short_name(responses), wanted)

    def _long(self) -> list[Column]:
        clauses = self.text and not self.masked
        parts = [layouts.long(responses, self._keys, clauses) for responses in self.questions]
        lines = pd.concat(parts, ignore_index=True)
        return [Column(name, cells, verbatim=True) for name, cells in lines.items()]


def _may_be_typed(export: Export, name: str) -> bool:
    """A choice that only one or two made may be what they wrote beside "Other"."""
    counts = export.table[name].value_counts()
    rare = counts.index[counts < 3]
    return bool(rare.str.contains(r"[^\d\s.,-]|\d{5}").any()) or is_open(export, [name])
