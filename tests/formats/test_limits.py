import zipfile

import pandas as pd
import pytest
import xlsxwriter

from openends.formats import limits
from openends.survey.intake.codebooks import read_codebook
from openends.survey.intake.exports import read_export


@pytest.mark.parametrize(
    "what", ["bytes", "rows", "columns", "cells", "characters in a cell", "characters in a line"]
)
def test_each_limit_refuses_a_text_file(saved, monkeypatch, what):
    path = saved("a,b,c\n" + f"1,2,{'x' * 20_000}\n" * 3)
    assert len(read_export(path).table) == 3
    monkeypatch.setitem(limits.LIMITS, what, 15_000 if what.startswith("char") else 2)
    with pytest.raises(ValueError, match=f"past the limit of [0-9,]+ {what}\\."):
        read_export(path)


def test_two_far_apart_cells(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "id")
        sheet.write("XFD1048576", "stray")
    with pytest.raises(ValueError, match="cells in a sheet"):
        read_export(tmp_path / "far.xlsx")


def test_a_far_cell_that_is_only_coloured(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["why", "slow"])
        sheet.write_blank("XFD1048576", None, book.add_format({"bg_color": "red"}))
    assert read_export(tmp_path / "far.xlsx").table["why"].tolist() == ["slow"]


def test_files_that_unpack_to_too_much(tmp_path, monkeypatch):
    monkeypatch.setitem(limits.LIMITS, "bytes when unpacked", 100_000)
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 200_000)
    repeats = pd.DataFrame({"why": ["x" * 1000] * 200})
    repeats.to_parquet(tmp_path / "b.parquet")
    repeats.to_excel(tmp_path / "c.xlsx", engine="xlsxwriter")
    for name in ("a.xlsx", "b.parquet", "c.xlsx"):
        with pytest.raises(ValueError, match="bytes when unpacked"):
            read_export(tmp_path / name)


def test_too_many_codes(saved):
    with pytest.raises(ValueError, match="5,000 codes"):
        read_codebook(saved("".join(f"theme{n}\n" for n in range(5001)), "codes.txt"))
