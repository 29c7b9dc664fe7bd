import csv
import random

import pytest

from openends.text import choose_encoder, function_words, function_words_of, languages_of, words

ENGLISH = [f"The wait at desk {n} was too long" for n in range(90)]
FOREIGN = {
    "es": ["El precio es muy alto", "La atención fue excelente pero lenta"],
    "de": ["Das Personal ist sehr nett", "Die Wartezeit war zu lang"],
    "fr": ["Le personnel est très aimable", "Je trouve que c'est trop cher"],
    "ru": ["Очень дорого", "Это было долго"],
    "zh": ["太贵了", "服务很好"],
    "ja": ["値段が高い", "スタッフが親切でした"],
}


@pytest.mark.parametrize("language", FOREIGN)
def test_other_languages_alone_and_as_a_minority(language):
    assert languages_of(FOREIGN[language]) == (language,)
    assert choose_encoder(ENGLISH + FOREIGN[language]) == "multilingual"


@pytest.mark.parametrize(
    "answers",
    [
        "",
        "n/a,-,nada",
        "price",
        "ggplot2,dplyr,SQL,vim,pandas,tidyverse,git,numpy,RStudio,Shiny",
        "war,die hard,the café,man door,Los Angeles,van hire,my son,a naïve plan",
    ],
)
def test_terse_english(answers):
    assert choose_encoder(answers.split(",")) == "english"


@pytest.mark.parametrize(
    "answers",
    [
        "Preis,Lieferung,Qualität,Freundlichkeit,Auswahl,Sauberkeit",
        "precio,rapidez,calidad,limpieza,amabilidad,horarios",
        "Huduma ilikuwa nzuri sana lakini bei ni kubwa mno,Wafanyakazi walikuwa wakarimu sana",
    ],
)
def test_single_words_and_unlisted_languages(answers):
    assert choose_encoder(answers.split(",")) == "multilingual"


def test_one_stray_answer_and_the_order_change_nothing():
    answers = [f"Room {n} was too cold" for n in range(3000)] + FOREIGN["es"]
    random.Random(0).shuffle(answers)
    assert languages_of(answers) == languages_of(sorted(answers)) == ("en",)


def test_real_surveys(data):
    for path in [*data.glob("surveys/*.csv"), *data.glob("languages/*.csv")]:
        with path.open(encoding="utf-8", newline="") as file:
            found = languages_of(row["answer"] for row in csv.DictReader(file))
        assert found == ("en" if path.parent.name == "surveys" else path.stem[-2:],)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don’t use ggplot2, it's SLOW_ish!", "don't use ggplot2 it's slow ish"),
        ("Cafe\u0301 Größe", "café größe"),
        ("服务员的态度很好，wifi快", "服务 务员 的 态度 很 好 wifi 快"),
        ("スタッフが親切", "スタッフ が 親切"),
        ("कीमत ज़्यादा है।", "कीमत ज़्यादा है"),
    ],
)
def test_words(text, expected):
    assert words(text) == expected.split()


def test_function_words_follow_the_language():
    assert {"die", "war"} <= function_words_of(FOREIGN["de"])
    assert not {"die", "war", "bill", "system"} & (function_words_of(ENGLISH) | function_words())
    assert {"the", "pero", "的"} <= function_words()
