import numpy as np
import pytest

from openends import Coder
from openends.coding.reading.reader import Reader
from openends.coding.scoring.tone import Tone, asked_for
from openends.text import load_encoder


def test_praise_and_complaint_are_told_apart():
    texts = ["Staff were rude", "Staff were lovely", "Lovely staff, but the food was awful"]
    coding = Coder(codebook=["Staff", "Food"]).fit(texts).code(texts)
    assert coding.mentions[["code", "tone"]].tolist() == [(1, -1), (1, 1), (1, 1), (2, -1)]


def test_praise_beside_a_complaint_does_not_hide_it():
    texts = ["The pool is great. The showers are filthy."]
    coding = Coder(codebook=["Pool", "Showers"]).fit(texts).code(texts)
    assert coding.mentions[["code", "tone"]].tolist() == [(1, 1), (2, -1)]


def test_a_bare_subject_takes_the_tone_that_the_question_asks_for():
    def tone(question):
        coder = Coder(codebook=["Parking", "Staff"], question=question).fit(["Parking", "Staff"])
        return coder.code(["Parking"]).mentions["tone"].tolist()

    assert [tone(q) for q in ("What did you dislike?", "What did you like best?")] == [[-1], [1]]


def test_a_question_that_asks_for_neither_leaves_both_tones():
    texts = ["Staff were rude", "Staff were lovely"]
    coder = Coder(codebook=["Staff", "Price"], question="Why did you rate our service as you did?")
    assert coder.fit(texts).code(texts).mentions["tone"].tolist() == [-1, 1]


@pytest.mark.parametrize(
    ("question", "tone"),
    [
        ("What do you like LEAST about living here?", -1),
        ("What didn't you like?", -1),
        ("How could the library serve you better?", -1),
        ("Was hat Ihnen nicht so gut gefallen?", -1),
        ("您觉得哪些方面需要改进？", -1),
        ("What needs of yours does it not meet?", -1),
        ("What decides whether or not you come? Please do not give names.", 0),
        ("What went well?", 1),
        ("¿Qué es lo que más te gusta del hotel?", 1),
        ("What do you like or dislike about it?", 0),
        ("What were the best and worst parts?", 0),
        ("Is there anything else you would like to tell us?", 0),
        ("Whatever comes to mind", 0),
    ],
)
def test_the_tone_that_a_question_asks_for(question, tone):
    assert asked_for(question) == tone


@pytest.mark.parametrize(
    "labels",
    [
        ["Staff - positive", "Staff - negative"],
        ["Staff (+)", "Staff (-)"],
        ["Nice staff", "Rude staff"],
    ],
)
def test_opposite_codes_share_out_praise_and_complaint(labels):
    said = ["Staff were lovely", "Staff were rude", "helpful staff", "unhelpful staff", "The cost"]
    found = Coder(codebook=[*labels, "Price"]).fit_predict(said)
    assert found.sum(1).tolist() == [1] * 5 and found.argmax(1).tolist() == [0, 1, 0, 1, 2]


def test_a_complaint_s_code_takes_no_praise_but_a_subject_s_does():
    said = ["Staff were lovely", "Staff were rude", "Excellent quality", "Awful quality"]
    found = Coder(codebook=["Rude staff", "Quality"]).fit_predict(said)
    assert found.T.tolist() == [[False, True, False, False], [False, False, True, True]]
    coder = Coder(codebook=["Staff knowledge", "Rude staff", "Price"]).fit(said)
    assert coder.predict(["Staff sadly lacked knowledge"])[0, 0]


def test_a_negative_word_can_be_praise_and_a_plain_one_a_complaint():
    tones = {
        "Could not be better": 1,
        "No faults": 1,
        "The wait was too long": -1,
        "You should open more tills": -1,
        "Swimming pool": 0,
    }
    coder = Coder(codebook=["Anything"], outliers=0).fit(list(tones))
    assert [coder.code([text]).mentions["tone"][0] for text in tones] == list(tones.values())


def test_a_correction_reaches_its_likes_and_nothing_else():
    texts = ["The bass is sick", "the bass is so sick", "The staff were rude", "Lovely staff"]
    reader = Reader(load_encoder("english"))
    block, tone = reader.read(texts, np.ones(4, int)), Tone.of(reader, None)
    assert tone(block).tolist() == [-1, -1, -1, 1]
    assert tone.taught(block.vectors[:1], [1])(block).tolist() == [1, 1, -1, 1]


def test_answers_that_state_facts_have_no_tone():
    ways = [
        "a docker container",
        "my own server",
        "the command line",
        "a cloud account",
        "a laptop",
    ]
    texts = [f"{start} {way}" for start in ("From", "Through", "I run it on") for way in ways]
    coder = Coder(codebook=["Server"], outliers=0, question="How do you run it?", kind="themes")
    tones = coder.fit(texts).code([*texts, "The server is dreadful"]).mentions["tone"]
    assert tones.tolist() == [0] * (len(tones) - 1) + [-1]
