"""The tables that the analyst wants in the report, the deck and the workbook."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Protocol

from openends.formats.headings import match_column
from openends.survey.intake.numbers import read_scores
from openends.survey.store.snapshot import Snapshot
from openends.survey.tables.effects import prevalence
from openends.survey.tables.groups import groups_by


class Preferring(Protocol):
    """What a choice needs of a study."""

    def snapshot(self) -> Snapshot: ...

    def prefer(self, **values: Any) -> None: ...


def choose(
    study: Preferring,
    *,
    by: Sequence[str] = (),
    traits: Sequence[str] = (),
    score: str | None = None,
    title: str | None = None,
    mask: bool | None = None,
    quotes: bool | None = None,
    min_count: int | None = None,
    reset: bool = False,
) -> None:
    """Check that these tables can be made, and add them to the study's preferences.

    With `reset`, they take the place of those that were asked for before.
    """
    settings = {"title": title, "mask": mask, "quotes": quotes, "min_count": min_count}
    chosen: dict[str, Any] = dict.fromkeys(["by", "traits", "score"] * reset)
    chosen |= {name: value for name, value in settings.items() if value is not None}
    now = study.snapshot()
    now = replace(now, preferences={**now.preferences, **chosen})
    for key, names in (("by", by), ("traits", traits)):
        if names:
            columns = [groups_by(now, name).column for name in names]
            chosen[key] = list(dict.fromkeys([*(now.preferences.get(key) or ()), *columns]))
    if traits:
        fullest = max(now.questions, key=lambda one: now.counts(one.name).answering)
        prevalence(now, fullest.name, chosen["traits"])
    if score:
        chosen["score"] = score = match_column(score, now.column_texts)
        read_scores(now.table([score])[score], score)
    study.prefer(**chosen)
