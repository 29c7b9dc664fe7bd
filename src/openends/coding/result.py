"""What a coder makes of some answers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from openends.coding import display
from openends.coding.arrays import Flags, Floats
from openends.coding.codebook import Codebook
from openends.coding.mentions import MENTION, SOURCES, Mentions, columns_of
from openends.coding.reading.corpus import Column

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Coding:
    """Each answer's status and codes, with their evidence."""

    status: NDArray[np.str_]
    """Per answer: coded, other, blank, dont_know, nothing or gibberish."""
    doubt: Floats
    """Per answer: how much is to be gained by checking it."""
    records: Mentions
    """The `mentions`, each with its source."""
    codebook: Codebook
    answers: Column

    @property
    def mentions(self) -> NDArray[np.void]:
        """One record per answer and code, by answer and then by start.

        It has the answer's row, the code's number, the confidence, the start and end of the clause
        that earned it, and that clause's tone (1 praise, -1 complaint, 0 neither).
        """
        return self.records[[name for name in MENTION.names or () if name != "source"]]

    def table(self, codebook: Codebook | None = None) -> Flags:
        """Answers × codes, in codebook order."""
        book = self.codebook if codebook is None else codebook
        found = self.records.compress(np.isin(self.records["code"], book.numbers))
        table = np.zeros((len(self.status), len(book)), bool)
        table[found["answer"], columns_of(found, book)] = True
        return table

    def to_frame(self, long: bool = False) -> pd.DataFrame:
        """A row per answer with a column per code, or if `long`, a row per mention.

        Either has the index that the answers came with.
        """
        import pandas as pd

        texts, book, found = self.answers.to_series(), self.codebook, self.records
        if not long:
            ticks = pd.DataFrame(self.table(), texts.index, book.labels)
            ticks.insert(0, "status", self.status, allow_duplicates=True)
            ticks.insert(0, "answer", texts.array, allow_duplicates=True)
            return ticks
        said, places = texts.iloc[found["answer"]], columns_of(found, book)
        spans = zip(said.tolist(), found["start"].tolist(), found["end"].tolist(), strict=True)
        columns = {
            "answer": said.array,
            "number": found["code"],
            "label": pd.Categorical.from_codes(places, book.labels),
            "clause": [text[start:end] for text, start, end in spans],
            "confidence": found["confidence"],
            "tone": found["tone"],
            "source": np.array(SOURCES)[found["source"]],
        }
        return pd.DataFrame(columns, said.index)

    def plot(self, ax: Axes | None = None) -> Axes:
        """A bar for each code: its share of the answers that are not blank, by tone."""
        from openends.coding.plot import plot_codes

        base = int((self.status != "blank").sum())
        return plot_codes(self.records, self.codebook, base, ax)

    def __repr__(self) -> str:
        coded, codes = (self.status == "coded").sum(), len(self.codebook)
        return f"<Coding of {len(self.status):,} answers: {coded:,} have any of {codes} codes>"

    def _repr_html_(self) -> str:
        texts, rows, index = self.answers
        shown = self.records[: self.records["answer"].searchsorted(display.ROWS)]
        lines: list[list[Any]] = []
        for row, state in enumerate(self.status[: display.ROWS]):
            numbers = shown["code"][shown["answer"] == row].tolist()
            labels = "; ".join(self.codebook.find(number).label for number in numbers)
            lines.append([row if index is None else index[row], texts[rows[row]], state, labels])
        note = f"{len(lines)} of {len(self.status):,} answers"
        return display.table(["", "Answer", "Status", "Codes"], lines, note)
