"""Surveys that people coded, and how a coding is scored against theirs.

A suite is a folder of CSV files with the columns `answer` and `codes` (joined by `|`). Its
`index.json` gives each file's `question`, and says whether its codes are `named` or only numbered.
"""

import csv
import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

TASKS = ("given_k", "auto", "codebook", "learn")
SHOWN = 200


class Survey(NamedTuple):
    name: str
    question: str
    named: bool
    answers: list[str]
    codes: list[str]
    truth: np.ndarray
    """Answers × codes."""

    @property
    def n_shown(self) -> int:
        """How many of the first rows a learner may see."""
        return min(SHOWN, len(self.answers) // 3)


def surveys(suite: Path) -> Iterator[Survey]:
    for name, facts in json.loads((suite / "index.json").read_bytes()).items():
        with (suite / f"{name}.csv").open(encoding="utf-8", newline="") as file:
            pairs = [(row["answer"], row["codes"].split("|")) for row in csv.DictReader(file)]
        codes = sorted({code for _, some in pairs for code in some} - {""})
        truth = np.array([np.isin(codes, some) for _, some in pairs])
        yield Survey(name, facts["question"], facts["named"], [a for a, _ in pairs], codes, truth)


def macro_f1(truth: np.ndarray, found: np.ndarray) -> float:
    """The mean F1 of each code that somebody has, with its own column."""
    return float(np.mean(_f1s(truth, found).diagonal(), where=truth.any(0)))


def score(task: str, survey: Survey, found: np.ndarray) -> float:
    """Matched F1 for discovery, and else macro F1: for a learner, on texts that it has not seen."""
    if task == "codebook":
        return macro_f1(survey.truth, found)
    if task == "learn":
        texts = np.array([answer.casefold() for answer in survey.answers], object)
        new = ~np.isin(texts, texts[: survey.n_shown])
        return macro_f1(survey.truth[new], found[new])
    f1s = _f1s(survey.truth, found[:, found.any(0)])
    return float(f1s[linear_sum_assignment(f1s, maximize=True)].sum() / np.mean(f1s.shape))


def share_gap(truth: np.ndarray, found: np.ndarray) -> float:
    """The mean distance between a code's two shares, in points."""
    return float(100 * np.abs(truth.mean(0) - found.mean(0)).mean())


def _f1s(truth: np.ndarray, found: np.ndarray) -> np.ndarray:
    sizes = np.add.outer(truth.sum(0), found.sum(0))
    return 2 * (truth.T @ found.astype(float)) / sizes.clip(1)
