"""What the analyst wants in the report and the workbook."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from openends.survey.intake.exports import match_column
from openends.survey.intake.numbers import read_scores
from openends.survey.tables.effects import prevalence
from openends.survey.tables.groups import groups_by

if TYPE_CHECKING:
    from openends.survey.study import Study


def choose(
    study: Study,
    *,
    by: Sequence[str] = (),
    traits: Sequence[str] = (),
    score: str | None = None,
    title: str | None = None,
    mask: bool | None = None,
    quotes: bool | None = None,
    min_count: int | None = None,
) -> None:
    """Check that these tables can be made, and add them to the study's preferences."""
    before = study.preferences
    fullest = max(
        (one.name for one in study.questions), key=lambda name: study.counts(name).answering
    )

    def added(key: str, names: Sequence[str]) -> list[str] | None:
        columns = [groups_by(study, study.responses(fullest), name).column for name in names]
        return list(dict.fromkeys([*before.get(key, ()), *columns])) or None

    chosen = {"by": added("by", by), "traits": added("traits", traits)}
    if traits:
        prevalence(study, fullest, chosen["traits"] or ())
    if score:
        score = match_column(score, study.column_texts)
        read_scores(study.table([score])[score], score)
    values = chosen | {
        "score": score,
        "title": title,
        "mask": mask,
        "quotes": quotes,
        "min_count": min_count,
    }
    study.prefer(**{key: value for key, value in values.items() if value is not None})
