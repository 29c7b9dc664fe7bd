import csv
import shutil
import subprocess
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from openends.formats.writing import as_typed
from openends.survey.handover import FORMATS, sheets
from openends.survey.handover.column import DataColumn
from openends.survey.handover.spss import write_spss
from openends.survey.intake.exports import Export, read_export
from openends.survey.tables import choose
from openends.text.masking import mask

AWKWARD = [
    '=HYPERLINK("http://example.org") rude staff',
    "bell\a and escape\x1b[31m and _x0041_ rude staff",
    "rude staff é😀 " * 3000,
    "<r><t>rude</t></r>",
    "007",
    "rude staff, call 020 7946 0958 or ann@example.org",
    "",
]


@pytest.fixture(scope="module")
def awkward(make_study, tmp_path_factory):
    table = pd.DataFrame(
        {
            "id": [f"00{n}" for n in range(7)],
            "Name": ["Ann Quist"] * 7,
            "=site": ["North"] * 4 + ["South"] * 3,
            "other": ["Gym"] * 6 + ["my cousin Zelda"],
            "why": AWKWARD,
        }
    )
    study = make_study(table, tmp_path_factory.mktemp("awkward") / "study")
    study.rename(None, "Staff", "=Staff")
    study.change(None, "Fees", label="Ask bob@example.org", net="Email bob@example.org")
    return study


def pspp(folder, syntax):
    """Run the syntax, and give its output and the data as PSPP then holds it."""
    if not shutil.which("pspp"):
        pytest.skip("PSPP is not installed")
    (folder / "check.sps").write_text(
        f"INSERT FILE='{syntax}' ERROR=STOP.\n"
        "SAVE TRANSLATE /OUTFILE='back.csv' /TYPE=CSV /FIELDNAMES /REPLACE.\n"
    )
    run = subprocess.run(
        ["pspp", "-O", "format=csv", "check.sps"], cwd=folder, capture_output=True, check=True
    )
    output = run.stdout.decode(errors="replace")
    assert "warning" not in output
    return output, pd.read_csv(folder / "back.csv", dtype=str, keep_default_na=False)


def all_text(path):
    if path.suffix in (".xlsx", ".pptx", ".qdpx"):
        with zipfile.ZipFile(path) as archive:
            return "".join(
                archive.read(name).decode(errors="ignore") for name in archive.namelist()
            )
    if path.suffix == ".parquet":
        return pd.read_parquet(path).to_csv()
    if path.suffix == ".sav":
        return pyreadstat.read_sav(path)[0].to_csv()
    return path.read_text(encoding="utf-8-sig")


def test_the_layouts_hold_the_same_codes(tracker, facts):
    binary, ranks, long, cell = (
        tracker.frame(layout=x) for x in ("binary", "mentions", "long", "labels")
    )
    assert list(binary)[:3] == ["wave", "id", "region"]
    assert binary["weight"].tolist() == facts.w.tolist()
    for code in tracker.codebook():
        expected, column = facts[code.label], binary[f"why_{code.number}: {code.label}"]
        assert column.isna().tolist() == (facts.status == "blank").tolist()
        assert column.fillna(0).tolist() == expected.tolist()
        assert (
            ranks.filter(like="why_m").isin([code.number]).any(axis=1).tolist() == expected.tolist()
        )
        assert long["id"][long["label"] == code.label].tolist() == facts["id"][expected].tolist()
        assert cell["why_codes"].str.contains(str(code.number)).tolist() == expected.tolist()
    assert binary["why_net1: NET Money"].sum() == facts["Money"].sum()
    assert long["id"].nunique() == (facts.status != "blank").sum()
    for answer, first in (("rude staff. hidden fees", 201), ("hidden fees. rude staff", 102)):
        assert set(ranks["why_m1"][ranks["why"] == answer]) == {first}


def test_csv_and_parquet_keep_awkward_answers(awkward, tmp_path):
    awkward.export(tmp_path / "a.csv", mask=False)
    awkward.export(tmp_path / "a.parquet")
    assert pd.read_parquet(tmp_path / "a.parquet").equals(awkward.frame())
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [as_typed(row["why"]) for row in rows] == AWKWARD
    assert rows[0]["why"].startswith("'=") and rows[0]["'=site"] == "North"
    assert [row["why_201: =Staff"] for row in rows][-2:] == ["1", ""]


def test_excel_keeps_awkward_answers_as_text(awkward, tmp_path):
    awkward.export(tmp_path / "a.xlsx", by="=site", mask=False)
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    assert book.sheetnames == [
        *("Contents", "Coded answers", "Codebook", "Tables why", "Charts why", "Quotes", "Methods")
    ]
    links = [cell.hyperlink.location for cell in book["Contents"]["A"] if cell.hyperlink]
    assert links == [f"'{name}'!A1" for name in book.sheetnames[1:]]
    assert "f" not in {cell.data_type for sheet in book for row in sheet.rows for cell in row}
    table = read_export(tmp_path / "a.xlsx").table
    assert (table["why"] + table["why (continued)"]).tolist() == AWKWARD
    assert table["id"][0] == "000"
    assert list(table)[-4:] == ["why (continued)", "why_status", "why_codes", "why_labels"]


