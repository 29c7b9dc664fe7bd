"""Each sheet is a clean one with something around it, and must read as the clean one does."""

import csv
import io
import random

import openpyxl
import pytest

from openends.errors import Fixable
from openends.survey.intake.exports import read_export

WORDS = ["pool", "is", "cold", "the", "staff", "never", "smile", "parking", "too", "dear"]
COLUMNS = {
    "ID": lambda n, rng: f"R{n + 1:03}",
    "Token": lambda n, rng: f"{rng.getrandbits(64):016x}",
    "Sent": lambda n, rng: f"2025-03-{n % 28 + 1:02} 10:{n % 60:02}:00",
    "Site": lambda n, rng: ["North", "South", "Old Town"][n % 3],
    "Score": lambda n, rng: str(rng.randint(0, 10)),
    "Liked": lambda n, rng: " ".join(rng.choices(WORDS, k=5)),
    "What should we improve?": lambda n, rng: " ".join(rng.choices(WORDS, k=6)),
}
WHY = "What should we improve?"
SHAPES = [
    ["ID", WHY],
    ["Site", WHY],
    ["Liked", WHY],
    ["Site", "Score", WHY],
    ["Token", "Site", "Liked"],
    [WHY, "Score", "Sent"],
    list(COLUMNS),
]


def clean(names, rows=30):
    rng = random.Random(0)
    return [names, *([COLUMNS[name](n, rng) for name in names] for n in range(rows))]


@pytest.fixture(params=["csv", "xlsx"])
def read(request, tmp_path):
    def read(rows, merged=(), **options):
        path, width = tmp_path / f"survey.{request.param}", max(map(len, rows))
        if request.param == "csv":
            file = io.StringIO()
            csv.writer(file).writerows(row and row + [""] * (width - len(row)) for row in rows)
            path.write_text(file.getvalue(), "utf-8", newline="")
        else:
            book = openpyxl.Workbook()
            for row in rows:
                book.active.append(row)
            for cells in merged:
                book.active.merge_cells(cells)
            book.save(path)
        table = read_export(path, **options).table
        return [list(table), *table.to_numpy().tolist()]

    return read


@pytest.mark.parametrize("names", SHAPES)
def test_titles_of_any_width(read, names):
    rows, title = clean(names), ["Members survey", "March 2025", "Confidential", "Draft", "v2"]
    for width in range(1, min(len(names), 5) + 1):
        assert read([title[:width], *rows]) == rows
        assert read([[], title[:width], [], *rows]) == rows
    assert (
        read([["Members survey"], ["Responses:", "30"], ["Exported:", "2025-04-01"], [], *rows])
        == rows
    )


@pytest.mark.parametrize(
    "groups",
    [
        ["", "About you", "", "", "Your visit", "", ""],
        ["Record", "", "", "About you", "", "Opinions", ""],
        ["Record", "Record", "Record", "About you", "About you", "Opinions", "Opinions"],
        ["Record", "Key", "Time", "Place", "Rating", "Praise", "Wishes"],
        ["", "Where and when did you come?", "", "", "What did you think?", "", ""],
    ],
)
def test_group_titles(read, groups):
    rows = clean(list(COLUMNS))
    assert read([groups, *rows]) == rows
    assert read([["Members survey"], groups, *rows]) == rows


def test_names_that_need_their_group(read):
    body = clean(["ID", "Liked", WHY, "Score"])[1:]
    names = ["ID", "Two wishes - 1", "Two wishes - 2", "Score"]
    for header in (
        [["", "Two wishes", "", "Rating"], ["ID", "1", "2", "Score"]],
        [["ID", "Two wishes", "", "Score"], ["", "1", "2", ""]],
    ):
        assert read([*header, *body], merged=["B1:C1"]) == [names, *body]


@pytest.mark.parametrize(
    "top",
    [
        ["Members survey"],
        ["Gym feedback spring", ""],
        ["Riverside gym"],
        ["Customer feedback"],
        ["Members survey", "By the front desk", ""],
    ],
)
def test_a_title_over_one_column(read, top):
    rows = clean([WHY])
    assert read([*([line] if line else [] for line in top), *rows]) == rows


