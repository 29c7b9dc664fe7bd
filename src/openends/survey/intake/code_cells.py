"""Codes as people write them in a sheet: as labels or numbers in a cell, or as ticks."""

from __future__ import annotations

import re
from collections import Counter
from itertools import groupby
from string import digits
from unicodedata import normalize

import numpy as np
import pandas as pd

from openends.coding.codebook import Codebook, label_key
from openends.errors import Fixable
from openends.formats.writing import as_typed
from openends.missing import is_missing
from openends.survey.intake.numbers import LABELLED

Labels = list[str] | str | None
"""A row's codes, which may be none, or its status. None if nobody has coded the row."""

TICKS = {"1", "x", "y", "yes", "true", "✓", "✔", "ja", "wahr", "oui", "vrai", "sí"}
CROSSES = {"0", "n", "no", "false", "nein", "falsch", "non", "faux"}
STATES = {
    **dict.fromkeys(["don't know", "don’t know", "dont know", "dont_know", "dk"], "dont_know"),
    **dict.fromkeys(["gibberish", "unusable"], "gibberish"),
    **dict.fromkeys(["blank", "no answer"], "blank"),
    "nothing": "nothing",
}
NO_CODE = {"other", "none", "no code", "n/a", "-", "0", *STATES}
WHOLE = r"^0*(\d+)(?:[.,]0+)?(?:e\+?0+)?$"


def number_columns(table: pd.DataFrame, names: list[str], codebook: Codebook | None) -> list[str]:
    """Series such as `Q5_1`, `Q5_2` that hold codes' numbers, one to a cell, and not just ticks."""
    known = set(map(str, codebook.numbers if codebook else ()))
    found: list[str] = []
    for _, series in groupby(names, lambda name: name.rstrip(digits)):
        held = {name: set(_marks(table[name])) for name in series if name[-1] in digits}
        numbers = set[str]().union(*held.values()) - {"", "0", "1"}
        if len(held) > 1 and numbers and numbers <= known:
            found += held
    return found


def tick_columns(
    table: pd.DataFrame, names: list[str], codebook: Codebook | None
) -> dict[str, str]:
    """The 0/1 columns with their labels: those in the codebook, or else the longest run of them."""

    def is_ticks(name: str) -> bool:
        cells = _marks(table[name])
        fits = cells[cells != ""].isin(TICKS | CROSSES)
        is_count = cells[cells != ""].str.isdecimal().all()
        return bool(fits.all() or fits.mean() > (0.95 if is_count else 0.6))

    groups = groupby(table, lambda name: name in names and is_ticks(name))
    runs = [list(run) for ticks, run in groups if ticks]
    ticked = {name: _marks(table[name]).isin(TICKS) for run in runs for name in run}
    if not codebook:
        longest: list[str] = max(reversed(runs), key=len, default=[])
        return {name: as_typed(name) for name in longest if ticked[name].any()}
    labels = {name: label for name in ticked if (label := _label_in(as_typed(name), codebook))}
    coded = np.any([ticked[name] for name in labels], axis=0)
    for name in (name for run in runs if labels.keys() & run for name in run):
        if (ticked[name] & ~coded).any():
            raise ValueError(
                f"Some answers are ticked only under {name!r}, which is not in the codebook. "
                "Head that column with a code's label or number, or delete it."
            )
    return labels


def _marks(cells: pd.Series) -> pd.Series:
    """Cells in one spelling: `X` as `x`, and `1.00`, `01` or `1 = Mentioned` as `1`."""
    plain = cells.str.normalize("NFKC").str.strip().str.casefold()
    labels, numbers = (plain.str.replace(LABELLED, part, regex=True) for part in (r"\2", r"\1"))
    return labels.where(labels.isin(TICKS | CROSSES), numbers).str.replace(WHOLE, r"\1", regex=True)


def _label_in(heading: str, codebook: Codebook) -> str | None:
    """The code that a heading names: `Price`, `3`, `3 Price`, `Q5_3`, `Code 3` or `Q5: Price`."""
    ending = re.search(r"(?i)(?:^|_|\bcode ?)(\d+)$|^(\d+)\W|: (.+)$", heading)
    for name in (heading, heading.replace("_", " "), ending and ending[ending.lastindex or 0]):
        try:
            return codebook.find(name or "").label
        except ValueError:
            continue
    return None


def from_ticks(table: pd.DataFrame, labels: dict[str, str], answered: np.ndarray) -> list[Labels]:
    """A row of zeros means "no code" only where the answers not yet coded are left empty."""
    cells = table[list(labels)].apply(_marks)
    for row, column in np.argwhere(
        ~cells.map(lambda c: c in TICKS or c in CROSSES or is_missing(c))
    ):
        name = cells.columns[column]
        raise ValueError(
            f"Row {row + 1:,} has {table[name].iloc[row]!r} for {name!r}. Write 0 or 1."
        )
    ticked, filled = (
        cells.isin(TICKS).to_numpy(),
        cells.isin(TICKS | CROSSES).any(axis="columns").to_numpy(),
    )
    is_coded = filled if (answered & ~filled).any() else ticked.any(axis=1)
    names = np.array(list(labels.values()), dtype=object)
    return [
        list(names[row]) if coded else None for row, coded in zip(ticked, is_coded, strict=True)
    ]


