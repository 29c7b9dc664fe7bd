"""A question's tables and quotes from its totals, as a client may see them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from openends.coding.codebook import Codebook
from openends.survey.intake.groups import group_cells
from openends.survey.partitioned.parts import Totals
from openends.survey.store.records import BLANK, STATUSES, Answer, Mention
from openends.survey.store.snapshot import Snapshot
from openends.survey.study import views
from openends.survey.study.quotes import examples_of
from openends.survey.summary.figures import masker
from openends.survey.summary.quotes import excerpt
from openends.survey.tables import Cell, Line, Row, Table, significance
from openends.survey.tables.counts import LETTERS, UNCHECKED, cell_of, head, hidden_note
from openends.survey.tables.lines import BASES, STATES, in_table_order, smallest_cell
from openends.survey.tables.sums import Mask, Sums
from openends.text import plain
from openends.text.masking import mask
from openends.text.people import Doubt, NameSpotter

QUOTES = 3


@dataclass(frozen=True)
class Tallied:
    question: str
    codebook: Codebook
    totals: Totals
    weighted: bool
    study: Snapshot
    """Whose preferences hold."""

    def entries(self) -> Iterator[views.Entry]:
        """The lines of codebook.csv, which is the analyst's."""
        sums = self._sums("")[0]
        for place, code in enumerate(self.codebook):
            percent = 100 * sums.weight[place, 0] / base if (base := sums.weight[-1, 0]) else None
            yield self.question, code, int(sums.count[place, 0]), percent, examples_of(None, code)

    def table(self, by: str = "") -> Table:
        sums, names, columns = self._sums(by)
        bases, least = Sums(*(s[-1:] for s in vars(sums).values())), smallest_cell(self.study, None)
        shares, sizes = sums.over(bases), sums.count[-1 - len(STATUSES) : -1].sum(0)
        figures = zip(
            names, sizes, sums.count[-1], sums.weight[-1], bases.effective[0], strict=True
        )
        heads = tuple(head(place, *some) for place, some in enumerate(figures))
        hidden = significance.too_small(sums.count, bases.count, least)
        shown, apart = np.where(hidden, np.nan, shares), significance.disjoint(columns)
        z = significance.z_scores(shown, bases.effective, np.ones(1), apart)
        lines, barred = self._lines(), self._chosen("hidden_codes")
        others, rows = self.codebook.with_role("other"), []
        for n in in_table_order(lines, others, np.nan_to_num(shares[:, 0]).tolist()):
            line = lines[n]
            if line.key in barred or (line.kind == "state" and not (line.label and shares[n, 0])):
                continue
            cells = (
                Cell(None, None, hidden=True)
                if hidden[n, place]
                else cell_of(sums.count[n, place], share, np.nan, np.nan, z[n, place], heads)
                for place, share in enumerate(shares[n])
            )
            rows.append(Row(line, tuple(cells)))
        notes = {
            f"Base: {BASES['answering'][0]}.": True,
            "Percentages are weighted.": self.weighted,
            UNCHECKED.format("This"): True,
            LETTERS: bool(by),
            hidden_note(least): least > 1,
        }
        note = " ".join(filter(notes.get, notes))
        return Table(self.question, by, self.weighted, heads, tuple(rows), note)

    def quotes(self, sample: Sequence[str]) -> Iterator[tuple[str, str, str]]:
        """Question, label and quote. None names a person, and none was vetoed in the study."""
        wanted, barred = self.study.preferences, self._chosen("hidden_codes")
        vetoed = set(map(plain, self._chosen("vetoed")))
        spotter = NameSpotter(sample, [self.question, *self.codebook.labels])

        def fit(code: int) -> Iterator[str]:
            for said in self.totals.quotable.query("code == @code").itertuples():
                mention = Mention(code, said.confidence, said.start, said.end, said.tone)
                answer = Answer(0, said.text, "", 1, "coded", (mention,), False, False)
                text = excerpt(answer, code, self.study.masked).text
                if plain(said.text) not in vetoed and spotter.doubt(mask(text)) < Doubt.PERSON:
                    yield text

        for code in self.codebook if wanted.get("quotes", True) else ():
            for text in islice(fit(code.number), QUOTES * (code.number not in barred)):
                yield self.question, masker(self.study)(code.label), text

    def _chosen(self, preference: str) -> list[Any]:
        return self.study.preferences.get(preference, {}).get(self.question, [])

    def _lines(self) -> list[Line]:
        """In the order of the sums. A status that no table shows has no label."""
        words, states = masker(self.study), {**STATES, STATUSES[BLANK]: ""}
        codes = [Line("code", c.number, words(c.label), words(c.net)) for c in self.codebook]
        nets = map(words, dict.fromkeys(code.net for code in self.codebook if code.net))
        return [
            *codes,
            *(Line("net", net, net) for net in nets),
            *(Line("state", state, states.get(state, "")) for state in STATUSES),
        ]

    def _sums(self, by: str) -> tuple[Sums, list[str], Mask]:
        """Lines × the total and each group; the names of those; and the cells that each holds."""
        powers = [self.totals.sums.xs((by, n), level=("column", "power")) for n in range(3)]
        names, columns = ["Total"], np.ones((1, len(powers[0])), bool)
        if by:
            times = powers[0].to_numpy()[:, -1 - len(STATUSES) : -1].sum(1)
            groups = group_cells(pd.Series(powers[0].index), by, times=times)
            names, columns = names + groups.names, np.vstack([columns, groups.members])
        return Sums(*((columns @ power.to_numpy()).T for power in powers)), names, columns
