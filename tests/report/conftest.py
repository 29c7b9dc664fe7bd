import pandas as pd
import pytest

from openends import Study

RUDE = "The staff were rude. Write to ann@example.org or call 020 7946 0958"
MARKUP = "<script>alert(1)</script> <b>price</b> & more"
PASTED = "I have been a loyal customer for many years and I think that everything here is just fine"

# Each answer, its codes or status, and how many in the north and in the south gave it.
ANSWERS = [
    ("The price is too high", ["Price"], 40, 10),
    ("High price and slow delivery", ["Price", "Delivery"], 10, 10),
    ("Lovely staff", ["Staff"], 10, 40),
    (RUDE, ["Staff"], 1, 0),
    (MARKUP, ["Price"], 1, 0),
    (PASTED, "other", 2, 1),
    ("Don't know", "dont_know", 3, 3),
    ("", "blank", 3, 6),
]


def export(answers=ANSWERS, first_id=0):
    rows = [
        {
            "why": text,
            "region": region,
            "weight": weight,
            "rating": 4 + 5 * ("staff" in text) - n % 2,
        }
        for text, _, north, south in answers
        for region, weight, size in (("Nordland", 2, north), ("Sudland", 1, south))
        for n in range(size)
    ]
    table = pd.DataFrame(rows)
    return table.assign(id=[f"ZQ{first_id + n}" for n in table.index], diagnosis="asthma")


def decide_all(study):
    """A person's decisions, so that the numbers do not depend on the coder."""
    verdicts = {text: verdict for text, verdict, *_ in ANSWERS}
    found = study.answers(confirmed=False).answers
    study.decide_each(None, {answer.id: verdicts[answer.text] for answer in found})


@pytest.fixture
def make(tmp_path):
    def make(**options):
        codebook = ["Price", "Delivery", "Staff"]
        study = Study.create(
            export(), tmp_path / "s", columns=["why"], codebook=codebook, encoder="tfidf", **options
        )
        decide_all(study)
        return study

    return make


@pytest.fixture
def study(make):
    return make()


@pytest.fixture
def two_waves(study):
    later = [
        (ANSWERS[0][0], None, 3, 2),
        (ANSWERS[1][0], None, 8, 7),
        (ANSWERS[2][0], None, 40, 40),
    ]
    study.add_wave(export(later, first_id=1000), "June")
    if study.answers(confirmed=False).total:
        decide_all(study)
    return study
