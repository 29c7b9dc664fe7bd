import pandas as pd
import pyreadstat
import pytest

from openends import Codebook
from openends.survey.intake.coded import read_coded
from openends.survey.intake.questions import OpenQuestion

WHY = OpenQuestion("why", "Why?", ("why",))
BOOK = Codebook.from_labels(["Price", "Staff", "Cold, damp"])
EXPECTED = [("dear and rude", ["Price", "Staff"]), ("so rude", ["Staff"])]


@pytest.mark.parametrize("codebook", [None, BOOK])
@pytest.mark.parametrize(
    "text",
    [
        "why,codes\ndear and rude,Price; Staff\nlater,\nso rude,Staff\n",
        "Why,Themes\ndear and rude,Price|Staff\nlater,\nso rude,STAFF\n",
        'why,labels\ndear and rude,"Price, Staff"\nlater,\nso rude,Staff\n',
        "why,Code 1,Code 2\ndear and rude,Price,Staff\nlater,,\nso rude,Staff,\n",
        "id,member,why,Price,Staff\n1,1,dear and rude,1,1\n2,0,later,,\n3,1,so rude,0,1\n",
        "why,Price,Staff\ndear and rude,1,1\nlater,0,0\nso rude,0,1\n",
        "why;Price;Staff\ndear and rude;1,00;1.0\nlater;;\nso rude;0,00;1.0\n",
        "why,Price,Staff\ndear and rude,x,X\nlater,,\nso rude,,x\n",
        "zip code,answer,codes\n1,dear and rude,Price;Staff\n2,later,\n3,so rude,Staff\n",
        "why,why_codes,b,b_codes\ndear and rude,Price;Staff,a,Tea\nso rude,Staff,b,Tea\n",
    ],
)
def test_the_forms_of_a_coded_sheet(saved, text, codebook):
    assert read_coded(saved(text), WHY, codebook) == EXPECTED


def test_numbers_need_a_codebook(saved):
    path = saved("why;codes\ndear and rude;1,2\nso rude;2\n")
    assert read_coded(path, WHY, BOOK) == EXPECTED
    assert (
        read_coded(saved("why,Q5_1,Q5_2\ndear and rude,1,1\nso rude,0,1\n", "b.csv"), WHY, BOOK)
        == EXPECTED
    )
    with pytest.raises(ValueError, match="in a codebook"):
        read_coded(path, WHY)


@pytest.mark.parametrize("codebook", [None, BOOK])
def test_a_comma_inside_a_label(saved, codebook):
    path = saved('why,codes\nbrr,"Cold, damp"\nbrr and dear,"Cold, damp;Price"\n')
    assert [labels for _, labels in read_coded(path, WHY, codebook)] == [
        ["Cold, damp"],
        ["Cold, damp", "Price"],
    ]


def test_no_code_is_a_decision(saved):
    expected = [("dear", ["Price"]), ("hello", [])]
    assert read_coded(saved("why,codes\ndear,Price\nhello,none\nlater,\n"), WHY) == expected
    assert read_coded(saved("why,Price\ndear,1\nhello,0\nlater,\n"), WHY) == expected


def test_the_survey_s_own_columns_are_not_codes(saved):
    path = saved("why,member,Price\ndear,1,1\nlater,1,\n")
    assert read_coded(path, WHY, ignore=["why", "member"]) == [("dear", ["Price"])]


@pytest.mark.parametrize(
    "text",
    [
        "why,member,wish,codes\nit is too dear,1,more kinds of tea,Tea\n",
        "why,member,wish,Tea\nit is too dear,1,more kinds of tea,1\n",
        "wish,why,wish codes\nmore kinds of tea,it is too dear,Tea\n",
        "wish,codes\nmore kinds of tea,Tea\n",
    ],
)
def test_codes_go_to_their_own_question_only(saved, text):
    path, survey = saved(text), ["why", "member", "wish"]
    wish = OpenQuestion("wish", "wish", ("wish",))
    assert read_coded(path, wish, ignore=survey) == [("more kinds of tea", ["Tea"])]
    with pytest.raises(ValueError, match=r"No answer is coded|not clear to see"):
        read_coded(path, WHY, ignore=survey)


