"""Dissimilarities between the dense or sparse rows that a user gives."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from openends.metrics.space import Metric, PointSpace, Rows, check_memory


def dissimilarities(
    X: ArrayLike, Y: ArrayLike | None = None, metric: Metric = "euclidean"
) -> NDArray:
    """The dissimilarity of each row of `X` to each row of `Y`, which defaults to `X`.

    `metric` is one of `METRICS`, or a function of two dense rows. The Boolean ones look only at
    which values are not zero. "kl" is the averaged Kullback-Leibler divergence: the mean
    divergence of two rows, each scaled to sum to 1, from their average.

    >>> dissimilarities([[1, 1, 0], [0, 1, 1]], metric="dice").tolist()
    [[0.0, 0.5], [0.5, 0.0]]
    """
    points = check_rows(X)
    centres = points if Y is None else check_rows(Y, "Y")
    if points.shape[1] != centres.shape[1]:
        raise ValueError(f"X has {points.shape[1]} columns but Y has {centres.shape[1]}.")
    check_memory(points.shape[0], centres.shape[0], points.dtype, "X")
    return PointSpace(points, metric).to(centres).T


def check_rows(X: ArrayLike, name: str = "X") -> Rows:
    """Finite floats, dense or in canonical CSR form."""
    from sklearn.utils import check_array

    return canonical(
        check_array(X, accept_sparse="csr", dtype=(np.float64, np.float32), input_name=name)
    )


def canonical(X: Rows) -> Rows:
    """Sparse rows with sorted columns, none repeated, and no stored zeros."""
    if not sparse.issparse(X):
        return X
    X = sparse.csr_array(X, copy=True)
    X.sum_duplicates()
    X.eliminate_zeros()
    return X


def check_square(X: Rows) -> None:
    """Refuse what cannot be a precomputed matrix."""
    if sparse.issparse(X):
        raise ValueError("metric='precomputed' needs a dense matrix, not sparse input.")
    if X.shape[0] != X.shape[1]:
        raise ValueError(
            f"metric='precomputed' needs a square matrix, but X is {X.shape[0]} × {X.shape[1]}."
        )
