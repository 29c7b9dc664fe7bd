"""Block value decomposition (Long, Zhang and Yu 2005)."""

from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from openends import progress
from openends.cocluster.partition import Floats, Labels, Partitioner
from openends.cocluster.starts import Descent, best_descent, spectral_starts

_TINY = 1e-12


class BlockValueDecomposition(Partitioner):
    """Groups from the nonnegative R, B and C that minimise ‖X − RBC‖². For any weights.

    Parameters
    ----------
    n_clusters : int, default=3
    n_column_clusters : int, optional
        By default, `n_clusters`.
    scale : bool, default=True
        First weight the columns by inverse frequency and give the rows unit length. Without
        that, long rows and common columns rule the loss.
    n_init : int, default=2
        Starts. The one that leads after a round goes on.
    max_iter : int, default=200
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    loss_ : float
    loss_curve_ : list of float
        The loss after each round of the best start.
    """

    def __init__(
        self,
        n_clusters: int = 3,
        n_column_clusters: int | None = None,
        scale: bool = True,
        n_init: int = 2,
        max_iter: int = 200,
        random_state: Any = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_column_clusters = n_column_clusters
        self.scale = scale
        self.n_init = n_init
        self.max_iter = max_iter
        self.random_state = random_state

    def _check(self) -> None:
        self._check_counts("n_clusters", "n_init", "max_iter", *self._given("n_column_clusters"))

    def _partition(
        self, X: sparse.csr_array, random: np.random.RandomState
    ) -> tuple[Labels, Labels]:
        progress.report("Factorising")
        wanted = self.n_clusters, self.n_column_clusters or self.n_clusters
        shape = min(wanted[0], X.shape[0]), min(wanted[1], X.shape[1])
        if self.scale:
            X.data *= np.log1p(X.shape[0] / np.bincount(X.indices))[X.indices]
            X = normalize(X, copy=False)
        starts = spectral_starts(X, shape, self.n_init, random)
        self.loss_curve_, (R, B, C) = best_descent(partial(_factorise, X), starts, self.max_iter)
        self.loss_, self.n_iter_ = self.loss_curve_[-1], len(self.loss_curve_)
        rows = R * np.linalg.norm(B @ C.T, axis=1)
        columns = C * np.linalg.norm(R @ B, axis=0)
        return rows.argmax(axis=1), columns.argmax(axis=1)


def _softened(labels: Labels) -> Floats:
    """Memberships without zeros, which multiplicative updates could never leave."""
    k = labels.max() + 1
    return np.eye(k)[labels] + 0.5 / k


def _factorise(X: sparse.csr_array, rows: Labels, columns: Labels) -> Descent:
    """The paper's multiplicative updates, with C transposed. RBC is never formed."""
    R, C = _softened(rows), _softened(columns)
    B = R.T @ (X @ C) / np.outer(R.sum(axis=0), C.sum(axis=0))
    total, before, CC = X.data @ X.data, np.inf, C.T @ C
    while True:
        XC = X @ C
        R *= XC @ B.T / (R @ (B @ CC @ B.T) + _TINY)
        RR = R.T @ R
        B *= R.T @ XC / (RR @ B @ CC + _TINY)
        XRB, gram = X.T @ R @ B, B.T @ RR @ B
        C *= XRB / (C @ gram + _TINY)
        CC = C.T @ C
        loss = float(total - 2 * np.vdot(XRB, C) + np.vdot(gram, CC))
        yield loss, (R, B, C)
        if before - loss <= 1e-3 * (total - loss):
            return
        before = loss
