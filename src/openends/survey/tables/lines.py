"""Who counts in each line of a table, and who is in its base."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from openends.survey.store.responses import Responses, nets_of
from openends.survey.store.snapshot import Snapshot
from openends.survey.tables.records import BaseName, Line
from openends.survey.tables.sums import Mask

STATES = {
    "other": "Other",
    "nothing": "Nothing",
    "dont_know": "Don't know",
    "gibberish": "Unusable",
    "blank": "No answer",
}
BASES: dict[str, tuple[str, tuple[str, ...]]] = {
    "answering": ("those who answered", ("blank",)),
    "all": ("all respondents", ()),
    "substantive": (
        "those who answered, without don't know and unusable answers",
        ("blank", "dont_know", "gibberish"),
    ),
}
"""Each base in words, and the states that it leaves out."""


def in_base(responses: Responses, base: BaseName = "answering") -> Mask:
    if base not in BASES:
        raise ValueError(f"There is no base {base!r}. Choose from: {', '.join(BASES)}.")
    if base == "answering":
        return responses.answering
    left_out = BASES[base][1]
    codes = [code.number for code in responses.codebook if code.role in left_out]
    return ~np.isin(responses.status, left_out) & ~responses.having(codes)


def theme_lines(responses: Responses) -> tuple[list[Line], Mask]:
    """The codes and then the nets: their lines, and waves x lines coded for."""
    codebook, measured = responses.codebook, responses.measured
    nets = nets_of(codebook, measured.T)
    lines = [Line("code", code.number, code.label, code.net) for code in codebook]
    lines += [Line("net", net, net) for net in nets]
    return lines, np.column_stack([measured, *nets.values()])


def holders(responses: Responses, states: Sequence[str] = (), rows: slice = slice(None)) -> Mask:
    """Rows x lines: the codes, the nets, then these states."""
    nets, statuses = (net[rows] for net in responses.nets.values()), responses.statuses[rows]
    return np.vstack([responses.codes_of(rows).T, *nets, *(statuses == s for s in states)]).T


def comparable_themes(responses: Responses, rows: Mask, least: int) -> Mask:
    """The `theme_lines` that all `rows` were coded for, and `least` of them have and lack."""
    counts = holders(responses)[rows].sum(axis=0)
    keep = theme_lines(responses)[1][np.unique(responses.wave[rows])].all(axis=0)
    return keep & (np.minimum(counts, rows.sum() - counts) >= least)


def in_table_order(lines: list[Line], others: list[int], shares: list[float]) -> list[int]:
    """Nets, each with its codes; codes in no net; then `others` and the states. Largest first."""
    nets = {line.key: n for n, line in enumerate(lines) if line.kind == "net"}

    def place(n: int) -> tuple[float, ...]:
        line = lines[n]
        if line.kind == "state" or (line.key in others and not line.net):
            return (2, n)
        net = n if line.kind == "net" else nets.get(line.net)
        return (1, -shares[n]) if net is None else (0, -shares[net], net, net != n, -shares[n])

    return sorted(range(len(lines)), key=place)


def smallest_cell(snapshot: Snapshot, min_count: int | None) -> int:
    """The fewest respondents that a figure may rest on: as given, or as the study prefers."""
    return int(snapshot.preferences.get("min_count") or 0) if min_count is None else min_count
