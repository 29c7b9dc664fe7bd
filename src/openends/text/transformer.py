"""Sentence models on ONNX Runtime."""

import threading
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from openends import progress
from openends.text import models, runtime
from openends.text.network import Network
from openends.text.tokens import Window
from openends.text.vectors import Vectors, unit_rows

CHUNK = 256  # Texts tokenized at a time.
STEP = "Reading the answers"

_loading = threading.Lock()
_load = lru_cache(maxsize=2)(Network)


class SentenceEncoder:
    """A sentence model by name or folder. Nothing is read or fetched before it is needed.

    Parameters
    ----------
    name : "english", "english-large", "multilingual", a name on the Hugging Face Hub or a folder.
    exact : compute in float32. Otherwise the CPU computes in int8, in about half the time.
    """

    def __init__(self, name: str = "english", exact: bool = False) -> None:
        self.source = models.source_of(name)
        self.name = str(self.source) if isinstance(self.source, Path) else name
        self.model_name = self.source.name if isinstance(self.source, Path) else self.source
        self.exact = exact

    @property
    def fingerprint(self) -> str:
        """Equal for two encoders only if they give the same vectors."""
        return models.fingerprint(self.source, self._int8)

    @property
    def width(self) -> int:
        """The length of a vector."""
        return self._network.width

    def encode(self, texts: Sequence[str]) -> Vectors:
        """A row of length 1 for each text. Words past the model's maximum length are left out."""
        network = self._network
        vectors = np.empty((len(texts), network.width), np.float32)
        for windows, states in _run(network, [text.strip() for text in texts], whole=False):
            vectors[[window.row for window in windows]] = unit_rows(network.pool(states))
        return vectors

    def token_vectors(
        self, texts: Sequence[str]
    ) -> Iterator[tuple[int, Vectors, NDArray[np.int32]]]:
        """Each text's row, its tokens' vectors, and their start and end in its characters.

        Every text comes once, in any order. The model's own opening and closing tokens span
        (0, 0). A text past the model's maximum length is read in several windows, joined here.
        """
        parts: dict[int, dict[int, tuple[Vectors, NDArray[np.int32]]]] = defaultdict(dict)
        for windows, states in _run(self._network, list(texts), whole=True):
            for window, vectors in zip(windows, states, strict=True):
                if window.parts == 1:
                    yield window.row, vectors, window.spans
                    continue
                parts[window.row][window.part] = vectors, window.spans
                if len(parts[window.row]) == window.parts:
                    found = parts.pop(window.row)
                    pieces, spans = zip(*(found[part] for part in sorted(found)), strict=True)
                    yield window.row, np.concatenate(pieces), np.concatenate(spans)

    @property
    def _int8(self) -> bool:
        return not (self.exact or runtime.gpu_providers())

    @property
    def _network(self) -> Network:
        with _loading:
            return _load(models.prepared(self.source, self._int8))


def _run(network: Network, texts: list[str], whole: bool) -> Iterator[tuple[list[Window], Vectors]]:
    """Batches of windows with their states. Each core runs one batch, a few ahead of the caller."""
    threads, done, total = runtime.cores(), 0.0, len(texts)
    running: deque[tuple[list[Window], Future[Vectors]]] = deque()
    batches, words = _batches(network, texts, whole), network.words()
    with ThreadPoolExecutor(threads) as pool:
        while True:
            while len(running) < 4 * threads and (batch := next(batches, None)):
                tokens = np.array([window.tokens for window in batch], np.int64)
                running.append((batch, pool.submit(network.states, tokens, words)))
            if not running:
                return
            batch, states = running.popleft()
            yield batch, states.result()
            done += sum(1 / window.parts for window in batch)
            progress.report(STEP, round(done), total)


def _batches(network: Network, texts: list[str], whole: bool) -> Iterator[list[Window]]:
    """Windows of one length at a time, so that none needs padding."""
    waiting: dict[int, list[Window]] = defaultdict(list)
    for start in range(0, len(texts), CHUNK):
        for window in network.tokenizer.windows(texts[start : start + CHUNK], start, whole):
            length = len(window.tokens)
            waiting[length].append(window)
            if len(waiting[length]) * length >= network.batch_tokens:
                yield waiting.pop(length)
    yield from waiting.values()
