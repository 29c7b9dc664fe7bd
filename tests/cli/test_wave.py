import random

import pandas as pd
import pytest
from click.testing import CliRunner

from openends.cli import main
from openends.survey import Study

THINGS = ["price", "staff", "delivery", "website", "parking"]
HOW = ["bad", "poor", "awful", "dire", "sad", "grim", "far too slow", "not what it was"]
MOST, LEAST = "What do you like most about the shop?", "What do you like least about the shop?"


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def save(name, rows, *questions, weighted=True):
    def answer(row, question):
        rng = random.Random(f"{row} {question}")
        return f"The {rng.choice(THINGS)} is {rng.choice(HOW)}, {rng.choice(HOW)}"

    table = pd.DataFrame(
        {"id": [f"{row:04}" for row in rows]} | {"w": 2} if weighted else {"id": rows}
    )
    table.assign(**{q: [answer(row, q) for row in rows] for q in questions}).to_csv(
        name, index=False
    )
    return name


@pytest.fixture(autouse=True)
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("may.csv", range(100, 160), MOST)
    return Study.create("may.csv", "s", weight="w", encoder="tfidf")


def rows():
    return [wave.rows for wave in Study("s").waves]


def test_a_reworded_question_is_asked_about():
    save("june.csv", range(200, 240), LEAST, "Any other thoughts on it?")
    result = run("wave", "s", "june.csv")
    assert (result.exit_code, rows()) == (1, [60])
    assert "--column QUESTION=COLUMN or --not-asked" in result.output
    assert "none of the study's questions" in run("wave", "s", "june.csv", "--not-asked", 1).output
    output = run("wave", "s", "june.csv", "--column", "1=least").output
    assert f"{MOST!r} is now in {LEAST!r}" in output
    assert "Left uncoded, as the study has no such question: 'Any other" in output


def test_repeated_rows_count_once():
    output = run("wave", "s", save("june.csv", range(140, 190), MOST)).output
    assert "Left out 20 rows that are already in the wave 'may'" in output
    assert "--new-rows" in run("wave", "s", save("july.csv", range(100, 200), MOST)).output
    run("wave", "s", "july.csv", "--new-rows")
    run("wave", "s", "may.csv", "--all-rows", "--name", "again")
    assert rows() == [60, 30, 10, 60]


def test_a_wave_without_weights():
    save("june.csv", range(200, 240), MOST, weighted=False)
    assert "--unweighted" in run("wave", "s", "june.csv").output
    assert run("wave", "s", "june.csv", "--unweighted").exit_code == 0


def test_a_header_alone_replaces_no_wave():
    result = run("wave", "s", save("may.csv", [], MOST), "--replace")
    assert (result.exit_code, rows()) == (1, [60])
