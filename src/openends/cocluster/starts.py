"""First guesses at a grid, and the choice among them."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np
from scipy import sparse

from openends.cocluster.blocks import sizes
from openends.cocluster.partition import Floats, Labels
from openends.compiled import in_threads

Descent = Iterator[tuple[float, Any]]
"""The loss and the state after each round, until the loss stops falling."""


def best_descent(
    descend: Callable[[Labels, Labels], Descent],
    starts: Iterator[tuple[Labels, Labels]],
    max_iter: int,
) -> tuple[list[float], Any]:
    """Go on from the start that leads after a round. Returns its losses and its last state."""
    runs = [descend(*start) for start in starts]
    (loss, state), run = min(zip(in_threads(next, runs), runs, strict=True), key=lambda r: r[0][0])
    losses = [loss]
    for loss, state in islice(run, max_iter - 1):  # noqa: B007 (the last state is the result)
        losses.append(loss)
    return losses, state


def spectral_starts(
    X: sparse.csr_array, shape: tuple[int, int], n: int, random: np.random.RandomState
) -> Iterator[tuple[Labels, Labels]]:
    """Yield `n` first guesses, by k-means on the leading singular vectors of the scaled matrix.

    Random labels, which the papers start from, need many more starts to do as well.
    """
    # Adding the mean keeps a few light rows from claiming a vector of their own.
    down, across = ((sums + sums.mean()) ** -0.5 for sums in (X.sum(axis=1), X.sum(axis=0)))
    values = X.data * np.repeat(down, sizes(X)) * across[X.indices]
    scaled = sparse.csr_array((values.astype(np.float32), X.indices, X.indptr), X.shape)
    rank = min(shape[0], *X.shape)
    right = random.standard_normal((X.shape[1], min(rank + 5, *X.shape))).astype(np.float32)
    for _ in range(5):
        right = np.linalg.qr(scaled.T @ (scaled @ right))[0]
    left = scaled @ right
    left = left @ np.linalg.eigh(left.T @ left)[1][:, ::-1][:, :rank]
    sides = _unit(left), _unit(scaled.T @ left)
    for _ in range(n):
        yield _kmeans(sides[0], shape[0], random), _kmeans(sides[1], shape[1], random)


def _kmeans(points: Floats, k: int, random: np.random.RandomState) -> Labels:
    """A few rounds of spherical k-means, from greedy k-means++ seeds, on a sample."""
    sample = points[random.permutation(len(points))[: 200 * k]]
    centres = [sample[0]]
    gaps = np.maximum(1 - sample @ centres[0], 0)
    while len(centres) < k and gaps.max() > 1e-9:
        steps = gaps.cumsum()
        tries = sample[steps.searchsorted(random.random_sample(4) * steps[-1])]
        after = np.minimum(gaps, np.maximum(1 - tries @ sample.T, 0))
        best = after.sum(axis=1).argmin()
        centres.append(tries[best])
        gaps = after[best]
    means = np.array(centres)
    for _ in range(5):
        means = _unit(((sample @ means.T).argmax(axis=1) == np.c_[: len(means)]) @ sample)
    return (points @ means.T).argmax(axis=1)


def _unit(points: np.ndarray) -> Floats:
    points = points.astype(np.float64)
    return points / np.maximum(np.sqrt(np.einsum("ij,ij->i", points, points)), 1e-300)[:, None]
