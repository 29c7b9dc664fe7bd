"""The sample sheet, until hand-over writes it."""

from __future__ import annotations

from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from openends.formats.writing import write_csv
from openends.survey.handover.column import Column
from openends.survey.handover.formats import check_free
from openends.survey.store.responses import Responses
from openends.survey.store.snapshot import Snapshot
from openends.text.masking import mask_column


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
    path, responses = Path(path), snapshot.responses(question)
    if path.suffix.lower() not in (".xlsx", ".csv"):
        raise ValueError(f"{path.name} should end in .xlsx or .csv.")
    check_free(snapshot, path, overwrite)
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(responses.answering))[
        : max(size, 0)
    ]
    if not len(rows):
        raise ValueError("The sample would be empty. Ask for at least one of the answers given.")
    answers = responses.texts.take(rows).reset_index(drop=True)
    answers = mask_column(answers) if snapshot.preferences.get("mask") else answers
    sheet = pd.DataFrame({"row": rows + 1, "answer": answers, "codes": ""})
    if path.suffix.lower() == ".csv":
        write_csv(sheet, path)
    else:
        _write_workbook(sheet, responses, path)
    return len(rows)


def _write_workbook(sheet: pd.DataFrame, responses: Responses, path: Path) -> None:
    from openends.survey.handover.excel import codebook_columns
    from openends.survey.handover.sheets import workbook

    steps = [
        f"The question was: {responses.question.text}",
        "Beside each answer, write the numbers or labels of all codes that fit, with ; between.",
        "Write none where no code fits. A cell left empty counts as not coded.",
        "Work alone, without looking at anybody else's codes or at the report.",
    ]
    codebook = codebook_columns({"": responses.codebook})
    with workbook(path) as book:
        book.table(
            "Coded answers", [Column(n, c, verbatim=True) for n, c in sheet.items()], wrap=True
        )
        book.table(
            "Codebook", [column for column in codebook if column.name != "examples"], wrap=True
        )
        book.table("Instructions", [Column("How to code", pd.Series(steps))], wrap=True)
