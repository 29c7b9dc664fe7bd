"""Dissimilarities of sparse rows that no matrix product gives."""

from math import log

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from openends.compiled import kernel

CHEBYSHEV, CITYBLOCK, HAMMING, KL = range(4)
KINDS = {"chebyshev": CHEBYSHEV, "cityblock": CITYBLOCK, "hamming": HAMMING, "kl": KL}

Parts = tuple[NDArray, NDArray, NDArray]


def compare_rows(metric: str, A: sparse.csr_array, B: sparse.csr_array, out: NDArray) -> None:
    """Fill `out` with the dissimilarity of each row of `A` to each row of `B`."""
    result = np.empty(out.shape)
    _merge(KINDS[metric], _parts(A), _parts(B), A.shape[1], result)
    out[:] = result / A.shape[1] if metric == "hamming" else np.maximum(result, 0)


def _parts(X: sparse.csr_array) -> Parts:
    return X.indptr.astype(np.int64), X.indices.astype(np.int64), X.data.astype(np.float64)


@kernel
def _merge(kind: int, A: Parts, B: Parts, n_features: int, out: NDArray) -> None:
    """Walk through the sorted columns of each pair of rows."""
    a_starts, a_columns, a_values = A
    b_starts, b_columns, b_values = B
    for i in range(out.shape[0]):
        for j in range(out.shape[1]):
            p, p_end, q, q_end = a_starts[i], a_starts[i + 1], b_starts[j], b_starts[j + 1]
            total = 0.0
            while p < p_end or q < q_end:
                left = a_columns[p] if p < p_end else n_features
                right = b_columns[q] if q < q_end else n_features
                a = a_values[p] if left <= right else 0.0
                b = b_values[q] if right <= left else 0.0
                p += left <= right
                q += right <= left
                if kind == CHEBYSHEV:
                    total = max(total, abs(a - b))
                elif kind == CITYBLOCK:
                    total += abs(a - b)
                elif kind == HAMMING:
                    total += a != b
                elif a > 0 and b > 0:
                    total += (a * log(2 * a / (a + b)) + b * log(2 * b / (a + b))) / 2
                else:
                    total += (a + b) * log(2.0) / 2
            out[i, j] = total
