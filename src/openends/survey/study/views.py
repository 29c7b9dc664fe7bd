"""coded.csv and codebook.csv: views of a study, which are never written over a person's edits."""

from __future__ import annotations

import hashlib
import itertools
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from openends import progress
from openends.coding.codebook import Code
from openends.files import atomic
from openends.formats.writing import write_csv
from openends.survey.store.records import Occupied
from openends.survey.store.responses import Responses
from openends.survey.store.snapshot import Snapshot
from openends.survey.store.store import Store
from openends.survey.study.quotes import examples_of

CODED, CODEBOOK, REPORT = "coded.csv", "codebook.csv", "report.html"
CHUNK = 100_000
ABANDONED_SECONDS = 3600

Entry = tuple[str, Code, int, float | None, Sequence[str]]
"""A line of codebook.csv: question, code, count, percentage and examples."""


def coded_lines(snapshot: Snapshot) -> Iterator[pd.DataFrame]:
    """A line for each row and question, in parts."""
    state, tables = snapshot.state, []
    for position in range(len(state.questions)):
        responses = Responses(snapshot.sheet(position))
        codebook = responses.codebook
        columns = {
            "id": responses.ids,
            "question": pd.Categorical.from_codes(
                np.full(len(responses), position), [q.name for q in state.questions]
            ),
            "answer": responses.texts,
            "status": responses.statuses,
            "codes": responses.joined({code.number: str(code.number) for code in codebook}),
            "labels": responses.joined({code.number: code.label for code in codebook}),
        }
        if len(state.waves) > 1:
            columns["wave"] = pd.Categorical.from_codes(responses.wave, responses.waves)
        tables.append(pd.DataFrame(columns, copy=False))
    rows, step = len(tables[0]), max(CHUNK // len(tables), 1)
    for start in range(0, max(rows, 1), step):
        progress.report(f"Writing {CODED}", start, rows)
        yield pd.concat([table[start : start + step] for table in tables]).sort_index(kind="stable")


def codebook_lines(snapshot: Snapshot) -> pd.DataFrame:
    """`percent` is weighted, and of the respondents who answered."""
    entries: list[Entry] = []
    for position, question in enumerate(snapshot.state.questions):
        responses = Responses(sheet := snapshot.sheet(position))
        counts, percents = responses.sizes(), responses.percents()
        for code, count, percent in zip(sheet.codebook, counts, percents, strict=True):
            entries.append((question.name, code, count, percent, examples_of(sheet, code)))
    return codebook_table(entries)


def codebook_table(entries: Iterable[Entry]) -> pd.DataFrame:
    entries = list(entries)
    width = max([3, *(len(examples) for *_, examples in entries)])
    lines = [
        [
            question,
            *(code.number, code.label, code.net, code.description),
            *(count, "" if percent is None else f"{percent:.1f}"),
            *("; ".join(code.keywords), *examples, *[""] * (width - len(examples))),
            *(code.role, *map(_in_one_cell, (code.aliases, code.always, code.never))),
        ]
        for question, code, count, percent, examples in entries
    ]
    names = ["question", "number", "label", "net", "description", "count", "percent", "keywords"]
    names += [f"example_{n + 1}" for n in range(width)]
    return pd.DataFrame(lines, columns=[*names, "role", "aliases", "always", "never"])


def _in_one_cell(items: Sequence[str]) -> str:
    """Without a bar, a cell would be read as a list with commas."""
    return " | ".join(items) + " |" * (len(items) == 1 and bool({*",;"} & {*items[0]}))


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def edited(store: Store) -> dict[str, str | None]:
    """The study's views that are not as we wrote them, each with its `basis` then."""
    paths = [store.folder / name for name in (CODED, CODEBOOK)] if store.folder else []
    digests = {path.name: digest(path) for path in paths if path.exists()}
    written = store.written()
    bases = {name: basis for name, _, basis in written}
    ours = {row[:2] for row in written}
    return {name: bases.get(name) for name in digests if (name, digests[name]) not in ours}


def write(store: Store, snapshot: Snapshot) -> list[Path]:
    """Write the views that nobody has edited, and return the others."""
    folder, kept = folder_of(store), edited(store)
    for draft in folder.glob(".????????.tmp*"):
        if draft.stat().st_mtime < time.time() - ABANDONED_SECONDS:
            draft.unlink(missing_ok=True)
    for name in (CODEBOOK, CODED):
        if name not in kept:
            with atomic(folder / name) as draft:
                lines = coded_lines(snapshot) if name == CODED else codebook_lines(snapshot)
                write_csv(lines, draft)
                store.note_written(name, digest(draft), snapshot.basis(name == CODEBOOK))
    return [folder / name for name in kept]


def set_aside(path: Path) -> Path:
    """Keep an edited view under another name, in case it holds more than was taken in."""
    names = (path.with_stem(f"{path.stem}-edited-{n}") for n in itertools.count(1))
    return path.rename(next(name for name in names if not name.exists()))


def folder_of(store: Store) -> Path:
    if store.folder is None:
        raise ValueError("This study is in memory, so it has no files. Save it to a folder first.")
    return store.folder


def shortened(folder: Path) -> Path:
    """A folder as the user would type it."""
    return folder.relative_to(Path.cwd()) if Path.cwd() in folder.parents else folder


def refuse_edited(store: Store) -> None:
    for name in edited(store):
        folder = shortened(folder_of(store))
        raise Occupied(
            f"{folder / name} has been edited by hand, so nothing was changed. "
            "Move the file away, or take its edits in.",
            "load_edits",
            [str(folder)],
        )
