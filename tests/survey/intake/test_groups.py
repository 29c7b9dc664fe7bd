import numpy as np
import pandas as pd
import pytest

from openends.survey.intake.groups import group_cells

PART_TIME = ["Employed", "Employed, part-time", "Self-employed", "Self-employed, part-time"]


@pytest.mark.parametrize(
    ("cells", "names", "sizes"),
    [
        (["north", "North ", "North", "", "South"], ["North", "South"], [3, 1]),
        (["Caf\xe9", "Cafe\u0301"], ["Caf\xe9"], [2]),
        (["10", "9", "-1"], ["-1", "9", "10"], [1, 1, 1]),
        (["1", "1.0", "2.0", "2,00", "0.0", "-0"], ["0", "1", "2"], [2, 2, 2]),
        (["3.1", "3.10", "3.9"], ["3.1", "3.10", "3.9"], [1, 1, 1]),
        (["1", "2", "99", "-99", "NA", "#N/A", "."], ["1", "2"], [1, 1]),
        (["Yes", "No", "NA", "null", "None"], ["No", "None", "Yes"], [1, 1, 1]),
        (["EU", "NA", "APAC", "n/a"], ["APAC", "EU", "NA"], [1, 1, 1]),
        (["Prefer not to say", "Woman", "Man"], ["Man", "Woman", "Prefer not to say"], [1] * 3),
        (["2 = F", "1 = M", "F"], ["M", "F"], [1, 2]),
        ([*map(str, range(20)), "999"], ["0 to 4", "5 to 9", "10 to 14", "15 to 19"], [5] * 4),
        (["Gym", "Pool", "Gym;Pool", "Pool;Spa", "Spa"], ["Gym", "Pool", "Spa"], [2, 3, 2]),
        (["ジム", "プール", "ジム、プール"], ["ジム", "プール"], [2, 2]),
        (["Yes, often", "Yes, once", "No"], ["No", "Yes, often", "Yes, once"], [1, 1, 1]),
        (PART_TIME, PART_TIME, [1] * 4),
        (
            [*PART_TIME, "Student", "Employed, part-time, Student", "Employed, Student"],
            [*PART_TIME, "Student"],
            [2, 2, 1, 1, 3],
        ),
        (["Gym", "Spa", "Gym, Tea, hot", "Tea, hot, Spa"], ["Gym", "Spa", "Tea, hot"], [2, 2, 2]),
        (["Gym"] * 40 + [f"odd{n}" for n in range(30)], ["Gym", "All others"], [40, 30]),
    ],
)
def test_groups(cells, names, sizes):
    groups = group_cells(pd.Series(cells), "column")
    assert (groups.names, groups.members.sum(axis=1).tolist()) == (names, sizes)


@pytest.mark.parametrize(
    "scale",
    [
        "Strongly disagree|Disagree|Neither agree nor disagree|Agree|Strongly agree|Don't know",
        "Very dissatisfied|Somewhat dissatisfied|Neutral|Somewhat satisfied|Very satisfied",
        "Not at all useful|Not very useful|Slightly useful|Useful|Extremely useful|Other",
        "Terrible|Very poor|Poor|Fair|Good|Very good|Excellent",
        "Much worse|A little worse|About the same|A little better|Much better",
        "Definitely not|Probably not|Probably|Definitely",
        "None|Beginner|Intermediate|Advanced|Expert",
        "Never|Rarely|Sometimes|Often|Always",
        "Never|Less than once a month|Once a month|2-3 times a month|Weekly|Several times a day",
        "Less than 6 months|6-12 months|1-2 years|2-5 years|More than 5 years",
        "Sehr unzufrieden|Eher unzufrieden|Teils/teils|Eher zufrieden|Sehr zufrieden",
        "Stimme gar nicht zu|Stimme eher nicht zu|Stimme eher zu|Stimme voll zu",
        "Pas du tout satisfait|Peu satisfait|Assez satisfait|Très satisfait",
        "Muy malo|Malo|Regular|Bueno|Muy bueno",
        "Jan|Feb|Mar|Apr",
        "Under 18|18-64|65+|Prefer not to say",
        "1 - Very good|2|3 - Fair|4|5 - Very poor",
        "unter 500 €|500 bis 999 €|1.000 bis 2.000 €|über 2.000 €",
        "Bachelor|Doctorate|High school|Master",
        "East|Far North|North|South",
    ],
)
def test_scales_keep_their_order(scale):
    names = scale.split("|")
    shuffled = np.random.default_rng(0).permutation(names)
    assert group_cells(pd.Series(shuffled), "scale").names == names
