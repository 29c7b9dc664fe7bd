"""Weights and scores, from numbers as people write them."""

from __future__ import annotations

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from openends.formats.gathering import NUMBER
from openends.missing import NO_OPINION
from openends.text import non_answer

LABELLED = r"^(-?\d+) = (.+)$"
"""A number with its label, as values from SPSS are kept."""


def read_numbers(cells: Iterable[str], name: str) -> NDArray[np.float64]:
    """A column's numbers, with NaN for anything else. A lone comma is a decimal comma.

    A mark groups thousands in all cells if one such as `1.234,5` shows it, or if it always has
    three digits after it and other cells are large: `1,234` beside `950`, or `1,250` beside `85`,
    since a program that kept the 0 of 1.250 would also write 85.000.
    """
    text = pd.Series(cells, dtype=str)
    text = text if text.str.isascii().all() else text.str.normalize("NFKC").str.replace("−", "-")
    text = text.str.strip().str.replace(r"(\d)[ '’](\d{3})", r"\1\2", regex=True)
    grouped = r"[-+]?[1-9]\d{0,2}(?:M\d{3})+(?:D\d+)?"
    for mark, decimal in (",.", ".,"):
        could_group = text.str.fullmatch(
            grouped.replace("M", f"[{mark}]").replace("D", f"[{decimal}]")
        )
        is_surely = (could_group & text.str.contains(f"[{mark}].*[.,]")).any()
        is_always = (could_group == text.str.contains(mark, regex=False)).all()
        large = r"[1-9]\d\d?" if (could_group & text.str.endswith("0")).any() else r"[1-9]\d\d"
        if is_surely or (is_always and text.str.fullmatch(large).any()):
            text = text.where(~could_group, text.str.replace(mark, ""))
        elif could_group.any() and text.str.fullmatch(rf"[-+]?\d*[{decimal}]\d+").any():
            row = int(could_group.to_numpy().argmax())
            raise ValueError(
                f"{name!r} mixes decimal points and commas, so {text.iloc[row]} in row "
                f"{row + 1:,} has two readings. Use one of them throughout."
            )
    text = text.str.replace(",", ".")
    return text.where(text.str.fullmatch(NUMBER)).astype(float).to_numpy()


def read_weights(cells: Iterable[str], name: str) -> NDArray[np.float64]:
    """A column of weights. The first that is missing or negative is refused by its row."""
    text = pd.Series(cells, dtype=str)
    weights = read_numbers(text, name)
    if len(bad := np.flatnonzero(~np.isfinite(weights) | (weights < 0))):
        row, cell = int(bad[0]), text.iloc[bad[0]].strip()
        problem = "negative" if weights[row] < 0 else "not a number" if cell else "missing"
        others = f", like {len(bad) - 1:,} more" if len(bad) > 1 else ""
        raise ValueError(
            f"The weight {name!r} in row {row + 1:,} of the data is {problem}{others}. "
            "Give every respondent a weight of 0 or more."
        )
    commas = text.str.contains(",", regex=False).to_numpy()
    if commas.any() and (
        text[commas].str.fullmatch(r"\s*[1-9]\d{0,2},\d{3}\s*").all()
        and weights[commas].max() < 1000
    ):
        raise ValueError(
            f"The weight {name!r} has {text[commas].iloc[0].strip()}, whose comma could mark "
            "decimals or thousands. Save the weights with a decimal point, or without separators."
        )
    if len(weights) and not weights.any():
        raise ValueError(f"Every weight in {name!r} is 0. Name another column.")
    return weights


def read_scores(cells: Iterable[str], name: str) -> NDArray[np.float64]:
    """A rating's numbers. A point may carry its label, as in `10 - Extremely likely`."""
    text = pd.Series(cells, dtype=str).str.strip()
    bare = text.str.replace(LABELLED, r"\1", regex=True)
    bare = bare.str.replace(r"^(-?\d+)(?: ?[-–=:.)] ?| \(| )[^\d]+$", r"\1", regex=True)
    scores = read_numbers(bare.str.replace(r"^[^\d]+ \(?(\d+)\)?$", r"\1", regex=True), name)
    is_number = np.isfinite(scores)
    if is_number.sum() <= (text != "").sum() / 2:
        raise ValueError(f"{name!r} holds few numbers, so it cannot be a score. Name a rating.")
    return np.where(is_number & ~_is_no_opinion(text, scores), scores, np.nan)


def is_missing_code(numbers: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Numbers such as 999 or -99, where they are over twice as far from 0 as any other."""
    is_code = np.isin(numbers, NO_OPINION)
    others = numbers[np.isfinite(numbers) & ~is_code]
    low, high = others.min(initial=0), others.max(initial=0)
    return is_code & ((numbers > 2 * high) | (numbers < 2 * low))


def _is_no_opinion(text: pd.Series, scores: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Cells such as 99 or `6 = Don't know` beyond a scale's ends. Its middle may be unsure."""
    labelled = text[~text.str.fullmatch(r"[-\d.,]*")].unique()
    unsure = [c for c in labelled if non_answer(re.sub(r"[\d=]", "", c)) in ("dont_know", "blank")]
    doubtful = text.isin(unsure).to_numpy()
    doubtful = doubtful | is_missing_code(np.where(doubtful, np.nan, scores))
    points = scores[np.isfinite(scores) & ~doubtful]
    return doubtful & (
        (scores < points.min(initial=np.inf)) | (scores > points.max(initial=-np.inf))
    )
