"""Code a partitioned Parquet set on a Dask cluster. The result is Parquet, not a study."""

from __future__ import annotations

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from openends import progress
from openends.coding import Codebook, Coder
from openends.coding.partitioned import travelling
from openends.survey.codebooks import read_codebook
from openends.survey.columns import id_column
from openends.survey.exports import Export
from openends.survey.questions import open_questions
from openends.survey.writing import write_csv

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
        raise FileExistsError(f"{out} is there already. Choose a new folder with --out.")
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
    books = {name: coder.codebook_ for name, (_, coder) in coders.items()}
    lines = pd.concat([_codebook_lines(name, book, tallies) for name, book in books.items()])
    write_csv(lines, draft / "codebook.csv")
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
    sent = {name: (columns, travelling(coder)) for name, (columns, coder) in coders.items()}
    parts = [
        delayed(_lines)(part, id, first, sent)
        for part, first in zip(table.to_delayed(), np.cumsum([1, *sizes]), strict=False)
    ]
    return dd.from_delayed(parts, meta=pd.DataFrame(columns=FIELDS, dtype=str))


def _lines(part: pd.DataFrame, id: str | None, first: int, coders: Coders) -> pd.DataFrame:
    """A line for each row and box, in input order."""
    part = part.reset_index(drop=True).astype(str).fillna("")
    ids = part[id] if id else first + part.index
    tables = []
    for name, (columns, coder) in coders.items():
        labels = {code.number: code.label for code in coder.codebook_}
        for column in columns:
            coding = coder.code(part[column].tolist())
            numbers: list[list[int]] = [[] for _ in range(len(part))]
            for row, number in coding.mentions[["answer", "code"]].tolist():
                numbers[row].append(number)
            codes = [";".join(map(str, some)) for some in numbers]
            named = [";".join(labels[number] for number in some) for some in numbers]
            values = ids, name, part[column], coding.status, codes, named
            tables.append(pd.DataFrame(dict(zip(FIELDS, values, strict=True)), part.index))
    return pd.concat(tables).sort_index(kind="stable").astype(str)


def _codebook_lines(question: str, codebook: Codebook, tallies: pd.Series) -> pd.DataFrame:
    """`tallies` counts the lines by question, status and set of codes."""
    own = tallies[tallies.index.get_level_values("question") == question].reset_index(name="lines")
    answers = own["lines"][own["status"] != "blank"].sum()
    counts = (
        own.assign(code=own["codes"].str.split(";")).explode("code").groupby("code")["lines"].sum()
    )
    return pd.DataFrame(
        {
            "question": question,
            "number": code.number,
            "label": code.label,
            "net": code.net,
            "description": code.description,
            "count": (count := counts.get(str(code.number), 0)),
            "percent": round(100 * count / max(answers, 1), 1),
            "example_1": code.quote,
        }
        for code in codebook
    )
