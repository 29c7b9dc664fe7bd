"""A whole answer as one long vector, for learning from examples."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from openends.coding.arrays import directions, highest, snap
from openends.coding.reading.block import Block
from openends.coding.reading.space import Sample, Space
from openends.compiled import serial_blas, spans
from openends.text.vectors import Vectors, unit_rows

CLAUSE_ANCHORS = 256
WORD_ANCHORS = 512
PIECE = 4000  # Answers profiled at a time.


@dataclass(frozen=True, eq=False)
class Profiler:
    """An answer's mean vector, and how close it comes to typical clauses and to common words."""

    clause_anchors: Vectors
    word_anchors: Vectors
    middle: Vectors

    @classmethod
    def of(cls, sample: Sample) -> Profiler:
        return sample.block.memory.keep("profiler", sample, lambda: cls._fit(sample))

    @classmethod
    @serial_blas()
    def _fit(cls, sample: Sample) -> Profiler:
        block, space = sample.block, sample.space
        anchors = sample.vectors[: min(CLAUSE_ANCHORS, 1 + len(sample.vectors) // 4)]
        for _ in range(3):
            nearest = (sample.vectors @ anchors.T).argmax(1)
            anchors = directions(sample.centres(nearest[:, None] == np.arange(len(anchors))))
        common = np.argsort(-block.words.sum(0) * sample.content, kind="stable")[:WORD_ANCHORS]
        words = snap(space.words(block, common))
        return cls(anchors, words, np.hstack(_parts(block, space, anchors, words)).mean(0))

    def __call__(self, block: Block, space: Space) -> Vectors:
        def compute() -> Vectors:
            profiles = np.empty((len(block), len(self.middle)), np.float32)
            for part in spans(len(block), PIECE):
                profiles[part] = self._profiles(block.take(np.arange(part.start, part.stop)), space)
            return profiles

        return block.memory.keep("profiles", self.middle.tobytes(), compute)

    def _profiles(self, block: Block, space: Space) -> Vectors:
        parts = _parts(block, space, self.clause_anchors, self.word_anchors)
        middles = np.split(self.middle, np.cumsum([part.shape[1] for part in parts[:-1]]))
        centred = (unit_rows(part - mean) for part, mean in zip(parts, middles, strict=True))
        return np.hstack([snap(part / np.float32(3**0.5)) for part in centred])


def _parts(block: Block, space: Space, anchors: Vectors, words: Vectors) -> list[Vectors]:
    return [
        unit_rows(np.add.reduceat(block.vectors, block.bounds[:-1])),
        np.maximum(highest(space.by_clause(block, anchors), block.bounds), 0),
        highest(space.by_word(block, words), block.bounds) ** 2,
    ]
