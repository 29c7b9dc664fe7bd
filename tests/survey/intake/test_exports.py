import csv
import datetime
import io
import os
from contextlib import suppress

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from openends.formats.cells import read_rows
from openends.survey.intake.columns import id_column
from openends.survey.intake.exports import Export, read_export
from openends.survey.intake.questions import open_questions

NAMES = ["id", "weight", "comment"]
ROWS = [
    ["007", "1,5", "Too dear, and the café was cold"],
    ["008", "0,5", "NA"],
    ["009", "1", ""],
    ["010", "1", 'She said "no"\nand left; twice'],
    ["011", "2", "None"],
]


def as_csv(rows, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue()


def cells(path, **options):
    table = read_export(path, **options).table
    return [list(table), *table.to_numpy().tolist()]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("name", ["survey.csv", "survey.txt"])
def test_every_cell_stays_as_typed(saved, encoding, separator, name):
    path = saved(as_csv([NAMES, *ROWS], delimiter=separator), name, encoding)
    assert cells(path) == [NAMES, *ROWS]


@pytest.mark.parametrize(
    "rows",
    [
        [["Survey, wave 1"], [], NAMES, *ROWS],
        [["Members", "", ""], ["", "", ""], NAMES, *ROWS],
        [["Who", "", "What"], NAMES, *ROWS],
        [NAMES, *ROWS[:2], [], ["", "", ""], NAMES, *ROWS[2:], [], []],
        [NAMES, *ROWS, ["Total", "6", ""]],
        [[*row, "", ""] for row in [NAMES, *ROWS]],
        [["", *row] for row in [NAMES, *ROWS]],
        [NAMES, *ROWS[:2], ROWS[2][:2], *ROWS[3:]],
    ],
)
def test_an_untidy_sheet_reads_as_a_tidy_one(saved, tmp_path, rows):
    assert cells(saved(as_csv(rows))) == [NAMES, *ROWS]
    assert cells(workbook(tmp_path / "survey.xlsx", Data=rows)) == [NAMES, *ROWS]


@pytest.mark.parametrize(
    "text", ["It’s £5 too much", "20 € is te duur", "Zu teuer für mich", "Não"]
)
def test_short_windows_files(saved, text):
    assert cells(saved(f"id;answer\n1;{text}\n", encoding="cp1252"))[1] == ["1", text]


def test_an_accent_far_down_the_file(saved):
    for encoding in ("utf-8", "cp1252"):
        path = saved("id,answer\n" + "1,fine thanks\n" * 20_000 + "2,café\n", encoding=encoding)
        assert cells(path)[-1] == ["2", "café"]


def test_excel_may_state_the_separator(saved):
    assert cells(saved("sep=;\na;b\n1,5;x\n")) == [["a", "b"], ["1,5", "x"]]


def test_one_answer_a_line(saved):
    lines = ["slow, and rude", "", '"Fresh" it was not', "nice, quick", "NA"]
    assert cells(saved("\n".join(lines), "answers.txt")) == [["answer"], *[[x] for x in lines]]
    assert cells(saved("\n".join(["Why?", *lines]))) == [["Why?"], *[[x] for x in lines]]
    commas = ["slow, rude", "nice, quick", "cold, dear"]
    assert cells(saved("\n".join(commas), "answers.txt"))[1:] == [[x] for x in commas]
    assert cells(saved("\n".join(["Why", *commas])))[1:] == [[x] for x in commas]


def test_someone_who_answered_nothing_is_kept(saved):
    rows = [["likes", "dislikes"], ["the pool", "the price"], ["", ""], ["staff", "noise"]]
    assert cells(saved(as_csv(rows))) == rows


def test_a_file_without_a_header_keeps_its_first_row(saved):
    assert cells(saved("1,slow\n2,rude\n")) == [
        ["column 1", "column 2"],
        ["1", "slow"],
        ["2", "rude"],
    ]


def test_tsv_with_bare_quotation_marks(saved):
    path = saved('id\twhy\n1\t"Fresh" it was not\n2\t"never closed\n3\tfine\n', "survey.tsv")
    assert [row[1] for row in cells(path)] == ["why", '"Fresh" it was not', '"never closed', "fine"]


@pytest.mark.parametrize("import_row", [True, False])
def test_qualtrics(saved, import_row):
    rows = [
        ["StartDate", "Status", "ResponseId", "Q1_1", "Q1_2"],
        [
            "Start Date",
            "Response Type",
            "Response ID",
            "Name two\nfaults - 1",
            "Name two faults - 2",
        ],
        *[[f'{{"ImportId":"{key}"}}' for key in ("a", "b", "c", "QID1_1", "QID1_2")]] * import_row,
        ["2024-01-01", "Survey Preview", "R_1", "the door is stuck", "it is too cold"],
        ["2024-01-02", "IP Address", "R_2", "nobody ever answers", ""],
    ]
    export = read_export(saved(as_csv(rows)))
    assert export.table["ResponseId"].tolist() == ["R_1", "R_2"]
    assert id_column(export) == "ResponseId"
    (question,) = open_questions(export)
    assert (question.name, question.text) == ("Q1", "Name two faults")
    assert question.columns == ("Q1_1", "Q1_2")
    assert "preview" in export.notes[0]


def test_surveymonkey(saved):
    rows = [
        ["Respondent ID", "Which?", "", "", "Why?", "Two wishes", ""],
        ["", "Pool", "Gym", "Other (please specify)", "Open-Ended Response", "1", "2"],
        ["11", "Pool", "", "", "warm", "a much bigger car park", "lower the price"],
        ["12", "", "Gym", "", "near", "open the doors earlier", ""],
    ]
    export = read_export(saved(as_csv(rows)))
    assert list(export.table)[:3] == ["Respondent ID", "Which? - Pool", "Which? - Gym"]
    assert len(export.table) == 2
    assert [question.name for question in open_questions(export)] == ["Why?", "Two wishes"]


def test_google_forms_repeats_a_question(saved):
    export = read_export(saved("Timestamp,Why?,why?,Why? (2)\n1/9/2020 16:45:42,a,b,c\n"))
    assert list(export.table) == ["Timestamp", "Why?", "why? (3)", "Why? (2)"]
    assert id_column(export) is None


def test_qualtrics_marks_a_skipped_question(saved):
    rows = [["Q1", "Q2"], ["Age", "Why?"], ['{"ImportId":"x"}'] * 2, ["-99", "dear"], ["30", "-99"]]
    assert cells(saved(as_csv(rows)))[1:] == [["", "dear"], ["30", ""]]


def test_a_workbook_gives_its_fullest_sheet(tmp_path):
    rows = [["id", "day", "why"], [7, datetime.date(2024, 3, 1), "slow"], ["007", 1.5, True]]
    path = workbook(tmp_path / "survey.xlsx", Cover=[["Members"]], Empty=[], Data=rows)
    assert cells(path)[1:] == [["7", "2024-03-01", "slow"], ["007", "1.5", "TRUE"]]
    assert "'Data', was read, and not 'Cover'" in read_export(path).notes[0]
    assert cells(path, sheet="cover") == [["Members"]]
    with pytest.raises(ValueError, match="Its sheets are: Cover, Empty, Data"):
        read_export(path, sheet="Results")


def test_parquet_and_data_frames(tmp_path):
    frame = pd.DataFrame({"id": [2**60, 2], "score": [7.0, None], "why": ["NA", None]})
    frame["kind"] = pd.Categorical(["a", None])
    frame.to_parquet(tmp_path / "survey.parquet")
    expected = [[str(2**60), "7", "NA", "a"], ["2", "", "", ""]]
    assert cells(tmp_path / "survey.parquet")[1:] == expected
    assert Export.from_frame(frame).table.to_numpy().tolist() == expected


def test_parquet_columns_of_any_type_read_as_a_person_would_type_them(tmp_path):
    days = [datetime.datetime(2024, 3, 1), datetime.datetime(2024, 3, 1, 10, 0, 10), None]
    table = pa.table(
        {
            "when": days,
            "large": [12345678901.0, 0.25, float("nan")],
            "member": [True, False, None],
            "bytes": ["café".encode(), b"\xff", None],
            "list": [[1, 2], [], None],
            "empty": [None] * 3,
        }
    )
    pq.write_table(table, tmp_path / "survey.parquet")
    assert cells(tmp_path / "survey.parquet")[1:] == [
        ["2024-03-01", "12345678901", "TRUE", "café", "[1, 2]", ""],
        ["2024-03-01 10:00:10", "0.25", "FALSE", "\ufffd", "[]", ""],
        [""] * 6,
    ]


def test_spss(tmp_path):
    frame = pd.DataFrame({"sex": [1, 2, 9], "nps": [0, 5, 10], "q1": ["NA", "é" * 400, ""]})
    pyreadstat.write_sav(
        frame,
        tmp_path / "survey.sav",
        column_labels={"q1": "Why so?"},
        variable_value_labels={"sex": {1: "F", 2: "M", 9: "Refused"}, "nps": {10: "Surely"}},
        missing_ranges={"sex": [9]},
    )
    assert cells(tmp_path / "survey.sav")[1:] == [
        ["1 = F", "0", "NA"],
        ["2 = M", "5", "é" * 400],
        ["", "10 = Surely", ""],
    ]
    assert read_export(tmp_path / "survey.sav").column("why so?") == "q1"


def test_portable_spss(tmp_path):
    frame = pd.DataFrame({"ID": [1, 2], "Q1": ["too cold", "NA"]})
    pyreadstat.write_por(frame, tmp_path / "survey.por", column_labels={"Q1": "Why so?"})
    assert cells(tmp_path / "survey.por") == [["ID", "Q1"], ["1", "too cold"], ["2", "NA"]]
    assert read_export(tmp_path / "survey.por").column("why so?") == "Q1"


def test_a_very_long_answer_is_whole(saved):
    assert cells(saved("id,why\n1," + "word " * 40_000))[1][1] == "word " * 40_000


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\n \n", "is empty"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "binary file"),
        (bytes(500), "binary file"),
        (b"PK\3\4 cut short", "not a workbook"),
        (b"<html><table><tr><td>why</td></tr>\n", "holds HTML"),
        (b'{"why": "slow"}\n{"why": "rude"}\n', "JSON"),
        (b"PAR1 cut short", "damaged Parquet"),
        (b"$FL2 cut short", "not an SPSS file"),
        (b'id,why\n1,fine\n2,"never closed\n3,lost\n', "quotation mark .* line 3"),
        (b"id,why\n1,fine\n2,slow, and rude\n3,ok\n", "Row 3 .* more cells"),
    ],
)
def test_a_bad_file_gets_one_line(tmp_path, content, message):
    (tmp_path / "survey.csv").write_bytes(content)
    with pytest.raises(ValueError, match=message) as error:
        read_export(tmp_path / "survey.csv")
    assert "\n" not in str(error.value)


