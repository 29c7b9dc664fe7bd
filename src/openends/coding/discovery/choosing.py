"""Choose, among many labels, the few that code the most clauses rightly."""

from collections.abc import Iterator

import numpy as np

from openends.coding.arrays import Flags
from openends.coding.codebook import label_key
from openends.coding.discovery.claims import Claims

MOST_CODES = 40
LEAST = 0.05  # What a code must add, per square root of the number of clauses.
MISTAKE = 0.5  # What a wrong clause costs, where a right one gains 1.
TWINS = 0.6  # Two labels are twins if this share of the smaller one's clauses are the other's.
ONE_THING = 0.55  # The cosine from which two labels' clauses are about one thing.
PARTNER = 0.2  # What a second phrase must add to a first, to be named beside it.


def choose(claims: Claims, n_codes: int | None) -> Iterator[list[int]]:
    """Each code's label, or its two. The next is the one that adds most to those before it."""
    weights, right = claims.sample.weights, claims.right
    mistakes = MISTAKE * (claims.sizes - weights @ right)
    least = 0 if n_codes else LEAST * weights.sum() ** 0.5
    covered, added = np.zeros(len(weights)), right.copy()
    keys = np.array([label_key(label.text) for label in claims.labels])
    unused, distinct = np.ones((2, len(keys)), bool)
    for _ in range(n_codes or MOST_CODES):
        added.data = np.maximum(right.data - covered[right.indices], 0)
        gains = (weights @ added - mistakes) * claims.trust
        if (distinct & (gains > least)).any():
            first = int((gains * distinct).argmax())
        elif unused.any() and (n_codes or unused.all()):  # More codes are wanted than are good.
            first = int(((weights @ added + 1e-6) * claims.trust * unused).argmax())
        else:
            return
        code = [first, *_partner(claims, first, unused & (gains > 0))]
        yield code
        for label in code:
            covered = np.maximum(covered, right[:, label].toarray())
            unused &= keys != keys[label]
            smaller = np.minimum(claims.sizes, claims.sizes[label])
            distinct &= unused & (claims.shared(label) < TWINS * smaller)


def _partner(claims: Claims, first: int, free: Flags) -> list[int]:
    """Another phrase for the same thing, which many others use, if there is one."""
    own = claims.labels[first]
    close = np.flatnonzero(free & (claims.centres @ claims.centres[first] >= ONE_THING))
    new = claims.sample.weights @ (claims.said[:, close] & ~claims.said[:, [first]])
    merits = new * claims.trust[close] / (claims.sizes[first] * claims.trust[first])
    fitting = [
        (merit, other)
        for merit, other in zip(merits.tolist(), close.tolist(), strict=True)
        if merit > PARTNER and own.pairs_with(claims.labels[other])
    ]
    return [max(fitting)[1]] if fitting else []
