"""Runs docs/tutorial.md from top to bottom, and checks what it says will be seen."""

import re
import shlex
import shutil
from contextlib import chdir
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner

from openends import Study
from openends.cli import main

ROOT = Path(__file__).parents[2]


def fill_in(path):
    """Stands in for the colleague, who knows two words."""
    book = openpyxl.load_workbook(path)
    for _, answer, codes in book.active.iter_rows(min_row=2):
        words = {"park": "Parking", "pool": "103"}
        codes.value = ";".join(v for k, v in words.items() if k in answer.value.lower()) or "none"
    book.save(path)


@pytest.fixture(scope="module")
def tutorial(tmp_path_factory):
    """The folder after the last step, and what each command printed."""
    folder, printed = tmp_path_factory.mktemp("tutorial"), {}
    shutil.copytree(ROOT / "examples", folder / "examples")
    page = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
    with chdir(folder):
        for kind, block in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
            if kind == "csv":
                Path("frame.csv").write_text(block)
            elif kind == "python":
                exec(block, printed.setdefault("python", {}))
            for line in block.splitlines() if kind == "sh" else ():
                _, command, *arguments = shlex.split(line)
                result = CliRunner().invoke(main, [command, *arguments], catch_exceptions=False)
                assert result.exit_code == 0, result.output
                printed[command] = result.stdout
                if command == "sample":
                    fill_in("colleague.xlsx")
    return folder, printed


def line_of(text, label):
    return next(line for line in text.splitlines() if label in line)


def test_the_tables_show_what_the_tutorial_says(tutorial):
    _, printed = tutorial
    assert "Northgate  (A)  Old Town  (B)" in printed["table"]
    assert " AC " in line_of(printed["table"], "Parking")
    assert " BC " in line_of(printed["table"], "Dirty changing rooms")
    assert "Site: Old Town" in printed["prevalence"]
    assert re.search(r" -\d.*\*$", line_of(printed["scores"], "Rude staff"))
    assert "app" in line_of(printed["wave"], "Proposed").lower()
    assert "▼" in line_of(printed["trend"], "Dirty changing rooms")
    assert re.search(r" 0\.0% .*▲", line_of(printed["trend"], "Booking app"))
    assert float(line_of(printed["agreement"], "Parking").split()[-1]) > 0.667
    assert "100 answers was coded independently by 1 coder and the software" in printed["methods"]
    assert list(printed["python"]["by_site"]) == ["Total", "Northgate", "Old Town", "Riverside"]


def test_the_client_s_files(tutorial):
    folder, _ = tutorial
    book = openpyxl.load_workbook(folder / "client.xlsx")
    assert book["Coded answers"].max_row == 601
    assert "Too expensive" in [cell.value for cell in book["Codebook"]["C"]]
    assert {"By wave", "By Site", "By Age group"} < {cell.value for cell in book.worksheets[3]["A"]}
    assert "showers" not in (folder / "counts-only.csv").read_text(encoding="utf-8")
    report = (folder / "study" / "report.html").read_text(encoding="utf-8")
    assert "Northgate" in report and "Pay as you go" not in report


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["table", "--by", "Sight"], "no column 'Sight'"),
        (["report", "--score", "Site"], "cannot be a score"),
        (["export", "client.xlsx"], "exists already"),
        (["export", "nowhere/client.xlsx"], "could not be written"),
        (["export", "nowhere/client.sav"], "could not be written"),
        (["agreement", "frame.csv"], "frame.csv: There is no column 'row'"),
    ],
)
def test_a_mistake_gets_one_line(tutorial, arguments, message):
    with chdir(tutorial[0]):
        before = Study("study").revision
        result = CliRunner().invoke(main, [arguments[0], "study", *arguments[1:]])
        assert Study("study").revision == before
    assert result.exit_code == 1
    assert message in result.stderr and result.stderr.count("\n") == 1
