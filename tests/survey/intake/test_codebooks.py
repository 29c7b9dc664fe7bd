import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from openends import Code, Codebook
from openends.formats.writing import write_csv
from openends.survey.handover.qdc import write_qdc
from openends.survey.intake.codebooks import read_codebook

BOOK = Codebook(
    (
        Code(101, "Dear, <very>", "Price", "Fees & prices"),
        Code(102, "Cheap", "Price"),
        Code(7, "Café"),
    )
)


def outline(codebook):
    return [(code.number, code.label, code.net) for code in codebook]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("codes.txt", "Dear, very\n\nStaff\n"),
        ("codes.txt", "- Dear, very\n- Staff"),
        ("codes.txt", "```\n1. Dear, very\n2) Staff\n```"),
        ("codes.csv", "Dear, very\nStaff\n"),
        ("codes.csv", 'Label\n"Dear, very"\nStaff\n'),
        ("codes.csv", "1;Dear, very\n2;Staff\n"),
        ("codes.csv", "Code;Description\n1;Dear, very\n2;Staff\n"),
        ("codes.csv", "Code;Description\nDear, very;Prices\nStaff;People\n"),
        ("codes.csv", "Our frame\n\nCODE LABEL;No.\nDear, very;1\nStaff;2.0\n"),
        ("codes.csv", "Nr;Bezeichnung\n1;Dear, very\n2;Staff\n"),
    ],
)
def test_the_forms_of_a_plain_list(saved, name, text):
    assert outline(read_codebook(saved(text, name))) == [(1, "Dear, very", ""), (2, "Staff", "")]


@pytest.mark.parametrize(
    "text",
    [
        "net,label\nPrice,Dear\nPrice,Cheap\nStaff,Rude\n",
        "net,label\nPrice,Dear\nPRICE,Cheap\nStaff,Rude\n",
        "Theme,Code\nPrice,Dear\nPrice,Cheap\nStaff,Rude\n",
        "net,label\nPrice,\n,Dear\n,Cheap\nStaff,\n,Rude\n",
        "code,label\n,Price\n1,Dear\n2,Cheap\n,Staff\n3,Rude\n",
        "code,label\nPrice,\n1,Dear\n2,Cheap\nNET: Staff,\n3,Rude\n",
        "NET: Price\nDear\nCheap\nStaff (net)\nRude\n",
    ],
)
def test_nets(saved, text):
    expected = [(1, "Dear", "Price"), (2, "Cheap", "Price"), (3, "Rude", "Staff")]
    assert outline(read_codebook(saved(text))) == expected


def test_a_workbook_with_descriptions_and_examples(tmp_path):
    row = {"Name": "Dear", "Definition": "Too much", "Examples": "steep | a rip-off; ouch"}
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"answer": ["a"] * 50}).to_excel(book, sheet_name="Data", index=False)
        pd.DataFrame([row]).to_excel(book, sheet_name="Codeframe", index=False)
    (code,) = read_codebook(tmp_path / "book.xlsx")
    assert code == Code(1, "Dear", description="Too much", examples=("steep", "a rip-off", "ouch"))


def test_new_lines_never_take_a_used_number(saved):
    like = BOOK.add("Gone").delete("Gone")
    edited = read_codebook(saved("number,label\n101,Pricey\n,New\n,café\n"), like=like)
    assert edited.numbers == [101, 104, 7]


def test_a_label_in_two_nets(saved):
    book = read_codebook(saved("net,label\nPrice,Other\nStaff,Other\n"))
    assert book.labels == ["Price: Other", "Staff: Other"]


def test_one_file_for_several_questions(saved):
    path = saved("question,number,label\nQ1,1,Dear\n,,Cheap\nQ2,1,Rude\n")
    assert read_codebook(path, "q1").labels == ["Dear", "Cheap"]
    assert read_codebook(path, "Q2").labels == ["Rude"]
    with pytest.raises(ValueError, match="but not for 'Q3'"):
        read_codebook(path, "Q3")


def test_the_study_s_own_files_read_back(own_tracker):
    own_tracker.write_views()
    own_tracker.export(own_tracker.folder / "client.xlsx")
    for name in ("codebook.csv", "client.xlsx"):
        book = read_codebook(own_tracker.folder / name, "why")
        assert outline(book) == outline(own_tracker.codebook())
        assert book.find("Price").description == "What it costs"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no codes"),
        ("number,label\n", "holds no codes"),
        ("Dear\ndear\n", "Two codes are called"),
        ("number,label\n1,Dear\n1,Cheap\n", "number 1 is taken"),
        ("number,label\n1,Dear\n2,\n", "Code 2 has no label"),
        ("number,label\n1,Dear\n1.5,Cheap\n", "not a whole number"),
        ("id,age,site,why\n1,30,North,slow\n", "no column of labels"),
        ("<CodeBook><Codes>", "damaged XML"),
    ],
)
def test_a_bad_codebook_gets_one_line(saved, text, message):
    with pytest.raises(ValueError, match=message):
        read_codebook(saved(text))


