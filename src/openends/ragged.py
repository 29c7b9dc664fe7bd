"""Lists of unequal length, kept end to end in one array."""

import numpy as np
from numpy.typing import NDArray


def ranges(starts: NDArray, lengths: NDArray) -> NDArray:
    """The integers of each range, one range after another."""
    return np.repeat(starts - lengths.cumsum() + lengths, lengths) + np.arange(lengths.sum())
