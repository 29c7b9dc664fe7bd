import random

import pandas as pd
import pytest

from openends.errors import Fixable
from openends.survey.intake.exports import Export
from openends.survey.intake.matching import Tracked, match_wave

GYM = [
    "pool",
    "sauna",
    "lockers",
    "trainers",
    "weights",
    "classes",
    "warm",
    "clean",
    "friendly",
    "close",
]
BUS = ["buses", "late", "tickets", "dear", "drivers", "rude", "seats", "dirty", "routes", "slow"]
MOST, LEAST = "What do you like most about the gym?", "What do you like least about the gym?"


def said(words, rows=60, seed=0):
    rng = random.Random(seed)
    return [" ".join(rng.choices(words, k=5)) for _ in range(rows)]


def export(wordings, **cells):
    table = pd.DataFrame({name: cells.get(name, said(GYM, seed=1)) for name in wordings}, dtype=str)
    return Export(table, wordings)


def plain(*names):
    return {name: name for name in names}


ONE = Tracked({"Q5": MOST}, {"Q5": ["Q5"]})


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Why visit Iceland this year?", "Why visit Ireland this year?"),
        ("Why use C++ at work?", "Why use C# at work?"),
        ("Why is plan A better?", "Why is the plan better?"),
        ("最喜欢什么？", "最不喜欢什么？"),
    ],
)
def test_one_letter_may_make_another_question(old, new):
    match = match_wave(Tracked(plain(old), {old: [old]}), export(plain(new)))
    assert match.doubts == {old: (new,)}


@pytest.mark.parametrize(
    "wording",
    [
        MOST,
        "what do you like MOST about our gym",
        "7. What do you like most about the gym?",
    ],
)
def test_a_renumbered_question_is_found_by_its_wording(wording):
    new = export({"Q5": LEAST, "Q6": wording})
    match = match_wave(ONE, new)
    assert (match.questions, match.left_out) == ({"Q5": ("Q6",)}, ("Q5",))
    renamed, settled = match.settled(new)
    assert list(renamed.table) == ["Q5 (2)", "Q5"]
    assert settled.questions == {"Q5": ("Q5",)}
    assert LEAST in match.notes[1]


@pytest.mark.parametrize(
    "wording",
    [
        LEAST,
        "What do you not like about the gym?",
        "What do you like most about the spa?",
        "Best bit?",
    ],
)
@pytest.mark.parametrize("name", ["Q5", "Q9"])
def test_another_wording_is_asked_about(name, wording):
    new = export({name: wording})
    match = match_wave(ONE, new)
    assert match.doubts == {"Q5": (name,)}
    with pytest.raises(Fixable, match="not clear") as error:
        match.settled(new)
    assert (error.value.setting, error.value.choices) == ("columns", (name,))
    assert match_wave(ONE, new, {"Q5": name}).settled(new)[1].questions == {"Q5": ("Q5",)}


def test_a_question_that_was_not_asked():
    tracked = Tracked(plain(MOST, LEAST), {MOST: [MOST], LEAST: [LEAST]})
    for new in (export(plain(LEAST)), export(plain(MOST, LEAST), **{MOST: [""] * 60})):
        match = match_wave(tracked, new).settled(new)[1]
        assert match.questions == {MOST: (), LEAST: (LEAST,)}
        assert "not asked" in match.notes[1]
    new = export(plain(LEAST, "Anything else to say?"))
    assert list(match_wave(tracked, new).doubts) == [MOST]
    assert not match_wave(tracked, new, {MOST: []}).doubts


@pytest.mark.parametrize("before", [["Wish"], ["Wish #1", "Wish #2"]])
def test_a_new_box_is_added(before):
    new = export(plain("Wish #1", "Wish #2", "Wish #3"))
    match = match_wave(Tracked(plain(*before), {"Wish": before}), new)
    assert match.questions == {"Wish": ("Wish #1", "Wish #2", "Wish #3")}
    assert "added" in match.notes[0]


def test_a_box_that_the_study_left_uncoded_stays_so():
    boxes = plain("Wish #1", "Wish #2")
    match = match_wave(Tracked(boxes, {"Wish #2": ["Wish #2"]}), export(boxes))
    assert match.questions == {"Wish #2": ("Wish #2",)}


def test_one_why_is_told_from_another_by_the_question_before_it():
    before = {"Pool": "Pool", "Why?": "Why?"}
    new = export({"Cafe": "Cafe", "Why?": "Why?", "Pool": "Pool", "Why? (2)": "Why?"})
    assert match_wave(Tracked(before, {"Why?": ["Why?"]}), new).questions == {"Why?": ("Why? (2)",)}


def test_without_wording_the_answers_show_a_renumbering():
    tracked = Tracked(plain("Q1", "Q2"), {"Q1": ["Q1"]}, answers={"Q1": said(GYM)})
    assert not match_wave(tracked, export(plain("Q1", "Q2"), Q2=said(BUS))).doubts
    assert match_wave(tracked, export(plain("Q1", "Q2"), Q1=said(BUS))).doubts == {
        "Q1": ("Q2", "Q1")
    }


def test_a_reworded_question_that_few_answered_is_asked_about():
    tracked = Tracked(plain(MOST, "Why?"), {MOST: [MOST], "Why?": ["Why?"]})
    new = export(plain(LEAST, "Why?"), **{LEAST: ["pool", *[""] * 59]})
    assert match_wave(tracked, new).doubts == {MOST: (LEAST,)}


def test_an_empty_column_without_wording_was_not_asked():
    tracked = Tracked(plain("Q1", "Q2"), {"Q1": ["Q1"], "Q2": ["Q2"]}, answers={"Q1": said(GYM)})
    match = match_wave(tracked, export(plain("Q1", "Q2"), Q1=[""] * 60))
    assert (match.doubts, match.questions["Q1"]) == ({}, ())


def test_a_list_of_answers_is_the_only_question():
    assert match_wave(ONE, export(plain("answer"))).questions == {"Q5": ("answer",)}


def test_ids_weights_and_closed_questions():
    tracked = Tracked(plain("Ref", "W", MOST) | {"Q2": "Rate the pool"}, {MOST: [MOST]}, "Ref", "W")
    numbers = {name: list(map(str, range(60))) for name in ("REF", "Wt", "Q2")}
    new = export(plain("REF", "Wt", MOST) | {"Q2": "Rate the cafe"}, **numbers)
    match = match_wave(tracked, new)
    assert (match.id, match.lacks_weight, match.names["Q2"]) == ("REF", "W", "Q2 (2)")
    with pytest.raises(Fixable, match="weighted by 'W'"):
        match.settled(new)
    assert match_wave(tracked, new, weight="").settled(new)[1].weight is None
    match = match_wave(tracked, new, {"Q2": "Q2"}, weight="wt").settled(new)[1]
    assert (match.id, match.weight, "Q2" in match.names) == ("Ref", "Wt", True)


def test_a_header_alone_is_refused():
    new = Export.headed({"Q5": MOST})
    with pytest.raises(ValueError, match="no rows"):
        match_wave(ONE, new).settled(new)
