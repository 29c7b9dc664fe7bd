"""The one function that turns structured bits into random-looking ones."""

from typing import Any

import numpy as np
from numba.extending import register_jitable

GOLDEN = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio: an odd, well-spread step.


@register_jitable
def mix(x: Any) -> Any:
    """The SplitMix64 finaliser, a bijection of uint64: on scalars in kernels, or on arrays."""
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))
