"""Words of 64 bits, for use inside kernels."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic, register_jitable
from numpy.typing import NDArray


def _popcount(typing: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, _, words: builder.ctpop(words[0])


count_bits: Any = intrinsic(_popcount)
"""How many of a word's bits are set. `count_bits(~word & word - 1)` is the place of the lowest."""


def flag_room(n: int) -> tuple[NDArray[np.bool_], NDArray[np.int64]]:
    """At least `n` flags, all false, and the same memory as `packed` takes it."""
    flags = np.zeros(n // 64 * 64 + 64, bool)
    return flags, flags.view(np.int64)


@register_jitable
def packed(eights: NDArray[np.int64], start: int) -> int:
    """The 64 flags from `start` on, a multiple of 64, as the bits of one word.

    Where few are set, walking those bits is several times faster than testing each flag.
    """
    word = 0
    for eight in range(8):
        word |= (eights[np.uintp(start // 8 + eight)] * 0x0102040810204080 >> 56 & 255) << 8 * eight
    return word
