"""MinHash signatures of sets."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from openends.compiled import kernel
from openends.hashing.sets import Sets

EMPTY = np.uint32(2**32 - 1)  # Fills the signature of a row that holds nothing.
CHUNK = 2048  # Rows that a thread takes at a time.
GROUP = 8  # Elements at a time, which spares loads and stores.


def draw_keys(n_hashes: int, random_state: Any) -> NDArray[np.uint64]:
    """One random key for each slot. RandomState's stream is frozen, so these never change."""
    if not isinstance(random_state, np.random.RandomState):
        random_state = np.random.RandomState(random_state)
    return random_state.randint(0, 2**64, n_hashes, np.uint64)


def minhash(sets: Sets, keys: NDArray[np.uint64], out: NDArray[np.uint32]) -> None:
    """Fill `out` with each set's least a·x + b modulo 2³², where a key gives an odd a and b.

    That is a bijection of elements that are already well mixed, so each is as likely to win.
    """
    a, b = keys.astype(np.uint32) | np.uint32(1), (keys >> np.uint64(32)).astype(np.uint32)
    _minhash(sets.starts, sets.elements, a, b, out)


@kernel
def _minhash(
    starts: NDArray[np.int64],
    elements: NDArray[np.uint64],
    a: NDArray[np.uint32],
    b: NDArray[np.uint32],
    out: NDArray[np.uint32],
) -> None:
    group = np.empty(GROUP, np.uint32)
    for row in range(len(out)):
        for slot in range(len(a)):
            out[row, slot] = EMPTY
        last = starts[row + 1] - 1
        for at in range(starts[row], last + 1, GROUP):
            for i in range(GROUP):
                group[i] = elements[min(at + i, last)]
            for slot in range(len(a)):
                least = out[row, slot]
                for i in range(GROUP):
                    least = min(least, np.uint32(a[slot] * group[i] + b[slot]))
                out[row, slot] = least
