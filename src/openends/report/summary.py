"""Everything that a report says, as plain values. Its size does not grow with the survey's."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from openends.coding.codebook import Code, means_other
from openends.report.comparisons import Comparisons, compare
from openends.report.privacy import Privacy
from openends.report.quotes import Quote
from openends.report.render import plural
from openends.report.rows import Row, Where, row_of
from openends.survey import tables
from openends.survey.tables.methods import methods
from openends.survey.tables.records import Table

if TYPE_CHECKING:
    from openends.survey import Study
    from openends.survey.store.responses import Responses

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


def summarize(study: Study) -> Summary:
    study = study.frozen()
    names = [question.name for question in study.questions]
    method = [methods(study, name) for name in names]
    if Privacy.of(study) == Privacy(masked=True, quoted=True):
        method.append(
            "Contact details in quotes are hidden where a pattern finds them. Names stay."
        )
    return Summary(
        title=title_of(study),
        respondents=sum(wave.rows for wave in study.waves),
        waves=len(study.waves),
        questions=[summarize_question(study, name) for name in names],
        method=method,
    )


def title_of(study: Study) -> str:
    """The analyst's title, or else the export's name in words."""
    name = " ".join(Path(study.title).stem.replace("_", " ").split())
    return study.preferences.get("title") or name[:1].upper() + name[1:]


def summarize_question(study: Study, question: str) -> QuestionSummary:
    privacy, table = Privacy.of(study), tables.crosstab(study, question)
    total, codebook, responses = table.bases[0], study.codebook(question), study.responses(question)
    bars = _bars(study, table, privacy) if total.count else []
    ranked = [bar for bar in bars if "code" in bar.row.where and bar.count]
    ranked.sort(key=lambda bar: (means_other(bar.row.label), -(bar.percent or 0)))
    rest = [{"status": "other"}, {"code": responses.stand_ins.codes.get("other")}]
    return QuestionSummary(
        text=study.question(question).text or question,
        answering=total.count,
        blank=total.respondents - total.count,
        base=_base(table, len(study.waves)) + _newer(responses, privacy),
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
        other=next((bar.count for bar in bars if bar.row.where in rest), 0),
        uncoded=privacy.quotes(study.answers(question, status="other", limit=LISTED).answers),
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


def _newer(responses: Responses, privacy: Privacy) -> str:
    """The bases of codes that some waves were not coded for."""
    answered = np.bincount(responses.wave, responses.answering, len(responses.waves))
    bases = [
        f"{privacy.words(code.label)} (base {answered @ waves:,.0f})"
        for code, waves in zip(responses.codebook, responses.measured.T, strict=True)
        if answered @ ~waves
    ]
    return f" Not coded in every wave: {'; '.join(bases)}." * bool(bases)


def _bars(study: Study, table: Table, privacy: Privacy) -> list[Bar]:
    tones, reliability = _tones(study, table.question), study.question(table.question).reliability
    bars = []
    for row in table.rows:
        line, cell = row.line, row.cells[0]
        number = line.key if isinstance(line.key, int) and cell.count else None
        negative, _, positive = (0, 0, 0) if number is None else tones[number]
        score = None if number is None else reliability.get(number)
        shown = row_of(line, privacy.masked)
        bars.append(Bar(shown, cell.count, cell.percent, positive, negative, score))
    return bars


def _tones(study: Study, question: str) -> dict[int, list[float]]:
    """By code number, the weighted shares of negative, neutral and positive mentions."""
    responses = study.responses(question)
    mentions, numbers = responses.mentions(), sorted(responses.codebook.numbers)
    cells = 3 * np.searchsorted(numbers, mentions["code"]) + mentions["tone"].to_numpy() + 1
    sums = np.bincount(cells, responses.weights[mentions["row"]], 3 * len(numbers)).reshape(-1, 3)
    shares = sums / sums.sum(axis=1, keepdims=True).clip(1e-300)
    return dict(zip(numbers, shares.tolist(), strict=True))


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
