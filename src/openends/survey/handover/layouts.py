"""A question's codes as columns: beside each respondent, or a line for each mention."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

import numpy as np
import pandas as pd

from openends.coding.codebook import Codebook
from openends.ragged import ranges
from openends.survey.handover.column import DataColumn
from openends.survey.store.responses import Responses
from openends.survey.tables.lines import holders, theme_lines

Layout = Literal["labels", "binary", "mentions", "tone", "long"]
LAYOUTS = get_args(Layout)
TONES = {-1: "Complaint", 0: "Neutral", 1: "Praise"}


@dataclass(frozen=True)
class Coded:
    """A question as it is handed over."""

    responses: Responses
    short: str
    """What its columns' names start with."""
    codebook: Codebook
    """The codes that may leave, in the words that may."""
    counted: Responses
    """As its tables count them: an Other box together with its closed question's choices."""

    @property
    def text(self) -> str:
        return self.responses.question.text

    @cached_property
    def mentions(self) -> pd.DataFrame:
        """Of those codes, each with its `rank` among its respondent's, from 1."""
        mentions = self.responses.mentions()
        if len(self.codebook) < len(self.responses.codebook):
            mentions = mentions[mentions["code"].isin(self.codebook.numbers)].reset_index(drop=True)
        sizes = np.bincount(mentions["row"])
        return mentions.assign(rank=ranges(np.ones_like(sizes), sizes))

    def by_row(self, chosen: pd.Series, field: str, kind: str) -> pd.Series:
        """One field of the chosen mentions, of which a respondent has one at most."""
        values = self.mentions[chosen].set_index("row")[field]
        return values.astype(kind).reindex(range(len(self.responses)))


def wide(coded: Coded, layouts: Sequence[Layout]) -> Iterator[DataColumn]:
    """The status and the codes."""
    responses, short, text = coded.responses, coded.short, coded.text
    labels = {code.number: code.label for code in coded.codebook}
    yield DataColumn(f"{short}_status", _statuses(responses), f"Status: {text}")
    if "labels" in layouts:
        numbers = responses.joined({number: str(number) for number in labels})
        yield DataColumn(f"{short}_codes", numbers, f"Codes: {text}", verbatim=True)
        yield DataColumn(f"{short}_labels", responses.joined(labels, "; "), f"Labels: {text}")
    if "binary" in layouts:
        yield from _binary(coded)
    if "mentions" in layouts:
        ranks = coded.mentions["rank"]
        for rank in range(1, ranks.to_numpy().max(initial=2) + 1):
            codes = coded.by_row(ranks == rank, "code", "Int32")
            label, group = f"Mention {rank}: {text}", ("mentions", short, text)
            yield DataColumn(f"{short}_m{rank}", codes, label, meanings=labels, member_of=group)
    if "tone" in layouts:
        for number, label in labels.items():
            tones = coded.by_row(coded.mentions["code"] == number, "tone", "Int8")
            variable = f"{short}_t{number}"
            yield DataColumn(f"{variable}: {label}", tones, f"Tone: {label}", variable, TONES)


def long(coded: Coded, keys: Sequence[DataColumn], clauses: pd.Series | None) -> pd.DataFrame:
    """A line for each mention, and one for each answer without any, to give the base."""
    responses, mentions, codebook = coded.responses, coded.mentions, coded.codebook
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
        "mention": spread(mentions["rank"], "Int16"),
        "code": spread(mentions["code"], "Int64"),
        "label": pd.array([*codebook.labels, ""], "str").take(positions),
        "net": pd.array([*(code.net for code in codebook), ""], "str").take(positions),
        "confidence": spread(mentions["confidence"].astype(float).round(3), "float"),
        "tone": spread(mentions["tone"], "Int8"),
        "confirmed": responses.confirmed[rows].astype("int8"),
    }
    if clauses is not None:
        lines["clause"] = spread(clauses, "str")
    lines["source"] = spread(mentions["source"].astype(str), "str")
    return pd.DataFrame(lines, copy=False)


def _statuses(responses: Responses) -> pd.Series:
    statuses = responses.statuses
    return pd.Series(statuses.categories.array.take(statuses.codes))


def _binary(coded: Coded) -> Iterator[DataColumn]:
    """0 or 1 for each code and net. Missing for who did not answer, or was not coded for it."""
    responses, short = coded.counted, coded.short
    labels: dict[int | str, str] = {code.number: code.label for code in coded.codebook}
    labels |= {responses.codebook.find(c.number).net: f"NET {c.net}" for c in coded.codebook}
    (lines, measured), members = theme_lines(responses), holders(responses)
    nets = 0
    for line, ticks, waves in zip(lines, members.T, measured.T, strict=True):
        nets += line.kind == "net"
        if label := labels.get(line.key):
            missing = ~(responses.answering & waves[responses.wave])
            values = pd.Series(pd.arrays.IntegerArray(ticks.astype(np.int8), missing))
            variable = f"{short}_{line.key}" if line.kind == "code" else f"{short}_net{nets}"
            group = ("binary", short, coded.text) if line.kind == "code" else None
            meanings = {0: "Not mentioned", 1: "Mentioned"}
            yield DataColumn(f"{variable}: {label}", values, label, variable, meanings, group)
