"""Learn a distinction from a few written examples of it."""

import tomllib
from importlib.resources import files

import numpy as np

from openends.coding.arrays import Floats
from openends.text.vectors import Vectors

SEEDS = tomllib.loads(files(__package__).joinpath("seeds.toml").read_text("utf-8"))


def line_through(vectors: Vectors, targets: Floats, ridge: float = 1) -> Floats:
    """The slopes of a ridge regression, for rows of length 1."""
    centred = vectors - vectors.mean(0, float)
    spread = centred.T @ centred + ridge * np.eye(centred.shape[1])
    return np.linalg.solve(spread, centred.T @ targets)
