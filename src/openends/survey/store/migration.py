"""Opens a study, and first brings one of format 1 up to date, in one transaction.

Format 1 kept the state as a JSON tree with blobs as leaves, and each step's decisions as a blob.
"""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from openends.coding.codebook import Codebook
from openends.survey.store import rows, schema
from openends.survey.store.answers import AnswerList
from openends.survey.store.assignments import UNSAID
from openends.survey.store.blobs import Blob, checksum, checksum_of_json
from openends.survey.store.database import Database, decoding, format_of
from openends.survey.store.snapshot import Change, Snapshot
from openends.survey.store.state import Batch, Frame, Question, State, Wave
from openends.survey.store.store import Store, add_step
from openends.survey.store.verdicts import GUESS, RECORD, Log, Verdicts

_RECORD_1 = [("batch", "<i4"), ("answer", "<i4"), ("code", "<i8"), ("status", "i1"), ("kind", "i1")]
_REPLACED = "study", "history", "views"
"""`blobs` stays as it is."""


def open_store(path: Path) -> Store:
    """An old file that may not be written is read from a copy in memory, which is read-only too."""
    database = Database(path)
    try:
        _upgrade(database)
    except PermissionError:
        _upgrade(database := database.copy())
        with database.connection() as db:
            db.execute("PRAGMA query_only = ON")
    return Store(database, path.parent)


def _upgrade(database: Database) -> None:
    with database.transaction() as db:
        if format_of(db) == schema.FORMAT_VERSION:
            return
    with database.transaction(write=True) as db, decoding():
        if format_of(db) < schema.FORMAT_VERSION:  # Unless another process came first.
            _from_format_1(db)


def _from_format_1(db: sqlite3.Connection) -> None:
    for table in _REPLACED:
        db.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    for statement in schema.statements():
        db.execute(statement)
    read_state, needed = _state_reader(db), set[str | int]()

    def stored(text: str) -> rows.Tables:
        rows.write_leaves(db, state := read_state(text))
        needed.update(rows.needs(tables := rows.dump(state)))
        return tables

    ((revision, present, preferences),) = db.execute("SELECT * FROM old_study")
    db.execute(
        "UPDATE study SET revision = ?1, stepped = ?1, preferences = ?2", [revision, preferences]
    )
    rows.set_present(db, stored(present))
    standing = []
    steps = db.execute("SELECT * FROM old_history ORDER BY number").fetchall()
    for _, time, summary, undone, edits, decisions, held in steps:
        change = Change(summary, State() if edits else None, _verdicts(decisions))
        step = add_step(db, change, "", time)
        db.execute("UPDATE history SET undone = ? WHERE step = ?", [undone, step])
        if held:
            rows.hold(db, step, stored(held))
        standing += [] if undone else [decisions]

    # A person may have edited the CSV files and not yet loaded them.
    tree, log = json.loads(present), Log(tuple(v for step in standing for v in _verdicts(step)))
    books = [tree["frames"][q["frame"]]["codebook"]["$blob"] for q in tree["questions"]]
    now = Snapshot(read_state(present), log)
    bases = {
        checksum_of_json(books): now.basis(codebooks_only=True),
        checksum(present.encode(), *standing): now.basis(),
    }
    for name, digest, basis in db.execute("SELECT * FROM old_views ORDER BY rowid").fetchall():
        db.execute(
            "INSERT INTO written_files VALUES (?, ?, ?)", [name, digest, bases.get(basis, "")]
        )

    query = "DELETE FROM blobs WHERE digest NOT IN (SELECT value FROM json_each(?))"
    db.execute(query, [json.dumps(list(needed))])
    for table in _REPLACED:
        db.execute(f"DROP TABLE old_{table}")


def _verdicts(decisions: bytes) -> tuple[Verdicts, ...]:
    old = np.frombuffer(decisions, _RECORD_1)
    new = np.zeros(len(old), RECORD)
    for name in ("batch", "answer", "code", "status"):
        new[name] = old[name]
    new["confidence"], new["tone"] = 1, UNSAID
    positions, answers = np.arange(len(old)), old[["batch", "answer", "kind"]]
    starts = np.append(True, answers[1:] != answers[:-1])[: len(old)]
    new["place"] = positions - np.maximum.accumulate(positions * starts)
    parts = {"person": new[old["kind"] == 0], GUESS: new[old["kind"] == 1]}
    return tuple(Verdicts(source, "", part) for source, part in parts.items() if len(part))


def _state_reader(db: sqlite3.Connection) -> Callable[[str], State]:
    blob = cache(lambda digest: Blob.read(db, digest))

    def node(old: dict[str, Any]) -> Any:
        def get(names: str) -> list[Any]:
            return [tuple(v) if isinstance(v := old[name], list) else v for name in names.split()]

        match old.get("$type"):
            case "Wave":
                return Wave(*get("name file rows table headers id weight weights closed"))
            case "Batch":
                old["answers"] = AnswerList(old["answers"].digest, old["answers"].data)
                return Batch(*get("key columns answers boxes coding known"))
            case "Question":
                return Question(*get("name text frame batches"))
            case "Frame":
                old["codebook"] = Codebook.from_dict(old["codebook"].json())
                old["proposals"] = Codebook.from_dict(old["proposals"].json()).codes
                frame = Frame(*get("codebook coder examples model source proposals"))
                reliability = {int(number): f1 for number, f1 in old["reliability"].items()}
                return replace(frame, reliability=reliability, learned=old["learned"])
            case "State":
                old["coded"] = {old["coded"]: "the first sheet"} if old["coded"] else {}
                return _with_lags(State(*get("waves questions frames options coded")))
        return blob(old["$blob"]) if "$blob" in old else old

    return lambda text: json.loads(text, object_hook=node)


def _with_lags(state: State) -> State:
    """Format 1 left closed waves behind when the coder learned or gained a code."""
    for position, question in enumerate(state.questions):
        frame = state.frame(position)
        for wave, batch in enumerate(question.batches):
            lacks = set(frame.codebook.numbers) - set(map(frame.codebook.heir, batch.known))
            if state.waves[wave].closed and (frame.learned or lacks):
                state = state.with_batch(position, wave, restated=False)
    return state