def test_boxes_are_joined(saved):
    question = OpenQuestion("Wish", "Wish", ("Wish 1", "Wish 2"))
    assert read_coded(saved("Wish 1,Wish 2,codes\na,b,Price\n"), question) == [("a | b", ["Price"])]


def test_a_copy_of_coded_csv(saved):
    lines = (
        "id,question,answer,status,codes,labels\n"
        "1,why,'=dear,coded,1;2,Price;Staff\n1,else,tea,coded,1,Tea\n"
        "2,why,rude,coded,2,Staff\n3,why,hello,other,,\n4,why,,blank,,\n"
    )
    expected = [("=dear", ["Price", "Staff"]), ("rude", ["Staff"]), ("hello", [])]
    assert read_coded(saved(lines), WHY) == expected
    with pytest.raises(ValueError, match="delete the one that you did not edit"):
        read_coded(saved(lines + "5,why,steep,coded,2,Price\n"), WHY)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("why,codes\ndear,\n", "No answer is coded"),
        ("why,codes\ndear,Prise\n", "There is no code 'Prise'"),
        ("why,Price\na,1\nb,0\nc,maybe\n", "Row 3 has 'maybe' for 'Price'"),
        ("id,codes\n1,Price\n", "Head their column 'why'"),
    ],
)
def test_a_bad_sheet_gets_one_line(saved, text, message):
    with pytest.raises(ValueError, match=message):
        read_coded(saved(text), WHY, BOOK)


FRAME = Codebook.from_labels(["Price", "Staff", "Parking"])


@pytest.mark.parametrize(
    "text",
    [
        "why,code1,code2,code3\ndear,1,0,0\nrude cars,0,1,1\n",
        "why,code_1,code_2,code_3\ndear,,,1\nrude cars,2,3,\n",
        "why,Q5_1,Q5_2\ndear,,1\nrude cars,2,3\n",
        "why,1,2,3\ndear,1,,\nrude cars,,2,3\n",
        "why,code 1,code 2\ndear,1.0,0.0\nrude cars,2.0,3.0\n",
        "why,codes\ndear,01\nrude cars,2/3\n",
        "why,codes\ndear,１\nrude cars,２、３\n",
        "why,codes\ndear,Price (1)\nrude cars,2 - Staff; 3 Parking\n",
    ],
)
def test_numbers_in_the_ways_that_people_write_them(saved, text):
    expected = [("dear", ["Price"]), ("rude cars", ["Staff", "Parking"])]
    assert read_coded(saved(text), WHY, FRAME) == expected


def test_ticks_under_an_unknown_heading_are_not_taken_for_no_code(saved):
    with pytest.raises(ValueError, match="only under 'Stuff'"):
        read_coded(saved("why,Price,Stuff\ndear,1,0\nrude,0,1\nlater,,\n"), WHY, FRAME)


@pytest.mark.parametrize(
    "text",
    [
        "Wish #1,Wish #1 code,Wish #2,Wish #2 code\ndear,1,rude,2\n",
        "Wish #1,Wish #2,Wish #1 code,Wish #2 code\ndear,rude,1,2\n",
    ],
)
def test_each_box_may_have_its_own_codes(saved, text):
    wish = OpenQuestion("Wish", "Wish", ("Wish #1", "Wish #2"))
    assert read_coded(saved(text), wish, FRAME) == [("dear", ["Price"]), ("rude", ["Staff"])]


@pytest.mark.parametrize(
    ("cells", "meanings"),
    [
        ({"Price": [1, 2], "Staff": [2, 1]}, {1: "Yes", 2: "No"}),
        ({"Price": [1, 0], "Staff": [0, 1]}, {0: "Not mentioned", 1: "Mentioned"}),
        ({"code": [11, 12]}, {11: "Price", 12: "Staff"}),
    ],
)
def test_codes_in_spss(tmp_path, cells, meanings):
    pyreadstat.write_sav(
        pd.DataFrame({"v1": ["dear", "rude"]} | cells),
        tmp_path / "coded.sav",
        column_labels={"v1": "why"},
        variable_value_labels=dict.fromkeys(cells, meanings),
    )
    assert read_coded(tmp_path / "coded.sav", WHY) == [("dear", ["Price"]), ("rude", ["Staff"])]
