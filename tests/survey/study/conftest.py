import random
import re
import shutil
import zlib

import numpy as np
import pandas as pd
import pytest

from openends import Study

PHRASES = {
    "Price": ["the price is too high", "price went up", "lower the price", "a fair price please"],
    "Staff": ["rude staff", "the staff were slow", "train the staff", "more staff at the till"],
    "Delivery": ["late delivery", "delivery took weeks", "my delivery was lost", "free delivery"],
    "Website": ["the website crashes", "slow website", "website search is bad", "fix the website"],
}
PARKING = ["no parking spaces", "parking is full", "cramped parking garage", "parking meters"]
ENDINGS = ["", "", "", " again", " these days", " honestly", " every time", " this year"]


def made_up(rows=160, seed=0, first_id=0, new_theme=False):
    """A made-up survey with one plain question, and one with two boxes."""
    rng = random.Random(seed)
    themes = [*PHRASES.values(), *[PARKING] * new_theme]

    def answer():
        if rng.random() < 0.15:
            return rng.choice(["", "", "don't know", "Nothing"])
        chosen = rng.sample(themes, rng.choice([1, 1, 2]))
        return ". ".join(rng.choice(theme) + rng.choice(ENDINGS) for theme in chosen)

    return pd.DataFrame(
        {
            "id": f"{first_id + row:04}",
            "region": rng.choice(["North", "South"]),
            "weight": rng.choice(["0,5", "1", "2,5"]),
            "why": answer(),
            "Wish #1": answer(),
            "Wish #2": answer() if rng.random() < 0.5 else "",
        }
        for row in range(rows)
    )


@pytest.fixture(scope="session")
def survey():
    return made_up


class WordEncoder:
    """A vector for each word, so that it also knows words that come in a later wave."""

    def encode(self, texts):
        vectors = np.zeros((len(texts), 64))
        for vector, text in zip(vectors, texts, strict=True):
            for word in re.findall(r"\w+", text.lower()) or [""]:
                vector += len(word) * np.random.default_rng(zlib.crc32(word.encode())).normal(
                    size=64
                )
        return vectors


@pytest.fixture(scope="session")
def encoder():
    return WordEncoder()


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    made_up().to_csv(folder / "may.csv", index=False)
    options = {"columns": ["why", "Wish"], "weight": "weight", "encoder": "tfidf", "n_codes": 4}
    Study.create(folder / "may.csv", folder / "may-coded", **options).write_views()
    return folder


@pytest.fixture
def study(original, tmp_path):
    """A study of its own for each test, beside its export, may.csv."""
    shutil.copytree(original, tmp_path, dirs_exist_ok=True)
    return Study(tmp_path / "may-coded")


@pytest.fixture(scope="session")
def coding():
    """Each respondent's status and set of codes."""

    def read(study, question="why", wave=None):
        responses = study.responses(question)
        numbers = responses.codebook.numbers
        return [
            (str(status), {number for number, has in zip(numbers, row, strict=True) if has})
            for status, row, own in zip(
                responses.status, responses.codes, responses.wave, strict=True
            )
            if wave in (None, own)
        ]

    return read


@pytest.fixture(scope="session")
def everything():
    """All that a study shows."""

    def read(study):
        return study.waves, [
            (q, study.codebook(q.name), study.proposals(q.name), study.answers(q.name, limit=10**6))
            for q in study.questions
        ]

    return read
