"""The tables that the analyst asked for: masked, without hidden codes, in the analyst's order."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from openends.survey import tables
from openends.survey.store.curation import is_waiting
from openends.survey.store.snapshot import Snapshot
from openends.survey.summary.census import Census
from openends.survey.summary.records import Figures, Tones
from openends.survey.tables.groups import WAVE, means_waves
from openends.survey.tables.records import Line, MentionKind, Pair, Prevalence, Row, Scores, Table
from openends.text.masking import mask

MOST_PAIRS = 6


def hidden_codes(snapshot: Snapshot, question: str) -> set[int]:
    """The parts of a hidden code are hidden too, but not a code that it was merged into."""
    chosen = snapshot.preferences.get("hidden_codes", {}).get(question, ())
    return {part for one in chosen for part in snapshot.find(question).frame.parts(one)}


def masker(snapshot: Snapshot) -> Callable[[str], str]:
    return mask if snapshot.masked else str


def movers(table: Table) -> list[Row]:
    """A table's codes: those with a significant change or difference first, then the largest."""

    def is_marked(row: Row) -> bool:
        if table.by == WAVE and any(cell.change is not None for cell in row.cells):
            return any(cell.significant for cell in row.cells)
        return any(letter.isupper() for cell in row.cells for letter in cell.letters)

    rows = [row for row in table.rows if row.line.kind == "code" and row.cells[0].count]
    return sorted(rows, key=lambda row: (not is_marked(row), -(row.cells[0].percent or 0)))


def figures_of(census: Census) -> Figures:
    """Only columns that the analyst named get into them."""
    snapshot, question = census.snapshot, census.question
    wanted, shown = snapshot.preferences, Arrangement(snapshot, question)
    problems: list[str] = []

    @contextmanager
    def attempt(what: str) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            problems.append(f"No {what}. {shown.words(str(error))}")

    def table(by: str | None = None, mentions: MentionKind | None = None) -> Table:
        return shown.table(census.table(by, mentions))

    has_waves, info = len(snapshot.waves) > 1, snapshot.question(question)
    is_alone = not info.closed  # Choices have no tone and no order.
    groups, trend, published, prevalence, scores = [], None, None, None, None
    if has_waves:
        trend = shown.table(tables.trend(snapshot, question))
        published = shown.table(tables.trend(snapshot, question, published=True))
        published = published if _counts(published) != _counts(trend) else None
    for column in wanted.get("by") or ():
        with attempt("table by group"):
            if not (has_waves and means_waves(snapshot, column)):
                groups.append(table(column))
    if traits := wanted.get("traits"):
        with attempt("chart of who mentions what"):
            prevalence = shown.prevalence(tables.prevalence(snapshot, question, traits))
    if rating := wanted.get("score"):
        with attempt("chart against the score"):
            scores = shown.scores(tables.scores(snapshot, question, rating))
    columns = [None, *(one.by for one in groups)] if is_alone and census.is_toned() else []
    return Figures(
        total=table(),
        wording=snapshot.column_texts,
        tones=[Tones(table(by, "praise"), table(by, "complaint")) for by in columns],
        first=table(mentions="first") if is_alone and info.kind == "names" else None,
        trend=trend,
        published=published,
        groups=groups,
        prevalence=prevalence,
        scores=scores,
        pairs=shown.pairs(census.pairs())[:MOST_PAIRS],
        problems=problems,
    )


def _counts(table: Table) -> set[tuple[object, ...]]:
    rows = (row for row in table.rows if row.cells[0].count)
    return {(row.line.key, *(cell.count for cell in row.cells)) for row in rows}


class Arrangement:
    """Lays the analyst's choices over any of a question's tables."""

    def __init__(self, snapshot: Snapshot, question: str) -> None:
        self.words, self._hidden = masker(snapshot), hidden_codes(snapshot, question)
        self._chosen = snapshot.preferences.get("hidden_codes", {}).get(question, ())
        self._frame = frame = snapshot.find(question).frame
        self._nets = {code.net for code in frame.codebook if code.number not in self._hidden}
        order = snapshot.preferences.get("code_order", {}).get(question, ())
        self._order = list(dict.fromkeys(heir for one in order for heir in frame.successors(one)))

    def table(self, table: Table) -> Table:
        rows = self._ordered([row for row in table.rows if self._shows(row.line)])
        is_partial = bool(self._hidden) or len(rows) < len(table.rows)
        return replace(
            table,
            bases=tuple(replace(base, name=self.words(base.name)) for base in table.bases),
            rows=tuple(replace(row, line=self._line(row.line)) for row in rows),
            note=table.note + " Not every code is shown." * is_partial,
        )

    def prevalence(self, found: Prevalence) -> Prevalence:
        terms = tuple(
            replace(term, level=self.words(term.level), reference=self.words(term.reference))
            for term in found.terms
        )
        effects = {self._line(k): v for k, v in found.effects.items() if self._shows(k)}
        return replace(found, terms=terms, effects=effects)

    def scores(self, found: Scores) -> Scores:
        rows = (row for row in found.rows if self._shows(row.line))
        return replace(found, rows=tuple(replace(row, line=self._line(row.line)) for row in rows))

    def pairs(self, pairs: Sequence[Pair]) -> list[Pair]:
        return [
            replace(pair, first=self._line(pair.first), second=self._line(pair.second))
            for pair in pairs
            if self._shows(pair.first) and self._shows(pair.second)
        ]

    def _shows(self, line: Line) -> bool:
        """The figures as first published may have a code that has since been split or has gone.

        One that has gone may be a hidden code of a codebook that the question has left.
        """
        if isinstance(line.key, int):
            if not (heirs := self._frame.successors(line.key)):
                return not any(one == line.key or is_waiting(one) for one in self._chosen)
            return self._hidden.isdisjoint(heirs)
        return line.kind != "net" or line.key in self._nets

    def _line(self, line: Line) -> Line:
        return replace(line, label=self.words(line.label), net=self.words(line.net))

    def _ordered(self, rows: list[Row]) -> list[Row]:
        """The named codes come first. A net stays together, where its first code would be."""
        places: dict[object, int] = {key: place for place, key in enumerate(self._order)}
        blocks: dict[object, list[Row]] = {}
        for row in rows:
            net = row.line.key if row.line.kind == "net" else row.line.net
            blocks.setdefault(net or row.line, []).append(row)

        def place(row: Row) -> int:
            return places.get(row.line.key, len(places))

        return [
            row
            for block in sorted(blocks.values(), key=lambda block: min(map(place, block)))
            for row in sorted(block, key=lambda row: -1 if row.line.kind == "net" else place(row))
        ]
