"""The files that a study can be handed over as."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import pandas as pd

from openends.files import atomic
from openends.formats.headings import listed
from openends.formats.writing import write_csv
from openends.survey.handover.contents import Contents
from openends.survey.handover.layouts import Layout
from openends.survey.store.records import Occupied
from openends.survey.store.snapshot import Snapshot
from openends.survey.summary.building import shown, summarize
from openends.survey.tables.groups import groups_by

Questions = str | Sequence[str] | None


@dataclass(frozen=True)
class Format:
    """A hand-over to offer by name: `export(snapshot, format.file, layout=format.layout)`."""

    title: str
    file: str
    layout: Layout | None = None


FORMATS = {
    "deck": Format("PowerPoint deck: findings, charts and quotes", "deck.pptx"),
    "excel": Format("Excel workbook: coded answers, tables and charts", "workbook.xlsx"),
    "binary": Format("CSV with a 0/1 column for each code", "codes-binary.csv", "binary"),
    "mentions": Format(
        "CSV with first, second and third mentions", "codes-mentions.csv", "mentions"
    ),
    "tone": Format("CSV with praise or complaint for each code", "codes-tone.csv", "tone"),
    "long": Format("CSV with a row for each mention", "codes-long.csv", "long"),
    "parquet": Format("Parquet with a 0/1 column for each code", "codes.parquet"),
    "spss": Format("SPSS data, with syntax for weight and multiple-response sets", "codes.sav"),
    "qdpx": Format("Coded passages for NVivo, MAXQDA and ATLAS.ti", "project.qdpx"),
    "qdc": Format("Codebook for NVivo, MAXQDA and ATLAS.ti", "codebook.qdc"),
}
SUFFIXES = list(dict.fromkeys(Path(format.file).suffix for format in FORMATS.values()))
CURATED = ".pptx", ".xlsx"
"""These follow the summary. The others are data, and hold every code and question."""


def export(
    snapshot: Snapshot,
    path: str | PathLike[str],
    questions: Questions = None,
    *,
    layout: Layout | None = None,
    by: Sequence[str] | None = None,
    text: bool = True,
    mask: bool | None = None,
    overwrite: bool = False,
    template: str | PathLike[str] | None = None,
) -> list[Path]:
    """Write the format that `path` ends in, and return the files written.

    `layout` puts codes in one cell ("labels", Excel's default), in 0/1 columns ("binary", the
    others'), in order of mention ("mentions"), as praise or complaint ("tone") or one to a row
    ("long"). `by` names the closed questions of the workbook's and the deck's tables. Without
    `text`, nothing that a respondent typed is written. With `mask=False`, personal columns and
    contact details are kept. `by` and `mask` default to the study's preferences. `template` is a
    PowerPoint file whose look the deck takes.
    """
    path = Path(path)
    if (kind := path.suffix.lower()) not in SUFFIXES:
        raise ValueError(f"{path.name} should end in one of {', '.join(SUFFIXES)}.")
    if template and kind != ".pptx":
        raise ValueError(f"A template sets the look of a deck, and {path.name} is not one.")
    contents = _contents(snapshot, questions, text, mask, by, kind in CURATED)
    check_free(snapshot, path, overwrite)
    if kind == ".pptx":
        from openends.survey.handover.deck import write_deck

        write_deck(summarize(contents.snapshot, contents.names), path, template)
    elif kind == ".xlsx":
        from openends.survey.handover.excel import write_excel

        write_excel(
            summarize(contents.snapshot, contents.names), contents, layout or "labels", path
        )
    elif kind == ".sav":
        from openends.survey.handover.spss import write_spss

        check_free(snapshot, path.with_suffix(".sps"), overwrite)
        columns = contents.columns(layout) if layout else contents.columns("binary", "mentions")
        return write_spss(columns, path)
    elif kind == ".qdpx":
        from openends.survey.handover.qdpx import write_qdpx

        write_qdpx(contents, path)
    elif kind == ".qdc":
        from openends.survey.handover.qdc import write_qdc

        write_qdc({q.responses.question.name: q.codebook for q in contents.questions}, path)
    elif kind == ".csv":
        write_csv(contents.frame(layout or "binary"), path)
    else:
        with atomic(path) as draft:
            contents.frame(layout or "binary").to_parquet(draft, index=False)
    return [path]


def frame(
    snapshot: Snapshot,
    questions: Questions = None,
    *,
    layout: Layout = "binary",
    text: bool = True,
    mask: bool | None = None,
) -> pd.DataFrame:
    """What `export` writes to CSV or Parquet, as a DataFrame."""
    return _contents(snapshot, questions, text, mask).frame(layout)


def caution(
    snapshot: Snapshot, path: Path, layout: Layout | None, text: bool, mask: bool | None
) -> str:
    """What to tell the analyst about the personal data in a file that `export` wrote."""
    contents, kind = _contents(snapshot, None, text, mask), path.suffix.lower()
    if not text or kind == ".qdc":
        return ""
    personal = [] if layout == "long" or kind in (".pptx", ".qdpx") else contents.personal
    if not contents.snapshot.masked:
        return "Contact details are not masked." + f" It holds {listed(personal)}." * bool(personal)
    return f"Left out as personal: {listed(personal)}. " * bool(personal) + (
        "Contact details are masked. Names and life details in answers can remain, so read them "
        "before you share the file."
    )


def check_free(snapshot: Snapshot, path: Path, overwrite: bool) -> None:
    """A file that is there may be the survey itself, or hold a person's work."""
    folder = snapshot.folder
    if folder and path.resolve() in [(folder / n).resolve() for n in ("coded.csv", "codebook.csv")]:
        raise ValueError(f"{path} is one of the study's own files. Choose another name.")
    if path.exists() and not overwrite:
        raise Occupied(f"{path} exists already. Choose another name, or overwrite it.", "overwrite")


def _contents(
    snapshot: Snapshot,
    questions: Questions,
    text: bool,
    mask: bool | None,
    by: Sequence[str] | None = None,
    curated: bool = False,
) -> Contents:
    """The arguments take the place of the study's preferences, so that all parts follow them."""
    by = [by] if isinstance(by, str) else by
    given = {"mask": mask, "by": by, "quotes": None if text else False}
    if given := {name: value for name, value in given.items() if value is not None}:
        snapshot = replace(snapshot, preferences={**snapshot.preferences, **given})
    wanted = [questions] if isinstance(questions, str) else questions
    wanted = wanted or (shown(snapshot) if curated else [q.name for q in snapshot.questions])
    names = list(dict.fromkeys(snapshot.question(name).name for name in wanted))
    for column in by or ():
        groups_by(snapshot, column)
    return Contents(snapshot, names, text, curated)
