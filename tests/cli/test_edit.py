import shlex
import shutil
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
    return result.output


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    options = {"columns": ["improve"], "encoder": "tfidf", "n_codes": 6}
    Study.create(EXAMPLES / "survey.csv", folder, **options).write_views()
    return folder


@pytest.fixture(autouse=True)
def study(original, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(EXAMPLES / "survey_wave2.csv", "june.csv")
    return Study(shutil.copytree(original, "s"))


def codebook():
    return pd.read_csv("s/codebook.csv", keep_default_na=False).set_index("number")


def test_each_edit_of_the_codebook_reaches_the_files_and_is_undone():
    first = Path("s/coded.csv").read_bytes()
    run("edit rename s 1 'My label'")
    run("edit describe s 'my label' 'What it means'")
    run("edit net s Things 1 2")
    assert codebook().loc[1, ["label", "net", "description"]].tolist() == [
        "My label",
        "Things",
        "What it means",
    ]
    assert "My label" in Path("s/report.html").read_text(encoding="utf-8")
    run("edit merge s 2 3 --label Merged")
    run("edit delete s -q improve 4")
    assert "Added 7" in run("edit split s Merged")
    assert "Added 9 “Lockers”" in run("edit add s Lockers --example 'broken lockers'")
    assert sorted(codebook().index) == [1, 5, 6, 7, 8, 9]
    assert "Lockers" in run("show s")
    assert run("undo s") == "Undone: Added “Lockers”.\n"
    assert "(undone) Added" in run("history s")
    assert run("redo s") == "Redone: Added “Lockers”.\n"
    for _ in range(7):
        run("undo s")
    assert Path("s/coded.csv").read_bytes() == first
    assert "nothing to undo" in run("undo s", status=1)


def test_decisions(study):
    id = run("answers s --words 'car park' --limit 1").splitlines()[1].split()[0]
    run(f"edit set s {id} --code 2 --code 1")
    run(f"edit set s {id} --add 3 --remove 1")
    run("recode s")
    assert " 2;3* " in run("answers s --confirmed")
    assert id not in [line.split()[0] for line in run("answers s --to-check").splitlines()]
    assert "Leave out the filters" in run("answers s --to-check --code 1", status=1)
    run(f"edit set s {id} --status gibberish")
    assert "gibberish*" in run("answers s --status gibberish")
    run(f"edit clear s {id}")
    assert study.counts().confirmed == 0


def test_roles_nets_tones_and_weights(study):
    id = study.select(code=1)[0]
    assert "as a complaint" in run(f"edit set s {id} --complaint 1 --by Ann")
    assert study.answers(ids=[id]).answers[0].by == "Ann"
    run("edit withdraw s person --by Ann")
    assert study.counts().confirmed == 0
    run("edit role s 2 other")
    assert "[other]" in run("show s") and codebook().loc[2, "role"] == "other"
    run("edit net s Things 1 3")
    run("edit net s --none 3")
    run("edit describe s 1 --example 'a phrase'")
    code, _, other, *_ = study.codebook()
    assert (code.net, other.net, code.examples[-1]) == ("Things", "", "a phrase")
    run("edit weight s weight")
    assert study.waves[0].weight == "Weight"
    assert run("edit weight s Weight") == "Nothing changed.\n"


def test_waves(study):
    before = study.counts()
    output = run("wave s june.csv")
    assert "Added the wave “june” (200 rows)" in output and "of 200 answered" in output
    assert "already in the study" in run("wave s june.csv", status=1)
    assert "Proposed: 1" in run("edit propose s")
    assert "Added 7" in run("edit accept s 1")
    assert study.counts(wave="survey").codes.items() > before.codes.items()
    assert "of 400 answered" in run("show s --wave survey")
    run("edit reopen s survey")
    run("edit close s june")
    run("edit rename-wave s 1 May")
    assert "name of its own" in run("edit rename-wave s 2 may", status=1)
    assert [(wave.name, wave.closed) for wave in study.waves] == [("May", False), ("june", True)]


def test_edits_by_hand_stop_other_commands_until_they_are_loaded(study):
    edited = codebook().reset_index().replace(study.codebook()[0].label, "By hand")
    edited.to_csv("s/codebook.csv", index=False)
    assert 'openends edit load "s"' in run("edit delete s 2", status=1)
    assert "edited by hand" in run("wave s june.csv", status=1)
    assert "codebook-edited-1.csv" in run("edit load s")
    run("edit delete s 2")
    assert codebook().loc[1, "label"] == "By hand"
    assert "Nobody has edited" in run("edit load s", status=1)


def test_loading_other_files(study):
    Path("frame.txt").write_text(f"{study.codebook()[2].label}\nLockers\n", encoding="utf-8")
    answer = study.answers(status="coded").answers[0]
    pd.DataFrame({"answer": [answer.text], "codes": ["lockers"]}).to_csv("sheet.csv", index=False)
    run("edit load s --codebook frame.txt --coded sheet.csv")
    assert codebook().index.tolist() == [3, 7]
    assert study.answers(confirmed=True).answers[0].codes == [7]


def test_a_change_is_kept_and_said_so_when_its_files_cannot_be_written(study):
    Path("s/report.html").mkdir()
    output = run("edit rename s 1 Kept", status=1)
    assert "Renamed" in output and "study.db has the change" in output
    assert study.codebook()[0].label == "Kept"
