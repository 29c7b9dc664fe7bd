"""Choose the answers that a person should check next."""

import numpy as np

from openends.coding.arrays import Floats, Indices
from openends.coding.reading.block import Block
from openends.coding.reading.space import Space
from openends.text.vectors import Vectors, unit_rows

FADE = 0.7  # What a code's close calls are still worth after one of them is chosen.
CROWD = 1000  # Answers that tell how typical one is.


def most_telling(
    block: Block, close: Floats, shown: Floats, survey: Block, space: Space, n: int
) -> Indices:
    """Typical answers with close calls on codes that have few examples, and unlike each other.

    `close` is answers × codes, and `shown` counts each code's examples so far.
    """
    vectors = _means(block, space)
    typical = (np.maximum(vectors @ _means(survey, space)[:CROWD].T, 0) ** 3).sum(1)
    appeal = np.log(np.expm1(1) + block.counts) * np.sqrt(typical)
    worth = (1 + shown) ** -0.5
    chosen: list[int] = []
    for _ in range(min(n, len(block))):
        merit = close @ worth * appeal
        merit[chosen] = -np.inf
        chosen.append(best := int(merit.argmax()))
        worth *= FADE ** close[best]
        appeal *= 1 - (vectors @ vectors[best]).clip(0, 1) ** 2
    return np.array(chosen, int)


def _means(block: Block, space: Space) -> Vectors:
    return unit_rows(np.add.reduceat(block.vectors - space.middle, block.bounds[:-1]))
