"""A share's interval, from the machine's codes on all answers and a person's on a random few.

This is prediction-powered inference (Angelopoulos, Duchi and Zrnic, 2023). With a yes or no from
the machine, its estimate is: the share given the code, times how often a person kept it, plus
the share not given it, times how often a person added it. Each of those three proportions gets an
interval, and their margins are combined (Zou and Donner, 2008). Unlike a normal interval,
that does not collapse when the checks happen to show no error.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from openends.survey.tables.sums import Floats, Mask, Sums

Z_95, Z_90 = 1.959963984540054, 1.6448536269514722


def agresti_coull(share: Floats, size: Floats) -> tuple[Floats, Floats]:
    """A proportion's 95% interval. Wilson's is narrower, but too often misses a very small one."""
    centre = (share * size + Z_95**2 / 2) / (size + Z_95**2)
    margin = Z_95 * np.sqrt(centre * (1 - centre) / (size + Z_95**2))
    return np.maximum(centre - margin, 0), np.minimum(centre + margin, 1)


@dataclass(frozen=True)
class Audit:
    """What random checks show of the machine's codes. Each field is lines x columns."""

    given: Floats
    """The share of the base to which the machine gives the code."""
    base: Floats
    kept: Floats
    """Of the checks with the code from the machine, the share that a person gave it too."""
    with_code: Floats
    added: Floats
    """The same, of the checks without it."""
    without: Floats
    """Like `base` and `with_code`, an effective size."""

    @classmethod
    def of(cls, given: Floats, base: Floats, verdicts: Mask, columns: Mask, stand: Floats) -> Audit:
        """`verdicts` are three tables of checks x lines: whether the machine gave it, whether the
        person did, and whether the person could have. A check stands for a weight of `stand`.
        """
        machine, person, offered = verdicts
        yes, kept, no, added = (
            Sums.of(lines & offered, columns, stand)
            for lines in (machine, machine & person, ~machine, ~machine & person)
        )
        return cls(given, base, kept.over(yes, 1), yes.effective, added.over(no, 0), no.effective)

    @property
    def estimate(self) -> Floats:
        return self.given * self.kept + (1 - self.given) * self.added

    @property
    def f1(self) -> Floats:
        return 2 * self.given * self.kept / np.maximum(self.given + self.estimate, 1e-12)

    def interval(self) -> tuple[Floats, Floats]:
        parts = [
            (self.given, self.kept, self.with_code),
            (1 - self.given, self.added, self.without),
            (self.kept - self.added, self.given, self.base),
        ]
        moves = [[by * (end - p) for end in agresti_coull(p, n)] for by, p, n in parts]
        down, up = (
            np.sqrt(sum(side(*ends) ** 2 for ends in moves)) for side in (np.minimum, np.maximum)
        )
        return np.maximum(self.estimate - down, 0), np.minimum(self.estimate + up, 1)


def powered_share(
    weights: Floats, known: Floats, held: Floats, truth: Mask, stand: Floats
) -> float:
    """The best estimate of a share, where the machine gives each respondent a chance of the code.

    The prediction-powered estimate is the mean of the chances that were `held` out of fold, plus
    their mean miss of the `truth` on the checks, which have a `stand`. The mean of the chances as
    `known` now is steadier, and is corrected as far as the two differ by more than noise.
    """
    stand, misses = stand / stand.sum(), truth - held
    steady = np.average(known, weights=weights)
    gap = np.average(held, weights=weights) + stand @ misses - steady
    noise = max(stand**2 @ (misses - stand @ misses) ** 2, stand**2 @ (held * (1 - held)))
    return float(np.clip(steady + gap**3 / (gap**2 + noise + 1e-12), 0, 1))
