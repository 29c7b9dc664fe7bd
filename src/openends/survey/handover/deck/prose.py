"""The slides that hold only text: findings, quotes and methods."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from openends.survey.handover.deck.canvas import Canvas, Paragraph, flow, write
from openends.survey.handover.deck.fitting import Box, numbered, pages
from openends.survey.summary.records import Section, Summary, Theme
from openends.wording import opening, percent

QUOTED = 6
"""The codes that get quotes, besides those with a pinned one."""
FEW_FINDINGS = 7


def add_findings(canvas: Canvas, summary: Summary) -> None:
    size = 18 if sum(len(sentences) for _, sentences in summary.findings) <= FEW_FINDINGS else 16
    findings = [
        paragraph
        for question, sentences in summary.findings
        for paragraph in [Paragraph.heading(opening(question, 200), size)] * bool(question)
        + [Paragraph([sentence], size, bullet=True) for sentence in sentences]
    ]
    cautions = [Paragraph(["", caution], 14) for caution in summary.cautions]
    _prose(
        canvas,
        "Key findings",
        cautions[:1] + findings if len(cautions) == 1 else findings + cautions,
        _base(summary),
    )


def add_methods(canvas: Canvas, summary: Summary) -> None:
    _prose(canvas, "Methods", [Paragraph([text], 13) for text in summary.methods], _base(summary))


def _base(summary: Summary) -> str:
    return f"Base: those who answered each question. {summary.scope}."


def _prose(canvas: Canvas, title: str, paragraphs: Sequence[Paragraph], note: str) -> None:
    for heading, some in numbered(title, flow(paragraphs, canvas.room("", note))):
        write(*canvas.slide(heading, "", note), some, title)


def add_quotes(canvas: Canvas, section: Section) -> None:
    quoted = [theme for theme in section.themes if theme.quotes]
    themes = [t for n, t in enumerate(quoted) if n < QUOTED or t.quotes[0].pinned]
    note = f"{section.base} The words in bold earned the code."
    room = canvas.room("In their words", note)
    across = 3 if room.width > 800 else 2
    column = room.column(0, across, 26)
    fitting = (s for s in (16, 14) if all(len(flow(_quoted(t, s), column)) == 1 for t in themes))
    size = next(fitting, 13)
    columns = [part for theme in themes for part in _columns(theme, size, column)]
    for topic, some in numbered("In their words", pages(columns, across)):
        slide, box = canvas.slide(section.text, topic, note)
        for place, paragraphs in enumerate(some):
            write(slide, box.column(place, across, 26), paragraphs, "Quotes")


def _quoted(theme: Theme, size: float) -> list[Paragraph]:
    heading = Paragraph.heading(
        f"{opening(theme.line.label, 60)} · {percent(theme.cell.percent)}", size
    )
    written = Paragraph(["", "Summary by a language model: ", theme.written], size - 1)
    quotes = [Paragraph([f"“{q.before}", q.clause, f"{q.after}”"], size) for q in theme.quotes]
    return [heading, *[written] * bool(theme.written), *quotes]


def _columns(theme: Theme, size: float, box: Box) -> list[list[Paragraph]]:
    """A column of quotes, and further ones only for those that the analyst pinned."""
    quotes = theme.quotes
    while len(columns := flow(_quoted(replace(theme, quotes=quotes), size), box)) > 1:
        if len(quotes) == 1 or quotes[-1].pinned:
            break
        quotes = quotes[:-1]
    return columns
