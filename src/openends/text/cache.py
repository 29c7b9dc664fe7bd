"""Vectors kept in a file, so that no text is encoded twice."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from contextvars import copy_context
from functools import cached_property
from pathlib import Path

import numpy as np

from openends import progress
from openends.text.encoders import Encoder
from openends.text.vectors import Vectors

CHUNK = 4096  # Texts encoded between two writes: the most that an interruption loses.
PROBE = ["The price was fair, but we waited 20 minutes.", "Très bien", "很好"]


class CachedEncoder:
    """An encoder that keeps its vectors in the SQLite file `path`, and finds them there again.

    The file holds digests of the texts, not the texts. Several encoders and processes may share
    it. It may be deleted at any time.
    """

    def __init__(self, encoder: Encoder, path: str | os.PathLike[str]) -> None:
        self.encoder = encoder
        self.path = Path(path)
        self.name = getattr(encoder, "name", None)

    def encode(self, texts: Sequence[str]) -> Vectors:
        if not len(texts) or self.name == "tfidf":  # Counting words is quicker than reading.
            return self.encoder.encode(texts)
        distinct = {text: row for row, text in enumerate(dict.fromkeys(texts))}
        vectors = np.empty((0, 0), np.float32)
        for rows, found in self._chunks(list(distinct)):
            if not vectors.size:
                vectors = np.empty((len(distinct), found.shape[1]), np.float32)
            vectors[rows] = found
        if len(distinct) == len(texts):
            return vectors
        return vectors[[distinct[text] for text in texts]]

    def _chunks(self, texts: list[str]) -> Iterator[tuple[list[int], Vectors]]:
        """Rows of `texts` with their vectors: first the stored ones, then the new."""
        missing: list[int] = []
        with self._open() as store:
            for start in range(0, len(texts), CHUNK):
                rows = range(start, min(start + CHUNK, len(texts)))
                wanted = {self._key(texts[row]): row for row in rows}
                marks = ",".join("?" * len(wanted))
                query = f"SELECT key, vector FROM vectors WHERE key IN ({marks})"
                if stored := dict(store.execute(query, list(wanted))):
                    found = np.frombuffer(b"".join(stored.values()), "<f4")
                    yield [wanted.pop(key) for key in stored], found.reshape(len(stored), -1)
                missing += wanted.values()
            missing.sort(key=lambda row: len(texts[row]))  # Like lengths fill batches.
            for start in range(0, len(missing), CHUNK):
                new = missing[start : start + CHUNK]
                with _as_part(start, len(missing)):
                    found = self.encoder.encode([texts[row] for row in new])
                keys = (self._key(texts[row]) for row in new)
                with store:
                    store.executemany(
                        "INSERT OR IGNORE INTO vectors VALUES (?, ?)",
                        zip(keys, map(np.ndarray.tobytes, found.astype("<f4")), strict=True),
                    )
                yield new, found

    @cached_property
    def _salt(self) -> bytes:
        """What tells this encoder from others: its fingerprint, or else its vectors for PROBE."""
        fingerprint = getattr(self.encoder, "fingerprint", None)
        mark = fingerprint.encode() if fingerprint else self.encoder.encode(PROBE).tobytes()
        return hashlib.sha256(mark).digest()

    def _key(self, text: str) -> bytes:
        return hashlib.sha256(self._salt + text.encode(errors="surrogatepass")).digest()[:16]

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self.path, timeout=60)) as store:
                store.execute("PRAGMA page_size = 16384")
                store.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, vector BLOB)")
                yield store
        except sqlite3.DatabaseError as error:
            raise OSError(
                f"Cannot use the stored vectors in {self.path} ({error}). "
                "Check that its disk can be written, or delete the file: it is made again."
            ) from error


@contextmanager
def _as_part(before: int, total: int) -> Iterator[None]:
    """Show the progress of one chunk as progress through all of them."""
    outer = copy_context()
    with progress.listen(
        lambda step, done, size: outer.run(
            progress.report, step, *((before + done, total) if size else (0, 0))
        )
    ):
        yield
