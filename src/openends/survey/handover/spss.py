"""An SPSS data file, and the syntax for its weight and its multiple-response sets."""

from __future__ import annotations

import re
import textwrap
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyreadstat

from openends.files import atomic
from openends.formats.headings import tidy
from openends.survey.handover.column import DataColumn
from openends.survey.intake.numbers import LABELLED

RESERVED = {"all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with"}
LONGEST_TEXT = 32_760


def write_spss(columns: list[DataColumn], path: Path) -> list[Path]:
    """Write the data to `path`, and the syntax beside it."""
    columns = [
        piece for one in columns for piece in _relabelled(one).typed().pieces(LONGEST_TEXT, "utf-8")
    ]
    names = _safe_for_long_text(_variables(one.variable or one.name for one in columns), columns)
    named = dict(zip(names, columns, strict=True))
    whole = [name for name, one in named.items() if one.values.dtype.kind in "iu"]
    frame = pd.DataFrame({name: _storable(one.values) for name, one in named.items()}, copy=False)
    syntax = path.with_suffix(".sps")
    with atomic(syntax) as syntax_draft, atomic(path) as draft:
        syntax_draft.write_text(_syntax(path.name, named), encoding="utf-8-sig")
        try:
            pyreadstat.write_sav(
                frame,
                draft,
                column_labels=[_cut(one.label or one.name, 255) for one in columns],
                variable_value_labels={
                    name: {value: _cut(label, 120) for value, label in one.meanings.items()}
                    for name, one in named.items()
                    if one.meanings
                },
                variable_format=dict.fromkeys(whole, "F8.0"),
                variable_measure=dict.fromkeys(whole, "nominal"),
                row_compress=True,
            )
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
            raise OSError(str(error)) from error
    return [path, syntax]


def _relabelled(column: DataColumn) -> DataColumn:
    """Cells such as `2 = Female` go back to being a number with a value label."""
    if column.verbatim or column.values.dtype != "str":
        return column
    found = (re.match(LABELLED, cell) for cell in column.values.unique())
    pairs = {(int(match[1]), match[2]) for match in found if match}
    if not pairs or len(dict(pairs)) < len(pairs):
        return column
    numbers = column.values.str.replace(LABELLED, r"\1", regex=True)
    typed = replace(column, values=numbers, meanings=dict(sorted(pairs))).typed()
    return column if typed.values.dtype == "str" else typed


def _storable(values: pd.Series) -> pd.Series:
    """The format ends a text at a null character."""
    return values.str.replace("\0", "\ufffd") if values.dtype == "str" else values.astype(float)


def _cut(label: str, most: int) -> str:
    return tidy(label).encode()[:most].decode(errors="ignore")


def _variables(names: Iterable[str]) -> list[str]:
    """Distinct names of plain letters, digits and underscores. A long one keeps both its ends."""
    taken: dict[str, str] = {}
    for name in names:
        plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
        stem = "_".join(re.findall(r"[A-Za-z0-9]+", plain))
        stem = (
            stem if stem[:1].isalpha() and stem.lower() not in RESERVED else f"v_{stem}".strip("_")
        )
        stem = stem if len(stem) <= 50 else f"{stem[:34]}_{stem[-15:]}"
        variable, copy = stem, 1
        while variable.lower() in taken:
            copy += 1
            variable = f"{stem}_{copy}"
        taken[variable.lower()] = variable
    return list(taken.values())


def _safe_for_long_text(names: list[str], columns: list[DataColumn]) -> list[str]:
    """Text of over 255 bytes is stored in hidden parts, named by five letters and one more.

    Where such a name would clash, readers split the variable, so it gets other first letters.
    """
    names, stems = list(names), set()
    others = {name.lower()[:8] for name in names}
    for position, column in enumerate(columns):
        if column.values.dtype != "str":
            continue
        if (pc.max(pc.binary_length(pa.array(column.values))).as_py() or 0) > 255:
            name, attempt = names[position], 0
            while (stem := name.lower()[:5]) in stems or any(
                other[:-1] == stem or (attempt and other == name.lower()[:8]) for other in others
            ):
                attempt += 1
                name = f"t{attempt}_{names[position]}"
            stems.add(stem)
            others.add(name.lower()[:8])
            names[position] = name
    return names


def _syntax(data_file: str, named: dict[str, DataColumn]) -> str:
    sets: dict[tuple[str, str, str], list[str]] = {}
    for name, column in named.items():
        if column.member_of:
            sets.setdefault(column.member_of, []).append(name)
    sets = {group: members for group, members in sets.items() if len(members) > 1}
    lines = [
        "* Encoding: UTF-8.",
        "* Run this in the folder of the data file, or give its full path below.",
        f"GET FILE={_quoted(data_file)}.",
    ]
    lines += [f"WEIGHT BY {name}." for name, column in named.items() if column.is_weight]
    names = _variables(short + "m" * (layout == "mentions") for layout, short, _ in sets)
    for name, ((layout, _, text), members) in zip(names, sets.items(), strict=True):
        is_binary = layout == "binary"
        lines += [
            f"MRSETS /{'MDGROUP' if is_binary else 'MCGROUP'} NAME=${name}",
            f"  LABEL={_quoted(_cut(text, 110))}",
            *textwrap.wrap(
                "VARIABLES=" + " ".join(members), 78, initial_indent="  ", subsequent_indent="    "
            ),
        ]
        lines[-1] += " VALUE=1." if is_binary else "."
    return "\n".join([*lines, *["MRSETS /DISPLAY NAME=ALL."] * bool(sets), ""])


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