def test_the_workbook_s_tables(own_tracker, tmp_path):
    choose(own_tracker, by=["region"], traits=["plan"], score="rating")
    own_tracker.export(tmp_path / "a.xlsx")
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    rows = [[cell for cell in row if cell.value is not None] for row in book["Tables why"].rows]
    labels = [row[0].value if row else "" for row in rows]
    assert {"All answers", "By wave", "plan: Plus against Basic", "Against rating"} < set(labels)
    price = rows[labels.index("Price", labels.index("By region"))][1:]
    expected = own_tracker.crosstab(by="region").to_frame().loc[("code", "Price")]
    assert [100 * cell.value for cell in price] == pytest.approx(expected.tolist())
    assert "CD" in price[2].number_format
    assert isinstance(book["Coded answers"]["F2"].value, int)


def test_rows_past_a_sheet_s_end_go_on_in_the_next(tracker, tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "MOST_ROWS", 700)
    tracker.export(tmp_path / "a.xlsx")
    parts = pd.read_excel(
        tmp_path / "a.xlsx", ["Coded answers", "Coded answers (2)"], dtype=str, engine="openpyxl"
    )
    assert pd.concat(parts.values())["id"].tolist() == tracker.table()["id"].tolist()


def test_pspp_reads_the_data_and_the_sets(awkward, tmp_path):
    assert [path.name for path in awkward.export(tmp_path / "it's.sav", mask=False)] == [
        "it's.sav",
        "it's.sps",
    ]
    output, table = pspp(tmp_path, "it''s.sps")
    assert "$why," in output and "$whym," in output
    first, more = table.filter(regex="why(_continued)?$")
    assert (table[first] + table[more]).str.split().tolist() == [text.split() for text in AWKWARD]
    assert table["why_201"].str.strip().tolist()[-2:] == ["1", ""]
    _, about = pyreadstat.read_sav(tmp_path / "it's.sav")
    assert about.column_names_to_labels["why_201"] == "=Staff"
    assert about.variable_value_labels["why_m1"][101] == "Price"


def test_long_answers_under_similar_names_come_back_whole(tmp_path):
    names = [
        "LONGA",
        "LONGA1",
        "longa2",
        "q1",
        "q10",
        "q11",
        "answer_1",
        "answer_2",
        "t1_q1",
        "by",
        "1st",
        "问题",
        "答案",
        "x" * 80,
        "x" * 81,
    ]
    lengths = np.resize([256, 504, 756, 757, 3000, 12_000], len(names))
    columns = [
        DataColumn(n, pd.Series([f"{n}é".ljust(size - 1, "."), "b"]))
        for n, size in zip(names, lengths, strict=True)
    ]
    write_spss(columns, tmp_path / "a.sav")
    frame, about = pyreadstat.read_sav(tmp_path / "a.sav")
    assert about.column_labels == names
    for table in (frame, pspp(tmp_path, "a.sps")[1]):
        assert table.iloc[0].tolist() == [column.values[0] for column in columns]


@pytest.mark.parametrize("offer", FORMATS.values(), ids=FORMATS)
def test_without_text_nothing_typed_leaves(awkward, tmp_path, offer):
    if offer.file.endswith(".qdpx"):
        with pytest.raises(ValueError, match="made of the answers"):
            awkward.export(tmp_path / offer.file, text=False)
        return
    for path in awkward.export(tmp_path / offer.file, layout=offer.layout, text=False):
        text = all_text(path)
        assert not [
            word for word in ("rude", "Quist", "Zelda", "7946", "hidden fees") if word in text
        ]


@pytest.mark.parametrize("offer", FORMATS.values(), ids=FORMATS)
def test_every_format_is_masked_with_no_option(awkward, tmp_path, offer):
    text = all_text(awkward.export(tmp_path / offer.file, layout=offer.layout)[0])
    assert not [word for word in ("ann@", "bob@", "7946 0", "Quist") if word in text]


def test_one_setting_keeps_the_details(own_tracker):
    assert "email" not in own_tracker.frame()
    assert "email" in own_tracker.frame(mask=False)
    own_tracker.prefer(mask=False)
    assert "email" in own_tracker.frame()
    assert "email" not in own_tracker.frame(mask=True)


def test_a_masked_long_file_keeps_its_clauses(awkward):
    masked, whole = (awkward.frame(layout="long", mask=m)["clause"] for m in (True, False))
    assert masked.tolist() == list(map(mask, whole))
    assert masked.str.contains("rude staff").any()


