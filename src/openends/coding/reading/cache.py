"""Vectors kept in a file, so that nothing is encoded twice and an interrupted run resumes."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing, suppress

import numpy as np

from openends.text.vectors import Vectors

CHUNK = 2048  # Items encoded between two writes.


class VectorCache:
    """A SQLite file of vectors under hashed keys. One that cannot be used only costs time."""

    def __init__(self, path: str | os.PathLike[str], model: str) -> None:
        self.path = path
        self.model = model

    def through(self, keys: Sequence[str], encode: Callable[[list[int]], list[Vectors]]) -> Vectors:
        """Each key's rows: stored, or else from `encode(positions)`. They must be snapped."""
        names = [self._name(key) for key in keys]
        found = self._load(names)
        missing = [position for position, name in enumerate(names) if name not in found]
        for start in range(0, len(missing), CHUNK):
            positions = missing[start : start + CHUNK]
            halves = (rows.astype("<f2") for rows in encode(positions))
            fresh = dict(zip((names[i] for i in positions), halves, strict=True))
            self._store(fresh)
            found |= fresh
        return np.concatenate([found[name] for name in names], dtype=np.float32)

    def _name(self, key: str) -> bytes:
        named = f"{self.model}\0{key}".encode(errors="surrogatepass")
        return hashlib.blake2b(named, digest_size=16).digest()

    def _load(self, names: list[bytes]) -> dict[bytes, np.ndarray]:
        found = {}
        with suppress(sqlite3.Error), closing(self._connect()) as file:
            for name in names:
                for rows, data in file.execute("SELECT rows, data FROM v WHERE name = ?", [name]):
                    found[name] = np.frombuffer(data, "<f2").reshape(rows, -1)
        return found

    def _store(self, fresh: dict[bytes, np.ndarray]) -> None:
        items = [(name, len(rows), rows.tobytes()) for name, rows in fresh.items()]
        with suppress(sqlite3.Error), closing(self._connect()) as file, file:
            file.executemany("INSERT OR REPLACE INTO v VALUES (?, ?, ?)", items)

    def _connect(self) -> sqlite3.Connection:
        file = sqlite3.connect(self.path)
        file.execute("CREATE TABLE IF NOT EXISTS v (name BLOB UNIQUE, rows INT, data BLOB)")
        return file
