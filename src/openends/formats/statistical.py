"""SPSS and Stata files as columns of text."""

from __future__ import annotations

import re
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from openends.errors import Fixable
from openends.formats import limits
from openends.formats.gathering import TEXT, Grid, as_text

SIGNATURES = {
    "sav": re.compile(rb"\$FL[23]"),
    "por": re.compile(rb".{456,}SPSSPORT", re.DOTALL),
    "dta": re.compile(rb"<stata_dta>|[h-s][\x01\x02]\x01"),
}


def statistical_kind(start: bytes) -> str | None:
    return next((kind for kind, mark in SIGNATURES.items() if mark.match(start)), None)


def read_statistical(path: Path, kind: str, encoding: str | None) -> Grid:
    """Values that the file marks as missing are blank. Others are shown by their labels."""
    import pyreadstat

    read = getattr(pyreadstat, f"read_{kind}")
    read = read if kind == "por" else partial(read, encoding=encoding)
    try:
        _, about = read(path, metadataonly=True)
        limits.check_shape(path, about.number_rows or 0, about.number_columns or 0)
        values, about = read(path, output_format="dict")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise Fixable(
            f"{path.name} is not {'a Stata' if kind == 'dta' else 'an SPSS'} file that can be "
            f"read ({error}). Export it again, or name its encoding.",
            "encoding",
        ) from error
    columns = [
        _labelled(values.pop(name), about.variable_value_labels.get(name, {}))
        for name in about.column_names
    ]
    numeric = (name for name, kind in about.readstat_variable_types.items() if kind != "string")
    texts = {name: text for name, text in about.column_names_to_labels.items() if text}
    return Grid(columns, about.column_names, texts, frozenset(numeric))


def _labelled(cells: list[Any], labels: dict[Any, str]) -> pa.ChunkedArray:
    encoded = pa.array(cells, from_pandas=True).dictionary_encode()
    values = encoded.dictionary.to_pylist()
    labels = {value: _numbered(value, label) for value, label in labels.items()}
    texts = pa.array([as_text(labels.get(value, value)) for value in values], TEXT)
    return pa.chunked_array([texts.take(encoded.indices).fill_null("")])


def _numbered(value: object, label: str) -> str:
    """A value keeps its number, which orders it, serves as a score and goes back to SPSS."""
    number = as_text(value)
    if isinstance(value, str) or label == number:
        return label
    return f"{number} = " + re.sub(rf"^{re.escape(number)} ?[-–=:.)] ?(?=[^\d ])", "", label)