def test_masking_leaves_the_numbers_of_other_columns_alone(make_study, tmp_path):
    kept = {
        "turnover": ["950", "12000", "88000", "1250000", "73000000"],
        "share": ["0,8734521", "1,0734521987", "12.3456789", "", "1"],
        "ended": ["12/11/24 10:15", "2024-03-01 10:15:00", "2024-03-01T10:15:00.123456Z", "", ""],
    }
    table = pd.DataFrame(kept | {"card": [f"8810000{n}" for n in range(5)], "why": "rude staff"})
    found = make_study(table, tmp_path / "study").frame()
    assert found[list(kept)].to_dict("list") == kept
    assert "8810000" not in found.to_csv()


def test_the_tone_layout_agrees_with_the_long_one(tracker):
    tones, long = tracker.frame(layout="tone").set_index("id"), tracker.frame(layout="long")
    staff = long[long["code"] == 201].set_index("id")["tone"]
    assert tones["why_t201: Staff"].dropna().to_dict() == staff.to_dict()


def test_the_syntax_applies_the_weight(tracker, facts, tmp_path):
    tracker.export(tmp_path / "a.sav")
    with (tmp_path / "a.sps").open("a") as syntax:
        syntax.write("COMPUTE one=1.\nAGGREGATE OUTFILE=* /BREAK=one /share=MEAN(why_201).\n")
        syntax.write("FORMATS share (F12.8).\n")
    answered = facts[facts.status != "blank"]
    expected = np.average(answered["Staff"], weights=answered.w)
    assert float(pspp(tmp_path, "a.sps")[1]["share"][0]) == pytest.approx(expected)


def test_the_workbook_s_charts_refer_to_its_tables(tracker, tmp_path):
    tracker.export(tmp_path / "a.xlsx", by="region")
    book = openpyxl.load_workbook(tmp_path / "a.xlsx")
    charts = book["Charts why"]._charts
    assert [chart.tagname for chart in charts[:3]] == ["barChart", "lineChart", "barChart"]
    for series in (series for chart in charts for series in chart.series):
        cells = book["Tables why"][series.val.numRef.f.split("!")[1].replace("$", "")]
        cached = [float(point.v) for point in series.val.numRef.numCache.pt]
        assert [cell.value for row in cells for cell in row] == pytest.approx(cached)


def test_what_a_masked_or_text_free_table_keeps(awkward, make_study, tmp_path):
    assert awkward.frame(mask=True)["why"][5] == "rude staff, call [number] or [email]"
    assert list(awkward.frame(text=False))[:3] == ["id", "=site", "why_status"]
    table = pd.DataFrame({"who": ["a@example.org", "b@example.org"], "why": "rude staff"})
    study = make_study(table, tmp_path / "study", id="who")
    for options in ({"text": False}, {"mask": True}):
        assert "@" not in study.frame(**options).to_csv()


@pytest.mark.parametrize("offer", FORMATS.values(), ids=FORMATS)
def test_a_study_without_codes(make_study, tmp_path, offer):
    study = make_study(pd.DataFrame({"id": ["1"], "why": ""}), tmp_path / "study", codebook=None)
    if offer.file.endswith((".qdc", ".qdpx")):
        with pytest.raises(ValueError, match="There are no"):
            study.export(tmp_path / offer.file)
    else:
        assert ("Nobody" if offer.file.endswith(".pptx") else "status") in all_text(
            study.export(tmp_path / offer.file, layout=offer.layout)[0]
        )


def test_nothing_is_overwritten_unasked(tracker, saved, tmp_path):
    path = saved("the survey itself")
    with pytest.raises(FileExistsError, match="exists already"):
        tracker.export(path)
    with pytest.raises(FileExistsError):
        tracker.export(saved("my syntax", "a.sps").with_suffix(".sav"))
    assert path.read_text() == "the survey itself"
    assert tracker.export(path, overwrite=True) == [path]
    with pytest.raises(ValueError, match="own files"):
        tracker.export(tracker.folder / "coded.csv", overwrite=True)
    with pytest.raises(ValueError, match="should end in"):
        tracker.export(tmp_path / "a.pdf")


def test_tables_are_headed_by_their_question_s_wording(make_study, facts, tmp_path):
    table = facts[["region", "plan", "why"]].set_axis(["Q1", "wave", "Any reason?"], axis=1)
    export = Export(table, {"Q1": "Where are you?", "wave": "wave", "Any reason?": "Any reason?"})
    study = make_study(export, tmp_path / "study", columns=["reason"])
    study.export(tmp_path / "a.xlsx", by=["Q1", "wave"])
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx")["Tables Q1"]
    assert {"By Where are you?", "By wave"} <= {cell.value for cell in sheet["A"]}
