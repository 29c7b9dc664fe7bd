"""From a column's cells to its choices, lists of choices or bands."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from openends.formats.headings import tidy
from openends.missing import R_MARKER, is_missing
from openends.survey.intake.groups.order import in_order
from openends.survey.intake.numbers import LABELLED, is_missing_code, read_numbers
from openends.text import non_answer

Mask = NDArray[np.bool_]

MOST_GROUPS = 26
MOST_POINTS = 12
MOST_READ = 1000
"""A marker for no value is among the first so many different values, or too rare to matter."""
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


def group_cells(
    cells: pd.Series, column: str, most: int | None = MOST_GROUPS, times: ArrayLike | None = None
) -> Groups:
    """One group a value, whatever its letter case. Many numbers make bands, and lists choices.

    Past the `most` commonest, the choices are one group. A cell may stand for several `times`.
    """
    rows, distinct = pd.factorize(cells)
    values, sizes = (
        [tidy(value) for value in distinct.tolist()],
        np.bincount(rows, times).astype(int),
    )
    numbers = read_numbers(values, column)
    is_absent = is_missing_code(numbers) | _is_marker(values, numbers)
    numbers = np.where(is_absent, np.nan, numbers)
    values = [
        "" if absent else _spelled(value, number)
        for value, number, absent in zip(values, numbers.tolist(), is_absent, strict=True)
    ]
    filled, is_number = sizes @ np.array([bool(v) for v in values], bool), np.isfinite(numbers)
    if not filled:
        raise ValueError(f"The column {column!r} is empty. Name another.")
    if len(np.unique(numbers[is_number])) > MOST_POINTS and sizes[is_number].sum() > 0.9 * filled:
        if len(values) > max(100, 0.98 * filled) and (numbers[is_number] % 1 == 0).all():
            raise _too_varied(column)
        choices = _bands(numbers, sizes)
    else:
        choices = _choices(values, sizes)
    names, holds = _common(choices, sizes, most)
    if not is_number.any():
        names, holds = _by_label(names, holds)
    if REST in names and sizes[holds[-1] & ~holds[:-1].any(axis=0)].sum() > 0.75 * filled:
        raise _too_varied(column)
    return Groups(column, names, holds[:, rows])


def _is_marker(values: list[str], numbers: NDArray[np.float64]) -> Mask:
    """What programs write for no value. Among other initials, such as EU, NA is a group too."""
    words = {
        value
        for value, number in zip(values[:MOST_READ], numbers, strict=False)
        if np.isnan(number) and " " not in value
    }
    found = {w for w in words if non_answer(w) == "blank" or is_missing(w)}
    if sum(len(word) > 1 and word.isupper() for word in words - found) > 1:
        found.discard(R_MARKER)
    return np.array([value in found for value in values], bool)


def _spelled(value: str, number: float) -> str:
    """A whole number in one way, since a column with a gap is often saved as `1.0`."""
    return f"{number:z.0f}" if number.is_integer() and not value.isdecimal() else value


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
    """Cells are lists where their parts recur, and what follows a separator also opens cells.

    So "Employed, part-time" is one choice, even beside "Employed": no cell opens with "part-time".
    """
    for separator in (r" ?[;|；、] ?", r", ?(?![^()]*\))(?!\d{3})"):
        lists = [[part for part in re.split(separator, value) if part] for value in values]
        company = Counter(part for parts in lists for part in parts)
        openers = {parts[0] for parts in lists if parts}
        several = [len(parts) > 1 for parts in lists]
        recurring = [len(parts) > 1 and all(company[p] > 1 for p in parts) for parts in lists]
        combined = [not openers.isdisjoint(parts[1:]) for parts in lists]
        if sum(company[part] > 1 for part in openers) > 1 and (
            min(sizes[recurring].sum(), 2 * sizes[combined].sum()) > 0.6 * sizes[several].sum()
        ):
            return _rejoined(lists, company, openers if "," in separator else set(company))
    return [[value] if value else [] for value in values]


def _rejoined(lists: list[list[str]], company: Counter[str], whole: set[str]) -> list[list[str]]:
    """Put choices with a comma together again. The parts in `whole` are known to stand alone."""
    neighbours = Counter(pair for parts in lists for pair in pairwise(parts))
    capitals = sum(part[0].isupper() for part in whole) > 0.8 * len(whole)
    result = []
    for parts in lists:
        choices = parts[:1]
        for before, part in pairwise(parts):
            inseparable = neighbours[before, part] >= 0.9 * max(company[before], company[part])
            is_tail = capitals and part[0].islower() and part not in whole
            if inseparable or is_tail:
                choices[-1] += f", {part}"
            else:
                choices.append(part)
        result.append(choices)
    return result


def _common(
    choices: list[list[str]], sizes: np.ndarray, most: int | None
) -> tuple[list[str], Mask]:
    """The commonest choices in natural order, then the rest as one; and the values with each."""
    spellings: dict[str, Counter[str]] = {}
    for some, size in zip(choices, sizes.tolist(), strict=True):
        for choice in some:
            spellings.setdefault(choice.casefold(), Counter())[choice] += size
    keys = sorted(spellings, key=lambda key: -spellings[key].total())
    if most and len(keys) > most:
        keys = [key for key in keys[: most - 1] if spellings[key].total() >= 5]
    places = {key: place for place, key in enumerate(in_order(keys))}
    names = [spellings[key].most_common(1)[0][0] for key in places]
    names += [REST] * (len(keys) < len(spellings))
    holds = np.zeros((len(names), len(choices)), bool)
    for value, some in enumerate(choices):
        for choice in some:
            holds[places.get(choice.casefold(), -1), value] = True
    return names, holds
