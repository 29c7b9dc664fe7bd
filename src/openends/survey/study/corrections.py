"""Finds what a person changed in coded.csv, however a spreadsheet sorted and saved it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from openends.coding.codebook import Codebook, label_key
from openends.formats.writing import as_typed
from openends.survey.intake.exports import read_export
from openends.survey.store.snapshot import Sheet, Snapshot
from openends.survey.study import views
from openends.survey.study.deciding import Verdict
from openends.survey.study.handcoding import Line

VERDICT = ["status", "codes", "labels"]


def changed_lines(snapshot: Snapshot, path: Path) -> pd.DataFrame:
    """The lines that differ from the study, each beside what it was.

    A line is known by its answer or, where a spreadsheet has turned that into a number, a date or
    question marks, by its ID. A column that has been deleted or emptied says nothing.
    """
    written = pd.concat(views.coded_lines(snapshot)).astype(str)
    written["text"] = written["answer"]
    table = read_export(path).table.rename(columns=label_key).map(as_typed).astype(str)
    places = [name for name in ("question", "wave") if name in written]
    if missing := [name for name in (*places, "id", "answer") if name not in table]:
        raise ValueError(f"{path.name} has lost the column {missing[0]!r}. Put it back.")
    filled = [name for name in VERDICT if name in table and (table[name] != "").any()]
    table = table[[*places, "id", "answer", *filled]].rename_axis("line").reset_index()
    for frame in (table, written):
        frame["answer"] = frame["answer"].str.replace("\r\n", "\n").str.strip()
        frame["words"] = frame["answer"].where(frame["answer"].map(_has_letters).astype(bool))
        frame["key"] = frame["id"].str.lstrip("0")
    was = written.rename(columns={name: f"{name} was" for name in VERDICT})
    matches = []
    for key, keep in (("words", "first"), ("key", False), ("answer", "first")):
        known = was.dropna(subset=key).drop_duplicates([*places, key], keep=keep)
        matches.append(table.merge(known, on=[*places, key]))
        table = table[~table["line"].isin(matches[-1]["line"])]
    for line in table[(table[filled] != "").any(axis="columns")].to_dict("records"):
        raise ValueError(
            f"The line of {path.name} with the ID {line['id']!r} matches no answer in the study. "
            "Restore its question, answer and ID, or delete it."
        )
    lines = pd.concat(matches, ignore_index=True)
    differs = pd.Series(False, lines.index)
    for name in VERDICT:
        if name not in filled:
            lines[name] = lines[f"{name} was"]
        differs |= lines[name] != lines[f"{name} was"]
    return lines[differs]


def _has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def verdicts(changed: pd.DataFrame, old: Codebook, sheet: Sheet) -> Iterator[Line]:
    """What each changed line means. `old` is the codebook that the file was written with."""
    for line in changed.to_dict("records"):
        edits = [
            _codes(line[name], old, sheet.codebook)
            for name in ("labels", "codes")
            if line[name] != line[f"{name} was"]
        ]
        if len(set(map(frozenset, edits))) > 1:
            raise ValueError(
                f"A line of {views.CODED} has the codes {line['codes']!r} but the labels "
                f"{line['labels']!r}. Make them agree, or change only one of the two."
            )
        status = label_key(line["status"]).replace("'", "").replace(" ", "_")
        verdict: Verdict = edits[0] if edits else []
        if not verdict and status not in ("coded", "", line["status was"]):
            verdict = status
        elif not edits:
            continue
        wave = sheet.state.find_wave(line["wave"]) if "wave" in line else None
        yield Line(line["text"], verdict, wave)


def _codes(cell: str, old: Codebook, new: Codebook) -> list[int]:
    """Labels may be as they were when the file was written, or as they are now."""
    known = {label_key(code.label): code.number for code in (*new, *old)}
    known = {str(number): number for number in known.values()} | known
    numbers = []
    for name in (
        [cell] if label_key(cell) in known else re.split(r"[;|\n]|(?<=\d)[, ]+(?=\d)", cell)
    ):
        if key := label_key(name):
            numbers.append(new.heir(known[key] if key in known else new.find(name).number))
    return [number for number in numbers if number is not None]