def from_cells(table: pd.DataFrame, names: list[str], codebook: Codebook | None) -> list[Labels]:
    if {"codes", "labels"} <= set(names):
        _check_edits(table)
        names = ["labels"]
    columns = (table[name].str.replace(LABELLED, r"\2", regex=True).tolist() for name in names)
    rows = [list(map(as_typed, row)) for row in zip(*columns, strict=True)]
    distinct = dict.fromkeys(cell for row in rows for cell in row if cell.strip())
    parts = _split_cells(list(distinct), codebook)
    labels = _spellings(Counter(p for row in rows for c in row for p in parts.get(c, ())), codebook)
    found_none = (table["status"] == "other").tolist() if "status" in table else [False] * len(rows)
    return [
        _verdict([part for cell in row for part in parts.get(cell, ())], labels)
        if none or "".join(row).strip()
        else None
        for row, none in zip(rows, found_none, strict=True)
    ]


def cell_codes(cell: str, codebook: Codebook) -> list[int] | str:
    """The numbers of the codes that one cell names, or else the status that it gives."""
    parts = _split_cells([cell], codebook)[cell]
    found = _verdict(parts, _spellings(Counter(parts), codebook))
    return found if isinstance(found, str) else [codebook.find(label).number for label in found]


def _verdict(names: list[str], labels: dict[str, str]) -> list[str] | str:
    states = (STATES[key] for name in names if (key := label_key(name)) in STATES)
    return list(dict.fromkeys(labels[name] for name in names if labels[name])) or next(states, [])


def _split_cells(cells: list[str], codebook: Codebook | None) -> dict[str, list[str]]:
    """Commas part labels only where those parts are known, or also come in other company."""

    def split(cell: str, marks: str) -> list[str]:
        whole = label_key(cell) in known
        return [
            part.strip() for part in ([cell] if whole else re.split(marks, cell)) if part.strip()
        ]

    known = {label_key(label) for label in codebook.labels} if codebook else set()
    parts = {cell: split(cell, r"[;；|\n]") for cell in cells}
    pieces = {
        part: split(part, "[,，、]" if any(map(str.isalpha, part)) else "[,，、/+& ]")
        for some in parts.values()
        for part in some
    }
    company = Counter(
        label_key(p) for some in {label_key(k): v for k, v in pieces.items()}.values() for p in some
    )
    for part, some in pieces.items():
        if not codebook and all(company[label_key(piece)] == 1 for piece in some):
            pieces[part] = [part]
    return {
        cell: [piece for part in some for piece in pieces[part]] for cell, some in parts.items()
    }


def _spellings(uses: Counter[str], codebook: Codebook | None) -> dict[str, str]:
    """What each typed name means: a code's label, or its commonest spelling. "" is no code."""
    if not codebook and sum(_words(name).isdigit() for name in uses) > len(uses) / 2:
        raise Fixable("Its codes are numbers. Give their labels in a codebook.", "codebook")
    labels = {label_key(code.label): code.label for code in codebook or ()}
    numbered = {
        _words(form): code.label
        for code in codebook or ()
        for form in (f"{code.number}", f"{code.number} {code.label}", f"{code.label} {code.number}")
    }
    for name, _ in uses.most_common():
        if (key := label_key(name)) not in labels:
            is_none = key in NO_CODE or _words(name) == "0"
            labels[key] = numbered.get(_words(name)) or (
                "" if is_none else codebook.find(name).label if codebook else name
            )
    return {name: labels[label_key(name)] for name in uses}


def _words(name: str) -> str:
    """`3 - Price` as `3 price`, and `03`, `3.0` or a full-width three as `3`."""
    return " ".join(re.findall(r"\w+", re.sub(WHOLE, r"\1", normalize("NFKC", name).casefold())))


def _check_edits(table: pd.DataFrame) -> None:
    """coded.csv gives codes twice. If a person changed one column, which one is not known."""
    rows = Counter(
        zip(table["codes"].tolist(), map(as_typed, table["labels"].tolist()), strict=True)
    )
    votes: dict[str, Counter[str]] = {}
    for (codes, labels), times in rows.items():
        numbers = re.findall(r"\d+", codes)
        names = [labels] if len(numbers) == 1 else labels.split(";")
        for number, name in zip(numbers, names, strict=False):
            votes.setdefault(number, Counter())[label_key(name)] += times
    usual = {number: names.most_common(1)[0][0] for number, names in votes.items()}
    for codes, labels in rows:
        meant = ";".join(usual.get(number, "?") for number in re.findall(r"\d+", codes))
        if {*map(label_key, meant.split(";"))} != {*map(label_key, labels.split(";"))}:
            raise ValueError(
                f"A row has the codes {codes!r} but the labels {labels!r}. "
                "Of those two columns, delete the one that you did not edit."
            )
