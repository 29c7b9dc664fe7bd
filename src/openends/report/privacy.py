"""How much of respondents' words a page may show."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from openends.report.quotes import Quote, excerpt
from openends.survey.store.records import Answer
from openends.text.masking import mask

if TYPE_CHECKING:
    from openends.survey import Study


@dataclass(frozen=True)
class Privacy:
    """Contact details are masked unless the analyst says otherwise."""

    masked: bool
    quoted: bool

    @classmethod
    def of(cls, study: Study) -> Privacy:
        return cls(study.preferences.get("mask", True), study.preferences.get("quotes", True))

    def words(self, text: str) -> str:
        return mask(text) if self.masked else text

    def quotes(self, answers: Iterable[Answer], code: int | None = None) -> list[Quote]:
        return [excerpt(answer, code, self.masked) for answer in answers if self.quoted]
