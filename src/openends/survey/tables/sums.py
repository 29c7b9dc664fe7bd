"""Weighted sums over respondents, for every line and column of a table at once."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Sums:
    """Respondents, their weights and their squared weights: three arrays of lines x columns."""

    count: Floats
    weight: Floats
    square: Floats

    @classmethod
    def of(cls, lines: Mask | Callable[[slice], Mask], columns: Mask, weights: Floats) -> Sums:
        """From respondents x lines and columns x respondents, a few thousand at a time.

        `lines` may be a function that gives those few, so that all are never held at once.
        """
        some = lines if callable(lines) else lines.__getitem__
        sums = np.zeros((3, len(columns), some(slice(0)).shape[1]))
        for start in range(0, len(weights), 4096):
            part = slice(start, start + 4096)
            powers = weights[part] ** np.arange(3)[:, None, None]
            sums += (columns[:, part] * powers) @ some(part).astype(float)
        return cls(*sums.transpose(0, 2, 1))

    def through(self, measured: Mask) -> Sums:
        """From sums by wave to each line's sums over the waves that were coded for it."""
        return Sums(*(measured.T @ part for part in (self.count, self.weight, self.square)))

    def over(self, base: Sums, empty: float = np.nan) -> Floats:
        """The share of `base` that these are."""
        shares = np.full(np.broadcast_shapes(self.weight.shape, base.weight.shape), empty, float)
        return np.divide(self.weight, base.weight, out=shares, where=base.weight > 0)

    @property
    def effective(self) -> Floats:
        """Kish's effective base."""
        return self.weight**2 / np.where(self.square > 0, self.square, 1)
