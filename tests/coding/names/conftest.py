import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

from openends import Coder


@pytest.fixture(scope="session")
def lists():
    return SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("lists.py"))))


@pytest.fixture
def no_model():
    """An encoder for tests in which nothing may be encoded."""

    def encode(texts):
        raise AssertionError(f"A list needs no model, but {texts[:3]} were encoded.")

    return SimpleNamespace(encode=encode)


@pytest.fixture
def said():
    """The labels that a coder gives each answer, in the order of mention."""

    def labels(coder, *answers):
        found = [[] for _ in answers]
        for answer, code in coder.code(answers).records[["answer", "code"]].tolist():
            found[answer].append(coder.codebook_.find(code).label)
        return found

    return labels


@pytest.fixture
def counted(no_model):
    """Code a survey, given as each answer's count, and return each label's count."""

    def count(survey, **settings):
        answers = [text for text, people in survey.items() for _ in range(people)]
        coder = Coder(**{"encoder": no_model} | settings).fit(answers)
        return dict(zip(coder.codebook_.labels, coder.predict(answers).sum(0), strict=True))

    return count
