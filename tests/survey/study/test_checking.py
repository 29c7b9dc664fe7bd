import sqlite3
import threading

import pytest
from scipy.stats import binomtest

from openends import Coder
from openends.survey.store.records import Seen
from openends.survey.store.store import EXACT_UNDOS


def test_the_queue_holds_unconfirmed_answers_with_random_ones_among_them(study):
    study.confirm("why", study.select("why")[::3])
    queue = study.queue("why", 12)
    assert len({answer.id for answer in queue}) == 12
    assert not any(answer.confirmed for answer in queue)
    assert [answer for answer in queue if answer.sampled][:3] == study.sample("why", 3)
    shown = [answer.id for answer in queue]
    assert not set(shown) & {answer.id for answer in study.queue("why", 12, skip=shown)}
    study.confirm("why", study.select("why"))
    assert study.queue("why") == []


def test_accuracy_rests_on_the_sample_alone_as_the_machine_had_it(study):
    assert study.accuracy("why").estimate is None
    drawn = study.sample("why", 20)
    study.confirm("why", [answer.id for answer in drawn[:15]], sampled=True)
    for answer in drawn[15:]:
        study.decide("why", answer.id, status="gibberish", sampled=True)
    study.confirm("why", study.select("why", confirmed=False))
    study.relearn("why")
    study.split("why", 1)
    accuracy, interval = study.accuracy("why"), binomtest(15, 20).proportion_ci(method="wilson")
    assert (accuracy.checked, accuracy.estimate) == (20, 0.75)
    assert (accuracy.low, accuracy.high) == pytest.approx(interval)


def test_relearning_learns_and_is_no_step_of_the_history(study, everything):
    before = everything(study)
    ids = study.select("why", words="website")
    study.decide("why", ids[::2], add=[1, 2])
    assert study.stale("why") and not study.stale("Wish")
    revision = study.revision
    assert study.relearn("why")
    assert not study.stale("why") and study.revision > revision
    assert len(study.history()) == 2
    study.undo()
    assert everything(study) == before and not study.stale("why")


@pytest.fixture
def meanwhile(monkeypatch):
    """Makes an edit from another thread while the coder is next at work."""

    def arrange(edit):
        code = Coder.code

        def interrupted(*arguments):
            monkeypatch.setattr(Coder, "code", code)
            (thread := threading.Thread(target=edit)).start()
            thread.join()
            return code(*arguments)

        monkeypatch.setattr(Coder, "code", interrupted)

    return arrange


def test_a_decision_during_relearning_stands_and_is_learned_next(study, meanwhile):
    study.confirm("why", 0)
    meanwhile(lambda: study.decide("why", 1, [1, 2, 3]))
    assert study.relearn("why")
    assert study.answers("why", ids=[1]).answers[0].codes == [1, 2, 3]
    assert study.stale("why")


def test_relearning_gives_way_to_an_edit_of_the_codebook(study, meanwhile):
    study.confirm("why", 0)
    meanwhile(lambda: study.merge("why", 1, 2))
    assert not study.relearn("why")
    assert study.codebook("why").numbers == [1, 3, 4]


def test_a_slow_edit_keeps_a_quick_one_that_overtook_it(study, meanwhile):
    meanwhile(lambda: study.rename("why", 1, "Quick"))
    study.add_code("why", "Slow")
    assert {"Quick", "Slow"} <= set(study.codebook("why").labels)


def test_relearning_does_not_fill_the_file_and_old_decisions_still_undo(study, coding):
    def blobs():
        with sqlite3.connect(study.folder / "study.db") as db:
            return db.execute("SELECT count(*) FROM blobs").fetchone()[0]

    before, start = coding(study), blobs()
    for id in study.select("why", status="coded")[: 2 * EXACT_UNDOS]:
        study.decide("why", id, [1 + id % 4])
        study.relearn("why")
    assert blobs() <= start + 4 * EXACT_UNDOS
    while study.next_undo:
        study.undo()
    assert study.stale("why")
    study.relearn("why")
    assert coding(study) == before


def test_accuracy_scores_what_the_person_saw(study):
    drawn, revision = study.sample("why", 20), study.revision
    others = set(study.select("why")) - {answer.id for answer in drawn}
    study.decide("why", others, [1])
    study.relearn("why")
    now = study.answers("why", ids=[answer.id for answer in drawn], limit=20).answers
    assert {(a.id, *a.codes) for a in now} != {(a.id, *a.codes) for a in drawn}
    seen = {answer.id: Seen(answer.codes or answer.status, revision) for answer in drawn}
    study.decide("why", list(seen), sampled=True, seen=seen)
    assert (study.accuracy("why").checked, study.accuracy("why").estimate) == (20, 1)
