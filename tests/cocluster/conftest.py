import numpy as np
import pytest
from scipy import sparse


@pytest.fixture(scope="session")
def planted():
    """Four blocks in a chain, each overlapping the next, with 5% of all cells flipped."""
    rows, columns = np.zeros((210, 4), bool), np.zeros((100, 4), bool)
    for k in range(4):
        rows[45 * k : 45 * k + 60, k] = columns[20 * k : 20 * k + 30, k] = True
    flips = np.random.default_rng(0).random((210, 100)) < 0.05
    return sparse.csr_array((rows @ columns.T) ^ flips), rows, columns


@pytest.fixture(scope="session")
def as_set():
    return lambda blocks: {(tuple(r.tolist()), tuple(c.tolist())) for r, c in blocks}
