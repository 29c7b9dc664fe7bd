"""Tables of codes and nets: in all, by group and by wave."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from openends.survey.intake.groups import Groups
from openends.survey.store.snapshot import Snapshot
from openends.survey.tables.groups import groups_by
from openends.survey.tables.intervals import Z_90, Z_95
from openends.survey.tables.lines import BASES, in_table_order, smallest_cell
from openends.survey.tables.mentions import MENTIONS
from openends.survey.tables.records import Base, BaseName, Cell, MentionKind, Row, Table
from openends.survey.tables.significance import SMALL_BASE, too_small
from openends.survey.tables.sums import Floats
from openends.survey.tables.tally import Tally

UNCHECKED = "{} is an unchecked draft: no random sample of its codes has been checked."
LETTERS = (
    "Letters name the columns that a cell exceeds: capitals at 95% confidence, small letters "
    "at 90% (two-sided z-tests on effective bases, not corrected for multiple comparisons). "
    f"Effective bases under {SMALL_BASE} are small (*), and not tested."
)


def crosstab(
    snapshot: Snapshot,
    question: str | None = None,
    by: str | None = None,
    *,
    base: BaseName = "answering",
    wave: str | None = None,
    min_count: int | None = None,
    mentions: MentionKind | None = None,
) -> Table:
    """The weighted share of respondents with each code, net and state, in all and by group.

    `by` is a closed question or "wave". Cells of fewer than `min_count` respondents are hidden.
    `mentions` counts only each respondent's "first" code, only "praise" or "complaint", or an
    Other box together with its closed question's "choices", which is its default.
    """
    groups = groups_by(snapshot, by) if by else None
    return tabulate(snapshot, question, groups, base, wave, min_count, mentions)


def tabulate(
    snapshot: Snapshot,
    question: str | None,
    groups: Groups | None,
    base: BaseName = "answering",
    wave: str | None = None,
    min_count: int | None = None,
    mentions: MentionKind | None = None,
) -> Table:
    responses, min_count = snapshot.responses(question), smallest_cell(snapshot, min_count)
    sheet = snapshot.find(question)
    mentions = mentions or ("choices" if sheet.question.closed else "all")
    tally = Tally(sheet, responses, groups, responses.in_wave(wave), base, mentions)
    return table_of(tally, min_count, base, wave)


def table_of(
    tally: Tally, min_count: int, base: str = "answering", wave: str | None = None
) -> Table:
    responses, mentions = tally.responses, tally.mentions
    counts, shares = tally.shown.counts, tally.shown.shares
    hidden = too_small(counts, tally.bases.count, min_count)
    z, (low, high), heads = tally.z_scores(hidden), tally.intervals(), _heads(tally)
    others, rows = responses.codebook.with_role("other"), []
    for n in in_table_order(tally.lines, others, np.nan_to_num(shares[:, 0]).tolist()):
        figures = zip(counts[n], shares[n], low[n], high[n], z[n], strict=True)
        cells = [
            Cell(None, None, hidden=True) if is_hidden else _cell(*some, heads)
            for some, is_hidden in zip(figures, hidden[n], strict=True)
        ]
        rows.append(
            Row(tally.lines[n], with_changes(cells) if tally.groups.is_waves else (*cells,))
        )
    checked = tally.checked
    wave = wave and responses.waves[responses.find_wave(wave)]
    note = _note(tally, base, wave, min_count, low)
    name, by = responses.question.name, tally.groups.column
    return Table(name, by, responses.weighted, heads, tuple(rows), note, checked, mentions)


def head(place: int, name: str, size: int, count: int, weight: float, effective: float) -> Base:
    letter = chr(64 + place) if 0 < place <= 26 else ""
    small = bool(effective < SMALL_BASE - 1e-9)
    return Base(name, letter, int(size), int(count), float(weight), float(effective), small)


def _heads(tally: Tally) -> tuple[Base, ...]:
    totals = tally.totals
    sizes = zip(tally.sizes, totals.count[0], totals.weight[0], totals.effective[0], strict=True)
    return tuple(head(n, tally.names[n], *some) for n, some in enumerate(sizes))


def _cell(
    count: float, share: float, low: float, high: float, z: Floats, bases: tuple[Base, ...]
) -> Cell:
    if np.isnan(share):
        return Cell(None, None)
    beaten = (
        bases[n].letter if z[n] > Z_95 else bases[n].letter.lower()
        for n in np.flatnonzero(z > Z_90)
    )
    cell = Cell(int(count), 100 * float(share), "".join(beaten), z=tuple(z.tolist()))
    return cell if np.isnan(low) else replace(cell, low=100 * float(low), high=100 * float(high))


def with_changes(cells: list[Cell]) -> tuple[Cell, ...]:
    """The total's cell and those of the waves, each with its change since the one before."""
    for n in range(2, len(cells)):
        now, before = cells[n].percent, cells[n - 1].percent
        if now is not None and before is not None:
            significant = bool(cells[n].z) and abs(cells[n].z[n - 1]) > Z_95
            cells[n] = replace(cells[n], change=now - before, significant=significant)
    return tuple(cells)


def _note(tally: Tally, base: str, wave: str | None, min_count: int, low: Floats) -> str:
    groups, sheet, checked = tally.groups, tally.sheet, tally.checked
    sentences = {
        f"Base: {BASES[base][0]}{f' in {wave}' if wave else ''}.": True,
        "Percentages are weighted.": tally.responses.weighted,
        MENTIONS[tally.mentions]: True,
        UNCHECKED.format("This"): not checked,
        f"The 95% intervals include coding error, from {checked:,} random checks.": bool(
            np.isfinite(low).any()
        ),
        "A figure without an interval has too few random checks behind it.": checked > 0
        and tally.mentions == "all"
        and bool((np.isnan(low) & np.isfinite(tally.shown.shares)).any()),
        "A wave that did not ask the question is in no base.": not all(sheet.asked) and not wave,
        "A code that was added later counts only in the waves coded for it.": not tally.is_whole,
        LETTERS: bool(groups.names),
        "▲ and ▼ mark a change since the wave before, at 95%.": groups.is_waves,
        "A change is marked only if it also shows without the corrections of single answers, "
        "which waves have unevenly.": tally.like is not None,
        "A wave that an earlier coder coded is not tested until the next recode.": groups.is_waves
        and not all(batch.restated for batch in sheet.batches),
        "The tests allow for respondents who answered in several waves.": bool(groups.names)
        and tally.who is not None
        and not wave,
        "Groups that share respondents are not compared.": groups.overlap,
        hidden_note(min_count): min_count > 1,
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)


def hidden_note(min_count: int) -> str:
    return (
        f"Cells of fewer than {min_count} respondents are hidden, with others that would give "
        "them away."
    )
