"""coded.csv and codebook.csv: views of a study, which are never written over a person's edits."""

from __future__ import annotations

import hashlib
import itertools
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from openends import progress
from openends.coding.codebook import Code
from openends.files import atomic
from openends.formats.writing import write_csv
from openends.survey.store import database
from openends.survey.store.blobs import Blob
from openends.survey.store.responses import Responses
from openends.survey.store.snapshot import Snapshot
from openends.survey.store.state import dump
from openends.survey.study.quotes import examples_of

CODED, CODEBOOK, REPORT = "coded.csv", "codebook.csv", "report.html"
CHUNK = 100_000
REMEMBERED = 40
"""So many of the last files written are known as our own. More than one must be, because a
file is recorded before it is put in place, and several processes may be at it."""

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
        counts, percents = responses.codes.sum(axis=0), responses.percents()
        for code, count, percent in zip(sheet.codebook, counts, percents, strict=True):
            entries.append((question.name, code, count, percent, examples_of(sheet, code)))
    return codebook_table(entries)


def codebook_table(entries: Iterable[Entry]) -> pd.DataFrame:
    lines = [
        [
            question,
            *(code.number, code.label, code.net, code.description),
            *(count, "" if percent is None else f"{percent:.1f}"),
            *("; ".join(code.keywords), *examples),
        ]
        for question, code, count, percent, examples in entries
    ]
    names = ["question", "number", "label", "net", "description", "count", "percent", "keywords"]
    width = max([len(names) + 3, *map(len, lines)])
    names += [f"example_{n}" for n in range(1, width - len(names) + 1)]
    return pd.DataFrame([line + [""] * (width - len(line)) for line in lines], columns=names)


def basis(snapshot: Snapshot, name: str) -> str:
    """A digest of what a person's edits of this view would be edits of."""
    if name == CODEBOOK:
        state = snapshot.state
        books = [state.frames[question.frame].codebook.digest for question in state.questions]
        return Blob.of(json.dumps(books).encode()).digest
    return Blob.of(b"".join([dump(snapshot.state)[0].encode(), *snapshot.log])).digest


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def edited(study: Path) -> dict[str, str | None]:
    """The views beside `study` that are not as we wrote them, each with its `basis` then."""
    paths = [study.with_name(name) for name in (CODED, CODEBOOK)]
    digests = {path.name: digest(path) for path in paths if path.exists()}
    with database.transaction(study) as db:
        written = db.execute("SELECT name, digest, basis FROM views ORDER BY rowid").fetchall()
    bases = {name: basis for name, _, basis in written}
    ours = {row[:2] for row in written}
    return {name: bases.get(name) for name in digests if (name, digests[name]) not in ours}


def write(study: Path, snapshot: Snapshot) -> list[Path]:
    """Write the views that nobody has edited, and return the others."""
    kept = edited(study)
    for name in (CODEBOOK, CODED):
        if name in kept:
            continue
        with atomic(study.with_name(name)) as draft:
            write_csv(coded_lines(snapshot) if name == CODED else codebook_lines(snapshot), draft)
            row = name, digest(draft), basis(snapshot, name)
            with database.transaction(study, write=True) as db:
                last = db.execute("INSERT INTO views VALUES (?, ?, ?)", row).lastrowid
                query = "DELETE FROM views WHERE name = ? AND rowid < ? - ?"
                db.execute(query, [name, last, REMEMBERED])
    return [study.with_name(name) for name in kept]


def set_aside(path: Path) -> Path:
    """Keep an edited view under another name, in case it holds more than was taken in."""
    names = (path.with_stem(f"{path.stem}-edited-{n}") for n in itertools.count(1))
    return path.rename(next(name for name in names if not name.exists()))


def folder_of(study: Path) -> Path:
    """The study's folder, as the user would type it."""
    folder = study.parent
    return folder.relative_to(Path.cwd()) if Path.cwd() in folder.parents else folder


def refuse_edited(study: Path) -> None:
    folder = folder_of(study)
    for name in edited(study):
        raise FileExistsError(
            f"{folder / name} has been edited by hand, so nothing was changed. Take the edits in "
            f'with: openends edit load "{folder}". Or move the file away.'
        )
