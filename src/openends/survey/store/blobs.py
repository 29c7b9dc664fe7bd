"""Unchanging bytes, named by their digest, so that history can share them."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa


@dataclass(frozen=True)
class Blob:
    digest: str
    data: bytes = field(compare=False, repr=False)

    @classmethod
    def of(cls, data: bytes) -> Blob:
        return cls(hashlib.sha256(data).hexdigest()[:32], data)

    @classmethod
    def of_json(cls, value: object) -> Blob:
        return cls.of(json.dumps(value, ensure_ascii=False).encode())

    @classmethod
    def of_table(cls, table: pa.Table) -> Blob:
        """An Arrow IPC file, compressed with Zstandard."""
        sink = pa.BufferOutputStream()
        options = pa.ipc.IpcWriteOptions(compression="zstd")
        with pa.ipc.new_file(sink, table.schema, options=options) as writer:
            writer.write_table(table)
        return cls.of(sink.getvalue().to_pybytes())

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
