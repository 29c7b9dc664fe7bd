"""A question's codes as columns: beside each respondent, or a line for each mention."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal, get_args

import numpy as np
import pandas as pd

from openends.ragged import ranges
from openends.survey.handover.column import Column
from openends.survey.tables.lines import themes

if TYPE_CHECKING:
    from openends.survey.store.responses import Responses

Layout = Literal["labels", "binary", "mentions", "long"]
LAYOUTS = get_args(Layout)


def wide(responses: Responses, short: str, layouts: Sequence[Layout]) -> Iterator[Column]:
    """The status and the codes, under names that start with `short`."""
    text = responses.question.text
    labels = {code.number: code.label for code in responses.codebook}
    yield Column(f"{short}_status", _statuses(responses), f"Status: {text}")
    if "labels" in layouts:
        numbers = responses.joined({number: str(number) for number in labels})
        yield Column(f"{short}_codes", numbers, f"Codes: {text}", verbatim=True)
        yield Column(f"{short}_labels", responses.joined(labels, "; "), f"Labels: {text}")
    if "binary" in layouts:
        yield from _binary(responses, short)
    if "mentions" in layouts:
        mentions = responses.mentions()
        ranks = _ranks(mentions)
        for rank in range(1, ranks.max(initial=2) + 1):
            codes = mentions[ranks == rank].set_index("row")["code"]
            codes = codes.astype("Int32").reindex(range(len(responses)))
            label, group = f"Mention {rank}: {text}", ("mentions", short, text)
            yield Column(f"{short}_m{rank}", codes, label, meanings=labels, member_of=group)


def long(responses: Responses, keys: Sequence[Column], clauses: bool) -> pd.DataFrame:
    """A line for each mention, and one for each answer without any, to give the base."""
    mentions, codebook = responses.mentions(clauses), responses.codebook
    sizes = np.bincount(mentions["row"], minlength=len(responses))
    rows = np.repeat(np.arange(len(sizes)), np.maximum(sizes, responses.answering))
    places = np.where(sizes[rows], np.cumsum(sizes[rows] > 0) - 1, -1)

    def spread(values: object, kind: str) -> pd.api.extensions.ExtensionArray:
        empty = "" if kind == "str" else None
        return pd.array(values, kind).take(places, allow_fill=True, fill_value=empty)

    positions = pd.Index(codebook.numbers).get_indexer(mentions["code"])
    positions = np.append(positions, -1)[places]
    lines = {key.name: key.values.array.take(rows) for key in keys} | {
        "question": pd.array([responses.question.name], "str").take(np.zeros_like(rows)),
        "status": _statuses(responses).array.take(rows),
        "mention": spread(_ranks(mentions), "Int16"),
        "code": spread(mentions["code"], "Int64"),
        "label": pd.array([*codebook.labels, ""], "str").take(positions),
        "net": pd.array([*(code.net for code in codebook), ""], "str").take(positions),
        "confidence": spread(mentions["confidence"].astype(float).round(3), "float"),
        "tone": spread(mentions["tone"], "Int8"),
        "confirmed": responses.confirmed[rows].astype("int8"),
    }
    if clauses:
        lines["clause"] = spread(mentions["clause"], "str")
    return pd.DataFrame(lines, copy=False)


def _statuses(responses: Responses) -> pd.Series:
    statuses = responses.statuses
    return pd.Series(statuses.categories.array.take(statuses.codes))


def _ranks(mentions: pd.DataFrame) -> np.ndarray:
    """Each mention's place among its respondent's, from 1."""
    sizes = np.bincount(mentions["row"])
    return ranges(np.ones_like(sizes), sizes)


def _binary(responses: Responses, short: str) -> Iterator[Column]:
    """0 or 1 for each code and net. Missing for who did not answer, or was not coded for it."""
    lines, members, measured = themes(responses)
    nets = 0
    for line, ticks, waves in zip(lines, members.T, measured.T, strict=True):
        missing = ~(responses.answering & waves[responses.wave])
        values = pd.Series(pd.arrays.IntegerArray(ticks.astype(np.int8), missing))
        nets += line.kind == "net"
        variable = f"{short}_{line.key}" if line.kind == "code" else f"{short}_net{nets}"
        label = line.label if line.kind == "code" else f"NET {line.label}"
        group = ("binary", short, responses.question.text) if line.kind == "code" else None
        meanings = {0: "Not mentioned", 1: "Mentioned"}
        yield Column(f"{variable}: {label}", values, label, variable, meanings, group)
