"""A given list of names, against answers as people type them."""

import io
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from openends import Codebook, Coder
from openends.coding.scoring.names.lexicon import Hit, _best
from openends.coding.scoring.names.writing import key_of, written

NAMES = (
    "Java|JavaScript|C|C#|C++|R|Go|IT|Excel|Valencia|Iceland|Málaga|New Balance|Marks & Spencer|"
    "Sainsbury's|Co-op|H&M|St. Ives|PS4|Visual Basic|Basic|Amazon|Prime|Amazon Prime|Köln|Adidas|"
    "Coca-Cola (any kind)|Employed, part-time|华为|Сбербанк"
)


@pytest.fixture
def coder(no_model):
    return Coder(codebook=NAMES.split("|"), kind="names", encoder=no_model).fit([])


@pytest.mark.parametrize(
    ("answer", "names"),
    [
        ("java script, JAVA", "JavaScript|Java"),
        ("c# c c++", "C#|C|C++"),
        ("C/C++", "C|C++"),
        ("excel r", "Excel|R"),
        ("newbalance;malaga\nSAINSBURYS", "New Balance|Málaga|Sainsbury's"),
        ("coop marks and spencer h & m", "Co-op|Marks & Spencer|H&M"),
        ("St Ives. Koeln", "St. Ives|Köln"),
        ("Visaul Basic + basic", "Visual Basic|Basic"),
        ("Amazon Prime", "Amazon Prime"),
        ("Amazon, Prime", "Amazon|Prime"),
        ("Addidas, Valenica, Icelnad, Exel", "Adidas|Valencia|Iceland|Excel"),
        ("coca cola", "Coca-Cola (any kind)"),
        ("employed, part time", "Employed, part-time"),
        ("我用华为和сбербанк", "华为|Сбербанк"),
        ("Excel, excel and Excel", "Excel"),
        ("I mostly use Excel at work", "Excel"),
        ("it", "IT"),
        ("Java, not Excel", "Java"),
        ("Basic (not Visual Basic)", "Basic"),
        ("Palencia, Ireland, PS5, F#, Lava, R&D", ""),
        ("all of it", ""),
        ("easy to go back", ""),
    ],
)
def test_an_answer_gets_the_names_that_it_has(coder, said, answer, names):
    assert "|".join(said(coder, answer)[0]) == names


def test_a_mention_marks_its_words_and_has_no_tone(coder):
    answer = "I love new balance, but ADDIDAS is awful"
    records = coder.code([answer]).records
    assert [answer[a:b] for a, b in records[["start", "end"]].tolist()] == [
        "new balance",
        "ADDIDAS",
    ]
    assert not records["tone"].any()


def test_aliases_and_former_labels_earn_a_code(no_model, said):
    book = Codebook.from_labels(["Coca-Cola", "Pepsi", "Fanta"]).change(1, aliases=["Coke"])
    coder = Coder(codebook=book, kind="names", encoder=no_model).fit(["coke"])
    edited = coder.revise(book.change(2, label="PepsiCo brands").merge(1, 3), ["coke"])
    assert said(edited, "COKE", "pepsi", "Fanta") == [
        ["Coca-Cola"],
        ["PepsiCo brands"],
        ["Coca-Cola"],
    ]


def test_other_takes_the_rare_names_and_the_spellings_moved_to_it(no_model, said):
    book = Codebook.from_labels(["Canon", "Other"]).change("Other", aliases=["Cannon"])
    coder = Coder(codebook=book, kind="names", encoder=no_model).fit(["Canon"])
    assert said(coder, "Leica", "cannon", "Canno", "") == [["Other"], ["Other"], ["Canon"], []]


def test_an_unlisted_name_that_people_give_is_not_taken_for_a_listed_one(counted):
    survey = {"York": 20, "New York": 9, "York centre": 3, "Austria": 20, "Austrasia": 1}
    survey |= {"Colombia": 20, "Columbia": 12}
    counts = counted(survey, codebook=["York", "Austria", "Colombia"], kind="names")
    assert counts == {"York": 23, "Austria": 20, "Colombia": 20}


def test_a_saved_coder_codes_the_same(lists):
    answers, _ = lists.survey(lists.QUESTIONS["cars"], 200)
    coder, file = Coder().fit(answers), io.BytesIO()
    coder.save(file)
    file.seek(0)
    assert (Coder.load(file).predict(answers) == coder.predict(answers)).all()


@given(st.lists(st.text("aC#+&.,/ (é华\n'-\0", max_size=12), max_size=5))
def test_any_text_is_coded_alone_as_in_a_batch(answers):
    coder = Coder(codebook=["C", "C#", "a&a", "华"], kind="names").fit(answers)
    for answer, row in zip(answers, coder.predict(answers), strict=True):
        assert (coder.predict([answer])[0] == row).all()
    assert all(count > 0 for some in coder.spellings(answers).values() for count in some.values())


@given(st.sets(st.tuples(st.integers(0, 5), st.integers(1, 3)), max_size=8))
def test_the_chosen_names_cover_as_much_as_any_choice(spans):
    words = written("a bb ccc dddd ee f g hh")
    hits = sorted(Hit(first, first + size, 0) for first, size in spans)

    def covered(some):
        places = [place for hit in some for place in range(hit.first, hit.last)]
        apart = len(set(places)) == len(places)
        return len(key_of([words[place] for place in places])) * apart

    choices = (some for size in range(len(hits) + 1) for some in combinations(hits, size))
    assert covered(_best(words, hits)) == max(map(covered, choices))
