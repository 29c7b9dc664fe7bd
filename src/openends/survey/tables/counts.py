"""Codes and nets counted: in all, by group, by wave and in pairs."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from openends.survey.store.responses import Responses
from openends.survey.store.snapshot import Snapshot
from openends.survey.tables.groups import Groups, groups_by, waves_of
from openends.survey.tables.lines import (
    BASES,
    STATES,
    Mask,
    in_base,
    smallest_cell,
    themes,
)
from openends.survey.tables.records import Base, BaseName, Cell, Line, Pair, Row, Table

Floats = NDArray[np.float64]

SMALL_BASE = 30
Z_95, Z_90 = 1.959963984540054, 1.6448536269514722


def crosstab(
    snapshot: Snapshot,
    question: str | None = None,
    by: str | None = None,
    *,
    base: BaseName = "answering",
    wave: str | None = None,
    min_count: int | None = None,
) -> Table:
    """The weighted share of respondents with each code, net and state, in all and by group.

    `by` is a closed question or "wave". Cells of fewer than `min_count` respondents are hidden.
    """
    responses = snapshot.responses(question)
    groups = Groups("", [], np.zeros((0, len(responses.wave)), bool))
    if by:
        groups = groups_by(snapshot, responses, by)
    return _tabulate(responses, groups, base, wave, smallest_cell(snapshot, min_count))


def trend(
    snapshot: Snapshot,
    question: str | None = None,
    *,
    base: BaseName = "answering",
    min_count: int | None = None,
) -> Table:
    """The table by wave, in which each cell also has its change since the wave before."""
    responses = snapshot.responses(question)
    return _tabulate(responses, waves_of(responses), base, None, smallest_cell(snapshot, min_count))


def pairs(
    snapshot: Snapshot, question: str | None = None, *, wave: str | None = None, least: int = 5
) -> list[Pair]:
    """The codes that come together more often than by chance, at 95%, the most marked first."""
    responses = snapshot.responses(question)
    rows = responses.answering & responses.in_wave(wave)
    codes, weights = responses.codes[rows], responses.weights[rows]
    sums = _Sums.of(codes, codes.T, weights)
    counts, shares = sums.count, sums.weight / (weights.sum() or 1)
    chance = np.outer(shares.diagonal(), shares.diagonal())
    spread = shares.diagonal() * (1 - shares.diagonal())
    effective = weights.sum() ** 2 / ((weights**2).sum() or 1)
    with np.errstate(invalid="ignore", divide="ignore"):
        z = (shares - chance) * np.sqrt(effective / np.outer(spread, spread))
    enough = counts >= max(least, smallest_cell(snapshot, None))
    found = np.argwhere(np.triu(enough & np.isfinite(z) & (z > Z_95), 1)).tolist()
    found.sort(key=lambda pair: -z[*pair])
    lines = [Line("code", code.number, code.label, code.net) for code in responses.codebook]
    return [
        Pair(lines[a], lines[b], int(counts[a, b]), 100 * shares[a, b], shares[a, b] / chance[a, b])
        for a, b in found
    ]


@dataclass(frozen=True)
class _Sums:
    """Respondents, their weights and their squared weights: three arrays of lines x columns."""

    count: Floats
    weight: Floats
    square: Floats

    @classmethod
    def of(cls, lines: Mask, columns: Mask, weights: Floats) -> _Sums:
        """From respondents x lines and columns x respondents, a few thousand at a time."""
        sums = np.zeros((3, len(columns), lines.shape[1]))
        for start in range(0, len(weights), 4096):
            part = slice(start, start + 4096)
            powers = weights[part] ** np.arange(3)[:, None, None]
            sums += (columns[:, part] * powers) @ lines[part].astype(float)
        return cls(*sums.transpose(0, 2, 1))

    def through(self, measured: Mask) -> _Sums:
        """From sums by wave to each line's sums over the waves that were coded for it."""
        return _Sums(*(measured.T @ part for part in (self.count, self.weight, self.square)))

    @property
    def effective(self) -> Floats:
        """Kish's effective base."""
        return self.weight**2 / np.where(self.square > 0, self.square, 1)


