import shlex
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from openends import Study
from openends.cli import main

EXAMPLES = Path(__file__).parents[2] / "examples"


def run(line, status=0):
    result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return " ".join(result.output.split())


@pytest.fixture(autouse=True)
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = {"columns": ["improve"], "encoder": "tfidf", "codebook": ["Parking", "Price"]}
    return Study.create(EXAMPLES / "survey.csv", "s", **options)


def test_from_a_draft_through_double_coding_to_intervals():
    assert "unchecked draft" in run("precision s") and "unchecked draft" in run("table s")
    run("sample s ann.csv --size 60")
    sheet = pd.read_csv("ann.csv", keep_default_na=False)
    codes = sheet["answer"].str.contains("park", case=False).map({True: "Parking", False: "none"})
    sheet.assign(codes=codes).to_csv("ann.csv", index=False)
    sheet.assign(codes=codes.mask(sheet.index == 0, "Price")).to_csv("bo.csv", index=False)
    assert "--settled" in run("settle s ann.csv bo.csv", 1)
    run("agreement s ann.csv bo.csv --disagreements open.csv")
    pd.read_csv("open.csv").assign(codes="Price").to_csv("open.csv", index=False)
    assert "1 disagreement settled" in run("settle s ann.csv bo.csv --settled open.csv --by Cy")
    assert "random sample of 60" in run("precision s --margin 8")
    assert "coding error, from 60 random checks" in run("table s")
    assert "settled their 1 disagreement" in run("methods s")


def test_mentions_and_first_figures(study):
    assert ", complaint by Site" in run("table s --mentions complaint --by Site")
    study.add_wave(EXAMPLES / "survey_wave2.csv", "June")
    study.delete(None, "Price")
    assert "Price" in run("trend s --published") and "Price" not in run("trend s")
