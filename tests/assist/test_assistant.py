import json
import os

import numpy as np
import pytest

from openends import Coder
from openends.assist import Assistant
from openends.assist.server import Endpoint

LABELS = ["Price", "Staff", "Parking"]


@pytest.fixture(scope="module")
def coder(survey):
    return Coder(codebook=LABELS, encoder="tfidf", kind="themes").fit(survey[0])


def right(coder, survey):
    truth = [[label in labels for label in coder.codebook_.labels] for labels in survey[1]]
    return (coder.predict(survey[0]) == truth).all(1).mean()


def sent(server, task):
    bodies = (b for b in server.bodies if b["response_format"]["json_schema"]["name"] == task)
    return [json.loads(body["messages"][1]["content"]) for body in bodies]


def test_the_coder_learns_within_the_budget_from_masked_text(coder, survey, server):
    outcome = coder.assist(survey[0], Assistant("m", server.address, budget=60))
    assert right(coder, survey) < 0.85 < right(outcome.coder, survey)
    assert outcome.coder.codebook_.labels == LABELS
    assert outcome.summaries == dict.fromkeys([1, 2, 3], "People are unhappy.")
    texts = [answer["text"] for data in sent(server, "code") for answer in data["answers"]]
    assert len(texts) == len(set(texts)) == 60
    assert set(sent(server, "describe")[0]["answers"]) <= set(texts)
    assert "[email]" in str(server.bodies) and "quill" not in str(server.bodies)


def test_a_draft_is_rewritten(survey, server):
    draft = Coder(6, encoder="tfidf", kind="themes").fit(survey[0])
    taught = draft.assist(survey[0], Assistant("m", server.address, budget=80)).coder
    assert taught.codebook_.labels == LABELS
    assert set(draft.codebook_.numbers) <= {*taught.codebook_.numbers, *taught.codebook_.retired}
    assert right(taught, survey) > 0.9


def test_files_give_what_a_server_does(coder, survey, server, answer_files, tmp_path):
    assistant = Assistant("m", budget=60, folder=tmp_path, context=8192)
    while (outcome := coder.assist(survey[0], assistant)).waiting:
        answer_files(outcome.waiting)
    served = coder.assist(survey[0], Assistant("m", server.address, budget=60))
    assert np.array_equal(*(one.coder.predict(survey[0]) for one in (outcome, served)))


def test_a_batch_service_s_output_is_read(coder, survey, tmp_path):
    assistant = Assistant("m", steps=["frame"], folder=tmp_path)
    coder.assist(survey[0], assistant)
    request = json.loads((tmp_path / "batch.jsonl").read_text())
    codes = [
        {"code": n, "description": "So.", "examples": [f"the {label}"]}
        for n, label in enumerate(LABELS, 1)
    ]
    body = {"choices": [{"message": {"content": json.dumps({"codes": codes})}}]}
    result = {"custom_id": request["custom_id"], "response": {"body": body}}
    (tmp_path / "output.jsonl").write_text(f"{{}}\n{json.dumps(result)}\n")
    assert coder.assist(survey[0], assistant).coder.codebook_[0].description == "So."


def test_a_reply_that_was_cut_off_is_named_and_awaited(coder, survey, tmp_path):
    assistant = Assistant("m", folder=tmp_path)
    (request,) = coder.assist(survey[0], assistant).waiting
    request.with_suffix(".reply.txt").write_text('{"codes": [{"code": 1, "descr')
    outcome = coder.assist(survey[0], assistant)
    assert outcome.waiting == [request] and request.stem in outcome.done[0]


def test_nothing_leaves_the_machine_unless_confirmed(coder, survey, server, monkeypatch):
    monkeypatch.setattr(Endpoint, "local", False)
    plans = []
    for confirm in (None, plans.append):
        with pytest.raises(ValueError, match=r"Up to 50 masked answers go to 127\.0\.0\.1"):
            coder.assist(survey[0], Assistant("m", server.address, budget=50, confirm=confirm))
    assert not server.bodies
    coder.assist(survey[0], Assistant("m", server.address, budget=50, confirm=bool))
    assert len(str([body["messages"] for body in server.bodies])) / 4 < plans[0].tokens


@pytest.mark.parametrize(
    ("host", "local"),
    [("localhost", True), ("[::1]", True), ("localhost.example", False), ("a@example.org", False)],
)
def test_which_hosts_are_this_machine(host, local):
    assert Endpoint(f"http://{host}:8080", "m", 1).local is local


