import zipfile

import pandas as pd
import pytest
from click.testing import CliRunner

from openends import Study
from openends.cli import main

ANSWERS = ["The price is too high", "Rude staff, write to jane.quill@example.org", "Lovely staff"]


@pytest.fixture
def folder(tmp_path):
    emails = [f"p{n % 5}@example.org" for n in range(30)]
    table = pd.DataFrame({"why": ANSWERS * 10, "Email": emails})
    options = {"columns": ["why"], "codebook": ["Price", "Staff"], "encoder": "tfidf"}
    study = Study.create(table, tmp_path / "s", **options)
    study.decide_each(None, {0: ["Price"], 1: ["Staff"], 2: ["Staff"]})
    return study.folder


@pytest.fixture
def run(folder):
    def run(command, *options, code=0):
        result = CliRunner().invoke(main, [command, str(folder), *map(str, options)])
        assert result.exit_code == code, result.output
        return result.output

    return run


def page(folder):
    return (folder / "report.html").read_text("utf-8")


def test_one_setting_governs_the_report_and_the_files(run, folder, tmp_path):
    assert "--no-mask" in run("report", "--by", "Email", code=1)
    assert "Left out as personal: 'Email'" in run("export", path := tmp_path / "a.csv")
    assert "@" not in path.read_text("utf-8")
    assert "--overwrite" in run("export", path, code=1)
    assert "--no-mask" in run("export", tmp_path / "a.pptx", "--by", "Email", code=1)
    run("report", "--by", "Email", "--no-mask")
    assert "p0@example.org" in page(folder)
    assert "not masked" in run("export", path, "--overwrite")
    assert "jane.quill@" in path.read_text("utf-8")
    run("report", "--mask")
    assert "example.org" not in page(folder)
    assert "jane.quill@example.org" in (folder / "coded.csv").read_text("utf-8")


def test_findings_are_listed_and_edited(run, folder):
    assert "1  Of the 30 who answered" in run("findings")
    run("findings", "--reword", 1, "Staff matter.", "--add", "Mine.")
    assert "Staff matter." in page(folder) and "Mine." in page(folder)
    assert "(hidden) Staff matter." in run("findings", "--hide", 2, "--restore", 1)
    assert "Staff matter." not in page(folder) and "Mine." not in page(folder)
    assert "no finding 40" in run("findings", "--first", 40, code=1)


def test_quotes_are_pinned_and_vetoed(run, folder):
    assert "(pinned) Rude staff, write to [email]" in run("quotes", "--pin", 1, "--veto", 2)
    assert "Lovely" not in page(folder)
    assert "too high" not in run("quotes", "--release", 2, "--code", "staff")
    assert "Lovely" in page(folder)


def test_codes_are_hidden_and_ordered(run, folder, tmp_path):
    assert "why: shown, without Price" in run("arrange", "--hide", "price")
    assert "Price" not in page(folder)
    run("arrange", "--reset", "--first", "Price")
    assert page(folder).index("<bdi>Price") < page(folder).index("<bdi>Staff")


@pytest.mark.parametrize("name", ["a.pptx", "a.xlsx", "a.qdpx", "a.qdc", "a.csv", "a.sav"])
def test_an_address_that_many_give_reaches_no_file(tmp_path, name):
    forms = ["Email {} about my refund", "Write to {} for the refund", "the showers are cold"]
    answers = [f"{form.format('zq.quill@example.org')} {n}" for form in forms for n in range(20)]
    study = Study.create(pd.DataFrame({"why": answers}), tmp_path, columns=["why"], encoder="tfidf")
    path = study.export(tmp_path / name)[0]
    parts = [path.read_bytes()]
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            parts = list(map(archive.read, archive.namelist()))
    assert not any(b"quill" in part.lower() for part in parts)
