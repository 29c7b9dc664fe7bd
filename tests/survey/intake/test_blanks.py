import random

import pandas as pd
import pytest

from openends.survey.intake.exports import Export

WORDS = ["pool", "is", "cold", "the", "staff", "never", "smile", "parking", "too", "dear"]
ROWS = 60


def text(every=0, marker="", seed=0):
    rng = random.Random(seed)
    said = (" ".join(rng.choices(WORDS, k=5)) for _ in range(ROWS))
    return [marker if every and n % every else one for n, one in enumerate(said)]


def closed(values, marker):
    return [marker if n % 7 == 3 else values[n % len(values)] for n in range(ROWS)]


def blanked(**columns):
    export = Export.from_frame(pd.DataFrame(columns))
    changed = export.unmarked().table != export.table
    return [name for name in changed if changed[name].any()]


AGES, SITES = [str(age) for age in range(20, 40)], ["North", "South"]


@pytest.mark.parametrize(
    "marker",
    ["NA", "-99", "-99.0", "NULL", "pominięte", "未回答", "(empty)", ".", "999", "ei vastattu"],
)
def test_a_marker_is_blank_in_every_column(marker):
    assert blanked(age=closed(AGES, marker), why=text(2, marker)) == ["age", "why"]
    assert blanked(site=closed(SITES, marker), why=text(2, marker)) == ["site", "why"]
    assert blanked(like=text(3, marker, 1), why=text(2, marker)) == ["like", "why"]


def test_what_people_chose_or_typed_stays():
    typed = ["None", "none", "None.", "N/A", "n/a", "NA", "na", "None", "N/A", "NA"] * 3 + text()[
        30:
    ]
    assert not blanked(children=closed(["1", "2", "3"], "None"), why=typed)
    assert not blanked(score=closed(["1", "2", "3"], "N/A"), why=typed)
    assert not blanked(region=closed(["EU", "APAC"], "NA"), why=typed)
    assert not blanked(score=closed(AGES, "Don't know"), why=text(2, "Don't know"))
    assert not blanked(member=closed(["Yes"], "No"), why=text(2, "No"))
    assert not blanked(a=closed(AGES, "Very likely"), b=closed(AGES, "Very likely"), why=text())
    shops = ["Aldi" if n % 2 else f"Shop {chr(65 + n // 2)}" for n in range(ROWS)]
    assert not blanked(first=shops, best=closed(["Lidl", "Tesco"], "Aldi"))


def test_a_number_within_its_range_stays():
    ids = [str(970 + n) for n in range(ROWS)]
    assert blanked(id=ids, age=closed(AGES, "999"), why=text(2, "999")) == ["age", "why"]
    assert not blanked(degrees=[str(n - 20) for n in range(ROWS)], why=text())


def test_a_marker_beside_true_gaps():
    why = [cell if n % 3 else "" for n, cell in enumerate(text(2, "overgeslagen"))]
    assert blanked(age=closed(AGES, "overgeslagen"), why=why) == ["age", "why"]


def test_a_column_of_nothing_but_r_s_marker():
    assert blanked(unasked=["NA"] * ROWS, why=text()) == ["unasked"]


def test_a_labelled_marker():
    plans = ["1 = Gold", "2 = Silver"]
    assert blanked(a=closed(plans, "-99 = Seen"), b=closed(plans, "-8 = Don't know")) == ["a"]


def test_a_scale_is_no_marker():
    scale = ["Useful", "Useful", "Very much so", "I have never tried it", "I do not know of it"]
    assert not blanked(a=closed(scale, "Not of any use"), b=closed(scale, "Useful"), why=text())
