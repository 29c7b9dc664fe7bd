"""The SQLite database, in a file or in memory, and transactions on it."""

from __future__ import annotations

import sqlite3
import threading
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from openends.files import atomic
from openends.survey.store import schema

WAIT_SECONDS = 30


class Database:
    def __init__(self, path: Path | None = None) -> None:
        """Without a path, an empty study in memory."""
        self.path = path
        if path is None:
            self._lock = threading.RLock()
            self._memory = sqlite3.connect(
                ":memory:", isolation_level=None, check_same_thread=False
            )
            _lay_out(self._memory)

    @classmethod
    def create(cls, path: Path) -> Database:
        database = cls(path)
        with database.connection() as db:
            _lay_out(db)
        return database

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        """A file gets a connection for each use, so any thread may ask and none stays open."""
        if self.path is None:
            with self._lock, _explained("the study"):
                yield self._memory
            return
        if not self.path.is_file():
            raise FileNotFoundError(f"There is no study at {self.path}. Code an export first.")
        with (
            _explained(self.path),
            closing(sqlite3.connect(self.path, WAIT_SECONDS, isolation_level=None)) as db,
        ):
            yield db

    @contextmanager
    def transaction(self, write: bool = False) -> Iterator[sqlite3.Connection]:
        with self.connection() as db, db:
            db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            if db.execute("PRAGMA application_id").fetchone()[0] != schema.APPLICATION_ID:
                raise ValueError(f"{self.path} is not an openends study. Choose another folder.")
            if (version := format_of(db)) > schema.FORMAT_VERSION:
                raise ValueError(
                    f"{self.path} was made by a newer openends (format {version}; this one reads "
                    f"up to {schema.FORMAT_VERSION}). Upgrade openends to open it."
                )
            yield db

    def copy(self, path: Path | None = None) -> Database:
        """A copy in a new file, which appears whole or not at all, or in memory."""
        if path is None:
            return self._copy_to(Database())
        with atomic(path) as draft:
            self._copy_to(Database(draft))
        return Database(path)

    def _copy_to(self, other: Database) -> Database:
        with self.connection() as source, other.connection() as target:
            source.backup(target)
        return other


def format_of(db: sqlite3.Connection) -> int:
    return db.execute("PRAGMA user_version").fetchone()[0]


def _lay_out(db: sqlite3.Connection) -> None:
    db.executescript(";".join(["PRAGMA auto_vacuum = FULL; BEGIN", *schema.statements(), "COMMIT"]))


def check(found: str, expected: str) -> None:
    if found != expected:
        raise sqlite3.DatabaseError("a checksum does not match")


@contextmanager
def decoding() -> Iterator[None]:
    """Whatever goes wrong while stored values are taken apart means damage."""
    try:
        yield
    except (TypeError, ValueError, LookupError, AttributeError, zlib.error) as error:
        raise sqlite3.DatabaseError("its contents cannot be read") from error


@contextmanager
def _explained(name: object) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        cause = getattr(error, "sqlite_errorname", "SQLITE_ERROR")
        if not isinstance(error, sqlite3.OperationalError) or cause == "SQLITE_ERROR":
            raise ValueError(
                f"{name} is damaged or is not an openends study ({error}). "
                "Restore it from a copy, or choose another folder."
            ) from error
        advice = (
            "Another program is using it; try again when that has finished."
            if cause.startswith("SQLITE_BUSY")
            else "Check that the disk has room and that you may write to the folder."
        )
        failure = PermissionError if cause.startswith("SQLITE_READONLY") else OSError
        raise failure(f"Could not use {name} ({error}), so it is unchanged. {advice}") from error