def test_a_failure_loses_nothing_and_shows_no_key(coder, survey, server, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENENDS_API_KEY", "sk-secret")
    assistant = Assistant("m", server.address, budget=60, folder=tmp_path)
    busy = 429, {"error": {"message": "Too many requests from sk-secret"}}
    server.answer = lambda body, data, reply: (
        busy if len(server.bodies) in (1, 4, 5, 6, 7, 8) else reply
    )
    with pytest.raises(OSError, match=r"Too many requests from \[key\]"):
        coder.assist(survey[0], assistant)
    assert right(coder.assist(survey[0], assistant).coder, survey) > 0.9
    assert not any(body in server.bodies[8:] for body in server.bodies[:3])
    assert not any("sk-secret" in path.read_text("utf-8") for path in tmp_path.iterdir())


@pytest.mark.parametrize("choice", [{"finish_reason": "length"}, {"finish_reason": "stop"}])
def test_an_answer_that_spoils_a_reply_takes_few_others_with_it(coder, survey, server, choice):
    spoilt = 200, {"choices": [choice | {"message": {"content": None, "refusal": "No."}}]}
    server.answer = lambda body, data, reply: spoilt if "[email]" in str(data) else reply
    outcome = coder.assist(survey[0], Assistant("m", server.address, ["code"], 64))
    assert outcome.done == ["m coded 28 answers", "m coded 32 answers"]


def test_an_option_that_the_server_refuses_is_left_out(coder, survey, server):
    refusal = 400, {"error": {"message": "Unsupported parameter: 'max_tokens'"}}
    server.answer = lambda body, data, reply: refusal if "max_tokens" in body else reply
    assert coder.assist(survey[0], Assistant("m", server.address, ["frame"])).done
    assert [("max_tokens" in b, "temperature" in b) for b in server.bodies] == [(1, 1), (0, 1)]


def give_all(code):
    def answer(body, data, reply):
        given = [{"code": code, "quote": a["text"], "tone": "praise"} for a in data["answers"]]
        return {
            "answers": [a | {"codes": [c]} for a, c in zip(reply["answers"], given, strict=True)]
        }

    return answer


@pytest.mark.parametrize(("code", "objection"), [(1, "chance"), (99, "true codes and quotes")])
def test_a_model_that_does_not_read_is_not_learned_from(coder, survey, server, code, objection):
    server.answer = give_all(code)
    with pytest.raises(ValueError, match=objection):
        coder.assist(survey[0], Assistant("m", server.address, ["code"], 60))


def test_a_model_is_held_to_people_s_decisions(coder, survey, server):
    """These people file the price under Staff, which the coder learns and the model cannot know."""
    swap = {"Price": "Staff", "Staff": "Price", "Parking": "Parking"}
    examples = [list(map(swap.get, labels)) for labels in survey[1][:120]] + [None] * 152
    taught = coder.revise(coder.codebook_, survey[0], examples)
    with pytest.raises(ValueError, match="agrees with them less than the coder does"):
        taught.assist(survey[0], Assistant("m", server.address, ["code"], 100), examples)


def test_names_get_aliases_from_the_spellings_sent(server):
    answers = ["Tesco, Aldi"] * 40 + ["Tesco"] * 30 + ["Lidl"] * 20 + ["Jack's"]
    coder = Coder(kind="names").fit(answers)
    taught = coder.assist(answers, Assistant("m", server.address)).coder
    assert taught.codebook_[0].aliases == ("Jack's",)
    assert taught.predict(["jack's"])[0, 0] and len(server.bodies) == 1


@pytest.mark.skipif("OPENENDS_TEST_SERVER" not in os.environ, reason="needs a real model's address")
@pytest.mark.parametrize("step", ["frame", "code"])
def test_a_real_server_does_not_make_the_coding_worse(coder, survey, step):
    assistant = Assistant("any", os.environ["OPENENDS_TEST_SERVER"], [step], 24, 2048)
    try:
        assert right(coder.assist(survey[0], assistant).coder, survey) >= right(coder, survey)
    except ValueError as refusal:
        assert "was not taken in" in str(refusal) or "cannot be used" in str(refusal)


def test_one_void_verdict_does_not_hold_up_the_run(coder, survey, server):
    server.answer = give_all(99)
    (done,) = coder.assist(survey[0], Assistant("m", server.address, ["code"], 1)).done
    assert "no verdict" in done


def test_a_question_with_names_keeps_them(survey, tmp_path):
    answers = survey[0] + ["Tesco", "Aldi", "Aldi, Tesco"] * 40
    coder = Coder(kind="mixed", encoder="tfidf").fit(answers)
    (request,) = coder.assist(answers, Assistant("m", folder=tmp_path)).waiting
    text = request.read_text("utf-8")
    asked = json.loads(text[text.index('{"question"') :])["describe"]
    assert asked and coder.codebook_.find("Tesco").number not in asked
