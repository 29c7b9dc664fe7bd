"""Learn a distinction from a few written examples of it."""

import tomllib
from importlib.resources import files

import numpy as np
from scipy.special import softmax

from openends.coding.arrays import Floats
from openends.coding.reader import Reader
from openends.text.vectors import Vectors

SEEDS = tomllib.loads(files(__package__).joinpath("seeds.toml").read_text("utf-8"))
SHARPNESS = 7


def line_through(vectors: Vectors, targets: Floats) -> Floats:
    """The slopes of a ridge regression, for a few rows of length 1."""
    centred = vectors - vectors.mean(0, float)
    return centred.T @ np.linalg.solve(centred @ centred.T + np.eye(len(centred)), targets)


def classify(texts: list[str], kinds: list[list[str]], reader: Reader) -> Floats:
    """Texts × kinds: the chance that each text is like each list of examples."""
    seeds = [seed for kind in kinds for seed in kind]
    known, vectors = np.split(reader.alone(seeds + texts), [len(seeds)])
    slopes = line_through(known, np.repeat(np.eye(len(kinds)), list(map(len, kinds)), axis=0))
    return softmax(SHARPNESS * (vectors - known.mean(0)) @ slopes, axis=1)
