"""Finds what a person changed in coded.csv, however a spreadsheet sorted and saved it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from openends.coding.codebook import Codebook, label_key
from openends.formats.writing import as_typed
from openends.survey.intake.code_cells import cell_codes
from openends.survey.intake.exports import read_sheet
from openends.survey.store.records import Verdict
from openends.survey.store.sheet import Sheet
from openends.survey.store.snapshot import Snapshot
from openends.survey.study import views
from openends.survey.study.coded_sheets import CodedLine

VERDICT = ["status", "codes", "labels"]


def changed_lines(snapshot: Snapshot, path: Path) -> pd.DataFrame:
    """The lines that differ from the study, each beside what it was.

    A line is known by its answer or, where a spreadsheet has turned that into a number, a date or
    question marks, by its ID. A column that has been deleted or emptied says nothing.
    """
    written = pd.concat(views.coded_lines(snapshot)).astype(str)
    written["text"] = written["answer"]
    table = read_sheet(path).table.rename(columns=label_key).map(as_typed).astype(str)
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


def verdicts(changed: pd.DataFrame, old: Codebook, sheet: Sheet) -> Iterator[CodedLine]:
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
        yield CodedLine(line["text"], verdict, wave)


def _codes(cell: str, old: Codebook, new: Codebook) -> Verdict:
    """Labels may be as they were when the file was written, or as they are now."""
    renamed = {
        label_key(code.label): replace(code, number=-1 - position)
        for position, code in enumerate(new)
        if label_key(code.label) not in map(label_key, old.labels)
    }
    added = [code for code in new if code.number not in old.numbers]
    both = {label_key(code.label): code for code in (*renamed.values(), *added, *old)}
    found = cell_codes(cell, Codebook(tuple(both.values())))
    if isinstance(found, str):
        return found
    heirs = (new[-1 - number].number if number < 0 else new.heir(number) for number in found)
    return [number for number in heirs if number is not None]