def test_qdc_keeps_numbers_nets_and_guids(tmp_path):
    def guids(codebook):
        write_qdc({"Q1": codebook, "Q2": Codebook.from_labels(["Rude"])}, tmp_path / "a.qdc")
        return etree.parse(tmp_path / "a.qdc").xpath("//@guid")

    assert guids(BOOK.change(101, label="Renamed")) == guids(BOOK)
    assert len(set(guids(BOOK))) == 7
    assert read_codebook(tmp_path / "a.qdc", "Q1") == BOOK
    assert read_codebook(tmp_path / "a.qdc", "Q2").labels == ["Rude"]


def test_qdc_follows_the_schema(data, tmp_path):
    write_qdc({"Q1": BOOK.add("Bell\a", description="\0"), "Q2": BOOK}, tmp_path / "a.qdc")
    schema = etree.XMLSchema(file=data / "exports" / "Codebook.xsd")
    assert schema.validate(etree.parse(tmp_path / "a.qdc")), schema.error_log


def test_a_qdc_from_another_program(data):
    book = read_codebook(data / "exports" / "taguette_codebook.qdc")
    assert book.labels == ["xsd:element name", "CodeBook", "Variables"]


phrases = st.text(' ,;|"=-+@#1aé<&', min_size=1, max_size=8).map(
    lambda text: " ".join(text.split())
)


@settings(max_examples=80)
@given(st.dictionaries(phrases.filter(bool), st.tuples(phrases, phrases), min_size=1, max_size=5))
def test_any_codebook_survives_csv_and_qdc(tmp_path, entries):
    codes = [Code(3 * n + 2, label, *rest) for n, (label, rest) in enumerate(entries.items())]
    fields = ["number", "label", "net", "description"]
    write_csv(pd.DataFrame(map(vars, codes))[fields], tmp_path / "a.csv")
    assert list(read_codebook(tmp_path / "a.csv")) == codes
    write_qdc({"Q": Codebook(codes)}, tmp_path / "a.qdc")
    assert set(read_codebook(tmp_path / "a.qdc")) == set(codes)


@settings(max_examples=80)
@given(st.lists(st.sampled_from([*',,;"\n\n -1a#²', "label", "net", "code", "NET ", "examples"])))
def test_any_text_gives_a_codebook_or_a_message(saved, parts):
    try:
        assert all(read_codebook(saved("".join(parts))).labels)
    except ValueError as error:
        assert "survey.csv" in str(error)


def test_roles_aliases_and_rules(saved):
    text = (
        "label,role,Aliases,always,never,count,Owner\n"
        'M&S,,"Marks, Spencer | Marks & Sparks","m and s, sparks",marks out of; karl,4,Ann\n'
        "All fine,Nothing,,,,2,\nNo view,don't know,,,,1,\nOther,theme,,,,1,\n"
    )
    notes = []
    codebook = read_codebook(saved(text), notes=notes)
    assert [code.role for code in codebook] == ["theme", "nothing", "dont_know", "theme"]
    assert codebook[0].aliases == ("Marks, Spencer", "Marks & Sparks")
    assert (codebook[0].always, codebook[0].never) == (
        ("m and s", "sparks"),
        ("marks out of", "karl"),
    )
    assert notes == ["These columns of survey.csv were not understood, and not used: 'Owner'."]
    with pytest.raises(ValueError, match="'boss' is no role"):
        read_codebook(saved("label,role\nPrice,boss\n"))


@pytest.mark.parametrize(
    "top",
    [
        "Codeframe for question 5\n",
        "What members want\n\n",
        "What members want\nTheme\n",
        "Members survey, March 2025\n",
        "Q5. What should we improve?\n",
        "",
    ],
)
def test_a_title_over_a_list_of_labels(saved, top):
    labels = ["Survey too long", "Discount codes", "Parking"]
    assert read_codebook(saved(top + "\n".join(labels), "codes.txt")).labels == labels


def test_a_file_without_those_columns_keeps_roles_and_rules(saved):
    like = read_codebook(saved("label,role,always\nRest,other,etc\n"))
    (code,) = read_codebook(saved("number,label\n1,Leftovers\n"), like=like)
    assert (code.role, code.always) == ("other", ("etc",))
    assert read_codebook(saved("label,always\nRest,\n"), like=like)[0].always == ()
