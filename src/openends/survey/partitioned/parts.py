"""What a worker makes of one partition: its lines of coded.csv, and its share of the totals."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy import sparse

from openends.coding.codebook import Codebook
from openends.coding.mentions import columns_of
from openends.coding.model import Model
from openends.survey.intake.exports import Export
from openends.survey.intake.questions import BOX_SEPARATOR
from openends.survey.store import rulings
from openends.survey.store.answers import Answers, keys
from openends.survey.store.assignments import Assignments
from openends.survey.store.precedence import settle
from openends.survey.store.records import OTHER, STATUSES
from openends.survey.store.responses import nets_of
from openends.survey.store.snapshot import Snapshot
from openends.survey.store.standins import StandIns
from openends.survey.study.batches import make_batch
from openends.survey.study.models import Rows
from openends.survey.summary.quotes import CANDIDATES, merits
from openends.survey.tables.likeness import judged_by_model, lent
from openends.survey.tables.mentions import TONES, Given, firsts
from openends.survey.tables.spellings import first_is_unlisted

MOST_CELLS = 10_000  # Different values in a column that makes groups.
KEPT = 4 * CANDIDATES  # Of each code's answers. Many may be passed over for naming a person.


class Errand(NamedTuple):
    """What a worker must know of a question, besides its coder."""

    boxes: Sequence[str]
    codebook: Codebook
    """With its rules, and all edits since the coder last learned."""
    judged: pa.Array | None = None
    """The keys of the answers on which a person or a language model has given a verdict."""
    verdicts: Assignments = Assignments.silent(0)
    pinned: Sequence[str] = ()

    @classmethod
    def of(cls, boxes: Sequence[str], study: Snapshot, question: str) -> Errand:
        """Of the study's verdicts on the same answer, a person's comes first, then the latest."""
        sheet = study.find(question)
        pinned = [text for _, text in study.preferences.get("pinned", {}).get(question, ())]
        by_model = judged_by_model(sheet) & ~sheet.confirmed
        ids = np.concatenate([np.flatnonzero(some)[::-1] for some in (sheet.confirmed, by_model)])
        judged = keys(sheet.answers.texts.take(ids))
        return cls(boxes, sheet.codebook, judged, sheet.coding.take(ids), pinned)


@dataclass(frozen=True)
class Totals:
    """Of one question, over some of the partitions. Its size does not grow with their rows."""

    sums: pd.DataFrame
    """By `mentions`, `column`, its `cell` and the weights' `power`: codes, nets and statuses."""
    together: tuple[sparse.csr_array, sparse.csr_array]
    """Codes x codes: the respondents who have both, and their weight."""
    quotable: pd.DataFrame
    """The most telling mentions of each code, with their answer's `text` and `key`."""
    uncoded: pd.DataFrame
    """Common answers that fit no code."""

    def __add__(self, other: Totals) -> Totals:
        sums = pd.concat([self.sums, other.sums]).groupby(level=self.sums.index.names).sum()
        return Totals(
            sums,
            (self.together[0] + other.together[0], self.together[1] + other.together[1]),
            _best(pd.concat([self.quotable, other.quotable])),
            _commonest(pd.concat([self.uncoded, other.uncoded])),
        )


def added(first: list[Totals], second: list[Totals]) -> list[Totals]:
    return [a + b for a, b in zip(first, second, strict=True)]


def code_part(
    part: pd.DataFrame,
    errands: Mapping[str, Errand],
    models: Mapping[str, Model],
    id: str | int,
    weight: str | None,
    by: Sequence[str],
    path: Path,
) -> list[Totals]:
    """Write the partition's lines. `id` is the column of IDs, or the number of the first row."""
    table = (export := Export.from_frame(part)).table
    ids = table[id] if isinstance(id, str) else id + table.index
    weights = part[weight].to_numpy(float) if weight else np.ones(len(part))
    groupings = {"": pd.Series("", table.index), **{column: table[column] for column in by}}
    tables, totals = [], []
    for question, errand in errands.items():
        book, model = errand.codebook, models[question]
        answers, layer = _coded(export, errand, model)
        given = _given(answers, layer, book, model)
        lines = _lines(table[list(errand.boxes)], given["all"], book)
        tables.append(pd.DataFrame({"id": ids, "question": question, **lines}, dtype=str))
        members = {kind: _members(some, book) for kind, some in given.items()}
        sums = {
            (kind, column): _sums(members[kind], weights, column, cells)
            for column, cells in groupings.items()
            for kind in members
            if not (column and kind == "first")
        }
        codes = members["all"][:, : len(book)]
        together = codes.T @ codes, codes.T @ sparse.diags_array(weights) @ codes
        said = _said(answers, layer, book, errand.pinned)
        totals.append(Totals(pd.concat(sums, names=["mentions", "column"]), together, *said))
    pd.concat(tables).sort_index(kind="stable").to_parquet(path, index=False)
    return totals


