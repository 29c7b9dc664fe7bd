"""How well coders agree, on a random sample that each has coded without seeing the others."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from openends.formats.writing import write_csv
from openends.survey.handover.column import Column
from openends.survey.handover.formats import check_free
from openends.survey.intake.coded import coded_rows
from openends.survey.intake.exports import read_export
from openends.survey.store.responses import Responses
from openends.survey.store.snapshot import Snapshot
from openends.text import non_answer
from openends.text.masking import mask, mask_column

Ratings = NDArray[np.float64]
"""Coders x answers: 1 for yes, 0 for no, and NaN where a coder skipped the answer."""

MACHINE = "the machine"


@dataclass(frozen=True)
class CodeAgreement:
    """Shares run from 0 to 1. Kappa and alpha are None where nobody's ratings vary."""

    number: int | None
    label: str
    prevalence: float
    raw: float
    kappa: float | None
    """Cohen's. With more than two coders, the mean over their pairs."""
    alpha: float | None
    """Krippendorff's."""


@dataclass(frozen=True)
class Agreement:
    question: str
    coders: tuple[str, ...]
    count: int
    """The answers that at least two of them coded."""
    codes: tuple[CodeAgreement, ...]
    mean: CodeAgreement
    """The mean over the codes that anybody used."""
    left_out: int
    """Answers on which the machine was not rated, as it may have learned a person's decision."""

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(map(vars, self.codes))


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


def agreement(
    snapshot: Snapshot,
    sheets: str | PathLike[str] | Sequence[str | PathLike[str]],
    question: str | None = None,
    *,
    machine: bool = False,
) -> Agreement:
    """Compare the filled-in samples with each other, and with the machine if asked or if alone."""
    paths = [Path(one) for one in ([sheets] if isinstance(sheets, str | PathLike) else sheets)]
    if not paths or len({path.resolve() for path in paths}) < len(paths):
        raise ValueError("Give each coder's sheet once.")
    responses = snapshot.responses(question)
    if not responses.codebook:
        raise ValueError("The question has no codes to agree on. Add some first.")
    coders = [_read_sheet(path, responses) for path in paths]
    names, left_out = [path.name for path in paths], 0
    rows = sorted({row for coder in coders for row in coder})
    if machine or len(paths) == 1:
        own = snapshot.responses(question, machine=True).codes
        coders.append({row: own[row] for row in rows if not responses.confirmed[row]})
        names, left_out = [*names, MACHINE], len(rows) - len(coders[-1])
    rows = [row for row in rows if sum(row in coder for coder in coders) > 1]
    if not rows:
        raise ValueError(
            "No answer has two independent codings. Have both code the same new sample."
        )
    skipped = np.full(len(responses.codebook), np.nan)
    ratings = np.array([[coder.get(row, skipped) for row in rows] for coder in coders], float)
    codes = tuple(
        CodeAgreement(
            code.number,
            code.label,
            float(np.nanmean(one)),
            raw_agreement(one),
            mean_kappa(one),
            krippendorff_alpha(one),
        )
        for code, one in zip(responses.codebook, ratings.transpose(2, 0, 1), strict=True)
    )
    used = [code for code in codes if code.prevalence] or codes
    mean = CodeAgreement(
        None,
        "Mean",
        _mean([code.prevalence for code in used]) or 0,
        _mean([code.raw for code in used]) or 0,
        _mean([code.kappa for code in used]),
        _mean([code.alpha for code in used]),
    )
    return Agreement(responses.question.name, tuple(names), len(rows), codes, mean, left_out)


def _read_sheet(path: Path, responses: Responses) -> dict[int, NDArray[np.bool_]]:
    """A coder's codes by row of the study. The text shows that a row is the one that was drawn."""
    sheet = read_export(path)
    try:
        number, answer = sheet.column("row"), sheet.column("answer")
        labels = coded_rows(sheet, [answer], responses.codebook, ignore=[number])
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from error
    codes: dict[int, NDArray[np.bool_]] = {}
    for cell, text, chosen in zip(sheet.table[number], sheet.table[answer], labels, strict=True):
        if chosen is None:
            continue
        row = int(cell) - 1 if cell.strip().isdecimal() else -1
        original = responses.texts.iloc[row] if 0 <= row < len(responses) else None
        if original is None or _gist(text) not in (_gist(original), _gist(mask(original))):
            raise ValueError(
                f"In {path.name}, the answer of row {cell!r} is not the study's. "
                "Check the question, and sort all of the sheet's columns together."
            )
        if row in codes:
            raise ValueError(f"{path.name} codes row {cell} twice. Give each coder their own file.")
        codes[row] = _ticks(responses, chosen or non_answer(original) or "other")
    return codes


def _ticks(responses: Responses, chosen: list[str] | str) -> NDArray[np.bool_]:
    """From labels, or from a status, for which the codebook may have a code of its own."""
    if isinstance(chosen, str):
        return np.array(responses.codebook.numbers) == responses.stand_ins.codes.get(chosen)
    return np.isin(responses.codebook.labels, chosen)


def _gist(text: str) -> str:
    """What survives a spreadsheet: the first letters."""
    return "".join(filter(str.isalpha, text.casefold()))[:200]


def _mean(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return sum(known) / len(known) if known else None


def _pairable(ratings: Ratings) -> tuple[Ratings, Ratings]:
    """The yeses and the noes of each answer that has two ratings or more."""
    yes, no = (ratings == 1).sum(axis=0), (ratings == 0).sum(axis=0)
    return yes[yes + no > 1], no[yes + no > 1]


def raw_agreement(ratings: Ratings) -> float:
    """The share of pairs of coders that agree, as a mean over the answers."""
    yes, no = _pairable(ratings)
    return float(1 - np.mean(2 * yes * no / ((yes + no) * (yes + no - 1))))


def krippendorff_alpha(ratings: Ratings) -> float | None:
    """One less the observed disagreement over that expected by chance. Gaps are allowed."""
    yes, no = _pairable(ratings)
    if not (expected := yes.sum() * no.sum()):
        return None
    return float(1 - (yes.sum() + no.sum() - 1) * np.sum(yes * no / (yes + no - 1)) / expected)


def mean_kappa(ratings: Ratings) -> float | None:
    """Cohen's kappa on the answers that both coded, as a mean over the pairs of coders."""
    kappas: list[float | None] = []
    for pair in combinations(ratings, 2):
        if (both := ~np.isnan(pair).any(axis=0)).any():
            first, second = pair[0][both], pair[1][both]
            chance = first.mean() * (1 - second.mean()) + second.mean() * (1 - first.mean())
            kappas.append(float(1 - np.mean(first != second) / chance) if chance else None)
    return _mean(kappas)
