"""Keeps a study's present and its history. Every change is one transaction."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from openends.survey.store import database
from openends.survey.store.blobs import Blob
from openends.survey.store.records import Step
from openends.survey.store.snapshot import Change, Memo, Snapshot
from openends.survey.store.state import State, digests, dump, load

Edit = Callable[[Snapshot], Change]

EXACT_UNDOS = 10
"""So many recent decisions keep the machine's coding from before them, for undo to restore.
Undoing an older one leaves the coder stale instead, until it has relearned."""
ATTEMPTS = 5


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._memo = Memo()
        self._blobs: dict[str, Blob] = {}

    def read(self) -> Snapshot:
        with database.transaction(self.path) as db:
            return self._read(db)

    def revision(self) -> int:
        with database.transaction(self.path) as db:
            return db.execute("SELECT revision FROM study").fetchone()[0]

    def history(self) -> list[Step]:
        with database.transaction(self.path) as db:
            rows = db.execute("SELECT number, time, summary, undone FROM history ORDER BY number")
            return [Step(number, time, text, bool(undone)) for number, time, text, undone in rows]

    def next_summary(self, redo: bool) -> str | None:
        with database.transaction(self.path) as db:
            step = _next_step(db, redo)
            return step and step[1]

    def apply(self, edit: Edit) -> Change:
        """Make a quick edit, while all others wait."""
        with database.transaction(self.path, write=True) as db:
            change = edit(self._read(db))
            self._record(db, change)
            return change

    def apply_slow(self, edit: Edit) -> Change:
        """Work out an edit without holding others up, and again if they changed the study."""
        for _ in range(ATTEMPTS):
            before = self.read()
            change = edit(before)
            with database.transaction(self.path, write=True) as db:
                if self._read(db).revision == before.revision:
                    self._record(db, change)
                    return change
        raise OSError("The study kept changing, so this edit was not made. Try it again.")

    def amend(self, before: State, after: State) -> bool:
        """Put `after` in place of `before` without a step in the history, unless it has gone."""
        with database.transaction(self.path, write=True) as db:
            if self._read(db).state != before:
                return False
            self._sweep(db, [self._set_state(db, after)])
            return True

    def start(self, change: Change, revision: int) -> None:
        """Begin the history afresh with `change`, if the study is still at `revision`."""
        with database.transaction(self.path, write=True) as db:
            if db.execute("SELECT revision FROM study").fetchone()[0] != revision:
                raise OSError(f"{self.path} changed during this run and was left alone. Try again.")
            dropped = _drop_steps(db, "TRUE")
            self._record(db, change)
            self._sweep(db, dropped + _drop_states(db, "TRUE"))

    def step(self, redo: bool) -> str:
        """Undo or redo, by swapping the present state with the one that the step holds."""
        with database.transaction(self.path, write=True) as db:
            step = _next_step(db, redo)
            if step is None:
                raise ValueError(f"There is nothing to {'redo' if redo else 'undo'}.")
            number, summary, held = step
            (present,) = db.execute("SELECT state FROM study").fetchone()
            db.execute(
                "UPDATE history SET undone = ?, state = ? WHERE number = ?",
                [not redo, held and present, number],
            )
            db.execute("UPDATE study SET revision = revision + 1, state = ?", [held or present])
            return summary

    def prefer(self, values: dict[str, Any]) -> None:
        with database.transaction(self.path, write=True) as db:
            (stored,) = db.execute("SELECT preferences FROM study").fetchone()
            merged = {k: v for k, v in (json.loads(stored) | values).items() if v is not None}
            if merged != json.loads(stored):
                query = "UPDATE study SET revision = revision + 1, preferences = ?"
                db.execute(query, [json.dumps(merged)])

    def _read(self, db: sqlite3.Connection) -> Snapshot:
        row = db.execute("SELECT revision, state, preferences FROM study").fetchone()
        revision, text, preferences = row

        def fetch() -> Snapshot:
            held = self._blobs
            blobs = {d: held.get(d) or database.read_blob(db, d) for d in digests(text)}
            self._blobs = blobs
            steps = db.execute("SELECT decisions FROM history WHERE NOT undone ORDER BY number")
            log = tuple(decisions for (decisions,) in steps)
            state = load(text, blobs.__getitem__)
            return Snapshot(
                state, log, revision, json.loads(preferences), self._memo, self.path.parent
            )

        return self._memo.get("snapshot", row, fetch)

    def _record(self, db: sqlite3.Connection, change: Change) -> None:
        dropped = _drop_steps(db, "undone")
        before = self._set_state(db, change.state)
        time = datetime.now(UTC).isoformat(timespec="seconds")
        number = db.execute(
            "INSERT INTO history (time, summary, edits, decisions, state) VALUES (?, ?, ?, ?, ?)",
            [time, change.summary, change.state is not None, change.decisions, before],
        ).lastrowid
        dropped += _drop_states(db, f"NOT edits AND number = {number} - {EXACT_UNDOS}")
        self._sweep(db, dropped)

    def _set_state(self, db: sqlite3.Connection, state: State | None) -> str:
        """Count a revision, store the state if there is one, and return the one before."""
        (before,) = db.execute("SELECT state FROM study").fetchone()
        text, blobs = (before, []) if state is None else dump(state)
        for blob in blobs:
            database.write_blob(db, blob)
        self._blobs = self._blobs | {blob.digest: blob for blob in blobs}
        db.execute("UPDATE study SET revision = revision + 1, state = ?", [text])
        return before

    def _sweep(self, db: sqlite3.Connection, dropped: Iterable[str]) -> None:
        """Delete the blobs that only the dropped states named."""
        (present,) = db.execute("SELECT state FROM study").fetchone()
        for digest in {d for text in dropped for d in digests(text)} - set(digests(present)):
            if not db.execute("SELECT 1 FROM history WHERE instr(state, ?)", [digest]).fetchone():
                db.execute("DELETE FROM blobs WHERE digest = ?", [digest])


def _next_step(db: sqlite3.Connection, redo: bool) -> Any:
    """The first step, which made the study, cannot be undone."""
    which = "undone ORDER BY number" if redo else "NOT undone AND number > 1 ORDER BY number DESC"
    return db.execute(f"SELECT number, summary, state FROM history WHERE {which}").fetchone()


def _drop_states(db: sqlite3.Connection, where: str) -> list[str]:
    states = [text for (text,) in db.execute(f"SELECT state FROM history WHERE {where}") if text]
    db.execute(f"UPDATE history SET state = NULL WHERE {where}")
    return states


def _drop_steps(db: sqlite3.Connection, where: str) -> list[str]:
    states = _drop_states(db, where)
    db.execute(f"DELETE FROM history WHERE {where}")
    return states
