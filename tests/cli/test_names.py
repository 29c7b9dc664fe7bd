import shlex

import pandas as pd
import pytest
from click.testing import CliRunner

from openends.cli import main


def run(line, status=0):
    result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def codebook():
    return pd.read_csv("s/codebook.csv", keep_default_na=False).set_index("label")


@pytest.fixture
def coded(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shops = ["Aldi", "Lidl, Aldi", "Tesco", "aldi and tesco", "Lidl"] * 6
    shops += ["Lidel", "Booths", "booths", "Tecso"]
    main_shop = ["Asda", "Tesco"] * 17
    pd.DataFrame({"Main": main_shop, "Which shops?": shops}).to_csv("shops.csv", index=False)
    return run("code shops.csv --column shops --out s --encoder tfidf")


def test_it_says_that_it_took_a_list_and_can_be_overruled(coded):
    assert "a list of names" in coded
    assert "Booths (2)" in coded
    assert "by meaning" in run("edit kind s themes")
    assert "Coded by meaning" in run("spellings s")


def test_spellings_are_listed_and_moved(coded):
    assert "Tesco: Tesco (12); Tecso (1)\n" in run("spellings s")
    run("edit spelling s Lidel --to Lidl")
    assert "(2 respondents)" in run("edit spelling s Booths --new")
    run("edit spelling s Tecso --other")
    assert codebook()["count"].to_dict() == {
        "Aldi": 18,
        "Tesco": 12,
        "Lidl": 13,
        "Booths": 2,
        "Other": 1,
    }
    assert codebook().loc["Lidl", "aliases"] == "Lidel"
    assert "--to CODE" in run("edit spelling s Lidel", 2)


def test_rules_are_previewed_added_and_cleared(coded):
    shown = run("edit rules s Aldi --always 'booth*' --never tesco --preview")
    assert "would go from 18 to 14 respondents" in shown
    assert [line[0] for line in shown.splitlines() if line[0] in "+-"] == ["+", "-"]
    assert codebook().loc["Aldi", "count"] == 18
    run("edit rules s Aldi --always 'booth*'")
    run("edit rules s Aldi --never tesco")
    assert codebook().loc["Aldi", ["count", "always", "never"]].tolist() == [14, "booth*", "tesco"]
    assert "needs a word" in run("edit rules s Aldi --always '*'", 1)
    assert "from 14 to 18" in run("edit rules s Aldi --clear")


def test_a_box_is_coded_back(coded):
    run("edit code-back s Main")
    assert next(line for line in run("table s").splitlines() if "Asda" in line).count("50") == 1
