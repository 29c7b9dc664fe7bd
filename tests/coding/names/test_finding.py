"""Told nothing: whether a question asks for names, and which they are."""

import csv
import random
from collections import Counter

import pytest

from openends import Coder
from openends.coding.scoring.names import UNLISTED, fit_names
from openends.coding.scoring.names.writing import name_key


@pytest.mark.parametrize("given", [False, True])
@pytest.mark.parametrize("separators", [None, [" "]])
@pytest.mark.parametrize("name", ["countries", "streaming", "cars", "shops", "banks", "phones"])
def test_made_up_lists_are_counted(lists, said, no_model, name, separators, given):
    question = lists.QUESTIONS[name]
    answers, meant = lists.survey(question, seed=11, separators=separators)
    codebook = question.names.split("|") if given else None
    coder = Coder(codebook=codebook, question=question.wording, encoder=no_model).fit(answers)
    keys = [[list(map(name_key, row)) for row in rows] for rows in (said(coder, *answers), meant)]
    assert coder.kind_ == "names"
    assert sum(one == other for one, other in zip(*keys, strict=True)) >= 0.95 * len(answers)


def test_names_that_never_stand_alone_are_told_apart_by_their_neighbours(counted):
    rng, names = random.Random(0), ["Nike", "New Balance", "Puma", "Fila", "Hoka", "Vans", "Asics"]
    survey = Counter(" ".join(rng.sample(names, rng.randint(3, 7))) for _ in range(200))
    assert counted(survey) == {n: sum(survey[text] for text in survey if n in text) for n in names}


def test_the_order_of_the_answers_does_not_matter(lists):
    answers, _ = lists.survey(lists.QUESTIONS["shops"], 300)
    shuffled = random.Random(0).sample(answers, len(answers))
    assert Coder().fit(answers).codebook_ == Coder().fit(shuffled).codebook_


@pytest.mark.parametrize(
    ("survey", "counts"),
    [
        (
            {"malaga": 9, "Málaga": 4, "MALAGA": 3, "Malga": 1, "SPSS": 5, "spss": 6, "eBay": 4},
            {"Málaga": 17, "SPSS": 11, "eBay": 4},
        ),
        (
            {"Valencia": 90, "Palencia": 3, "Iceland": 60, "Ireland": 1, "Austria": 30, "Iran": 9},
            {"Valencia": 90, "Palencia": 3, "Iceland": 60, "Austria": 30, "Iran": 9},
        ),
        ({"Lada, Lida": 3, "Mango, Mongo": 2, "Mango": 80, "Lada": 9, "Mongo": 1}, {"Mongo": 3}),
        ({"Aldi and Lidl": 9, "Aldi": 20, "Lidl": 12, "Marks & Spencer": 6}, {"Lidl": 21}),
        ({"Male": 60, "Female": 30, "M": 5, "f": 2, "non-male": 1}, {"Male": 65, "Female": 32}),
        (
            {"Male": 60, "Man": 5, "M": 3, "Female": 30, "Woman": 9, "F": 2},
            {"Male": 68, "Female": 41},
        ),
        (
            {"1. Aldi 2. Lidl": 5, "1) Lidl\n2) Channel 4": 4, "1:Aldi": 3},
            {"Lidl": 9, "Channel 4": 4},
        ),
        (
            {"iPhone X": 90, "iPhone XS": 9, "Model X": 60, "Model S": 3},
            {"iPhone X": 90, "Model X": 60},
        ),
        ({"Python": 50, "Ruby": 20, "R": 4, "Cobol": 5}, {"Ruby": 20, "R": 4}),
        ({"The Guardian": 20, "Guardian": 6, "the Times": 3, "Times": 9}, {"The Guardian": 26}),
        ({"United States of America": 20, "USA": 6, "Peru": 9}, {"United States of America": 26}),
        (
            {"West side": 9, "West": 5, "Western": 3, "East side": 6, "East": 4, "Eastern": 2},
            {"West": 17, "East": 12},
        ),
    ],
)
def test_spellings_join_and_names_do_not(counted, survey, counts):
    assert counted(survey, question="Which one?").items() >= counts.items()


