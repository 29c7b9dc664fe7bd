import pytest

from openends.text.people import Doubt, NameSpotter

SURVEYS = {
    "en": [
        "The showers are always cold and the lockers don't close.",
        "I could never find a parking space in the evening",
        "Friendly staff, but the price is too high",
        "The zorbly app logs me out",
    ],
    "de": [
        "Die Duschen sind immer kalt und der Parkplatz ist zu klein.",
        "Das Personal ist sehr freundlich, aber der Preis ist zu hoch",
    ],
    "es": ["Las duchas están siempre frías y no hay donde aparcar", "El personal es muy amable"],
    "zh": ["服务员的态度很好，但是上菜太慢了", "价格有点高，环境不错"],
}
NAMING = [
    ("en", "Sarah at the desk was rude"),
    ("en", "thanks to priya for the class"),
    ("en", "ask for quillfeather"),
    ("en", "mark never answers"),
    ("en", "I saw Mr Long yesterday"),
    ("en", "my trainer, Green, is late"),
    ("en", "ｊａｎｅ was kind"),
    ("de", "frau koch war nett"),
    ("de", "Mit Jürgen macht es Spaß"),
    ("es", "gracias a maria por todo"),
    ("zh", "感谢李娜的服务"),
    ("zh", "多亏了许一诺帮忙"),
    ("zh", "张经理态度很差"),
]


@pytest.mark.parametrize(("language", "text"), NAMING)
def test_names_are_spotted_even_if_many_give_them(language, text):
    survey = SURVEYS[language] * 20
    assert NameSpotter([*survey, text]).doubt(text) == Doubt.PERSON
    if "quillfeather" not in text:
        assert NameSpotter(survey + [text] * 9).doubt(text) == Doubt.PERSON


@pytest.mark.parametrize("survey", SURVEYS.values(), ids=SURVEYS)
def test_ordinary_answers_pass(survey):
    spotter = NameSpotter(survey * 5)
    assert [text for text in survey if spotter.doubt(text) == Doubt.PERSON] == []


def test_a_word_of_the_survey_s_own_is_second_best():
    text = SURVEYS["en"][-1]
    assert NameSpotter(SURVEYS["en"]).doubt(text) == Doubt.PERSON
    assert NameSpotter(SURVEYS["en"], ["How is Zorbly?"]).doubt(text) == Doubt.TERM
