"""What a hand-over holds, whatever its format: the columns that may leave, and the codebook."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from openends.coding.codebook import Code, Codebook
from openends.formats.headings import unique
from openends.survey.handover import layouts
from openends.survey.handover.column import DataColumn
from openends.survey.handover.layouts import LAYOUTS, Coded, Layout
from openends.survey.intake.columns import closed_columns
from openends.survey.intake.exports import Export
from openends.survey.intake.openness import is_open
from openends.survey.intake.personal import is_personal
from openends.survey.store.snapshot import Snapshot
from openends.survey.summary.figures import hidden_codes, masker
from openends.survey.summary.quotes import own_description
from openends.survey.tables.other_box import tabulated
from openends.text.masking import Masked, mask_column, with_details


@dataclass(frozen=True)
class Contents:
    """A study as it is to be handed over."""

    snapshot: Snapshot
    names: Sequence[str]
    """Of the questions."""
    text: bool = True
    curated: bool = False
    """Whether the codes and questions that the analyst hid from the client stay out."""

    @cached_property
    def questions(self) -> list[Coded]:
        return list(map(self._coded, self.names))

    def columns(self, layout: Layout, *more: Layout) -> list[DataColumn]:
        """The table in one layout, or in several wide ones. Its names are unique."""
        if layout not in LAYOUTS:
            raise ValueError(f"There is no layout {layout!r}. Choose from: {', '.join(LAYOUTS)}.")
        columns = self._long() if layout == "long" else list(self._wide([layout, *more]))
        names = unique(column.name for column in columns)
        return [replace(column, name=name) for column, name in zip(columns, names, strict=True)]

    def frame(self, layout: Layout) -> pd.DataFrame:
        columns = self.columns(layout)
        return pd.DataFrame({column.name: column.values for column in columns}, copy=False)

    @cached_property
    def keys(self) -> list[DataColumn]:
        """Who a row is. An ID that is an e-mail address or a name gives way to the row's number."""
        first = self.questions[0].responses
        ids = first.ids
        if self._is_guarded and self._id_names & set(self.personal):
            ids = pd.Series(np.arange(1, len(ids) + 1)).astype(str)
        keys = [DataColumn("id", ids, "Respondent", verbatim=True)]
        if len(first.waves) > 1:
            waves = pd.Series(first.waves, dtype=str).take(first.wave).reset_index(drop=True)
            keys.append(DataColumn("wave", waves, "Wave", verbatim=True))
        weights = DataColumn("weight", pd.Series(first.weights), "Weight", is_weight=True)
        return keys + [weights] * first.weighted

    @cached_property
    def personal(self) -> list[str]:
        """The columns that say who a respondent is."""
        export, coded = self._export, self._answers
        return [
            name
            for name, cells in export.table.items()
            if name not in coded and (cells != "").any() and is_personal(export, name)
        ]

    def traits(self) -> dict[str, pd.Series]:
        """The closed questions that hold nothing that a respondent typed."""
        export = self._export
        return {
            name: self._guarded(name)
            for name in closed_columns(export)
            if name not in self._answers and not _may_be_typed(export, name)
        }

    def masked_answers(self, question: str) -> dict[str, Masked]:
        """The answers that leave in other words than they came."""
        texts = self.snapshot.find(question).answers.texts
        return with_details(texts) if self.snapshot.masked else {}

    def _codebook(self, question: str) -> Codebook:
        """Examples are respondents' words too, and a label may be."""
        words, codebook = masker(self.snapshot), self.snapshot.codebook(question)
        hidden = hidden_codes(self.snapshot, question) if self.curated else ()
        kept = [code for code in codebook if code.number not in hidden]
        return Codebook(
            tuple(
                Code(
                    code.number,
                    label,
                    words(code.net),
                    words(code.description if self.text else own_description(code)),
                    examples=tuple(map(words, code.examples)) * self.text,
                    role=code.role,
                )
                for code, label in zip(kept, unique(words(c.label) for c in kept), strict=True)
            )
        )

    def _coded(self, name: str) -> Coded:
        """Where its name is a whole sentence, a question is called Q and its position."""
        sheet, responses = self.snapshot.find(name), self.snapshot.responses(name)
        short = name if re.fullmatch(r"[\w .-]{1,24}", name) else f"Q{sheet.index + 1}"
        return Coded(responses, short, self._codebook(name), tabulated(self.snapshot, name))

    @property
    def _is_guarded(self) -> bool:
        return self.snapshot.masked or not self.text

    @cached_property
    def _export(self) -> Export:
        return Export(self.snapshot.table(), self.snapshot.column_texts)

    @cached_property
    def _answers(self) -> set[str]:
        return {column for question in self.snapshot.questions for column in question.columns}

    @cached_property
    def _id_names(self) -> set[str]:
        return {wave.id for wave in self.snapshot.waves if wave.id}

    def _guarded(self, name: str) -> pd.Series:
        cells = self._export.table[name]
        keys = {*self._id_names, *(wave.weight for wave in self.snapshot.waves)}
        is_safe = name in keys or (name not in self._answers and _holds_amounts(cells))
        return cells if is_safe or not self.snapshot.masked else mask_column(cells)

    def _originals(self) -> dict[str, pd.Series]:
        """The export's columns that may leave."""
        if not self.text:
            return self.traits()
        barred = set(self.personal if self._is_guarded else ())
        if self.curated:
            hidden = set(self.snapshot.preferences.get("hidden_questions", ())) - set(self.names)
            barred |= {c for q in self.snapshot.questions if q.name in hidden for c in q.columns}
        return {name: self._guarded(name) for name in self._export.table if name not in barred}

    def _wide(self, wanted: Sequence[Layout]) -> Iterator[DataColumn]:
        """Each question's codes follow its last box. Without the answers, they come at the end."""
        originals, standing = self._originals(), {}
        for key in self.keys:
            sources = {getattr(wave, key.name, None) for wave in self.snapshot.waves}
            if len(sources) == 1 and (source := sources.pop()) in originals:
                standing[source] = key
            else:
                yield key
        waiting = list(self.questions)
        for name, cells in originals.items():
            own = DataColumn(name, cells, verbatim=name in self._answers or name in self._id_names)
            yield replace(standing.get(name, own), name=name, label=self._export.questions[name])
            for coded in [one for one in waiting if one.responses.question.columns[-1] == name]:
                waiting.remove(coded)
                yield from layouts.wide(coded, wanted)
        for coded in waiting:
            yield from layouts.wide(coded, wanted)

    def _long(self) -> list[DataColumn]:
        parts = [
            layouts.long(coded, self.keys, self._clauses(coded) if self.text else None)
            for coded in self.questions
        ]
        lines = pd.concat(parts, ignore_index=True)
        return [
            DataColumn(name, cells, verbatim=True, is_weight=name == "weight")
            for name, cells in lines.items()
        ]

    def _clauses(self, coded: Coded) -> pd.Series:
        """Cut from masked answers, since half a phone number no longer looks like one."""
        name = coded.responses.question.name
        texts, masked = (
            self.snapshot.find(name).answers.texts.to_pylist(),
            self.masked_answers(name),
        )
        spans = zip(*(coded.mentions[n].tolist() for n in ("answer", "start", "end")), strict=True)
        clauses = [
            hidden.text[slice(*hidden.span(start, end))]
            if (hidden := masked.get(texts[answer]))
            else texts[answer][start:end]
            for answer, start, end in spans
        ]
        return pd.Series(clauses, dtype=str)


def _may_be_typed(export: Export, name: str) -> bool:
    """A choice that only one or two made may be what they wrote beside "Other"."""
    counts = export.table[name].value_counts()
    rare = counts.index[counts < 3]
    return bool(rare.str.contains(r"[^\d\s.,-]|\d{5}").any()) or is_open(export, [name])


def _holds_amounts(cells: pd.Series) -> bool:
    """Numbers that run from short to long, as turnovers do and phone or member numbers do not."""
    amount = r"-?(?:0|[1-9]\d{0,2}(?:[., ]?\d{3}){0,4})(?:[.,]\d+)?|"
    if not all(part.str.fullmatch(amount).all() for part in (cells[:50], cells)):
        return False
    values = pd.Series(cells[cells != ""].unique())
    short = values.str.fullmatch(r"[1-9]\d{0,2}[., ]?\d{0,3}(?:[.,]\d\d?)?")
    return bool(short.sum() > max(1, len(values) / 10))