@pytest.mark.parametrize("codebook", [None, ["York", "Guinea", "Retired"]])
def test_a_longer_name_given_once_is_not_the_shorter(counted, codebook):
    survey = {"York": 20, "Guinea": 10, "Retired": 5, "Probably York": 1, "i live in york": 2}
    survey |= dict.fromkeys(["New York", "Equatorial Guinea", "semi-retired"], 1)
    counts = counted(survey, codebook=codebook, question="Which one?")
    assert counts == {"York": 23, "Guinea": 10, "Retired": 5}


def test_in_lists_with_spaces_a_rare_name_hides_no_other(counted):
    survey = {"York Basic": 4, "Basic York": 4, "York": 9, "Basic": 9, "Zorbly York": 1}
    survey |= {"basic new york": 1, "York, Turbo Basic": 1}
    assert counted(survey, question="Which ones?") == {"York": 19, "Basic": 18}


def test_a_longer_form_that_everybody_uses_earns_a_given_code(counted):
    survey = {"Microsoft Excel": 20, "Stata": 9}
    assert counted(survey, codebook=["Excel", "Stata"], kind="names") == {"Excel": 20, "Stata": 9}


def test_a_conjunction_that_is_written_onto_a_name(counted):
    survey = {"سوني ونوكيا": 5, "نوكيا وسوني": 4, "سوني": 9, "نوكيا": 8, "واتساب": 6}
    assert counted(survey, kind="names") == {"سوني": 18, "نوكيا": 17, "واتساب": 6}


def test_a_theme_that_a_name_labels_counts_that_name_alone(said):
    rest = [f"{a} scipy {b}" for a in ("the", "more", "some") for b in ("solver", "too", "again")]
    rest += [f"{verb} the menu {noun}" for verb in ("hide", "move") for noun in ("bar", "icon")]
    coder = Coder(kind="mixed", encoder="tfidf", n_codes=3).fit(["Git"] * 9 + rest)
    assert ["Scipy" in one for one in said(coder, "scipy", "more solver")] == [True, False]


def test_rare_names_stay_in_other_and_are_listed(no_model):
    answers = ["Nike"] * 20 + ["nkie, Puma", "Puma", "puma", "Hoka", "hoka", "Nike, Kappa", "none"]
    coder = Coder(encoder=no_model).fit(answers)
    assert coder.spellings(answers) == {
        1: {"Nike": 21, "nkie": 1},
        2: {"Puma": 3},
        UNLISTED: {"Hoka": 2, "Kappa": 1},
    }
    assert coder.code(["Hoka"]).status.tolist() == ["other"]
    assert [code.label for code in coder.propose([*answers, "HOKA"])] == ["Hoka"]


def test_no_label_is_other_or_a_part_of_an_address(counted):
    survey = {"Nike": 30, "Puma, Nike": 9, "Other": 4} | {f"Puma, {n}@shoes.org": 1 for n in "abcd"}
    assert counted(survey) == {"Nike": 39, "Puma": 13}


def test_no_proposal_or_spelling_is_a_part_of_an_address(no_model):
    answers = ["Nike"] * 30 + ["jane.quill@shoes.org"] * 5
    coder = Coder(kind="names", encoder=no_model).fit(answers)
    assert (coder.propose(answers), coder.spellings(answers)) == ([], {1: {"Nike": 30}})


@pytest.mark.parametrize("kind", ["names", "mixed"])
@pytest.mark.parametrize("answers", [[], ["", "none"], ["Nike", "Puma"], ["Nike"] * 5])
def test_too_few_answers_give_few_codes_and_no_error(kind, answers):
    coder = Coder(kind=kind, encoder="tfidf").fit(answers)
    assert coder.predict(["Nike"]).shape == (1, len(coder.codebook_))
    assert coder.propose(answers) == []


