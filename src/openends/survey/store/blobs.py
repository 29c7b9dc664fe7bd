"""Unchanging bytes, named by their digest, so that history can share them."""

from __future__ import annotations

import hashlib
import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import pyarrow as pa

from openends.survey.store.database import check

PART_BYTES = 1 << 24


def checksum(*parts: Any) -> str:
    """Of bytes, or of arrays' contents."""
    found = hashlib.sha256()
    for part in parts:
        found.update(part)
    return found.hexdigest()[:32]


def checksum_of_json(value: object) -> str:
    return checksum(json.dumps(value).encode())


@dataclass(frozen=True)
class Blob:
    digest: str
    data: bytes = field(compare=False, repr=False)

    @classmethod
    def of(cls, data: bytes) -> Self:
        return cls(checksum(data), data)

    @classmethod
    def of_json(cls, value: object) -> Blob:
        return cls.of(json.dumps(value, ensure_ascii=False).encode())

    @classmethod
    def of_table(cls, table: pa.Table) -> Self:
        """An Arrow IPC file, compressed with Zstandard."""
        sink = pa.BufferOutputStream()
        options = pa.ipc.IpcWriteOptions(compression="zstd")
        with pa.ipc.new_file(sink, table.schema, options=options) as writer:
            writer.write_table(table)
        return cls.of(sink.getvalue().to_pybytes())

    @classmethod
    def read(cls, db: sqlite3.Connection, digest: str) -> Self:
        parts = db.execute("SELECT data FROM blobs WHERE digest = ? ORDER BY part", [digest])
        blob = cls.of(b"".join(data for (data,) in parts))
        check(blob.digest, digest)
        return blob

    def write(self, db: sqlite3.Connection) -> None:
        if db.execute("SELECT 1 FROM blobs WHERE digest = ?", [self.digest]).fetchone():
            return
        data = memoryview(self.data)
        for part, start in enumerate(range(0, len(data), PART_BYTES)):
            row = self.digest, part, data[start : start + PART_BYTES]
            db.execute("INSERT INTO blobs VALUES (?, ?, ?)", row)

    def json(self) -> Any:
        return json.loads(self.data)

    def table(self, columns: Sequence[str] | None = None) -> pa.Table:
        """The table, or those of `columns` that it has. Only these are unpacked."""
        reader = pa.ipc.open_file(self.data)
        if columns is None:
            return reader.read_all()
        fields = [i for i, name in enumerate(reader.schema.names) if name in columns]
        if not fields:
            return pa.table({})
        options = pa.ipc.IpcReadOptions(included_fields=fields)
        return pa.ipc.open_file(self.data, options=options).read_all()
