"""How a line of a table appears in a chart."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import dataclass
from typing import Any

from openends.survey.tables import records
from openends.text.masking import mask

Where = dict[str, Any]
"""The filter that finds the answers behind a number."""


@dataclass(frozen=True)
class Row:
    label: str
    kind: str
    """One of net, nested (a code in a net), code and state."""
    where: Where


def row_of(line: records.Line, masked: bool) -> Row:
    """Discovered labels are made of respondents' words, so they are masked like quotes."""
    kind = "nested" if line.net and line.kind == "code" else line.kind
    where: Where = {"status" if line.kind == "state" else line.kind: line.key}
    return Row(mask(line.label) if masked else line.label, kind, where)


def in_group(column: str, value: str, columns: Container[str]) -> Where:
    return {"group": (column, value)} if column in columns else {"wave": value}
