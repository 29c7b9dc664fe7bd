import csv
from pathlib import Path

import numpy as np
import pytest

from openends import Coder

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
IMPROVE = "What should we improve?"


def column(name, question):
    with (EXAMPLES / name).open(encoding="utf-8-sig", newline="") as file:
        return [row[question] for row in csv.DictReader(file)]


@pytest.fixture(scope="session")
def answers():
    return column("survey.csv", IMPROVE)


@pytest.fixture(scope="session")
def next_wave():
    return column("survey_wave2.csv", IMPROVE)


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("vectors") / "cache"


@pytest.fixture(scope="session")
def coder(answers, cache):
    return Coder(question=IMPROVE, cache=cache).fit(answers)


@pytest.fixture(scope="session")
def mentioning():
    """Which texts have any of the words."""
    return lambda texts, *words: np.array([any(w in t.lower() for w in words) for t in texts])


@pytest.fixture(scope="session")
def f1():
    return lambda truth, found: 2 * (truth & found).sum() / (truth.sum() + found.sum())
