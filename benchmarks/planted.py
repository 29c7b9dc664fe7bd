"""Points with known clusters, overlaps and outliers."""

import numpy as np
from numpy.typing import NDArray


def planted(
    n: int, features: int, k: int, alpha: float, beta: float, seed: int = 0, gap: float = 12
) -> tuple[NDArray, NDArray]:
    """Gaussian clusters of unequal size and spread, whose centres are about `gap` apart.

    A member of two clusters lies half-way between them. Outliers are scattered more widely.
    `alpha` is from `-beta` to 1 - 2 `beta`. Returns the points and their memberships.
    """
    rng = np.random.default_rng(seed)
    trials = rng.normal(size=(20, k, features))
    apart = [np.linalg.norm(c[:, None] - c, axis=2)[np.triu_indices(k, 1)].min() for c in trials]
    centres = trials[np.argmax(apart)] * gap / max(apart)
    truth = np.zeros((n, k), bool)
    odds = rng.uniform(1, 3, k)
    first = rng.choice(k, n, p=odds / odds.sum())
    truth[np.arange(n), first] = True
    outliers, double = round(beta * n), round((alpha + beta) * n)
    truth[np.arange(double), (first[:double] + rng.integers(1, k, double)) % k] = True
    noise = rng.normal(size=(n, features)) * rng.uniform(0.9, 1.1, k)[first, None]
    X = truth @ centres / truth.sum(axis=1, keepdims=True) + noise
    truth[n - outliers :] = False
    X[n - outliers :] = rng.normal(size=(outliers, features)) * 2 * np.sqrt(1 + centres.var())
    return X.astype(np.float32), truth
