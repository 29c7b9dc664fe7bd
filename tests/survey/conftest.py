import shutil

import numpy as np
import pandas as pd
import pytest

from openends import Code, Codebook, Study

CODEBOOK = Codebook(
    (
        Code(101, "Price", "Money", "What it costs", examples=("the price is high",)),
        Code(102, "Fees", "Money", examples=("hidden fees",)),
        Code(201, "Staff", examples=("rude staff",)),
        Code(300, "Parking", examples=("no parking",)),
    )
)
WORDS = {101: "the price is high", 102: "hidden fees", 201: "rude staff", 300: "no parking"}


def simulate(rows, seed, staff=0.3):
    """Price is commoner in the North, and Staff lowers the rating."""
    rng = np.random.default_rng(seed)
    region = rng.choice(["North", "South", "West", "Isles"], rows, p=[0.4, 0.34, 0.23, 0.03])
    chances = np.tile([0.2, 0.2, staff, 0.02], (rows, 1))
    chances[region == "North", 0] = 0.5
    has = rng.random((rows, 4)) < chances
    said = [". ".join(rng.permutation(np.array([*WORDS.values()])[row])) for row in has]
    rest = rng.choice(["", "don't know", "nothing", "zebras roam widely"], rows)
    return pd.DataFrame(
        {
            "id": [f"{seed}{row:04}" for row in range(rows)],
            "email": [f"member{seed}x{row}@example.org" for row in range(rows)],
            "region": region,
            "plan": rng.choice(["Basic", "Plus", ""], rows, p=[0.55, 0.4, 0.05]),
            "age": rng.integers(18, 80, rows).astype(str),
            "rating": np.clip(rng.normal(7 - 2 * has[:, 2], 2), 0, 10).astype(int).astype(str),
            "weight": [f"{w:.2f}".replace(".", ",") for w in rng.lognormal(0, 0.5, rows)],
            "why": [text or other for text, other in zip(said, rest, strict=True)],
        }
    )


@pytest.fixture(scope="session")
def make_study():
    def make(table, folder, **options):
        options = {"columns": ["why"], "codebook": CODEBOOK, "encoder": "tfidf"} | options
        return Study.create(table, folder, **options)

    return make


@pytest.fixture(scope="session")
def tracker(make_study, tmp_path_factory):
    """A weighted study of two waves, shared by tests that only read it."""
    folder = tmp_path_factory.mktemp("tracker") / "study"
    study = make_study(simulate(600, 0), folder, weight="weight", wave="May")
    study.add_wave(simulate(400, 1, staff=0.55), "June")
    return study


@pytest.fixture
def own_tracker(tracker, tmp_path):
    return Study(shutil.copytree(tracker.folder, tmp_path / "study"))


@pytest.fixture(scope="session")
def facts(tracker):
    """The tracker as a plain table: traits, weights, and True or False under each label."""
    responses = tracker.responses()
    table = tracker.table().assign(
        w=responses.weights, status=responses.status, wave=responses.wave
    )
    table[responses.codebook.labels] = responses.codes
    assert table[responses.codebook.labels].sum().min() > 10
    return table.assign(Money=table["Price"] | table["Fees"])
