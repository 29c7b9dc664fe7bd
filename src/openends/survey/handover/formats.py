"""The files that a study can be handed over as."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from openends.files import atomic
from openends.formats.writing import write_csv
from openends.survey.handover.contents import Contents
from openends.survey.handover.layouts import Layout
from openends.survey.intake.exports import listed

if TYPE_CHECKING:
    from openends.survey.study import Study


@dataclass(frozen=True)
class Format:
    """A hand-over to offer by name: `export(study, format.file, layout=format.layout)`."""

    title: str
    file: str
    layout: Layout | None = None


FORMATS = {
    "excel": Format("Excel workbook: coded answers, codebook and tables", "workbook.xlsx"),
    "binary": Format("CSV with a 0/1 column for each code", "codes-binary.csv", "binary"),
    "mentions": Format(
        "CSV with first, second and third mentions", "codes-mentions.csv", "mentions"
    ),
    "long": Format("CSV with a row for each mention", "codes-long.csv", "long"),
    "parquet": Format("Parquet with a 0/1 column for each code", "codes.parquet"),
    "spss": Format("SPSS data, with syntax for multiple-response sets", "codes.sav"),
    "qdc": Format("Codebook for NVivo, MAXQDA and ATLAS.ti", "codebook.qdc"),
}


def export(
    study: Study,
    path: str | PathLike[str],
    questions: str | Sequence[str] | None = None,
    *,
    layout: Layout | None = None,
    by: Sequence[str] | None = None,
    text: bool = True,
    mask: bool | None = None,
    overwrite: bool = False,
) -> list[Path]:
    """Write .xlsx, .csv, .parquet, .sav or .qdc, as `path` ends, and return the files written.

    `layout` puts codes in one cell ("labels", Excel's default), in 0/1 columns ("binary", the
    others'), in order of mention ("mentions") or one to a row ("long"). `by` names the closed
    questions of the workbook's tables. Without `text`, nothing that a respondent typed is written.
    `mask` hides contact details. `by` and `mask` default to the study's preferences.
    """
    path = Path(path)
    kind, contents = path.suffix.lower(), _contents(study, questions, text, mask)
    if kind not in (".xlsx", ".csv", ".parquet", ".sav", ".qdc"):
        raise ValueError(f"{path.name} should end in .xlsx, .csv, .parquet, .sav or .qdc.")
    check_free(study, path, overwrite)
    if kind == ".xlsx":
        from openends.survey.handover.excel import write_excel

        by = contents.study.preferences.get("by", ()) if by is None else by
        write_excel(contents, layout or "labels", [by] if isinstance(by, str) else by, path)
    elif kind == ".sav":
        from openends.survey.handover.spss import write_spss

        check_free(study, path.with_suffix(".sps"), overwrite)
        columns = contents.columns(layout) if layout else contents.columns("binary", "mentions")
        return write_spss(columns, path)
    elif kind == ".qdc":
        from openends.survey.intake.qdc import write_qdc

        write_qdc({one.question.name: one.codebook for one in contents.questions}, path)
    elif kind == ".csv":
        write_csv(contents.frame(layout or "binary"), path)
    else:
        with atomic(path) as draft:
            contents.frame(layout or "binary").to_parquet(draft, index=False)
    return [path]


def frame(
    study: Study,
    questions: str | Sequence[str] | None = None,
    *,
    layout: Layout = "binary",
    text: bool = True,
    mask: bool | None = None,
) -> pd.DataFrame:
    """What `export` writes to CSV or Parquet, as a DataFrame."""
    return _contents(study, questions, text, mask).frame(layout)


def cautions(
    study: Study, path: Path, layout: Layout | None, text: bool, mask: bool | None
) -> list[str]:
    """What to tell the analyst about the personal data in a file that `export` wrote."""
    contents = _contents(study, None, text, mask)
    if not text or path.suffix.lower() == ".qdc":
        return []
    if contents.masked:
        return [
            "Masking misses names and other details, so read the answers before you share them."
        ]
    if layout != "long" and (personal := contents.personal_columns()):
        return [f"It holds personal data: {listed(personal)}. --mask or --no-text leaves that out."]
    return []


def check_free(study: Study, path: Path, overwrite: bool) -> None:
    """A file that is there may be the survey itself, or hold a person's work."""
    own = (study.folder / name for name in ("coded.csv", "codebook.csv"))
    if path.resolve() in map(Path.resolve, own):
        raise ValueError(f"{path} is one of the study's own files. Choose another name.")
    if path.exists() and not overwrite:
        raise FileExistsError(f"{path} exists already. Choose another name, or pass --overwrite.")


def _contents(
    study: Study, questions: str | Sequence[str] | None, text: bool, mask: bool | None
) -> Contents:
    study = study.frozen()
    wanted = [questions] if isinstance(questions, str) else questions
    names = dict.fromkeys(
        q.name for q in (map(study.question, wanted) if wanted else study.questions)
    )
    masked = bool(study.preferences.get("mask")) if mask is None else mask
    return Contents(study, [study.responses(name) for name in names], text, masked)
