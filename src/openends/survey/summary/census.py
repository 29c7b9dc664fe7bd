"""All that a summary needs of every respondent. The rest, such as quotes, is in the snapshot."""

from __future__ import annotations

from dataclasses import dataclass

from openends.survey import tables
from openends.survey.store.snapshot import Snapshot
from openends.survey.summary.quotes import Quoter
from openends.survey.tables.methods import methods
from openends.survey.tables.records import MentionKind, Pair, Table
from openends.survey.tables.spellings import SPELLED, Spellings, spellings


@dataclass(frozen=True)
class Census:
    """Of one question, over the snapshot's own respondents. A partitioned set has its own."""

    snapshot: Snapshot
    question: str

    def table(self, by: str | None = None, mentions: MentionKind | None = None) -> Table:
        return tables.crosstab(self.snapshot, self.question, by, mentions=mentions)

    def is_toned(self) -> bool:
        return bool(self.snapshot.responses(self.question).mentions()["tone"].any())

    def pairs(self) -> list[Pair]:
        return tables.pairs(self.snapshot, self.question)

    def spellings(self) -> Spellings:
        is_quick = len(self.snapshot.find(self.question).answers) <= SPELLED
        return spellings(self.snapshot, self.question) if is_quick else Spellings()

    def quoter(self) -> Quoter:
        return Quoter(self.snapshot, self.question)

    def method(self) -> str:
        return methods(self.snapshot, self.question)
