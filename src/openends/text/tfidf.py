"""Vectors from the words of the texts themselves, with no model to download."""

import zlib

import numpy as np

from openends.text.vectors import unit_rows
from openends.text.vocabulary import words


class TfidfEncoder:
    name = model_name = "tfidf"

    def fit(self, texts):
        return self

    def encode(self, texts):
        out = np.zeros((len(texts), 256), np.float32)
        for row, text in enumerate(texts):
            for word in words(text) or [text]:
                out[row, zlib.crc32(word.encode()) % 256] += 1
        return unit_rows(out)

    def state(self):
        return {}

    @classmethod
    def from_state(cls, state):
        return cls()