@pytest.mark.parametrize(
    "first",
    [
        {"Score": "Don't know", WHY: "Why is the pool so cold?"},
        {"Score": "ten out of ten", "Site": "Harbour", WHY: "Can we have a sauna?"},
        {"ID": "test", "Liked": "Who knows?", WHY: "Any feedback?"},
    ],
)
@pytest.mark.parametrize("names", [*SHAPES, [WHY], ["Score", "Liked"], ["Score", WHY]])
def test_a_first_respondent_is_no_header(read, names, first):
    rows = clean(names)
    rows[1] = [first.get(name, cell) for name, cell in zip(names, rows[1], strict=True)]
    assert read(rows) == rows


@pytest.mark.parametrize("first", ["Can we have a sauna?", "How do you justify the price?"])
def test_a_first_respondent_in_a_single_column(read, first):
    rows = [["Things to improve"], [first], *clean([WHY])[1:]]
    assert read(rows) == rows


def test_a_row_of_wording_under_short_names(read):
    body = clean(["ID", "Score", WHY])[1:]
    header = [["id", "q1", "q2"], ["Your member number", "How likely, from 0 to 10?", WHY]]
    assert read([*header, *body]) == [header[0], *body]


@pytest.mark.parametrize(
    "foot",
    [
        [["Total", "", "151"]],
        [[], ["Source: members' panel, March 2025"]],
        [["", "", "151"], ["Average", "", "5.03"], [], ["Exported by Ann on 1 April"]],
        [[], ["Filters applied:", "Site is not blank"]],
        [["n = 30"]],
        [["", "Mean", "5.03"], ["", "Std dev", "1.2"]],
    ],
)
def test_footers(read, foot):
    rows = clean(["ID", "Site", "Score", WHY])
    assert read([*rows, *foot]) == rows


@pytest.mark.parametrize("names", [["Site", WHY], [WHY]])
def test_a_note_under_a_table_without_ids(read, names):
    rows = clean(names)
    assert read([*rows, [], ["Source: members' panel"]]) == rows


@pytest.mark.parametrize(
    ("names", "last"),
    [
        (["ID", "Score", WHY], ["", "7", "came on paper"]),
        (["ID", "Score", WHY], ["anon", "7", ""]),
        (["Site", "Score", WHY], ["Harbour", "", ""]),
        (["Score", WHY], ["Don't know", ""]),
        (["Liked", WHY], ["Note: the pool is lovely and warm", ""]),
    ],
)
def test_a_last_respondent_is_no_footer(read, names, last):
    rows = [*clean(names), last]
    assert read(rows) == rows


def test_no_header(read):
    body = clean(["ID", WHY])[1:]
    assert read(body) == [["column 1", "column 2"], *body]


def test_the_header_can_be_named(read):
    rows = clean(["Liked", "Site"])
    assert read([[], ["Ann", "Bo"], [], *rows], header=4) == rows
    assert read(rows[1:], header=0) == [["column 1", "column 2"], *rows[1:]]
    for row in (1, 99):
        with pytest.raises(Fixable, match="not the header"):
            read([[], *rows], header=row)


@pytest.mark.parametrize("read", ["xlsx"], indirect=True)
def test_merged_cells(read):
    rows = [["ID", "Site", WHY], ["1", "North", "a"], ["2", "North", "b"], ["3", "", "c"]]
    sheet = [[], ["", *rows[0]], [], ["", *rows[1]], ["", "2", "", "b"], ["", *rows[3]]]
    assert read(sheet, merged=["B2:B3", "C2:C3", "D2:D3", "C4:C5"]) == rows


def test_stray_quotation_marks_in_one_column_are_pointed_out(tmp_path):
    (path := tmp_path / "one.csv").write_text('Why?\nslow\n"cold\ndear\nrude\nlate\n5"\nloud\n')
    assert "Row 2 of the data has 5 lines" in read_export(path).notes[0]


def test_a_row_of_units(read):
    rows = clean(["ID", "Score", WHY])
    assert read([rows[0], ["", "points", ""], *rows[1:]]) == rows


def test_empty_rows_below_a_table_without_ids(read):
    rows = clean(["Site", WHY])
    assert read([*rows, ["", ""], ["", ""]]) == rows


def test_ticks_that_repeat_their_header(read):
    ticks = ["Pool", "pool", *["Pool", ""] * 14]
    rows = [[*row, tick] for row, tick in zip(clean(["Token", WHY]), ["Pool", *ticks], strict=True)]
    assert read([["", "Your visit", "What do you use?"], *rows]) == rows
