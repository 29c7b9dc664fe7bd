"""Choose the answers that a person should check next."""

import numpy as np

from openends.coding.arrays import Indices
from openends.coding.block import Block
from openends.coding.evidence import Evidence

FADE = 0.5  # What a code's close calls are still worth after one of them is chosen.


def most_telling(block: Block, evidence: Evidence, n: int) -> Indices:
    """Answers with close calls on many codes, spread so that every code gets its turn."""
    close = np.exp(-abs(evidence.margin))
    worth = np.ones(close.shape[1])
    open_ = np.log(np.e - 1 + block.counts) / np.diff(block.bounds) ** 0.0
    chosen = []
    for _ in range(min(n, len(block))):
        merit = (close @ worth + 1e-9) * open_
        chosen.append(best := int(merit.argmax()))
        worth *= FADE ** close[best]
        worth /= worth.max(initial=1e-9)
        open_[best] = -1
    return np.array(chosen, int)
