"""What every encoder returns."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Vectors = NDArray[np.float32]

TINY = np.finfo(np.float32).tiny


def normalize(vectors: Vectors) -> Vectors:
    """Scale each row to length 1, in place. A row of zeros stays as it is."""
    vectors /= np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), TINY)[:, None]
    return vectors


def unit_rows(rows: ArrayLike) -> Vectors:
    """A copy of the rows, each at length 1."""
    return normalize(np.array(rows, np.float32, order="C"))
