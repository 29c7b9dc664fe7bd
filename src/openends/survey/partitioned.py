"""Code a partitioned Parquet set on a Dask cluster. The result is Parquet, not a study."""

from __future__ import annotations

import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from openends import progress
from openends.coding import Codebook, Coder
from openends.coding.partitioned import travelling
from openends.errors import Fixable
from openends.formats.writing import write_csv
from openends.survey.intake.codebooks import read_codebook
from openends.survey.intake.columns import id_column
from openends.survey.intake.exports import Export
from openends.survey.intake.questions import open_questions
from openends.survey.store.blobs import Blob
from openends.survey.store.snapshot import Snapshot
from openends.survey.store.state import Frame, Question, State
from openends.survey.study import batches, views
from openends.survey.study.models import Rows
from openends.survey.study.quotes import examples_of

LOOKED_AT = 5000  # Rows in which the questions and the ID column are looked for.
FIELDS = ["id", "question", "answer", "status", "codes", "labels"]

Coders = Mapping[str, tuple[Sequence[str], Any]]


def code_parquet(
    source: Path,
    out: Path,
    columns: Sequence[str] = (),
    id: str | None = None,
    codebook: Path | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """Write `coded/`, `codebook.csv` and a saved coder per question; return the codebook's lines.

    It runs on the current Dask client, whose workers must see `source` and `out`.
    """
    import dask.dataframe as dd

    if out.exists():
        raise Fixable(f"{out} is there already.", "out")
    table = dd.read_parquet(source.resolve(strict=True))
    export = Export.from_frame(table.head(LOOKED_AT, npartitions=min(table.npartitions, 3)))
    table.columns = list(export.table)
    id = export.column(id) if id else id_column(export)
    coders = {}
    for question in open_questions(export, columns):
        book = read_codebook(codebook, question.name) if codebook else None
        answers = dd.concat([table[column].rename("answer") for column in question.columns])
        coder = Coder(codebook=book, question=question.text, **settings).fit(answers)
        coders[question.name] = question.columns, coder

    draft = out.resolve().with_name(f".{out.name}.tmp")
    shutil.rmtree(draft, ignore_errors=True)
    progress.report("Coding the partitions")
    _coded(table, id, coders).to_parquet(draft / "coded", write_index=False, name_function=_part)
    keys = ["question", "status", "codes"]
    tallies = dd.read_parquet(draft / "coded", columns=keys).groupby(keys).size().compute()
    lines = views.codebook_table(
        entry
        for name, (_, coder) in coders.items()
        for entry in _entries(name, coder.codebook_, tallies)
    )
    write_csv(lines, draft / views.CODEBOOK)
    for number, (_, coder) in enumerate(coders.values(), 1):
        coder.save(draft / f"question-{number}.coder")
    draft.rename(out)
    return lines


def _part(number: int) -> str:
    """Names that sort in input order."""
    return f"part-{number:06}.parquet"


def _coded(table: Any, id: str | None, coders: Coders) -> Any:
    import dask.dataframe as dd
    from dask import delayed

    wanted = [column for columns, _ in coders.values() for column in columns]
    table = table[list(dict.fromkeys([*wanted, *filter(None, [id])]))]
    sizes = [0] * table.npartitions if id else table.map_partitions(len).compute()
    sent = {name: (columns, travelling(coder._fitted)) for name, (columns, coder) in coders.items()}
    parts = [
        delayed(_lines)(part, id, first, sent)
        for part, first in zip(table.to_delayed(), np.cumsum([1, *sizes]), strict=False)
    ]
    return dd.from_delayed(parts, meta=pd.DataFrame(columns=FIELDS, dtype=str))


def _lines(part: pd.DataFrame, id: str | None, first: int, coders: Coders) -> pd.DataFrame:
    """The lines of coded.csv, as a study of this partition alone would write them."""
    export, nothing = Export.from_frame(part), Blob.of(b"")
    questions, frames = [], []
    for key, (name, (columns, model)) in enumerate(coders.items()):
        rows = Rows([batch := batches.make_batch(export, columns, key, near=False)])
        (layer,) = rows.assignments(model.code(rows.corpus()))
        question = Question(name, name, key, (replace(batch, coding=layer.to_blob()),))
        frame = Frame(model.codebook, nothing, nothing, "", "")
        questions.append(question)
        frames.append(frame)
    state = State((batches.make_wave(export, "", "", id, None),), (*questions,), (*frames,))
    lines = pd.concat(views.coded_lines(Snapshot(state)))
    return (lines if id else lines.assign(id=first + lines.index)).astype(str)


def _entries(question: str, codebook: Codebook, tallies: pd.Series) -> Iterator[views.Entry]:
    """`tallies` counts the lines by question, status and set of codes."""
    own = tallies[tallies.index.get_level_values("question") == question].reset_index(name="lines")
    base = own["lines"][own["status"] != "blank"].sum()
    mentions = own.assign(code=own["codes"].str.split(";")).explode("code")
    counts = mentions.groupby("code")["lines"].sum()
    for code in codebook:
        count = counts.get(str(code.number), 0)
        yield question, code, count, 100 * count / base if base else None, examples_of(None, code)
