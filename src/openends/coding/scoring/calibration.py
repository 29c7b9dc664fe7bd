"""From several scores to one probability, and from probabilities to cut-offs."""

import numpy as np
from scipy.linalg import block_diag
from scipy.special import expit

from openends.coding.arrays import Floats, Indices

EASE = 0.9
SURPLUS = 1.3  # The most answers that a code takes, for each one that it is expected to have.


def fit_logistic(
    signals: Floats, truth: Floats, prior: Floats, shared: Floats, own: Floats, say: Floats
) -> Floats:
    """A logistic model per code, in which the codes borrow from each other.

    `signals` is examples × codes × signals. Each weight starts at `prior`, moves with all codes
    by a variance of `shared` and alone by a variance of `own`. So a code with no example still
    learns which signals to trust. `say` weighs each cell of `truth`. Returns codes × signals.
    """
    _, k, f = signals.shape
    precision = np.linalg.inv(np.kron(np.ones((k, k)), np.diag(shared)) + np.diag(np.tile(own, k)))
    x, y, start = signals.transpose(1, 0, 2).astype(float), truth.T[..., None], np.tile(prior, k)
    w = say.T[..., None]

    def loss(weights: Floats) -> float:
        odds, moved = x @ weights.reshape(k, f, 1), weights - start
        return (w * (np.logaddexp(0, odds) - y * odds)).sum() + moved @ precision @ moved / 2

    weights = start.astype(float)
    for _ in range(30):
        p = expit(x @ weights.reshape(k, f, 1))
        slope = (x.mT @ (w * (p - y))).ravel() + precision @ (weights - start)
        step = np.linalg.solve(block_diag(*(x.mT @ (x * (w * p * (1 - p))))) + precision, slope)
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
    It is eased a little, since a rare code loses more by a miss than by a false alarm. It is raised
    where a doubtful code would take many times its share, since its count is reported.
    """
    order = np.argsort(-odds, axis=0)
    ranked, taken = np.take_along_axis(odds, order, 0), counts[order].cumsum(0)
    hits = np.cumsum(expit(ranked) * counts[order], axis=0)
    half = EASE * (hits / (hits[-1] + taken)).max(0).clip(0.05, 0.5)
    enough = np.where(taken >= SURPLUS * hits[-1], ranked, -np.inf).max(0)
    return np.maximum(np.log(half / (1 - half)), np.minimum(enough, 0))
