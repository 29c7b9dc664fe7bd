import pandas as pd
import pytest
from click.testing import CliRunner

from openends import Study
from openends.assist import Assistant
from openends.cli import main

LABELS = ["Price", "Staff", "Parking"]
SETTINGS = {"columns": ["why"], "encoder": "tfidf", "kind": "themes"}


@pytest.fixture
def export(survey):
    return pd.DataFrame({"why": survey[0], "town": "Secretville"})


@pytest.fixture
def study(export, tmp_path):
    return Study.create(export, tmp_path / "study", codebook=LABELS, **SETTINGS)


def test_verdicts_are_the_model_s_and_each_step_can_be_undone(study, server):
    before = study.responses().codes.copy()
    assert len(study.assist(Assistant("m", server.address, budget=60)).done) == 4
    assert "Secretville" not in str(server.bodies)
    assert study.counts().confirmed == 0 and "model-labelled" in study.methods()
    assert "(m) described 3 codes. A language model (m) wrote the" in study.methods()
    (answer,) = study.answers(words="quill").answers
    (mention,) = answer.mentions
    assert (answer.source, answer.by, mention.tone) == ("model", "m", -1)
    assert answer.text[mention.start : mention.end] == "rude staff"
    for _ in range(4):
        study.undo()
    assert (study.responses().codes == before).all() and not study.codebook()[0].description
    asked = len(server.bodies)
    study.assist(Assistant("m", server.address, budget=60))
    assert len(server.bodies) == asked


def test_a_larger_budget_asks_only_for_more(study, server):
    for budget in (40, 40, None):
        study.assist(Assistant("m", server.address, ["code"], budget))
    sent = sum(body["messages"][1]["content"].count('"id"') for body in server.bodies)
    assert sent == study.counts().distinct - 1  # One answer says nothing.


def test_people_and_rules_outrank_it(study, server):
    (id,) = study.select(words="quill")
    study.assist(Assistant("m", server.address, ["code"], 20))
    study.change(None, "Staff", never=["write"])
    assert study.answers(ids=[id]).answers[0].codes == []
    study.decide(None, id, ["Price"])
    assert study.answers(ids=[id]).answers[0].codes == [1]


def test_a_draft_is_rewritten_only_if_nobody_has_worked_on_it(export, server):
    study = Study.create(export, ":memory:", n_codes=6, **SETTINGS)
    study.assist(Assistant("m", server.address, ["frame"]))
    assert study.codebook().labels == LABELS
    study.undo()
    study.rename(None, 1, "Mine")
    assert '"describe"' in study.plan_assist(Assistant("m", server.address)).first


def test_the_command_goes_by_files(study, answer_files):
    def run():
        return CliRunner().invoke(main, ["assist", str(study.folder), "--model", "Chat"]).output

    def waiting():
        return [p for p in study.folder.glob("assist/*/*.txt") if ".reply" not in p.name]

    run()
    answer_files(waiting())
    assert "Chat described 3 codes" in run()
    answer_files(stale := waiting())
    study.merge(None, "Price", "Parking")
    assert "outgrown" in run() and not set(stale) & set(waiting())
    while waiting():
        answer_files(waiting())
        run()
    assert "nothing left to ask" in run()
    assert "People are unhappy." in (study.folder / "report.html").read_text("utf-8")
