"""Who counts in each line of a table, and who is in its base."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from openends.survey.store.responses import Responses
from openends.survey.store.snapshot import Snapshot
from openends.survey.tables.records import BaseName, Line

Mask = NDArray[np.bool_]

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
    left_out = BASES[base][1]  # A codebook may have a code of its own for "don't know".
    codes = [code.role in left_out for code in responses.codebook]
    return ~np.isin(responses.status, left_out) & ~responses.codes[:, codes].any(axis=1)


def themes(responses: Responses) -> tuple[list[Line], Mask, Mask]:
    """The codes and then the nets: their lines, rows x lines, and waves x lines coded for."""
    codebook = responses.codebook
    lines = [Line("code", code.number, code.label, code.net) for code in codebook]
    lines += [Line("net", net, net) for net in responses.nets]
    coded_for = [
        responses.measured[:, [code.net == net for code in codebook]].any(axis=1)
        for net in responses.nets
    ]
    return (
        lines,
        np.column_stack([responses.codes, *responses.nets.values()]),
        np.column_stack([responses.measured, *coded_for]),
    )


def comparable_themes(responses: Responses, rows: Mask, least: int) -> tuple[list[Line], Mask]:
    """The themes that all of `rows` were coded for, and at least `least` have and lack."""
    lines, members, measured = themes(responses)
    members = members[rows]
    counts = members.sum(axis=0)
    keep = measured[np.unique(responses.wave[rows])].all(axis=0)
    keep &= np.minimum(counts, len(members) - counts) >= least
    return [line for line, kept in zip(lines, keep, strict=True) if kept], members[:, keep]


def smallest_cell(snapshot: Snapshot, min_count: int | None) -> int:
    """The fewest respondents that a figure may rest on: as given, or as the study prefers."""
    return int(snapshot.preferences.get("min_count") or 0) if min_count is None else min_count
