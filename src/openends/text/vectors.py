"""What every encoder returns."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Vectors = NDArray[np.float32]


def unit_rows(rows: ArrayLike) -> Vectors:
    """Scale each row to length 1. A row of zeros stays as it is."""
    vectors = np.ascontiguousarray(rows, dtype=np.float32)
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.maximum(lengths, np.finfo(np.float32).tiny)
