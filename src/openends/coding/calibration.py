"""From several scores to one probability, and from probabilities to cut-offs."""

import numpy as np
from scipy.linalg import block_diag
from scipy.special import expit

from openends.coding.arrays import Floats, Indices

EASE = 0.9


def fit_logistic(
    signals: Floats, truth: Floats, prior: Floats, shared: Floats, own: Floats
) -> Floats:
    """A logistic model per code, in which the codes borrow from each other.

    `signals` is examples × codes × signals. Each weight starts at `prior`, moves with all codes
    by a variance of `shared` and alone by a variance of `own`. So a code with no example still
    learns which signals to trust. Returns codes × signals.
    """
    _, k, f = signals.shape
    precision = np.linalg.inv(np.kron(np.ones((k, k)), np.diag(shared)) + np.diag(np.tile(own, k)))
    x, y, start = signals.transpose(1, 0, 2).astype(float), truth.T[..., None], np.tile(prior, k)

    def loss(weights: Floats) -> float:
        odds, moved = x @ weights.reshape(k, f, 1), weights - start
        return (np.logaddexp(0, odds) - y * odds).sum() + moved @ precision @ moved / 2

    weights = start.astype(float)
    for _ in range(30):
        p = expit(x @ weights.reshape(k, f, 1))
        slope = (x.mT @ (p - y)).ravel() + precision @ (weights - start)
        step = np.linalg.solve(block_diag(*(x.mT @ (x * p * (1 - p)))) + precision, slope)
        if slope @ step < 1e-4:
            break
        now = loss(weights)
        while loss(weights - step) > now:
            step /= 2
        weights = weights - step
    return weights.reshape(k, f)


def best_cuts(odds: Floats, counts: Indices) -> Floats:
    """Per column of log-odds, the cut-off with the highest expected F1.

    That cut-off is half of the F1 that it reaches (Lipton, Elkan and Narayanaswamy, 2014).
    It is eased a little, since a rare code loses more by a miss than by a false alarm.
    """
    order = np.argsort(-odds, axis=0)
    weights = counts[order]
    hits = np.cumsum(expit(np.take_along_axis(odds, order, 0)) * weights, axis=0)
    half = EASE * (hits / (hits[-1] + weights.cumsum(0))).max(0).clip(0.05, 0.5)
    return np.log(half / (1 - half))