def test_wrong_paths_and_encodings(saved, tmp_path):
    with pytest.raises(FileNotFoundError, match="There is no file"):
        read_export(tmp_path / "missing.csv")
    with pytest.raises(IsADirectoryError):
        read_export(tmp_path)
    with pytest.raises(OSError, match="device"):
        read_export(os.devnull)
    path = saved("a,b\n1,café\n", encoding="mac_roman")
    assert cells(path, encoding="mac_roman")[1] == ["1", "café"]
    with pytest.raises(ValueError, match="is not utf-8 text"):
        read_export(path, encoding="utf-8")
    with pytest.raises(ValueError, match="not an encoding"):
        read_export(path, encoding="klingon")


def test_plain_rows(saved):
    assert read_rows(saved("a;b\n\n1\n")) == [["a", "b"], ["1", ""]]


@settings(max_examples=80)
@given(
    answers=st.lists(st.text(" ,;|\t\"\n'=aé1?", max_size=12), min_size=1, max_size=8),
    separator=st.sampled_from(",;\t"),
    title=st.sampled_from([[], [["Members survey"]], [["Members survey"], [], ["May"]]]),
    header=st.sampled_from(["plain", "qualtrics", "surveymonkey"]),
)
def test_the_header_is_found_whatever_the_answers(saved, answers, separator, title, header):
    names = ["Respondent ID", "Site", "Why?"]
    more = {
        "plain": [],
        "qualtrics": [["ID", "Which site?", "Why so?"], ['{"ImportId":"x"}'] * 3],
        "surveymonkey": [["", "Response", "Open-Ended Response"]],
    }
    rows = [[f"{n:03}", "North", answer] for n, answer in enumerate(answers)]
    path = saved(as_csv([*title, names, *more[header], *rows], delimiter=separator))
    assert cells(path) == [names, *rows]


@settings(max_examples=80)
@given(
    st.lists(st.sampled_from([*',,;\t"\n\n\r \0a1?é', "id", "Response", "Total", "sep=", "V1"])),
    st.sampled_from(["survey.csv", "survey.txt"]),
)
def test_any_text_gives_a_table_or_a_message(saved, parts, name):
    try:
        export = read_export(saved("".join(parts), name))
    except ValueError as error:
        assert name in str(error)
        return
    assert export.table.columns.is_unique
    assert not export.table.isna().any(axis=None)
    with suppress(ValueError):
        assert open_questions(export)
