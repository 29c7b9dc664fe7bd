"""Sheets of answers for people to code by hand."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from openends.formats.writing import write_csv
from openends.survey.handover.column import DataColumn
from openends.survey.handover.contents import Contents
from openends.survey.handover.formats import check_free
from openends.survey.store.snapshot import Snapshot
from openends.text.masking import mask_column

STEPS = (
    "Beside each answer, write the numbers or labels of all codes that fit, with ; between.",
    "Write none where no code fits. A cell left empty counts as not coded.",
)
ALONE = "Work alone, without looking at anybody else's codes or at the report."


def draw_sample(
    snapshot: Snapshot,
    path: str | PathLike[str],
    question: str | None = None,
    size: int = 200,
    *,
    seed: int = 0,
    overwrite: bool = False,
) -> int:
    """Write a random sample of answers, without their codes, to .xlsx or .csv. Returns its size.

    The same seed draws the same answers, so each coder can get a file of their own.
    """
    answering = np.flatnonzero(snapshot.responses(question).answering)
    rows = np.random.default_rng(seed).permutation(answering)[: max(size, 0)]
    if not len(rows):
        raise ValueError("The sample would be empty. Ask for at least one of the answers given.")
    write_sheet(snapshot, path, question, rows, overwrite=overwrite)
    return len(rows)


def write_sheet(
    snapshot: Snapshot,
    path: str | PathLike[str],
    question: str | None,
    rows: ArrayLike,
    extra: Mapping[str, Sequence[str]] | None = None,
    overwrite: bool = False,
) -> None:
    """The answers in these rows, from 0, then any `extra` columns and an empty one for codes."""
    path, rows = Path(path), np.asarray(rows, int)
    if path.suffix.lower() not in (".xlsx", ".csv"):
        raise ValueError(f"{path.name} should end in .xlsx or .csv.")
    check_free(snapshot, path, overwrite)
    (coded,) = Contents(snapshot, [snapshot.question(question).name], text=False).questions
    answers = coded.responses.texts.take(rows).reset_index(drop=True)
    answers = mask_column(answers) if snapshot.masked else answers
    sheet = pd.DataFrame({"row": rows + 1, "answer": answers, **(extra or {}), "codes": ""})
    if path.suffix.lower() == ".csv":
        write_csv(sheet, path)
        return
    from openends.survey.handover.excel import codebook_columns
    from openends.survey.handover.sheets import workbook

    steps = [f"The question was: {coded.text}", *STEPS, *[ALONE] * (not extra)]
    with workbook(path) as book:
        columns = [DataColumn(name, cells, verbatim=True) for name, cells in sheet.items()]
        book.table("Coded answers", columns, wrap=True)
        book.table("Codebook", codebook_columns({"": coded.codebook}), wrap=True)
        book.table("Instructions", [DataColumn("How to code", pd.Series(steps))], wrap=True)
