"""Keeps a study's present and its history. Every change is one transaction."""

from __future__ import annotations

import json
import math
import sqlite3
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from openends.coding.memory import Memory
from openends.survey.store import curation, rows, verdicts
from openends.survey.store.blobs import Blob
from openends.survey.store.database import Database, decoding
from openends.survey.store.records import Conflict, HistoryStep
from openends.survey.store.snapshot import Change, Snapshot
from openends.survey.store.state import State
from openends.survey.store.verdicts import Log

Edit = Callable[[Snapshot], Change]

EXACT_UNDOS = 10
"""So many recent decisions keep the machine's coding from before them, for undo to restore.
Undoing an older one leaves the coder stale instead, until it has relearned."""
ATTEMPTS = 5
REMEMBERED = 40
"""So many of the last files written are known as our own. More than one must be, because a
file is recorded before it is put in place, and several processes may be at it."""

_STEPS = "SELECT step, time, summary, undone, question, person FROM history"


class Store:
    def __init__(self, database: Database, folder: Path | None = None) -> None:
        self.database, self.folder = database, folder
        self._memo = Memory()
        self._leaves: dict[str, Blob] = {}
        self._logs: dict[tuple[int, int, str], Log] = {}

    def read(self) -> Snapshot:
        with self.database.transaction() as db:
            return self._read(db)

    def revision(self) -> int:
        with self.database.transaction() as db, decoding():
            return _revision(db)

    def history(self) -> list[HistoryStep]:
        with self.database.transaction() as db:
            return list(map(_step, db.execute(f"{_STEPS} ORDER BY step")))

    def next_step(self, redo: bool) -> HistoryStep | None:
        with self.database.transaction() as db:
            return _next_step(db, redo)

    def apply(self, edit: Edit, person: str) -> Change:
        """Make a quick edit, while all others wait."""
        with self.database.transaction(write=True) as db:
            change = edit(self._read(db))
            self._record(db, change, person)
            return change

    def apply_slow(self, edit: Edit, person: str) -> Change:
        """Work out an edit without holding others up, and again if they changed the study."""
        for _ in range(ATTEMPTS):
            before = self.read()
            change = edit(before)
            with self.database.transaction(write=True) as db:
                if _revision(db) == before.revision:
                    self._record(db, change, person)
                    return change
        raise Conflict("The study kept changing, so this edit was not made. Try it again.")

    def amend(self, before: State, after: State) -> bool:
        """Put `after` in place of `before` without a step in the history, unless it has gone."""
        with self.database.transaction(write=True) as db:
            if self._read(db).state != before:
                return False
            db.execute("UPDATE study SET revision = revision + 1")
            gone = rows.present(db)
            rows.release(db, "", self._set_state(db, after), gone)
            return True

    def start(self, change: Change, person: str, revision: int = 0) -> None:
        """Begin the history afresh with `change`, if the study is still at `revision`."""
        with self.database.transaction(write=True) as db:
            if _revision(db) != revision:
                raise Conflict("The study changed during this run and was left alone. Try again.")
            state = change.state or State()
            if revision:
                before = self._read(db)
                _set_preferences(db, curation.restarted(before.preferences, before.state, state))
            for table in ("history", "verdicts", "draws", "held_states", "answers", "blobs"):
                db.execute(f"DELETE FROM {table}")
            _advance(db)
            db.execute("UPDATE study SET renumbered = revision")
            self._set_state(db, state)
            add_step(db, change, person)

    def step(self, redo: bool, revision: int | None = None) -> HistoryStep:
        """Undo or redo, by swapping the present state with the one that the step holds."""
        verb = "redo" if redo else "undo"
        with self.database.transaction(write=True) as db:
            before = self._read(db)
            if before.stepped > (math.inf if revision is None else revision):
                raise Conflict(f"The study has changed meanwhile. Look again before you {verb}.")
            if (step := _next_step(db, redo)) is None:
                raise ValueError(f"There is nothing to {verb}.")
            now = _advance(db)
            query = "UPDATE history SET undone = ?, revision = ? WHERE step = ?"
            db.execute(query, [not redo, now, step.number])
            with decoding():
                if held := rows.held(db, step.number):
                    # Loading it first refuses a step into a damaged state.
                    self._leaves = rows.leaves(state := rows.load(db, held, self._leaves))
                    _set_preferences(db, curation.followed(before.preferences, before.state, state))
                    rows.hold(db, step.number, rows.present(db))
                    rows.set_present(db, held)
            return step

    def prefer(self, values: dict[str, Any]) -> None:
        with self.database.transaction(write=True) as db:
            stored = dict(self._read(db).preferences)
            merged = {k: v for k, v in (stored | values).items() if v is not None}
            if json.loads(text := json.dumps(merged)) != stored:
                db.execute("UPDATE study SET revision = revision + 1, preferences = ?", [text])

    def written(self) -> list[tuple[str, str, str]]:
        """The files that were written beside the study, oldest first: name, digest and basis."""
        with self.database.transaction() as db:
            return db.execute("SELECT * FROM written_files ORDER BY rowid").fetchall()

    def note_written(self, name: str, digest: str, basis: str) -> None:
        with self.database.transaction(write=True) as db:
            last = db.execute("INSERT INTO written_files VALUES (?, ?, ?)", [name, digest, basis])
            query = "DELETE FROM written_files WHERE name = ? AND rowid < ? - ?"
            db.execute(query, [name, last.lastrowid, REMEMBERED])

    def _read(self, db: sqlite3.Connection) -> Snapshot:
        def state() -> State:
            found = rows.load(db, rows.present(db), self._leaves)
            self._leaves = rows.leaves(found)
            return found

        def snapshot() -> Snapshot:
            revision, stepped, renumbered, checksum, preferences = row
            return Snapshot(
                self._memo.keep("state", checksum, state),
                self._log(db),
                revision,
                json.loads(preferences),
                self._memo,
                self.folder,
                stepped,
                renumbered,
            )

        row = db.execute("SELECT * FROM study").fetchone()
        with decoding():
            return self._memo.keep("snapshot", row, snapshot)

    def _log(self, db: sqlite3.Connection) -> Log:
        steps = db.execute("SELECT step, revision, checksum FROM history WHERE NOT undone")
        known = self._logs
        self._logs = logs = {step: known.get(step) or verdicts.read(db, *step) for step in steps}
        return Log.join(logs.values())

    def _record(self, db: sqlite3.Connection, change: Change, person: str) -> None:
        if change.state is None and not change.verdicts and not change.draws:
            return
        if change.state is not None:
            seen = self._read(db)
            wanted = curation.without_undone(seen.preferences, seen.state)
            _set_preferences(db, curation.followed(wanted, seen.state, change.state))
        with decoding():
            now = before = rows.present(db)
        undone = "SELECT step FROM history WHERE undone"
        rows.release(db, undone, before)
        for table in ("verdicts", "draws", "history"):
            db.execute(f"DELETE FROM {table} WHERE step IN ({undone})")
        _advance(db)
        rows.hold(db, step := add_step(db, change, person), before)
        if change.state is not None:
            now = self._set_state(db, change.state)
        old = f"SELECT step FROM history WHERE NOT changes_state AND step = {step - EXACT_UNDOS}"
        rows.release(db, old, now)

    def _set_state(self, db: sqlite3.Connection, state: State) -> rows.Tables:
        rows.write_leaves(db, state)
        rows.set_present(db, tables := rows.dump(state))
        self._leaves = self._leaves | rows.leaves(state)
        return tables


