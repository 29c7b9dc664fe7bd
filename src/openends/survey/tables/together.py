"""Codes that come together in one answer."""

from __future__ import annotations

import numpy as np

from openends.survey.store.snapshot import Snapshot
from openends.survey.tables.intervals import Z_95
from openends.survey.tables.lines import smallest_cell
from openends.survey.tables.other_box import tabulated
from openends.survey.tables.records import Line, Pair
from openends.survey.tables.significance import persons
from openends.survey.tables.sums import Sums

COMMONEST = 60
"""Only so many codes are paired. A long list of names would make many thousands of tests."""


def pairs(
    snapshot: Snapshot, question: str | None = None, *, wave: str | None = None, least: int = 5
) -> list[Pair]:
    """The codes that come together more often than by chance, at 95%, the most marked first."""
    responses = tabulated(snapshot, question)
    rows = responses.answering & responses.in_wave(wave)
    least = max(least, smallest_cell(snapshot, None))
    places = np.sort(np.argsort(-responses.sizes(), kind="stable")[:COMMONEST]).tolist()
    having = [responses.having([responses.codebook[place].number])[rows] for place in places]
    codes = np.array(having, bool).reshape(len(places), rows.sum()).T
    weights = responses.weights[rows]
    sums = Sums.of(codes, codes.T, weights)
    counts, shares = sums.count, sums.weight / (weights.sum() or 1)
    chance = np.outer(shares.diagonal(), shares.diagonal())
    spread = shares.diagonal() * (1 - shares.diagonal())
    if (who := persons(snapshot.find(question))) is not None:
        weights = np.bincount(who[rows], weights).astype(float)  # Whoever returns counts as one.
    effective = weights.sum() ** 2 / ((weights**2).sum() or 1)
    with np.errstate(invalid="ignore", divide="ignore"):
        z = (shares - chance) * np.sqrt(effective / np.outer(spread, spread))
    enough = counts >= least
    found = np.argwhere(np.triu(enough & np.isfinite(z) & (z > Z_95), 1)).tolist()
    found.sort(key=lambda pair: -z[*pair])
    lines = [Line("code", code.number, code.label, code.net) for code in responses.codebook]
    lines = [lines[place] for place in places]
    return [
        Pair(lines[a], lines[b], int(counts[a, b]), 100 * shares[a, b], shares[a, b] / chance[a, b])
        for a, b in found
    ]