def test_a_number_of_codes_takes_the_commonest_names(counted):
    survey = {"Nike, Puma": 9, "Nike, Fila": 5, "Puma, Nike": 2, "Fila": 1, "Hoka": 3}
    assert counted(survey, n_codes=2) == {"Nike": 16, "Puma": 11}


@pytest.mark.parametrize(
    ("question", "answers", "codebook"),
    [
        ("Why did you leave?", ["Price", "Cost", "Staff", "Parking"], None),
        (None, ["Too expensive", "Rude staff", "Long wait", "Dirty rooms"], None),
        (None, ["Der Preis ist zu hoch", "Die Zimmer sind zu klein"], None),
        ("Which brand?", ["Nike", "Puma, Gucci", "Prada"], ["Sportswear", "Luxury"]),
        (None, [], None),
    ],
)
def test_themes_are_not_taken_for_names(question, answers, codebook):
    book = codebook and Coder(codebook=codebook, kind="names").fit([]).codebook_
    assert fit_names(answers, [20] * len(answers), question=question, codebook=book)[0] is None


def test_the_user_overrules_the_kind(counted):
    survey = {"Too expensive": 9, "too expensive!": 2, "Rude staff": 5}
    assert counted(survey, kind="names") == {"Too expensive": 11, "Rude staff": 5}
    assert Coder(kind="themes", encoder="tfidf").fit(["Nike, Puma", "Nike"] * 9).kind_ == "themes"


def test_a_mixed_question_has_exact_names_and_themes_for_the_rest(said):
    rest = [f"{verb} {thing} export" for verb in ("better", "faster", "easier") for thing in "xyz"]
    answers = ["Git"] * 9 + ["R", "Vim, Git", "Vim mode", "vim", "Vim"] * 3 + rest
    coder = Coder(kind="mixed", encoder="tfidf", n_codes=7).fit(answers)
    git, both, vim = said(coder, "git support", "Git, and a better x export", "Vim mode")
    assert (coder.kind_, git, vim, both[0]) == ("mixed", ["Git"], ["Vim"], "Git")
    assert coder.codebook_.find(both[1]).number not in coder.names_.numbers


def test_among_phrases_a_word_after_a_name_makes_no_other_name(counted):
    survey = {"Sublime": 5, "Sublime Text": 8, "Google": 4, "Google Drive": 5, "Google Docs": 5}
    counts = counted(survey | {"easier export": 1}, kind="mixed", encoder="tfidf")
    assert counts.items() >= {"Sublime": 13, "Google": 4, "Google Drive": 5}.items()


def column(path, heading):
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        header, *rows = csv.reader(file)
    place = next(place for place, name in enumerate(header) if heading in name)
    return header[place], [row[place] for row in rows]


@pytest.mark.parametrize(
    ("heading", "counts"),
    [
        ("besides R", {"Excel": 1511, "Visual Basic": 360, "Java": 291, "Javascript": 459}),
        ("FIRST computer", {"SPSS": 66, "SAS": 48, "C/C++": 250}),
    ],
)
def test_real_lists(data, no_model, heading, counts):
    question, answers = column(data / "exports/r_community_2019.csv", heading)
    coder = Coder(question=question, encoder=no_model).fit(answers)
    found = dict(zip(coder.codebook_.labels, coder.predict(answers).sum(0), strict=True))
    assert found.items() >= counts.items()


def test_real_questions_have_their_kinds(data):
    kinds = {"Application #1": "mixed", "primary role": "mixed", "Need #1": None, "hinders": None}
    for heading, kind in kinds.items():
        question, answers = column(data / "exports/jupyter_2015.csv", heading)
        names, _ = fit_names(answers, [1] * len(answers), question=question)
        assert (names and names.kind) == kind, heading
    for path in (data / "surveys").glob("*.csv"):
        answers = column(path, "answer")[1]
        assert fit_names(answers, [1] * len(answers))[0] is None, path.name