def _tabulate(
    responses: Responses, groups: Groups, base: BaseName, wave: str | None, min_count: int
) -> Table:
    lines, members, measured = themes(responses)
    rows, everyone = in_base(responses, base), responses.in_wave(wave)
    states = [state for state in STATES if (responses.status[rows & everyone] == state).any()]
    lines += [Line("state", state, STATES[state]) for state in states]
    members = np.column_stack([members, *(responses.status == state for state in states)])
    measured = np.pad(measured, ((0, 0), (0, len(states))), constant_values=True)
    if not measured.all():
        members &= measured[responses.wave]

    columns = np.vstack([everyone, groups.members & everyone])
    present = columns.any(axis=1) | (np.arange(len(columns)) == 0)
    names = [name for name, kept in zip(["Total", *groups.names], present, strict=True) if kept]
    sizes, columns = columns[present].sum(axis=1), columns[present] & rows
    by_wave = _Sums.of(waves_of(responses).members.T, columns, responses.weights)
    hits, bases = _Sums.of(members, columns, responses.weights), by_wave.through(measured)
    totals = by_wave.through(np.ones((len(responses.waves), 1), bool))

    with np.errstate(invalid="ignore"):
        shares = hits.weight / bases.weight
    hidden = _hidden(hits.count, bases.count, min_count)
    z = _z_scores(np.where(hidden, np.nan, shares), bases.effective, _disjoint(columns))
    heads = tuple(
        Base(
            name,
            chr(64 + n) if 0 < n <= 26 else "",
            int(size),
            int(count),
            weight,
            effective,
            effective < SMALL_BASE - 1e-9,
        )
        for n, (name, size, count, weight, effective) in enumerate(
            zip(
                names,
                sizes,
                totals.count[0],
                totals.weight[0].tolist(),
                totals.effective[0].tolist(),
                strict=True,
            )
        )
    )
    table = []
    for n in _order(
        lines, responses.codebook.with_role("other"), np.nan_to_num(shares[:, 0]).tolist()
    ):
        cells = [
            _cell(count, share, scores, heads, is_hidden)
            for count, share, scores, is_hidden in zip(
                hits.count[n], shares[n], z[n], hidden[n], strict=True
            )
        ]
        table.append(Row(lines[n], tuple(_with_changes(cells, z[n]) if groups.is_waves else cells)))
    wave = wave and responses.waves[responses.find_wave(wave)]
    note = _note(responses, groups, base, wave, min_count, bool(measured.all()))
    return Table(
        responses.question.name, groups.column, responses.weighted, heads, tuple(table), note
    )


def _disjoint(columns: Mask) -> Mask:
    """The pairs of columns that share no respondent. The total shares some with every group."""
    return np.array([~(columns & column).any(axis=1) for column in columns])


def _z_scores(shares: Floats, bases: Floats, comparable: Mask) -> Floats:
    """Pooled two-proportion tests, as lines x columns x columns. Zero where there is no test."""
    bases = np.where(bases < SMALL_BASE - 1e-9, np.nan, bases)
    p, q, m, n = shares[:, :, None], shares[:, None], bases[:, :, None], bases[:, None]
    pooled = (p * m + q * n) / (m + n)
    with np.errstate(invalid="ignore", divide="ignore"):
        z = (p - q) / np.sqrt(pooled * (1 - pooled) * (1 / m + 1 / n))
    return np.where(comparable & np.isfinite(z), z, 0)


def _hidden(counts: Floats, bases: Floats, min_count: int) -> Mask:
    """Small cells, all cells of small groups, and one more where the total would give one away."""
    hidden = ((counts > 0) & (counts < min_count)) | ((bases > 0) & (bases < min_count))
    hidden[hidden[:, 0]] = True
    for line in np.flatnonzero(hidden[:, 1:].sum(axis=1) == 1):
        others = np.where(hidden[line] | (counts[line] == 0), np.inf, counts[line])[1:]
        hidden[line, 1 + others.argmin()] = True
    return hidden


def _cell(count: float, share: float, z: Floats, bases: tuple[Base, ...], hidden: bool) -> Cell:
    if hidden or np.isnan(share):
        return Cell(None, None, hidden=bool(hidden))
    beaten = (
        bases[n].letter if z[n] > Z_95 else bases[n].letter.lower()
        for n in np.flatnonzero(z > Z_90)
    )
    return Cell(int(count), 100 * float(share), "".join(beaten))


def _with_changes(cells: list[Cell], z: Floats) -> list[Cell]:
    for n in range(2, len(cells)):
        now, before = cells[n].percent, cells[n - 1].percent
        if now is not None and before is not None:
            significant = bool(abs(z[n, n - 1]) > Z_95)
            cells[n] = replace(cells[n], change=now - before, significant=significant)
    return cells


def _order(lines: list[Line], others: list[int], shares: list[float]) -> list[int]:
    nets = {line.key: n for n, line in enumerate(lines) if line.kind == "net"}

    def place(n: int) -> tuple[float, ...]:
        line = lines[n]
        is_other = line.kind == "code" and not line.net and line.key in others
        if line.kind == "state" or is_other:
            return (2, n)
        net = n if line.kind == "net" else nets.get(line.net)
        return (1, -shares[n]) if net is None else (0, -shares[net], net, net != n, -shares[n])

    return sorted(range(len(lines)), key=place)


def _note(
    responses: Responses, groups: Groups, base: str, wave: str | None, min_count: int, whole: bool
) -> str:
    sentences = {
        f"Base: {BASES[base][0]}{f' in {wave}' if wave else ''}.": True,
        "Percentages are weighted.": responses.weighted,
        "An answer can have several codes, and counts once in a net.": True,
        "A code that was added later counts only in the waves coded for it.": not whole,
        "Letters name the columns that a cell exceeds: capitals at 95% confidence, small letters "
        "at 90% (two-sided z-tests on effective bases, not corrected for multiple comparisons). "
        f"Effective bases under {SMALL_BASE} are small (*), and not tested.": bool(groups.names),
        "▲ and ▼ mark a change since the wave before, at 95%.": groups.is_waves,
        "Groups that share respondents are not compared.": groups.overlap,
        f"Cells of fewer than {min_count} respondents are hidden, with others that would give "
        "them away.": min_count > 1,
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)
