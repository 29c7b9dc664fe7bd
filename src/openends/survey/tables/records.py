"""The plain values that tables are made of. Percentages run from 0 to 100 and are not rounded."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from openends.survey.tables.display import Shown, as_html

BaseName = Literal["answering", "all", "substantive"]
MentionKind = Literal["all", "first", "praise", "complaint", "choices"]


@dataclass(frozen=True)
class Line:
    """What a row of a table counts."""

    kind: Literal["code", "net", "state"]
    key: int | str
    """The code's number, the net's name or the status."""
    label: str
    net: str = ""
    """The net that a code is in."""

    @property
    def heading(self) -> str:
        return "NET " * (self.kind == "net") + self.label


@dataclass(frozen=True)
class Base:
    """The respondents behind a column."""

    name: str
    letter: str
    """Empty for the total, which is never tested."""
    respondents: int
    """Everyone in the group, whether in the base or not."""
    count: int
    weighted: float
    effective: float
    small: bool
    """The effective base is under 30, so the column is not tested."""

    @property
    def marks(self) -> str:
        return f"({self.letter})" * bool(self.letter) + "*" * self.small

    @property
    def heading(self) -> str:
        return f"{self.name} {self.marks}".strip()


@dataclass(frozen=True)
class Cell:
    """`count` and `percent` are None where hidden, or where the wave was not coded for the line."""

    count: int | None
    percent: float | None
    letters: str = ""
    """The columns that it exceeds: capitals at 95% confidence, small letters at 90%."""
    change: float | None = None
    """In a trend, the points gained since the wave before."""
    significant: bool = False
    """Whether `change` is significant at 95%."""
    hidden: bool = False
    low: float | None = None
    high: float | None = None
    """The 95% interval, with coding error. None where too few random answers are checked."""
    z: tuple[float, ...] = field(default=(), repr=False, compare=False)
    """The test against each column of the table, or 0 where there is none."""

    @property
    def marks(self) -> str:
        """What follows the percentage: its letters, and an arrow for a significant change."""
        arrow = ("▲" if (self.change or 0) > 0 else "▼") * self.significant
        return f"{self.letters} {arrow}".strip()

    @property
    def interval(self) -> str:
        return "" if self.low is None else f"{self.low:.1f} to {self.high:.1f}"

    @property
    def placeholder(self) -> str:
        """What stands where there is no percentage."""
        return "hidden" if self.hidden else "–"

    @property
    def text(self) -> str:
        if self.percent is None:
            return self.placeholder
        interval = self.interval and f" ({self.interval})"
        return f"{self.percent:.1f}%{interval} {self.marks}".strip()


@dataclass(frozen=True)
class Row:
    line: Line
    cells: tuple[Cell, ...]


@dataclass(frozen=True)
class Table:
    """Nets, each with its codes; codes in no net; then the states that occur. Largest first."""

    question: str
    by: str
    """A column of the export, "wave", or empty for the total alone."""
    weighted: bool
    bases: tuple[Base, ...]
    """The total, then one for each group."""
    rows: tuple[Row, ...]
    note: str
    """The footnote: base, weights, tests and hidden cells."""
    checked: int = 0
    """The random checks behind the intervals. With none, the table is an unchecked draft."""
    mentions: MentionKind = "all"

    @property
    def title(self) -> str:
        words = {"all": "", "first": ", first mention", "choices": ", with the choices"}
        which = words.get(self.mentions, f", {self.mentions}")
        return self.question + which + f" by {self.by}" * bool(self.by)

    def base_rows(self) -> dict[str, list[float]]:
        """The bases to state above the percentages."""
        rows: dict[str, list[float]] = {"Base": [base.count for base in self.bases]}
        if self.weighted:
            rows["Weighted base"] = [base.weighted for base in self.bases]
            rows["Effective base"] = [base.effective for base in self.bases]
        return rows

    def to_frame(self, value: str = "percent") -> pd.DataFrame:
        """One field of every cell, such as `percent`, `count` or `letters`."""
        lines = [(row.line.kind, row.line.label) for row in self.rows]
        return pd.DataFrame(
            [[getattr(cell, value) for cell in row.cells] for row in self.rows],
            pd.MultiIndex.from_tuples(lines, names=["kind", "label"]),
            [base.name for base in self.bases],
        )

    def _repr_html_(self) -> str:
        rows = {name: [f"{n:,.0f}" for n in sizes] for name, sizes in self.base_rows().items()}
        figures = [[cell.text for cell in row.cells] for row in self.rows]
        frame = pd.DataFrame(
            [*rows.values(), *figures],
            [*rows, *(row.line.heading for row in self.rows)],
            [base.heading for base in self.bases],
        )
        return as_html(frame, self.title, self.note, index=True)


@dataclass(frozen=True)
class Pair:
    """Two codes in one answer. `lift` is how many times more often than by chance."""

    first: Line
    second: Line
    count: int
    percent: float
    lift: float


@dataclass(frozen=True)
class Estimate:
    """A difference with its 95% confidence interval."""

    value: float
    low: float
    high: float
    p: float

    @property
    def significant(self) -> bool:
        return self.p < 0.05


@dataclass(frozen=True)
class Term:
    """One level of a trait, which is compared with the trait's `reference` level."""

    trait: str
    level: str
    reference: str
    count: int


@dataclass(frozen=True)
class Prevalence(Shown):
    """By how many points each term changes the share who mention a line, other traits equal."""

    question: str
    count: int
    terms: tuple[Term, ...]
    effects: dict[Line, tuple[Estimate, ...]]
    """For each code and net, one estimate a term."""
    note: str

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"kind": line.kind, "label": line.label} | vars(term) | vars(estimate)
            for line, estimates in self.effects.items()
            for term, estimate in zip(self.terms, estimates, strict=True)
        )


@dataclass(frozen=True)
class ScoreRow:
    line: Line
    count: int
    mean: float
    """The mean score of those who mention it."""
    others: float
    difference: Estimate


@dataclass(frozen=True)
class Scores(Shown):
    """Codes and nets against a score, from the highest difference to the lowest."""

    question: str
    score: str
    count: int
    mean: float
    rows: tuple[ScoreRow, ...]
    note: str

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"kind": row.line.kind, "label": row.line.label, "count": row.count}
            | {"mean": row.mean, "others": row.others}
            | vars(row.difference)
            for row in self.rows
        )
