import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from openends.text import non_answer
from openends.text.vocabulary import word_lists

CASES = {
    "blank": "| |\t\n|\u200b|-|--|.|...|—|/|。|Did not answer|[no response]|Skipped|k.A."
    "|-99|-77|-99.0|NULL|#NULL!|#N/A|nan|<NA>|{Empty}",
    "dont_know": "idk|I don’t know.|DONT KNOW|not sure really|No, I have no idea, sorry|???|🤷‍♀️"
    "|No sé|ns/nc|Je ne sais pas trop|Weiß ich leider nicht|weet ik niet|Non lo so|Não sei|Не знаю"
    "|我也不知道|よく分かりません|잘 모르겠습니다|لا أعرف|मुझे नहीं पता|ไม่ทราบค่ะ|Bilmiyorum",
    "nothing": "N/A|n.a.|NA|None|no comment|nothing I can think of|Nooooo|Nothing, all good!"
    "|I can't think of anything at the moment|No complaints, thanks|nada en particular|R.A.S."
    "|Rien à signaler|n.v.t.|Niente|Ничего|暂时没有意见|无|特になし。|없음|لا شيء|ＮＯＮＥ",
    "gibberish": "asdfgh|qwerty|xxx|aaaaaaa|sdfsdf|jkjkjk|ajskdhaksjd|asdf jkl|12345|#@!%^&|фыва"
    "|blah blah|dfgdfhfgh|zzz|!!!|#NAME?",
    None: "Nothing except the price|No parking|R|SQL|ggplot2|007|-5|0|C++|X|AAA|www|HTML|LGBTQ|999"
    "|Nothing works|I don't know how to log in|Not sure if it is safe|no time|Yes|Thanks|nose|nano"
    "|Wert|Durchschnitt|Angstschweiß|couscous|flasks|strengths|PostgreSQL|property|$$$|:)|👍|%>%"
    "|Nada barato|Rien ne marche|Keine Parkplätze|贵|没有停车位|高い|비싸요|غالي|цена|好好好|as|we"
    "|xxx is too expensive",
}


@pytest.mark.parametrize("state", CASES)
def test_answers_as_people_type_them(state):
    texts = CASES[state].split("|")
    assert {text: non_answer(text) for text in texts} == dict.fromkeys(texts, state)


def test_every_listed_phrase_is_found():
    for lists in word_lists("non_answers").values():
        for state in ("dont_know", "nothing"):
            assert all(non_answer(phrase) for phrase in lists[state].split(","))


def test_long_texts():
    assert non_answer("no " * 30_000) == "nothing"
    assert non_answer("x" * 100_000) == "gibberish"
    assert non_answer("I don't know. " * 1000 + "The price") is None
    assert non_answer(" " * 1000 + "The price") is None


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text())
def test_any_text_has_a_state_that_spaces_do_not_change(text):
    assert non_answer(text) in CASES
    assert non_answer(f"  {text}\n") == non_answer(text)


@pytest.mark.parametrize(
    "name", ["surveys/bc_employees", "surveys/courses", "languages/restaurants_zh"]
)
def test_answers_that_people_coded_are_kept(data, name):
    with (data / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        coded = [row["answer"] for row in csv.DictReader(file) if row["codes"]]
    assert sum(non_answer(text) is not None for text in coded) <= 0.01 * len(coded)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("[comment withheld by the moderator]", "blank"),
        ("<no text>", "blank"),
        ("Not mentioned.", "blank"),
        ("Please see my previous answer", "blank"),
        ("siehe oben", "blank"),
        ("No further comments provided", "nothing"),
        ("None other, to my knowledge", "nothing"),
        ("[Name removed] was rude", None),
        ("See above, but mainly the price", None),
        ("Other", None),
        ("<3", None),
        ("Same answer as Q3", "blank"),
        ("As I said in question 4.", "blank"),
        ("Same as last year", None),
        ("<DK>", "dont_know"),
        ("No answer", "blank"),
    ],
)
def test_placeholders(text, kind):
    assert non_answer(text) == kind