def add_step(db: sqlite3.Connection, change: Change, person: str, time: str | None = None) -> int:
    """Put a change's sentence and verdicts at the end of the history."""
    (step,) = db.execute("SELECT ifnull(max(step), 0) + 1 FROM history").fetchone()
    time = time or datetime.now(UTC).isoformat(timespec="seconds")
    checksum = verdicts.write(db, step, Log(change.verdicts, change.draws), person)
    details = change.question, person, _revision(db), change.state is not None, checksum
    query = "INSERT INTO history VALUES (?, ?, ?, FALSE, ?, ?, ?, ?, ?)"
    db.execute(query, [step, time, change.summary, *details])
    return step


def _set_preferences(db: sqlite3.Connection, preferences: curation.Preferences) -> None:
    db.execute("UPDATE study SET preferences = ?", [json.dumps(preferences)])


def _revision(db: sqlite3.Connection) -> int:
    return db.execute("SELECT revision FROM study").fetchone()[0]


def _advance(db: sqlite3.Connection) -> int:
    db.execute("UPDATE study SET revision = revision + 1, stepped = revision + 1")
    return _revision(db)


def _step(row: Any) -> HistoryStep:
    number, time, summary, undone, question, person = row
    return HistoryStep(number, time, summary, bool(undone), question, person)


def _next_step(db: sqlite3.Connection, redo: bool) -> HistoryStep | None:
    """The first step, which made the study, cannot be undone."""
    which = "undone ORDER BY step" if redo else "NOT undone AND step > 1 ORDER BY step DESC"
    return next(map(_step, db.execute(f"{_STEPS} WHERE {which} LIMIT 1")), None)
