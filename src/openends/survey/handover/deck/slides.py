"""Which slides a summary makes, and what is on each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import TypeVar

from pptx.slide import Slide

from openends.files import atomic
from openends.survey.handover.deck import charts, look, prose
from openends.survey.handover.deck.canvas import Canvas
from openends.survey.handover.deck.charts import ACCENTS, DARK, GREY, Series
from openends.survey.handover.deck.fitting import Box, clean, numbered, pages
from openends.survey.summary.figures import movers
from openends.survey.summary.records import Section, Summary, Tones
from openends.survey.tables.records import Cell, Estimate, Row, Table
from openends.wording import count, opening, percent

T = TypeVar("T")

FEW_WAVES = 3
"""So many are clearer as bars than as lines."""


def write_deck(summary: Summary, path: Path, template: str | PathLike[str] | None = None) -> None:
    canvas = Canvas(look.from_template(template) if template else look.plain())
    canvas.cover(summary.title, f"Open-ended answers: {summary.scope}")
    prose.add_findings(canvas, summary)
    for section in summary.sections:
        QuestionSlides(canvas, section).add()
    prose.add_methods(canvas, summary)
    about = canvas.deck.core_properties
    about.title, about.author, about.comments = clean(summary.title)[:250], "", ""
    about.last_modified_by, about.modified = "openends", datetime.now()
    with atomic(path) as draft:
        canvas.deck.save(str(draft))


class QuestionSlides:
    def __init__(self, canvas: Canvas, section: Section) -> None:
        self.canvas, self.section, self.figures = canvas, section, section.figures
        is_thin = charts.are_short(_names(self.figures.total.rows), canvas.room("", ""))
        self._bar = charts.THIN_BAR if is_thin else charts.BAR

    def add(self) -> None:
        figures = self.figures
        if not self.section.answering:
            self.canvas.slide(self.section.text, "Nobody answered", self.section.base)
            return
        self._codes()
        if figures.first:
            self._first(figures.first)
        if figures.opinions:
            self._tones(figures.opinions)
        for table in figures.groups:
            topic = f"By {opening(figures.heading(table.by), 100)}"
            if len(table.bases) <= 1 + len(ACCENTS):
                self._compared(f"{topic}: the main codes", table)
            self._table(topic, table)
        self._effects()
        if figures.trend:
            self._trend(figures.trend)
            self._table("By wave", figures.trend)
        prose.add_quotes(self.canvas, self.section)

    def _slides(
        self, topic: str, note: str, items: Sequence[T], each: float, spare: float = 0
    ) -> Iterator[tuple[Slide, Box, Sequence[T]]]:
        """As many as the items need, at `each` points of height, after `spare` points."""
        base = "" if note.startswith("Base") else self.section.base
        caution = "" if self.section.caution in note else self.section.caution
        note = " ".join(filter(None, [base, note, caution]))
        most = int((self.canvas.room(topic, note).height - spare) / each)
        for heading, some in numbered(topic, pages(items, most)):
            yield *self.canvas.slide(self.section.text, heading, note), some

    def _codes(self) -> None:
        rows = self.figures.total.rows
        has_nets = any(row.line.kind == "net" for row in rows)
        ranged = any(row.cells[0].low is not None for row in rows)
        note = (
            "An answer can have several codes."
            + " A net counts each respondent once, and its codes are lighter." * has_nets
        )
        note += " In brackets: the 95% interval, with coding error." * ranged
        shades = {"net": DARK, "code": DARK if has_nets else ACCENTS[0], "state": GREY}
        for slide, box, some in self._slides("What people said", note, rows, self._bar):
            labels = [_with_interval(row.cells[0]) for row in some] * ranged
            colours = [ACCENTS[0] if _is_nested(row) else shades[row.line.kind] for row in some]
            series = Series("Share", _shares(some), shades["code"], colours, labels)
            charts.bars(slide, box, _names(some), [series], (0, _highest(rows)))

    def _first(self, first: Table) -> None:
        rows = movers(self.figures.total)[:7]
        firsts = [next(one for one in first.rows if one.line == row.line) for row in rows]
        series = [
            Series("Named first", _shares(firsts), DARK),
            Series("Named at all", _shares(rows), ACCENTS[0]),
        ]
        for slide, box, _ in self._slides("Top of mind", "", rows[:1], charts.BAR):
            charts.bars(slide, box, _names(rows), series, (0, _highest(rows)))

    def _tones(self, tones: Tones) -> None:
        shares = {theme.line: tones.of(theme.line) for theme in self.section.themes}
        lines = [line for line, both in shares.items() if any(both)]
        most = [max((both[side] / 100 for both in shares.values()), default=0) for side in (0, 1)]
        note = "The shares who mention a code as a complaint or as praise. Others are neutral."
        slides = self._slides("Praise and complaint", note, lines, self._bar, charts.LEGEND)
        for slide, box, some in slides:
            series = [
                Series("Complaint", [-shares[line][0] / 100 or None for line in some], ACCENTS[1]),
                Series("Praise", [shares[line][1] / 100 or None for line in some], ACCENTS[0]),
            ]
            names = [line.label for line in some]
            charts.bars(slide, box, names, series, (-most[0], most[1]), "0%;0%", opposed=True)

    def _compared(self, topic: str, table: Table) -> None:
        groups = {n: base for n, base in enumerate(table.bases) if n and base.count}
        rows = movers(table)
        note = "Codes with a significant difference come first, then the largest. The table "
        note += "that follows has the tests." + " * Small base." * any(b.small for b in table.bases)
        for slide, box, _ in self._slides(topic, note, rows[: bool(groups)], charts.BAR):
            height = box.height - charts.legend_height(len(groups))
            rows = rows[: max(int(height / max(14 * len(groups) + 12, charts.BAR)), 1)]
            series = [
                Series(
                    base.name, _shares(rows, n), colour, suffix=f" {base.marks} n={base.count:,}"
                )
                for (n, base), colour in zip(groups.items(), ACCENTS, strict=False)
            ]
            charts.bars(
                slide, box, _names(rows), series, (0, max(_highest(rows, n) for n in groups))
            )

    def _trend(self, table: Table) -> None:
        if len(table.bases) <= 1 + FEW_WAVES:
            self._compared("From wave to wave", table)
            return
        series = [
            Series(row.line.label, [_share(cell) for cell in row.cells[1:]], colour)
            for row, colour in zip(movers(table), ACCENTS, strict=False)
        ]
        note = "Codes with a significant change come first. The table that follows has the bases."
        for slide, box, _ in self._slides("From wave to wave", note, series[:1], charts.BAR):
            charts.lines(slide, box, [base.name for base in table.bases[1:]], series)

    def _table(self, topic: str, table: Table) -> None:
        most = int((1 - charts.FIRST_COLUMN) * self.canvas.room("", "").width / charts.COLUMN) - 1
        spare = charts.HEAD + charts.ROW
        text = _with_interval if len(table.bases) <= most // 2 + 1 else _marked
        for groups in pages(range(1, len(table.bases)), most):
            bases = [table.bases[n] for n in (0, *groups)]
            sizes = [("Base", False), *((count(base.count), False) for base in bases)]
            for slide, box, some in self._slides(topic, table.note, table.rows, charts.ROW, spare):
                rows = [
                    [(row.line.heading, row.line.kind == "net")]
                    + [(text(row.cells[n]), bool(row.cells[n].marks)) for n in (0, *groups)]
                    for row in some
                ]
                charts.grid(slide, box, bases, [sizes, *rows])

    def _effects(self) -> None:
        figures = self.figures
        if found := figures.prevalence:
            effects = [
                (f"{opening(line.label, 44)}: {term.level} against {term.reference}", estimate)
                for line, estimates in found.effects.items()
                for term, estimate in zip(found.terms, estimates, strict=True)
                if line.kind == "code"
            ]
            self._differences("Who mentions what, in points", found.note, effects, 1)
        if scores := figures.scores:
            topic = (
                f"What goes with a high or low score: {opening(figures.heading(scores.score), 80)}"
            )
            effects = [(row.line.heading, row.difference) for row in scores.rows]
            self._differences(topic, scores.note, effects, 2)

    def _differences(
        self, topic: str, note: str, effects: list[tuple[str, Estimate]], digits: int
    ) -> None:
        note += " The clearest differences are shown. Grey ones are not significant."
        for slide, box, _ in self._slides(topic, note, effects[:1], charts.BAR):
            some = sorted(effects, key=lambda pair: pair[1].p)[: int(box.height / charts.BAR)]
            names, found = zip(*sorted(some, key=lambda pair: -pair[1].value), strict=True)
            values = [one.value for one in found]
            shades = [ACCENTS[one.value < 0] if one.significant else GREY for one in found]
            form = f"+{0:.{digits}f};−{0:.{digits}f}"
            span = min(*values, 0), max(*values, 0)
            charts.bars(slide, box, names, [Series("Difference", values, GREY, shades)], span, form)


def _is_nested(row: Row) -> bool:
    return row.line.kind == "code" and bool(row.line.net)


def _names(rows: Sequence[Row]) -> list[str]:
    return [row.line.heading for row in rows]


def _share(cell: Cell) -> float | None:
    return None if cell.percent is None else cell.percent / 100


def _shares(rows: Sequence[Row], column: int = 0) -> list[float | None]:
    return [_share(row.cells[column]) for row in rows]


def _highest(rows: Sequence[Row], column: int = 0) -> float:
    return max(share or 0 for share in _shares(rows, column))


def _marked(cell: Cell) -> str:
    return cell.placeholder if cell.percent is None else f"{percent(cell.percent)} {cell.marks}"


def _with_interval(cell: Cell) -> str:
    return _marked(cell).strip() + (
        "" if cell.low is None else f" ({cell.low:.0f}–{cell.high:.0f})"
    )
