"""The SQLite file: its format, and transactions on it."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from openends.survey.store.blobs import Blob

APPLICATION_ID = int.from_bytes(b"opnd")
FORMAT_VERSION = 1
WAIT_SECONDS = 30
PART_BYTES = 1 << 24

SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE study (revision INTEGER NOT NULL, state TEXT NOT NULL, preferences TEXT NOT NULL);
CREATE TABLE history (
    number INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    summary TEXT NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0,
    edits INTEGER NOT NULL,  -- whether the step changed the state, and not only decisions
    decisions BLOB NOT NULL,
    state TEXT               -- the state before the step or, once it is undone, after it
);
CREATE TABLE blobs (digest TEXT, part INTEGER, data BLOB NOT NULL, PRIMARY KEY (digest, part));
CREATE TABLE views (name TEXT NOT NULL, digest TEXT NOT NULL, basis TEXT NOT NULL);
INSERT INTO study VALUES (0, '', '{{}}');
COMMIT;
"""


def create(path: Path) -> None:
    with _explained(path), closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.executescript(SCHEMA)


@contextmanager
def transaction(path: Path, write: bool = False) -> Iterator[sqlite3.Connection]:
    """Each transaction has a connection of its own, so any thread may start one."""
    if not path.is_file():
        raise FileNotFoundError(f"There is no study at {path}. Make one with: openends code FILE")
    address = f"{path.absolute().as_uri()}?mode=rw"
    with (
        _explained(path),
        closing(sqlite3.connect(address, WAIT_SECONDS, isolation_level=None, uri=True)) as db,
    ):
        db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        _check_format(db, path)
        yield db
        db.execute("COMMIT")


def _check_format(db: sqlite3.Connection, path: Path) -> None:
    if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise ValueError(f"{path} is not an openends study. Choose another folder.")
    version = db.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise ValueError(
            f"{path} was made by a newer openends (format {version}; this one reads up to "
            f"{FORMAT_VERSION}). Upgrade openends to open it."
        )


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        busy = error.sqlite_errorname.startswith("SQLITE_BUSY")
        advice = (
            "Another program is using it; try again when that has finished."
            if busy
            else "Check that the disk has room and that you may write to the folder."
        )
        raise OSError(f"Could not use {path} ({error}), so it is unchanged. {advice}") from error
    except sqlite3.DatabaseError as error:
        raise ValueError(
            f"{path} is damaged or is not an openends study ({error}). "
            "Restore it from a copy, or choose another folder."
        ) from error


def read_blob(db: sqlite3.Connection, digest: str) -> Blob:
    parts = db.execute("SELECT data FROM blobs WHERE digest = ? ORDER BY part", [digest])
    blob = Blob.of(b"".join(data for (data,) in parts))
    if blob.digest != digest:
        raise sqlite3.DatabaseError("a checksum does not match")
    return blob


def write_blob(db: sqlite3.Connection, blob: Blob) -> None:
    if db.execute("SELECT 1 FROM blobs WHERE digest = ?", [blob.digest]).fetchone():
        return
    data = memoryview(blob.data)
    for part, start in enumerate(range(0, len(data), PART_BYTES)):
        row = blob.digest, part, data[start : start + PART_BYTES]
        db.execute("INSERT INTO blobs VALUES (?, ?, ?)", row)
