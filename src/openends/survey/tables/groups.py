"""The groups of respondents that a closed question makes."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from openends.survey.intake.exports import match_column
from openends.survey.intake.headers import tidy
from openends.survey.intake.numbers import LABELLED, is_missing_code, read_numbers
from openends.survey.tables.lines import Mask

if TYPE_CHECKING:
    from openends.survey.store.responses import Responses
    from openends.survey.study import Study

WAVE = "wave"
MOST_GROUPS = 26
MOST_POINTS = 12
REST = "All others"


@dataclass(frozen=True)
class Groups:
    column: str
    names: list[str]
    members: Mask
    """Groups x rows. A blank cell is in no group, and several choices in one cell in several."""
    is_waves: bool = False

    @property
    def overlap(self) -> bool:
        return bool((self.members.sum(axis=0) > 1).any())


def means_waves(study: Study, name: str) -> bool:
    """Whether a name stands for the study's waves. An export's own `Wave` column comes first."""
    return name.casefold() == WAVE and WAVE not in map(str.casefold, study.columns)


def groups_by(study: Study, responses: Responses, name: str) -> Groups:
    """The groups of one of the export's columns, or the waves."""
    if means_waves(study, name):
        return waves_of(responses)
    column = match_column(name, study.column_texts)
    if any(column in question.columns for question in study.questions):
        raise ValueError(f"{column!r} is open-ended. Name a closed question.")
    return group_cells(study.table([column])[column], column)


def waves_of(responses: Responses) -> Groups:
    members = responses.wave == np.arange(len(responses.waves))[:, None]
    return Groups(WAVE, list(responses.waves), members, is_waves=True)


def group_cells(cells: pd.Series, column: str) -> Groups:
    """One group a value, whatever its letter case. Many numbers make bands, and lists choices."""
    rows, distinct = pd.factorize(cells)
    values, sizes = [tidy(value) for value in distinct.tolist()], np.bincount(rows)
    filled = sizes @ np.array([bool(value) for value in values], bool)
    if not filled:
        raise ValueError(f"The column {column!r} is empty. Name another.")
    numbers = read_numbers(values, column)
    is_number = np.isfinite(numbers)
    points = np.where(is_missing_code(numbers), np.nan, numbers)
    if (
        len(np.unique(points[np.isfinite(points)])) > MOST_POINTS
        and sizes[is_number].sum() > 0.9 * filled
    ):
        if len(values) > max(100, 0.98 * filled) and (numbers[is_number] % 1 == 0).all():
            raise _too_varied(column)
        choices = _bands(points, sizes)
    else:
        choices = _choices(values, sizes)
    names, holds = _common(choices, sizes)
    if not is_number.any():
        names, holds = _by_label(names, holds)
    if REST in names and sizes[holds[-1] & ~holds[:-1].any(axis=0)].sum() > 0.75 * filled:
        raise _too_varied(column)
    return Groups(column, names, holds[:, rows])


def _by_label(names: list[str], holds: Mask) -> tuple[list[str], Mask]:
    """`2 = Female` as `Female`, together with any that another wave wrote so."""
    labels = [re.sub(LABELLED, r"\2", name) for name in names]
    places = pd.factorize(pd.Series(labels).str.casefold())[0]
    same = [np.flatnonzero(places == place) for place in np.unique(places)]
    return [labels[some[0]] for some in same], np.array([holds[some].any(axis=0) for some in same])


def _too_varied(column: str) -> ValueError:
    return ValueError(f"{column!r} has too many different values. Name a closed question.")


def _bands(numbers: np.ndarray, sizes: np.ndarray) -> list[list[str]]:
    """Four bands of about equal size, each named by its lowest and highest value."""
    known = np.isfinite(numbers)
    cuts = np.quantile(
        numbers[known], [0.25, 0.5, 0.75], weights=sizes[known], method="inverted_cdf"
    )
    choices: list[list[str]] = [[] for _ in numbers]
    for low, high in pairwise([-np.inf, *np.unique(cuts), np.inf]):
        if len(inside := np.flatnonzero(known & (numbers > low) & (numbers <= high))):
            ends = dict.fromkeys(
                f"{end:.10g}" for end in (numbers[inside].min(), numbers[inside].max())
            )
            name = [" to ".join(ends)]
            for position in inside:
                choices[position] = name
    return choices


def _choices(values: list[str], sizes: np.ndarray) -> list[list[str]]:
    """Cells are lists of choices where a few parts come alone, and in many combinations."""
    for separator in (r" ?[;|；、] ?", r", ?(?![^()]*\))(?!\d{3})"):
        lists = [[part for part in re.split(separator, value) if part] for value in values]
        company = Counter(part for parts in lists for part in parts)
        alone = {parts[0] for parts in lists if len(parts) == 1}
        mixed = [len(parts) > 1 and all(company[part] > 1 for part in parts) for parts in lists]
        several = [len(parts) > 1 for parts in lists]
        if len({part for part in alone if company[part] > 1}) > 1 and (
            sizes[mixed].sum() > 0.6 * sizes[several].sum()
        ):
            return _rejoined(lists, company)
    return [[value] if value else [] for value in values]


def _rejoined(lists: list[list[str]], company: Counter[str]) -> list[list[str]]:
    """Parts that only ever follow each other are one choice with a comma in it."""
    neighbours = Counter(pair for parts in lists for pair in pairwise(parts))
    result = []
    for parts in lists:
        choices = parts[:1]
        for before, part in pairwise(parts):
            if neighbours[before, part] >= 0.9 * max(company[before], company[part]):
                choices[-1] += f", {part}"
            else:
                choices.append(part)
        result.append(choices)
    return result


def _common(choices: list[list[str]], sizes: np.ndarray) -> tuple[list[str], Mask]:
    """The commonest choices in natural order, then the rest as one; and the values with each."""
    spellings: dict[str, Counter[str]] = {}
    for some, size in zip(choices, sizes.tolist(), strict=True):
        for choice in some:
            spellings.setdefault(choice.casefold(), Counter())[choice] += size
    keys = sorted(spellings, key=lambda key: -spellings[key].total())
    if len(keys) > MOST_GROUPS:
        keys = [key for key in keys[: MOST_GROUPS - 1] if spellings[key].total() >= 5]
    places = {key: place for place, key in enumerate(sorted(keys, key=_natural))}
    names = [spellings[key].most_common(1)[0][0] for key in places]
    names += [REST] * (len(keys) < len(spellings))
    holds = np.zeros((len(names), len(choices)), bool)
    for value, some in enumerate(choices):
        for choice in some:
            holds[places.get(choice.casefold(), -1), value] = True
    return names, holds


def _natural(name: str) -> tuple[float, int, list[object]]:
    """By the first number, so that "Under 18" precedes "18-24" and 9 precedes 10; then by name."""
    number = re.search(
        r"(?:^-)?\d+(?:\.\d+)?", re.sub(r"(?<=\d)(?<!\b0)[,. ](?=\d{3}\b)", "", name)
    )
    is_bound = number and re.match(r"\W*(?:under|less|below|up to|fewer|unter|moins|menos)|<", name)
    prefix = re.match(r"[^\W\d]*", name)
    is_point = number and (
        not (prefix and prefix[0])
        or is_bound
        or re.match(r"over|more|above|über|mehr|plus|más", name)
    )
    parts: list[object] = [
        (int(p), "") if p.isdecimal() else (-1, p) for p in re.findall(r"\d{1,9}|\D+", name)
    ]
    return (float(number[0]) if number and is_point else np.inf, not is_bound, parts)