def _coded(export: Export, errand: Errand, model: Model) -> tuple[Answers, Assignments]:
    """The distinct answers and their codes. As in a wave, a verdict holds for the same answer."""
    rows = Rows([batch := make_batch(export, errand.boxes, 0, near=False)])
    answers = Answers.join([batch.answers], [batch.boxes])
    (layer,) = rows.assignments(model.code(rows.corpus()))
    stand_ins = StandIns.of(book := errand.codebook)
    layer = stand_ins.given(layer.through(book))
    if ruled := rulings.find(batch, book):
        layer = settle(stand_ins, layer, rule=rulings.parted(Assignments.from_blob(ruled)))
    if len(errand.verdicts):
        same = pc.index_in(keys(answers.texts), errand.judged).fill_null(-1).to_numpy()
        layer = layer.overlaid(lent(errand.verdicts, same))
    return answers, layer


def _given(answers: Answers, layer: Assignments, book: Codebook, model: Model) -> dict[str, Given]:
    """For each kind of mention that a report may count."""
    stand_ins = StandIns.of(book)
    boxes = stand_ins.speaking(layer, answers.boxes)
    status, (rows, positions) = layer.row_status(boxes), layer.row_mentions(boxes)
    mentions = layer.mentions.take(positions)
    given = {"all": Given(rows, places := columns_of(mentions, book), status)}
    for kind, tone in TONES.items():
        given[kind] = Given(rows[kept := mentions["tone"] == tone], places[kept], status)
    if model.names and not model.meaning:
        rare = first_is_unlisted(model.names.revised(book), answers, layer, stand_ins)
        given["first"] = firsts(given["all"], rare, book)
    return given


def _lines(boxes: pd.DataFrame, given: Given, book: Codebook) -> dict[str, list[str]]:
    ends = given.rows.searchsorted(np.arange(len(boxes) + 1)).tolist()

    def joined(names: Sequence[str]) -> list[str]:
        said = np.array(names, object)[given.places].tolist()
        return [";".join(said[start:end]) for start, end in pairwise(ends)]

    typed = boxes.to_numpy(object).tolist()
    return {
        "answer": [BOX_SEPARATOR.join(filter(str.strip, row)) for row in typed],
        "status": np.array(STATUSES)[given.status].tolist(),
        "codes": joined(list(map(str, book.numbers))),
        "labels": joined(book.labels),
    }


def _members(given: Given, book: Codebook) -> sparse.csr_array:
    """Rows x the codes, the nets and the statuses."""
    each, shape = np.eye(len(book), dtype=bool), (len(given.status), len(book))
    codes = sparse.csr_array((np.ones(len(given.rows)), (given.rows, given.places)), shape)
    themes = codes @ sparse.csr_array(np.vstack([each, *nets_of(book, each).values()]).T)
    states = sparse.csr_array(given.status[:, None] == np.arange(len(STATUSES)))
    return sparse.hstack([themes > 0, states], "csr", float)


def _sums(
    members: sparse.csr_array, weights: NDArray, column: str, cells: pd.Series
) -> pd.DataFrame:
    which, distinct = pd.factorize(cells)
    if len(distinct) > MOST_CELLS:
        raise ValueError(f"{column!r} has over {MOST_CELLS:,} values. Name a closed question.")
    at, shape = (which, np.arange(len(which))), (len(distinct), len(which))
    sums = [sparse.csr_array((weights**power, at), shape) @ members for power in range(3)]
    index = pd.MultiIndex.from_product([range(3), distinct], names=["power", "cell"])
    return pd.DataFrame(sparse.vstack(sums).toarray(), index)


def _said(
    answers: Answers, layer: Assignments, book: Codebook, pinned: Sequence[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The `quotable` and the `uncoded`."""
    texts = answers.texts
    said = pd.DataFrame({"text": texts.to_pandas(), "key": keys(texts).to_numpy()})
    mentions = layer.mentions.compress(np.isin(layer.mentions["code"], book.with_role("theme")))
    found = pd.DataFrame(mentions).assign(merit=merits(mentions, texts)).join(said, "answer")
    found["merit"] = found["merit"].mask(found["text"].isin(pinned), np.inf)
    is_other = StandIns.of(book).statuses(layer) == OTHER
    return _best(found), _commonest(said.assign(times=answers.counts)[is_other])


def _best(mentions: pd.DataFrame) -> pd.DataFrame:
    ranked = mentions.sort_values(["merit", "key"], ascending=False)
    return ranked.drop_duplicates(["code", "key"]).groupby("code").head(KEPT)


def _commonest(answers: pd.DataFrame) -> pd.DataFrame:
    summed = answers.groupby("key", as_index=False).agg({"text": "first", "times": "sum"})
    return summed.nlargest(KEPT, "times")
