"""Everything that a report says, as plain values. Its size does not grow with the survey's."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from openends.coding.codebook import Code
from openends.report.comparisons import Comparisons, compare
from openends.report.quotes import Quote, excerpt
from openends.report.render import plural
from openends.report.rows import Row, Where, row_of
from openends.survey import tables
from openends.survey.masking import mask
from openends.survey.methods import methods
from openends.survey.study.records import Answer
from openends.survey.tables.records import Table

if TYPE_CHECKING:
    from openends.survey import Study

QUOTES = 3
KEYWORDS = 5
LISTED = 6
"""Pairs of codes, uncoded answers and groups of near copies."""


@dataclass(frozen=True)
class Bar:
    row: Row
    count: int | None
    percent: float | None
    """Both are None where too few respondents would stand behind them."""
    positive: float
    negative: float
    """Shares of the code's mentions, from 0 to 1."""
    reliability: float | None


@dataclass(frozen=True)
class Theme:
    bar: Bar
    about: str
    quotes: list[Quote]


@dataclass(frozen=True)
class Pair:
    labels: list[str]
    count: int
    lift: float
    where: Where


@dataclass(frozen=True)
class Copies:
    groups: int
    respondents: int
    quotes: list[Quote]


@dataclass(frozen=True)
class QuestionSummary:
    text: str
    answering: int
    blank: int
    base: str
    bars: list[Bar]
    leading: list[Bar]
    themes: list[Theme]
    pairs: list[Pair]
    other: int | None
    uncoded: list[Quote]
    proposals: list[tuple[str, Quote | None]]
    copies: Copies | None
    comparisons: Comparisons


@dataclass(frozen=True)
class Summary:
    title: str
    respondents: int
    waves: int
    questions: list[QuestionSummary]
    method: list[str]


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

    def quotes(self, answers: list[Answer], code: int | None = None) -> list[Quote]:
        return [excerpt(answer, code, self.masked) for answer in answers if self.quoted]


def summarize(study: Study) -> Summary:
    study = study.frozen()
    names = [question.name for question in study.questions]
    method = [methods(study, name) for name in names]
    if len(set(method)) > 1:
        method = [f"Question {n}. {paragraph}" for n, paragraph in enumerate(method, 1)]
    if Privacy.of(study) == Privacy(masked=True, quoted=True):
        method.append(
            "Contact details in quotes are hidden where a pattern finds them. Names stay."
        )
    return Summary(
        title=title_of(study),
        respondents=sum(wave.rows for wave in study.waves),
        waves=len(study.waves),
        questions=[summarize_question(study, name) for name in names],
        method=list(dict.fromkeys(method)),
    )


def title_of(study: Study) -> str:
    """The analyst's title, or else the export's name in words."""
    name = " ".join(Path(study.title).stem.replace("_", " ").split())
    return study.preferences.get("title") or name[:1].upper() + name[1:]


def summarize_question(study: Study, question: str) -> QuestionSummary:
    privacy, table = Privacy.of(study), tables.crosstab(study, question)
    total, codebook = table.bases[0], study.codebook(question)
    bars = _bars(study, table, privacy) if total.count else []
    ranked = [bar for bar in bars if "code" in bar.row.where and bar.count]
    ranked.sort(key=lambda bar: -(bar.percent or 0))
    return QuestionSummary(
        text=study.question(question).text or question,
        answering=total.count,
        blank=total.respondents - total.count,
        base=_base(table, len(study.waves)),
        bars=bars,
        leading=ranked[:3],
        themes=[
            _theme(study, question, bar, codebook.find(bar.row.where["code"]), privacy)
            for bar in ranked
            if privacy.quoted
        ],
        pairs=[
            Pair(
                [privacy.words(pair.first.label), privacy.words(pair.second.label)],
                pair.count,
                pair.lift,
                {"code": [pair.first.key, pair.second.key]},
            )
            for pair in tables.pairs(study, question)[:LISTED]
        ],
        other=next((bar.count for bar in bars if bar.row.where == {"status": "other"}), 0),
        uncoded=privacy.quotes(list(study.answers(question, status="other", limit=LISTED).answers)),
        proposals=[_proposal(code, privacy) for code in study.proposals(question)],
        copies=_copies(study, question, privacy),
        comparisons=compare(study, question, privacy.masked),
    )


def _base(table: Table, waves: int) -> str:
    total = table.bases[0]
    base = f"Base: {total.count:,} who answered, of {plural(total.respondents, 'respondent')}"
    base += f" across {waves} waves." if waves > 1 else "."
    if table.weighted:
        base += (
            f" Shares are weighted (weighted base {total.weighted:,.0f}, effective base "
            f"{total.effective:,.0f}), and counts are not."
        )
    return base + " That is a small base." * total.small


def _bars(study: Study, table: Table, privacy: Privacy) -> list[Bar]:
    """One for each net and code, and for each state that occurs."""
    responses, reliability = (
        study.responses(table.question),
        study.question(table.question).reliability,
    )
    mentions = responses.mentions()
    codes, tones = mentions["code"].to_numpy(), mentions["tone"].to_numpy()
    weights, size = responses.weights[mentions["row"]], responses.codebook.next_number
    by_tone = np.bincount(3 * codes.astype(int) + tones + 1, weights, 3 * size).reshape(size, 3)
    shares = by_tone / by_tone.sum(axis=1, keepdims=True).clip(1e-300)
    bars = []
    for row in table.rows:
        line, cell = row.line, row.cells[0]
        if line.kind == "state" and cell.count == 0:
            continue
        number = line.key if isinstance(line.key, int) and cell.count else None
        negative, _, positive = (0, 0, 0) if number is None else shares[number].tolist()
        score = None if number is None else reliability.get(number)
        shown = row_of(line, privacy.masked)
        bars.append(Bar(shown, cell.count, cell.percent, positive, negative, score))
    return bars


def _theme(study: Study, question: str, bar: Bar, code: Code, privacy: Privacy) -> Theme:
    about = code.description or " · ".join(code.keywords[:KEYWORDS])
    quotes = privacy.quotes(study.quotes(question, code.number, QUOTES), code.number)
    return Theme(bar, privacy.words(about), quotes)


def _proposal(code: Code, privacy: Privacy) -> tuple[str, Quote | None]:
    quote = Quote(privacy.words(code.quote)[:300], "", "") if code.quote else None
    return privacy.words(code.label), quote if privacy.quoted else None


def _copies(study: Study, question: str, privacy: Privacy) -> Copies | None:
    """Who gave them stays out: the ID is a column of the export."""
    groups, respondents = study.count_copies(question)
    quotes = [
        replace(quote, count=len(group.respondents))
        for group in study.copies(question, limit=LISTED)
        for quote in privacy.quotes([group.answers[0]])
    ]
    return Copies(groups, respondents, quotes) if groups else None
