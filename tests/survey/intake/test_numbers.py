import numpy as np
import pytest

from openends.survey.intake.numbers import read_scores, read_weights


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,5", " 0,25 ", "2", "0", "1,234"], [1.5, 0.25, 2, 0, 1.234]),
        (["１．５", "1\u202f000"], [1.5, 1000]),
        (["1.5", ".25", "1e-2", "1.234"], [1.5, 0.25, 0.01, 1.234]),
        (["1,234", "950", "12,000"], [1234, 950, 12_000]),
        (["1,250", "85", "2,400"], [1250, 85, 2400]),
        (["1,234", "950", "0,125"], [1.234, 950, 0.125]),
        (["1.234,5", "2.000", "0,5"], [1234.5, 2000, 0.5]),
        (["1,234.5", "2,000", "1 000"], [1234.5, 2000, 1000]),
    ],
)
def test_weights(cells, expected):
    assert read_weights(cells, "w").tolist() == expected


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1", ""], "row 2 of the data is missing"),
        (["1", "1", "-0,5"], "row 3 of the data is negative"),
        (["inf", "NA"], "row 1 of the data is not a number, like 1 more"),
        (["0", "0"], "Every weight"),
        (["1,250", "2,400", "3"], "decimals or thousands"),
        (["0.5", "1,234"], "two readings"),
    ],
)
def test_bad_weights(cells, message):
    with pytest.raises(ValueError, match=message):
        read_weights(cells, "w")


def test_scores_with_labels():
    cells = ["10 - Very likely", "0 = Never", "7,5", "Somewhat (6)", "", "Don't know"]
    np.testing.assert_equal(read_scores(cells, "s"), [10, 0, 7.5, 6, np.nan, np.nan])
    with pytest.raises(ValueError, match="cannot be a score"):
        read_scores(["North", "South", "1"], "s")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["0", "10", "99", "-99"], [0, 10, np.nan, np.nan]),
        (["1 = Poor", "5 = Good", "6 = Don't know", "9 = Refused"], [1, 5, np.nan, np.nan]),
        (["0 = Not at all", "3 = Not sure", "5 = Surely"], [0, 3, 5]),
        (["20", "60", "99"], [20, 60, 99]),
        (["-10", "-9", "10"], [-10, -9, 10]),
    ],
)
def test_dont_know_is_no_score(cells, expected):
    np.testing.assert_equal(read_scores(cells, "s"), expected)
