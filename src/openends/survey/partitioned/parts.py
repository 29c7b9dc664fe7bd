"""What a worker makes of one partition: its lines of coded.csv, and its share of the totals."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from openends.coding.mentions import columns_of
from openends.coding.model import Model
from openends.coding.reading.corpus import Corpus
from openends.survey.intake.exports import Export
from openends.survey.intake.questions import BOX_SEPARATOR
from openends.survey.store.assignments import Assignments
from openends.survey.store.records import BLANK, OTHER, STATUSES
from openends.survey.store.responses import nets_of
from openends.survey.store.standins import StandIns
from openends.survey.summary.quotes import CANDIDATES, READABLE

MOST_CELLS = 10_000  # Different values in a column that makes groups.

Models = Mapping[str, tuple[Sequence[str], Model]]
"""For each question, its boxes and what codes them."""


@dataclass(frozen=True)
class Totals:
    """Of one question, over some of the partitions."""

    sums: pd.DataFrame
    """By `column`, its `cell` and the weights' `power`: the codes, nets, statuses and the base."""
    quotable: pd.DataFrame
    """The surest mentions of each code, with their texts."""

    @classmethod
    def of(cls, sums: Sequence[pd.DataFrame], quotable: Sequence[pd.DataFrame]) -> Totals:
        added = pd.concat(sums).groupby(level=["column", "cell", "power"]).sum()
        order = ["readable", "confidence", "text"]
        ranked = pd.concat(quotable).sort_values(order, ascending=False)
        return cls(added, ranked.drop_duplicates(["code", "text"]).groupby("code").head(CANDIDATES))


def added(first: list[Totals], second: list[Totals]) -> list[Totals]:
    pairs = zip(first, second, strict=True)
    return [Totals.of([a.sums, b.sums], [a.quotable, b.quotable]) for a, b in pairs]


def code_part(
    part: pd.DataFrame,
    models: Models,
    id: str | int,
    weight: str | None,
    by: Sequence[str],
    path: Path,
) -> list[Totals]:
    """Write the partition's lines. `id` is the column of IDs, or the number of the first row."""
    table = Export.from_frame(part).table
    ids = table[id] if isinstance(id, str) else id + table.index
    weights = part[weight].to_numpy(float) if weight else np.ones(len(part))
    tables, totals = [], []
    for question, (boxes, model) in models.items():
        lines, members, quotable = _coded(table[list(boxes)], model)
        tables.append(pd.DataFrame({"id": ids, "question": question, **lines}, dtype=str))
        groupings = {"": pd.Series("", table.index), **{column: table[column] for column in by}}
        sums = [_sums(members, weights, *grouping) for grouping in groupings.items()]
        totals.append(Totals.of(sums, [quotable]))
    pd.concat(tables).sort_index(kind="stable").to_parquet(path, index=False)
    return totals


def _coded(
    boxes: pd.DataFrame, model: Model
) -> tuple[dict[str, list[str]], sparse.csr_array, pd.DataFrame]:
    """The boxes united, as a study does: the lines, rows × what is summed, and the mentions."""
    book, (rows, width) = model.codebook, boxes.shape
    texts = boxes.to_numpy(object)
    coding = model.code(Corpus(texts.ravel()))
    layer = Assignments.of(pd.Index(STATUSES).get_indexer(coding.status), coding.records)
    states = StandIns.of(book).statuses(layer).reshape(rows, width)
    speaking = states <= states.min(1, keepdims=True).clip(OTHER)
    found = coding.records.compress(speaking.ravel()[coding.records["answer"]])
    mentions = pd.DataFrame(found).assign(row=found["answer"] // width, at=columns_of(found, book))
    mentions = mentions.drop_duplicates(["row", "code"])
    status = layer.status.reshape(rows, width).min(1)

    def joined(names: Sequence[str]) -> list[str]:
        said = np.array(names, object)[mentions["at"]].tolist()
        ends = mentions["row"].searchsorted(np.arange(rows + 1)).tolist()
        return [";".join(said[start:end]) for start, end in pairwise(ends)]

    lines = {
        "answer": [BOX_SEPARATOR.join(filter(str.strip, row)) for row in texts.tolist()],
        "status": np.array(STATUSES)[status].tolist(),
        "codes": joined(list(map(str, book.numbers))),
        "labels": joined(book.labels),
    }
    codes = np.zeros((len(book), rows), bool)
    codes[mentions["at"], mentions["row"]] = True
    in_states = status == np.arange(len(STATUSES))[:, None]
    members = np.vstack([codes, *nets_of(book, codes).values(), in_states, status != BLANK])
    said = pd.Series(texts.ravel()[mentions["answer"]], mentions.index, dtype=object)
    quotable = mentions.assign(text=said, readable=said.map(len).between(*READABLE))
    return lines, sparse.csr_array(members.T), quotable


def _sums(
    members: sparse.csr_array, weights: np.ndarray, column: str, cells: pd.Series
) -> pd.DataFrame:
    which, distinct = pd.factorize(cells)
    if len(distinct) > MOST_CELLS:
        raise ValueError(f"{column!r} has over {MOST_CELLS:,} values. Name a closed question.")
    at, shape = (which, np.arange(len(which))), (len(distinct), len(which))
    sums = [sparse.csr_array((weights**power, at), shape) @ members for power in range(3)]
    names = ["column", "power", "cell"]
    index = pd.MultiIndex.from_product([[column], range(3), distinct], names=names)
    return pd.DataFrame(sparse.vstack(sums).toarray(), index)
