"""A summary as plain values. Its size depends on the number of codes, not of answers."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from openends.survey.tables.records import Cell, Line, Pair, Prevalence, Scores, Table
from openends.wording import quoted

OPINIONS = 0.4


@dataclass(frozen=True)
class Quote:
    """Part of an answer, around the clause that earned a code."""

    before: str
    clause: str
    after: str
    tone: int = 0
    count: int = 1
    answer: int | None = None
    """The answer's id."""
    pinned: bool = False

    @property
    def text(self) -> str:
        return self.before + self.clause + self.after


@dataclass(frozen=True)
class Finding:
    """A sentence that the tables support, or one of the analyst's own."""

    key: str
    question: str
    """Empty for one of the analyst's own that is about the whole survey."""
    text: str
    made: str = ""
    """The sentence as the tables give it now."""
    hidden: bool = False
    outdated: str = ""
    """The analyst's wording, if it was set aside because the facts behind it have changed."""


@dataclass(frozen=True)
class Theme:
    line: Line
    cell: Cell
    about: str
    """Its description, or else its keywords."""
    written: str
    """A language model's summary of its answers."""
    quotes: list[Quote]
    spellings: list[tuple[str, int]]
    """For a name, the other ways in which it was written, each with its count."""


@dataclass(frozen=True)
class Tones:
    """Who praises each code and who complains, as shares of all who answered."""

    praise: Table
    complaint: Table

    def of(self, line: Line) -> tuple[float, float]:
        """In the total column: the complaint, then the praise."""
        shares = (
            next((row.cells[0].percent or 0 for row in table.rows if row.line == line), 0)
            for table in (self.complaint, self.praise)
        )
        return next(shares), next(shares)


@dataclass(frozen=True)
class Figures:
    """A question's tables, with the codes that the analyst shows, in the analyst's order."""

    total: Table
    wording: Mapping[str, str]
    """Of the export's columns."""
    first: Table | None = None
    """For names, each respondent's first mention."""
    tones: list[Tones] = field(default_factory=list)
    """In all, and then by each group. Empty if no mention has a tone."""
    trend: Table | None = None
    published: Table | None = None
    """The trend as it was first published, where earlier waves have been restated since."""
    groups: list[Table] = field(default_factory=list)
    prevalence: Prevalence | None = None
    scores: Scores | None = None
    pairs: list[Pair] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """Why a table that was asked for cannot be made for this question."""

    def tone_shares(self) -> tuple[float, float]:
        """Of all mentions, the shares that complain and that praise, from 0 to 1."""
        tables = [table for one in self.tones[:1] for table in (one.complaint, one.praise)]
        mentions, *sides = (
            sum(row.cells[0].percent or 0 for row in table.rows if row.line.kind == "code")
            for table in (self.total, *tables)
        )
        return (sides[0] / mentions, sides[1] / mentions) if sides and mentions else (0, 0)

    @property
    def opinions(self) -> Tones | None:
        """The tones in all, if enough mentions have one. In a list of tools it would be noise."""
        return self.tones[0] if sum(self.tone_shares()) >= OPINIONS else None

    def heading(self, column: str) -> str:
        return self.wording.get(column) or column

    def titled(self) -> Iterator[tuple[str, Table]]:
        """Every table of shares."""
        yield "All answers", self.total
        for title, table in (
            ("First mention", self.first),
            ("By wave", self.trend),
            ("By wave, as first published", self.published),
        ):
            if table:
                yield title, table
        for table in self.groups:
            yield f"By {self.heading(table.by)}", table
        for tones in self.tones:
            by = f" by {self.heading(tones.praise.by)}" * bool(tones.praise.by)
            yield f"Praise{by}", tones.praise
            yield f"Complaint{by}", tones.complaint


@dataclass(frozen=True)
class Leftovers:
    """What the codes do not tell."""

    other: int | None
    """How many said something that fits no code. None where that is too few to show."""
    uncoded: list[Quote]
    rare_names: list[tuple[str, int]]
    proposals: list[tuple[str, Quote | None]]
    copy_groups: int
    copiers: int
    copies: list[Quote]


@dataclass(frozen=True)
class Section:
    """All about one question."""

    name: str
    text: str
    base: str
    caution: str
    """What a reader must know before trusting the shares."""
    figures: Figures
    findings: list[Finding]
    themes: list[Theme]
    reliability: Mapping[int, float]
    leftovers: Leftovers
    method: str

    @property
    def answering(self) -> int:
        return self.figures.total.bases[0].count

    @property
    def blank(self) -> int:
        return self.figures.total.bases[0].respondents - self.answering


@dataclass(frozen=True)
class Summary:
    title: str
    scope: str
    """The numbers of respondents, questions and waves, in words."""
    overview: list[Finding]
    """The analyst's findings about the whole survey."""
    sections: list[Section]
    notes: list[str]
    """How findings and quotes were chosen. They follow the sections' methods."""

    @property
    def findings(self) -> list[tuple[str, list[str]]]:
        """The sentences to show, under their question's text. The overview has none."""
        parts = [("", self.overview), *((one.text, one.findings) for one in self.sections)]
        shown = [(text, [one.text for one in some if not one.hidden]) for text, some in parts]
        return [part for part in shown if part[1]]

    @property
    def cautions(self) -> list[str]:
        """Once if all questions share it, and else each with its question."""
        cautions = {one.text: one.caution for one in self.sections}
        if len(same := set(cautions.values())) == 1:
            return list(filter(None, same))
        return [f"{quoted(text, 80)}: {caution}" for text, caution in cautions.items() if caution]

    @property
    def methods(self) -> list[str]:
        return [*(section.method for section in self.sections), *self.notes]
