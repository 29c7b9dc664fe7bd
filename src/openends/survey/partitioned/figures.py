"""A set's totals in the forms that a summary takes: sums to count, and a few answers to quote."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from openends.coding.mentions import by_answer, certain
from openends.survey.intake.exports import Export
from openends.survey.intake.groups import Groups, group_cells
from openends.survey.partitioned.parts import Totals
from openends.survey.store import rulings
from openends.survey.store.assignments import Assignments
from openends.survey.store.blobs import Blob
from openends.survey.store.records import BLANK, OTHER, STATUSES
from openends.survey.store.schema import MENTION_FIELDS
from openends.survey.store.sheet import Sheet
from openends.survey.store.snapshot import Snapshot
from openends.survey.store.state import State, Wave
from openends.survey.study import views
from openends.survey.study.batches import make_batch
from openends.survey.study.quotes import examples_of
from openends.survey.summary.census import Census
from openends.survey.summary.quotes import Quoter
from openends.survey.tables import together
from openends.survey.tables.counts import table_of
from openends.survey.tables.lines import STATES, smallest_cell, theme_lines
from openends.survey.tables.mentions import TONES
from openends.survey.tables.methods import methods_of_set
from openends.survey.tables.records import Line, MentionKind, Pair, Table
from openends.survey.tables.spellings import Spellings
from openends.survey.tables.sums import Sums
from openends.survey.tables.tally import Counted, Tally


def excerpts(
    coded_by: State,
    totals: Mapping[str, Totals],
    file: str,
    headers: Mapping[str, str],
    weight: str | None,
) -> State:
    """These questions with one wave, of the answers that may be quoted, each of them once."""
    said = {name: _excerpt(own) for name, own in totals.items()}
    export = Export.from_frame(pd.DataFrame({name: texts for name, (texts, _) in said.items()}))
    questions = []
    for name, column in zip(said, export.table, strict=True):
        question = coded_by.questions[position := coded_by.find_question(name)]
        book, batch = coded_by.codebook(position), make_batch(export, [column], 0, near=False)
        coded = {"coding": said[name][1].to_blob(), "rules": rulings.checksum(book)}
        batch = replace(batch, known=tuple(book.numbers), **coded)  # type: ignore[arg-type]
        questions.append(replace(question, batches=(batch,), closed=""))
    table, wording = Blob.of_table(pa.table({})), Blob.of_json(list(headers.items()))
    wave = Wave(file, file, len(export.table), table, wording, weight=weight)
    frames = tuple(replace(frame, proposals=()) for frame in coded_by.frames)
    return replace(coded_by, waves=(wave,), questions=tuple(questions), frames=frames)


def _excerpt(totals: Totals) -> tuple[pd.Series, Assignments]:
    """A clause is a span of one spelling, so an answer keeps the mentions of its first."""
    columns = ["key", "text"]
    answers = pd.concat([totals.quotable[columns], totals.uncoded[columns]]).drop_duplicates("key")
    texts = answers["text"].reset_index(drop=True)
    found = totals.quotable[totals.quotable["text"].isin(texts)]
    mentions = certain(pd.Index(texts).get_indexer(found["text"]), 0)
    for name in MENTION_FIELDS:
        mentions[name] = found[name]
    return texts, Assignments.of(np.full(len(texts), OTHER)).with_mentions(by_answer(mentions))


@dataclass(frozen=True)
class SetCensus(Census):
    """Its snapshot has only `excerpts`."""

    totals: Totals
    study: Sheet | None
    """The question in the study whose coder it was."""
    sample: Sequence[str]
    """Answers as they come. Among the excerpts, a rare name may seem a common word."""

    def table(self, by: str | None = None, mentions: MentionKind | None = None) -> Table:
        tally = Summed(self.snapshot, self.question, self.totals.sums, by or "", mentions or "all")
        return table_of(tally, smallest_cell(self.snapshot, None))

    def is_toned(self) -> bool:
        toned = self.totals.sums.loc[list(TONES)]
        return bool(toned.to_numpy()[:, : -len(STATUSES)].any())

    def pairs(self) -> list[Pair]:
        book, total = self.snapshot.codebook(self.question), self.table().bases[0]
        places = together.commonest(self.totals.together[0].diagonal())
        counts, weights = (both[places][:, places].toarray() for both in self.totals.together)
        codes, shares = [book[place] for place in places], weights / (total.weighted or 1)
        least = max(together.FEWEST, smallest_cell(self.snapshot, None))
        return together.marked(codes, counts, shares, total.effective, least)

    def spellings(self) -> Spellings:
        """None, as in a study of very many answers."""
        return Spellings()

    def quoter(self) -> Quoter:
        return Quoter(self.snapshot, self.question, self.sample)

    def method(self) -> str:
        return methods_of_set(self.snapshot.find(self.question), self.table(), self.study)

    def entries(self) -> Iterator[views.Entry]:
        """The lines of codebook.csv, which is the analyst's and so hides nothing."""
        tally = Summed(self.snapshot, self.question, self.totals.sums, "", "all")
        figures = zip(tally.shown.counts[:, 0], tally.shown.shares[:, 0], strict=True)
        for code, (count, share) in zip(tally.sheet.codebook, figures, strict=False):
            percent = None if np.isnan(share) else 100 * share
            yield self.question, code, int(count), percent, examples_of(tally.sheet, code)


class Summed(Tally):
    """From sums by cell of a column, in place of rows: one wave, with no random checks."""

    def __init__(
        self, snapshot: Snapshot, question: str, sums: pd.DataFrame, by: str, mentions: MentionKind
    ) -> None:
        self.sheet, self.responses = snapshot.find(question), snapshot.responses(question)
        self.mentions, self.is_whole, self.who, self.checked = mentions, True, None, 0
        powers = [
            sums.xs((mentions, by, n), level=("mentions", "column", "power")) for n in range(3)
        ]
        self.groups = Groups("", [], np.zeros((0, len(cells := powers[0].index)), bool))
        sizes = powers[0].to_numpy()[:, -len(STATUSES) :].sum(axis=1)
        if by:
            self.groups = group_cells(pd.Series(cells), by, times=sizes)
        self.columns = np.vstack([np.ones(len(cells), bool), self.groups.members])
        self.present, self.sizes = np.ones(len(self.columns), bool), self.columns @ sizes

        themes = theme_lines(self.responses)[0]
        found = np.array([(self.columns @ power.to_numpy()).T for power in powers])
        answered = found[:, len(themes) : len(themes) + BLANK]
        self.by_wave = self.bases = self.totals = Sums(*answered.sum(axis=1, keepdims=True))
        occur = [state for state, row in zip(STATUSES, answered[0], strict=False) if row[0]]
        self.states = [state for state in STATES if state in occur and mentions not in TONES]
        self.lines = themes + [Line("state", state, STATES[state]) for state in self.states]
        places = [*range(len(themes)), *(len(themes) + STATUSES.index(s) for s in self.states)]
        hits = Sums(*found[:, places])
        self.shown = Counted(hits.count, hits.over(self.bases), np.ones(1), np.ones(1))
