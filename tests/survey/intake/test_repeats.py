import random

import pandas as pd
import pytest

from openends.errors import Fixable
from openends.survey.intake.exports import Export
from openends.survey.intake.repeats import Earlier, overlap, unseen, without_copies

WORDS = [
    "pool",
    "sauna",
    "lockers",
    "trainers",
    "weights",
    "classes",
    "cold",
    "dirty",
    "rude",
    "dear",
    "late",
    "slow",
]


def people(rows, seed=0, common=0.5):
    rng = random.Random(seed)

    def answer():
        if rng.random() < common:
            return rng.choice(["", "", "Nothing", "The price is too high", "More parking"])
        return " ".join(rng.choices(WORDS, k=rng.randint(3, 14)))

    return pd.DataFrame(
        {
            "id": [f"{7000 + n:06}" for n in range(rows)],
            "site": rng.choices(["North", "South"], k=rows),
            "why": [answer() for _ in range(rows)],
        }
    )


def test_a_row_counter_hides_no_copies():
    twice = pd.concat([people(30), people(30)[:10]], ignore_index=True).reset_index()
    assert len(without_copies(Export.from_frame(twice)).table) == 30


def repeated(old, new, id=None):
    found = overlap(
        Export.from_frame(new), ["why"], id, Earlier("May", old.reset_index(drop=True), id)
    )
    return new.index[found.rows].tolist()


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("id", ["id", None])
@pytest.mark.parametrize("common", [0.2, 0.6, 1])
def test_the_rows_of_an_earlier_wave_are_found(seed, id, common):
    everyone = people(400, seed, common)
    old = everyone[:300]
    for new in (everyone, everyone[::-1], everyone[100:], everyone[260:], everyone.drop(150)):
        assert repeated(old, new, id) == [row for row in new.index if row < 300]
    assert repeated(old, everyone[300:], id) == []


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("id", ["id", None])
@pytest.mark.parametrize("common", [0.2, 0.9, 1])
def test_a_panel_that_answers_again_is_not_a_repeat(seed, id, common):
    assert repeated(people(500, seed, common), people(500, seed + 9, common), id) == []


@pytest.mark.parametrize("id", ["id", None])
def test_a_spreadsheet_or_a_cleaned_answer_hides_no_repeat(id):
    old = people(100)
    new = old.assign(id=old["id"].str.lstrip("0"), why=old["why"].str.capitalize() + " ")
    new.loc[50, "why"] = "[name removed] was rude"
    assert repeated(old, new, id) == list(range(100))


def test_ids_that_only_count_the_rows_say_nothing():
    everyone = people(150)
    old, new = (
        part.assign(id=[str(n + 1) for n in range(len(part))])
        for part in (everyone[:100], everyone[::-1])
    )
    assert len(repeated(old, new, "id")) == 100


def test_times_stand_in_for_ids():
    everyone = people(300).assign(at=[f"1/5/2024 9:{n // 60:02}:{n % 60:02}" for n in range(300)])
    new = everyone[100:].sample(frac=1, random_state=0)
    assert sorted(repeated(everyone[:200], new)) == list(range(100, 200))


def test_what_is_left_out_refused_or_asked_about():
    everyone = people(400)

    def rest(new, **options):
        return unseen(
            Export.from_frame(new), ["why"], None, [Earlier("May", everyone[:300])], **options
        )

    rolling = rest(everyone[100:])
    assert rolling.table["id"].tolist() == everyone["id"][300:].tolist()
    assert "200 rows" in rolling.notes[0]
    with pytest.raises(ValueError, match="already in the study"):
        rest(everyone[:300].sort_values("why"), new_rows=True)
    for new in (everyone, everyone[100:].sample(frac=1, random_state=0)):
        with pytest.raises(Fixable, match="already in the wave 'May'"):
            rest(new)
    assert len(rest(everyone, new_rows=True).table) == 100


def test_rows_that_a_file_repeats_count_once():
    rows = people(50)
    export = without_copies(Export.from_frame(pd.concat([rows, rows, rows[:5]])))
    assert export.table.equals(rows)
    assert "55 rows" in export.notes[0]
    assert "'007000'" in export.notes[0]
    timed = rows.assign(id=[f"1/5/2024 9:00:{n:02}" for n in range(50)]).rename(
        columns={"id": "at"}
    )
    assert without_copies(Export.from_frame(pd.concat([timed, timed[10:20]]))).table.equals(timed)


def test_visits_that_begin_in_one_second_and_say_nothing_both_count():
    times = [f"1/5/2024 9:00:{n:02}" for n in (*range(50), 49)]
    rows = pd.DataFrame({"at": times, "status": "Partial", **dict.fromkeys("abcd", "yes")})
    rows.loc[49:, list("abcd")] = ""
    assert len(without_copies(Export.from_frame(rows)).table) == 51


def test_people_who_say_the_same_all_count():
    rows = people(500, common=0.9)[["site", "why"]]
    assert len(without_copies(Export.from_frame(rows)).table) == 500
    twice = without_copies(
        Export.from_frame(pd.DataFrame({"id": [1, 2, 3, 3], "why": list("abcd")}))
    )
    assert len(twice.table) == 4
    assert "several different rows" in twice.notes[0]
