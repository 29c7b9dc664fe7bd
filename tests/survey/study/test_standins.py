"""A codebook's own "Other", "Nothing" and "Don't know" are the only rows of those names."""

import pandas as pd
import pytest

from openends import Study
from openends.survey.summary import summarize_question

FRAME = ["Price", "Staff", "Other (specify)", "Nothing", "Don't know"]
ANSWERS = ["price", "high price", "rude staff", "staff", "zebras roam", "none", "no idea"]


@pytest.fixture
def make(tmp_path):
    def make(table=None, codebook=FRAME):
        table = pd.DataFrame(table or {"why": ANSWERS})
        options = {"columns": list(table), "codebook": codebook, "encoder": "tfidf"}
        return Study.create(table, tmp_path / "study", **options)

    return make


def counts(study, **options):
    rows = study.crosstab(**options).rows
    return {row.line.label: row.cells[0].count for row in rows if row.cells[0].count}


def test_a_status_that_a_person_gives_is_the_code(make):
    study = make()
    study.decide_each(None, {0: "other", 1: "nothing", 2: "dont_know"})
    assert counts(study) == {"Staff": 1, "Other (specify)": 2, "Nothing": 2, "Don't know": 2}
    assert study.select(status="other") == [0, 4]
    assert summarize_question(study.snapshot(), "why").leftovers.other == 2
    study.merge(None, "Staff", "Nothing")
    assert counts(study)["Staff"] == 3


def test_a_deleted_code_s_answers_go_to_other(make):
    study = make()
    study.delete(None, "Price")
    assert counts(study) == {"Staff": 2, "Other (specify)": 3, "Nothing": 1, "Don't know": 1}


def test_an_answer_that_gains_a_code_leaves_other(make):
    study = make()
    study.decide(None, [4, 5], add="Price")
    assert counts(study) == {"Price": 4, "Staff": 2, "Don't know": 1}


def test_a_new_other_holds_in_closed_waves(make):
    study = make(codebook=FRAME[:2])
    study.add_wave(pd.DataFrame({"why": ["staff", "zebras", "zebras"]}), "June")
    study.add_code(None, "Other")
    assert study.trend().to_frame("count").loc["code", "Other"].tolist() == [3, 1, 2]


def test_a_box_that_says_nothing_does_not_count_beside_one_that_says_more(make):
    first, second = ["price", "staff", "none", "no idea"], ["none", "no idea", "no idea", ""]
    study = make({"Wish #1": first, "Wish #2": second})
    assert counts(study) == {"Price": 1, "Staff": 1, "Nothing": 1, "Don't know": 1}
    assert study.crosstab(base="substantive").bases[0].count == 3
    assert study.frame(layout="long")["label"].tolist() == [*FRAME[:2], *FRAME[3:]]


def test_a_coder_s_none_is_other_unless_the_answer_says_nothing(make, tmp_path):
    study, path = make(), tmp_path / "ann.csv"
    codes = ["1", "1", "2", "2", "other", "none", "DK"]
    pd.DataFrame({"row": range(1, 8), "answer": ANSWERS, "codes": codes}).to_csv(path, index=False)
    assert [code.raw for code in study.agreement(path).codes] == [1] * 5
    before = counts(study)
    study.load_coded(None, path)
    assert counts(study) == before
