"""How well coders agree, on a random sample that each has coded without seeing the others."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from openends.survey.intake.code_cells import cell_codes
from openends.survey.intake.exports import read_sheet
from openends.survey.intake.numbers import read_numbers
from openends.survey.store.responses import Responses
from openends.survey.store.snapshot import Snapshot
from openends.survey.tables.display import Shown
from openends.survey.tables.reliability import (
    krippendorff_alpha,
    mean_kappa,
    mean_of,
    raw_agreement,
)
from openends.text import non_answer
from openends.text.masking import mask

Sheets = str | PathLike[str] | Sequence[str | PathLike[str]]
Said = dict[int, tuple[int, ...] | str]
"""By row of the study, from 0: code numbers in rising order, or a status that has no code."""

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
class Disagreement:
    row: int
    """Of the study, from 0."""
    text: str
    codes: tuple[tuple[int, ...] | None, ...]
    """Each coder's code numbers, or None if they skipped the answer."""


@dataclass(frozen=True)
class Agreement(Shown):
    question: str
    coders: tuple[str, ...]
    count: int
    """The answers that at least two of them coded."""
    codes: tuple[CodeAgreement, ...]
    mean: CodeAgreement
    """The mean over the codes that anybody used."""
    left_out: int
    """Answers on which the machine was not rated, as it may have learned a person's decision."""
    disagreements: tuple[Disagreement, ...] = ()
    """The answers that people coded differently, also where identical ones were."""

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(map(vars, self.codes))


def agreement(
    snapshot: Snapshot, sheets: Sheets, question: str | None = None, *, machine: bool = False
) -> Agreement:
    """Compare the filled-in samples with each other, and with the machine if asked or if alone."""
    coders = read_sheets(snapshot, sheets, question)
    return compare(snapshot, question, coders, machine or len(coders) == 1)


def read_sheets(snapshot: Snapshot, sheets: Sheets, question: str | None) -> dict[str, Said]:
    """What each coder said, under the name of their file."""
    paths = [Path(one) for one in ([sheets] if isinstance(sheets, str | PathLike) else sheets)]
    if not paths or len({path.resolve() for path in paths}) < len(paths):
        raise ValueError("Give each coder's sheet once.")
    responses, names = snapshot.responses(question), [path.name for path in paths]
    if not responses.codebook:
        raise ValueError("The question has no codes to agree on. Add some first.")
    return {
        path.name if names.count(path.name) == 1 else str(path): read_said(path, responses)
        for path in paths
    }


def read_said(path: Path, responses: Responses) -> Said:
    """The text shows that a row is the one that was drawn."""
    sheet, said = read_sheet(path), Said()
    try:
        lines = sheet.table[[sheet.column(name) for name in ("row", "answer", "codes")]]
        numbers = np.nan_to_num(read_numbers(lines.iloc[:, 0], "row"))
        for number, (cell, text, codes) in zip(numbers, lines.to_numpy(), strict=True):
            if not codes.strip():
                continue
            row = int(number) - 1
            original = responses.texts.iloc[row] if 0 <= row < len(responses) else None
            if original is None or _gist(text) not in (_gist(original), _gist(mask(original))):
                raise ValueError(
                    f"The answer of row {cell!r} is not the study's. "
                    "Check the question, and sort all of the sheet's columns together."
                )
            if row in said:
                raise ValueError(f"It codes row {cell} twice. Give each coder their own file.")
            chosen = cell_codes(codes, responses.codebook) or non_answer(original) or "other"
            if isinstance(chosen, str) and chosen in responses.stand_ins.codes:
                chosen = [responses.stand_ins.codes[chosen]]
            said[row] = chosen if isinstance(chosen, str) else tuple(sorted(chosen))
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from error
    return said


def _gist(text: str) -> str:
    """What survives a spreadsheet: the first letters."""
    return "".join(filter(str.isalpha, text.casefold()))[:200]


def compare(
    snapshot: Snapshot, question: str | None, people: dict[str, Said], machine: bool = False
) -> Agreement:
    responses, coders, left_out = snapshot.responses(question), dict(people), 0
    numbers = np.array(responses.codebook.numbers)
    rows = sorted({row for coder in people.values() for row in coder})
    if machine:
        own = snapshot.responses(question, machine=True).codes
        unseen = [row for row in rows if not responses.confirmed[row]]
        coders[MACHINE] = {row: tuple(sorted(numbers[own[row]].tolist())) for row in unseen}
        left_out = len(rows) - len(unseen)
    disagreements = tuple(
        Disagreement(row, responses.texts.iloc[row], tuple(_codes(c, row) for c in coders.values()))
        for row in disputed(snapshot, question, people)
    )
    rows = [row for row in rows if sum(row in coder for coder in coders.values()) > 1]
    if not rows:
        raise ValueError(
            "No answer has two independent codings. Have both code the same new sample."
        )
    ratings = np.full((len(numbers), len(coders), len(rows)), np.nan)
    for n, coder in enumerate(coders.values()):
        for place, row in enumerate(rows):
            if (chosen := _codes(coder, row)) is not None:
                ratings[:, n, place] = np.isin(numbers, chosen)
    codes = tuple(
        CodeAgreement(
            code.number,
            code.label,
            float(np.nanmean(one)),
            raw_agreement(one),
            mean_kappa(one),
            krippendorff_alpha(one),
        )
        for code, one in zip(responses.codebook, ratings, strict=True)
    )
    used = [code for code in codes if code.prevalence] or codes
    mean = CodeAgreement(
        None,
        "Mean",
        mean_of([code.prevalence for code in used]) or 0,
        mean_of([code.raw for code in used]) or 0,
        mean_of([code.kappa for code in used]),
        mean_of([code.alpha for code in used]),
    )
    name = responses.question.name
    return Agreement(name, tuple(coders), len(rows), codes, mean, left_out, disagreements)


def disputed(snapshot: Snapshot, question: str | None, people: dict[str, Said]) -> list[int]:
    """Identical answers get identical codes, so one row stands for all that are the same."""
    return [
        same[0]
        for same in alike(snapshot, question, people)
        if len({_codes(coder, row) for coder in people.values() for row in same} - {None}) > 1
    ]


def alike(snapshot: Snapshot, question: str | None, people: dict[str, Said]) -> list[list[int]]:
    """The rows that anybody coded, with those of identical answers together."""
    boxes, found = snapshot.find(question).answers.boxes, dict[bytes, list[int]]()
    for row in sorted({row for coder in people.values() for row in coder}):
        found.setdefault(boxes[:, row].tobytes(), []).append(row)
    return list(found.values())


def _codes(coder: Said, row: int) -> tuple[int, ...] | None:
    said = coder.get(row)
    return () if isinstance(said, str) else said
