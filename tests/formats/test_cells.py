import zipfile

import openpyxl
import pandas as pd
import pyreadstat
import pytest

from openends.errors import Fixable
from openends.formats.cells import read_grid

TABLE = "id,why\n1,too cold\n"
ROWS = [["id", "why"], ["1", "too cold"]]


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def test_a_zip_that_holds_one_export(tmp_path):
    files = {"May/a.csv": TABLE, "__MACOSX/May/._a.csv": "x", "README.txt": "hello"}
    assert read_grid(zipped(tmp_path / "a.zip", files)).rows() == ROWS
    pd.DataFrame(ROWS).to_excel(tmp_path / "a.xlsx", sheet_name="May", header=False, index=False)
    path = zipped(tmp_path / "b.zip", {"../a.xlsx": (tmp_path / "a.xlsx").read_bytes()})
    assert read_grid(path, sheet="May").rows() == ROWS


def test_a_zip_with_several_or_none(tmp_path):
    path = zipped(tmp_path / "a.zip", {"CSV/a.csv": "x\n", "CSV/b.csv": TABLE})
    with pytest.raises(Fixable, match="several tables") as error:
        read_grid(path)
    assert (error.value.setting, error.value.choices) == ("sheet", ("CSV/a.csv", "CSV/b.csv"))
    assert read_grid(path, sheet="b.csv").rows() == ROWS
    with pytest.raises(ValueError, match="holds no table"):
        read_grid(zipped(tmp_path / "b.zip", {"a.zip": path.read_bytes()}))


@pytest.mark.parametrize("version", [8, 12, 13, 15])
def test_stata(tmp_path, version):
    frame = pd.DataFrame({"sex": [1, 2, None], "q1": ["too cold", "NA", ""]})
    labels = {"column_labels": {"q1": "Why so?"}, "variable_value_labels": {"sex": {1: "F"}}}
    pyreadstat.write_dta(frame, tmp_path / "a.dta", version=version, **labels)
    grid = read_grid(tmp_path / "a.dta")
    assert grid.rows() == [["1 = F", "too cold"], ["2", "NA"], ["", ""]]
    assert grid.texts == {"q1": "Why so?"}


@pytest.mark.parametrize(
    "text",
    [
        "Die Umkleideräume sind schmutzig, größere Parkplätze wären schön",
        "Le café était très cher et la réception fermée à midi",
        "La atención fue pésima, el baño está sucio y añadieron más cargos",
    ],
)
@pytest.mark.parametrize("encoding", ["mac_roman", "cp1252"])
def test_what_a_mac_or_windows_saved(saved, text, encoding):
    path = saved("id;why\r" + "".join(f"{n};{text}\r" for n in range(5)), encoding=encoding)
    assert read_grid(path).rows()[-1] == ["4", text]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("place", [0, 1, 2])
@pytest.mark.parametrize(("last", "end"), [(6, "\n"), (6, "\r"), (6, "\r\n"), (15, "\n")])
def test_two_stray_quotation_marks_swallow_no_rows(saved, separator, place, last, end):
    rows = [[f"R{n:02}", "North"] for n in range(1, 21)]
    for n, row in enumerate(rows, 1):
        row.insert(place, {5: '"Clean showers', last: 'screens of 50"'}.get(n, "too cold"))
    lines = map(separator.join, [["a", "b", "c"], *rows])
    with pytest.raises(ValueError, match=r"stray quotation mark .* line 6\."):
        read_grid(saved(end.join(lines) + end * (place % 2)))


@pytest.mark.parametrize(
    "answer", ["Two things:\n1, the pool\n2, the gym", "Full.\n1,000 people came", "a,b\nc,d\ne,f"]
)
def test_an_answer_of_several_lines_is_whole(saved, answer):
    assert read_grid(saved(f'{TABLE}2,"{answer}"\n3,fine\n')).rows()[2] == ["2", answer]


def test_an_empty_sheet_offers_the_others(tmp_path):
    book = openpyxl.Workbook()
    book.create_sheet("Data").append(["why"])
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(Fixable, match=r"sheet 'Sheet' .* is empty") as error:
        read_grid(tmp_path / "a.xlsx", sheet="Sheet")
    assert error.value.choices == ("Sheet", "Data")


@pytest.mark.parametrize("start", ['<svg xmlns="x">\n<g/>\n', "%PDF-1.4\n1 0 obj\n"])
def test_a_picture_is_no_table(saved, start):
    with pytest.raises(ValueError, match="no table"):
        read_grid(saved(start))
