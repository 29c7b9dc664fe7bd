"""Codes that come together in one answer."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from openends.coding.codebook import Code
from openends.survey.store.snapshot import Snapshot
from openends.survey.tables.intervals import Z_95
from openends.survey.tables.lines import smallest_cell
from openends.survey.tables.other_box import tabulated
from openends.survey.tables.records import Line, Pair
from openends.survey.tables.significance import persons
from openends.survey.tables.sums import Floats, Sums

FEWEST = 5
COMMONEST = 60
"""Only so many codes are paired. A long list of names would make many thousands of tests."""


def pairs(
    snapshot: Snapshot, question: str | None = None, *, wave: str | None = None, least: int = FEWEST
) -> list[Pair]:
    """The codes that come together more often than by chance, at 95%, the most marked first."""
    responses = tabulated(snapshot, question)
    rows = responses.answering & responses.in_wave(wave)
    least = max(least, smallest_cell(snapshot, None))
    codes = [responses.codebook[place] for place in commonest(responses.sizes())]
    having = [responses.having([code.number])[rows] for code in codes]
    table = np.array(having, bool).reshape(len(codes), rows.sum()).T
    weights = responses.weights[rows]
    sums = Sums.of(table, table.T, weights)
    shares = sums.weight / (weights.sum() or 1)
    if (who := persons(snapshot.find(question))) is not None:
        weights = np.bincount(who[rows], weights).astype(float)  # Whoever returns counts as one.
    return marked(codes, sums.count, shares, weights.sum() ** 2 / ((weights**2).sum() or 1), least)


def commonest(sizes: Floats) -> list[int]:
    """The places of the codes that are paired."""
    return np.sort(np.argsort(-sizes, kind="stable")[:COMMONEST]).tolist()


def marked(
    codes: Sequence[Code], counts: Floats, shares: Floats, effective: float, least: int
) -> list[Pair]:
    """From codes x codes: how many have both, and their share of the base."""
    chance = np.outer(shares.diagonal(), shares.diagonal())
    spread = shares.diagonal() * (1 - shares.diagonal())
    with np.errstate(invalid="ignore", divide="ignore"):
        z = (shares - chance) * np.sqrt(effective / np.outer(spread, spread))
    found = np.argwhere(np.triu((counts >= least) & np.isfinite(z) & (z > Z_95), 1)).tolist()
    found.sort(key=lambda pair: -z[*pair])
    lines = [Line("code", code.number, code.label, code.net) for code in codes]
    return [
        Pair(lines[a], lines[b], int(counts[a, b]), 100 * shares[a, b], shares[a, b] / chance[a, b])
        for a, b in found
    ]
