"""A model's tokens, in windows that fit it."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Window(NamedTuple):
    """The tokens of the text in `row`, or of one of its `parts`, with their character spans."""

    row: int
    part: int
    parts: int
    tokens: list[int]
    spans: NDArray[np.int32]


class WindowTokenizer:
    """The tokenizer in a `tokenizer.json`, for a model that reads `max_length` tokens."""

    def __init__(self, path: Path, max_length: int, lower: bool = False) -> None:
        from tokenizers import Tokenizer, normalizers

        self.tokenizer = Tokenizer.from_file(str(path))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        if lower:
            steps = [normalizers.Lowercase(), self.tokenizer.normalizer]
            self.tokenizer.normalizer = normalizers.Sequence([step for step in steps if step])
        ends = self.tokenizer.encode("").ids
        self.opening, self.closing = ends[:1], ends[1:]
        self.room = max_length - len(ends)

    def windows(self, texts: list[str], first_row: int, whole: bool) -> Iterator[Window]:
        """Each text's first window or, if `whole`, as many of even length as hold all of it."""
        texts = [text.encode(errors="replace").decode() for text in texts]  # Lone surrogates.
        encodings = self.tokenizer.encode_batch(texts, add_special_tokens=False)
        for row, encoding in enumerate(encodings, first_row):
            ids, offsets = encoding.ids, encoding.offsets
            length = len(ids) if whole else min(len(ids), self.room)
            parts = max(-(-length // self.room), 1)
            cuts = (length * part // parts for part in range(parts + 1))
            for part, (start, end) in enumerate(pairwise(cuts)):
                tokens = [*self.opening, *ids[start:end], *self.closing] or [0]
                spans = np.zeros((len(tokens), 2), np.int32)
                if end > start:
                    spans[len(self.opening) :][: end - start] = offsets[start:end]
                yield Window(row, part, parts, tokens, spans)
