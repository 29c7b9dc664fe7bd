import random
from dataclasses import replace

import pytest

from openends import Code, Codebook, Study


def test_renaming_describing_and_grouping_move_no_answer(study, coding):
    before = coding(study)
    study.rename("why", 1, "  Cost \n of goods ")
    study.describe("why", "cost OF goods", "What things cost")
    study.set_net("why", [1, 2], "Money")
    study.set_net("why", 3, "money")
    study.rename_net("1", "MONEY", "Value")
    study.move("why", 4, before=1, net="")
    codebook = Study(study.folder).codebook("why")
    assert codebook.numbers == [4, 1, 2, 3]
    assert [code.net for code in codebook] == ["", "Value", "Value", "Value"]
    assert (codebook[1].label, codebook[1].description) == ("Cost of goods", "What things cost")
    assert coding(study) == before


@pytest.mark.parametrize("question", ["why", "Wish"])
def test_a_merge_is_the_union_before_and_after_recoding(study, coding, question):
    before = coding(study, question)
    assert any({1, 2} <= codes for _, codes in before)
    study.merge(question, 1, 2, label="Both")
    union = [(status, {1 if n == 2 else n for n in codes}) for status, codes in before]
    assert coding(study, question) == union
    assert all(
        len(set(a.codes)) == len(a.codes) for a in study.answers(question, limit=999).answers
    )
    study.recode(question)
    assert coding(study, question) == union


def test_a_deleted_number_is_never_used_again(study, coding):
    before = coding(study)
    study.delete("why", 4)
    expected = [("other" if codes == {4} else status, codes - {4}) for status, codes in before]
    assert coding(study) == expected
    assert study.add_code("why", "Anything").number == 5
    with pytest.raises(ValueError, match="retired"):
        study.set_codebook("why", Codebook((Code(4, "Back again"),)))


def test_a_split_shares_out_exactly_the_answers_and_matches_its_preview(study, coding):
    study.merge("why", 1, 2)
    stray = study.select("why", code=3)[0]
    study.decide("why", stray, [1, 4])
    before, revision = coding(study), study.revision
    previews = study.preview_split("why", 1)
    assert study.revision == revision
    parts = study.split("why", 1, labels=["Left", "Right"])
    new = {part.number for part in parts}
    assert [part.label for part in parts] == ["Left", "Right"]
    assert new == {5, 6}
    after = coding(study)
    assert [(s, {1 if n in new else n for n in codes}) for s, codes in after] == before
    for preview, part in zip(previews, parts, strict=True):
        assert preview.page.count == study.counts("why").codes[part.number] > 0
    (answer,) = study.answers("why", ids=[stray]).answers
    assert answer.confirmed and 4 in answer.codes and new & set(answer.codes)


def test_a_new_code_takes_what_its_preview_showed(study):
    doomed = study.answers("why", words="website", order="confidence").answers
    number = next(a.codes[0] for a in doomed if len(a.codes) == 1)
    study.delete("why", number)
    preview = study.preview_code("why", "Website", examples=["slow website"], limit=999)
    assert "Website" not in study.codebook("why").labels
    code = study.add_code("why", "Website", examples=["slow website"])
    assert {a.id for a in preview.page.answers} == set(study.select("why", code=code.number))
    assert sum("website" in a.text for a in preview.page.answers) > 0.8 * preview.page.total > 0


def test_decisions(study):
    first, second = study.select("why", status="coded")[:2]

    def seen(id):
        (answer,) = study.answers("why", ids=[id]).answers
        return answer.status, answer.codes, answer.confirmed

    machine = seen(first)
    study.decide("why", [first, second], [3, 1])
    assert seen(first) == seen(second) == ("coded", [3, 1], True)
    study.decide("why", first, add=[1, 2], remove=3)
    assert seen(first) == ("coded", [1, 2], True)
    study.decide("why", first, remove=[1, 2])
    assert seen(first) == ("other", [], True)
    study.decide_each("why", {first: "gibberish", second: [4]})
    assert (seen(first), seen(second)) == (("gibberish", [], True), ("coded", [4], True))
    study.clear("why", first)
    assert seen(first) == machine
    study.confirm("why", first)
    assert seen(first) == (*machine[:2], True)


def test_a_confirmed_code_keeps_its_clause(study):
    answer = next(a for a in study.answers("why", limit=999).answers if len(a.codes) == 2)
    study.confirm("why", answer.id)
    (after,) = study.answers("why", ids=[answer.id]).answers
    assert after.mentions == tuple(
        replace(m, confidence=1.0, source="person") for m in answer.mentions
    )


def test_a_decision_survives_every_kind_of_rerun(study, survey):
    id = study.select("why", code=1)[0]
    study.decide("why", id, [3])
    text = study.answers("why", ids=[id]).answers[0].text
    for rerun in (
        lambda: study.recode(),
        lambda: study.relearn("why"),
        lambda: study.add_code("why", text),
        lambda: study.split("why", 1),
        lambda: Study.create(study.folder.parent / "may.csv", study.folder, columns=["why"]),
        lambda: study.add_wave(survey(seed=1, first_id=500)),
    ):
        rerun()
        (answer,) = study.answers("why", ids=[id]).answers
        assert (answer.text, answer.codes, answer.confirmed) == (text, [3], True)


def test_shared_codebook(study, coding):
    id = study.select("Wish", code=1)[0]
    study.rename("Wish", 1, "Only here")
    study.decide("Wish", id, [1])
    study.share("why", "Wish")
    assert study.question("Wish").shares == ("why",)
    study.rename("why", 2, "In both")
    assert study.codebook("Wish") == study.codebook("why")
    assert study.answers("Wish", ids=[id]).answers[0].codes == [5]
    assert study.codebook("why").find(5).label == "Only here"
    before = coding(study, "Wish")
    new = {part.number for part in study.split("why", 2)}
    assert [(s, {2 if n in new else n for n in c}) for s, c in coding(study, "Wish")] == before


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda s: s.rename("why", 1, " "), "no label"),
        (lambda s: s.rename("why", 1, s.codebook("why")[1].label.upper()), "Two codes"),
        (lambda s: s.rename("why", 1, "x" * 10_000), "500 characters"),
        (lambda s: s.rename("why", 99, "x"), "no code 99"),
        (lambda s: s.rename("who", 1, "x"), "no question 'who'"),
        (lambda s: s.rename(None, 1, "x"), "more than one question"),
        (lambda s: s.merge("why", 1, 1), "two different"),
        (lambda s: s.split("why", 1, parts=1), "two parts"),
        (lambda s: s.rename_net("why", "No such", "x"), "no net"),
        (lambda s: s.decide("why", [10**6], [1]), "no answer 1000000"),
        (lambda s: s.decide("why", [-1], [1]), "no answer -1"),
        (lambda s: s.decide("why", [], [1]), "No answer was chosen"),
        (lambda s: s.decide("why", 0, [1], status="nothing"), "cannot be nothing"),
        (lambda s: s.decide("why", 0, status="odd"), "no status"),
        (lambda s: s.accept("why", "No such"), "no proposal"),
        (lambda s: s.undo(), "nothing to undo"),
        (lambda s: s.redo(), "nothing to redo"),
    ],
)
def test_a_bad_edit_says_why_and_changes_nothing(study, edit, message):
    revision = study.revision
    with pytest.raises(ValueError, match=message):
        edit(study)
    assert study.revision == revision


@pytest.mark.parametrize("seed", range(3))
def test_undo_and_redo_retrace_any_edits(study, everything, survey, seed):
    rng = random.Random(seed)

    def code():
        return rng.choice(study.codebook("why").numbers)

    def ids():
        return rng.sample(study.select("why"), 5)

    def largest():
        counts = study.counts("why").codes
        return max(counts, key=counts.get)

    edits = [
        lambda: study.rename("why", code(), f"Label {rng.random()}"),
        lambda: study.set_net("why", code(), "A net"),
        lambda: study.merge("why", *rng.sample(study.codebook("why").numbers, 2)),
        lambda: study.delete("why", code()),
        lambda: study.split("why", largest()),
        lambda: study.add_code("why", "Lost parcels"),
        lambda: study.decide("why", ids(), [code()]),
        lambda: study.decide("why", ids(), add=code()),
        lambda: study.confirm("why", ids()) and study.relearn("why"),
        lambda: study.clear("why", study.select("why", confirmed=True)[:3]),
        lambda: study.recode("why"),
        lambda: study.add_wave(survey(40, seed=9, first_id=900)),
    ]
    seen = [everything(study)]
    for edit in [edits[6], *rng.sample(edits, len(edits))]:
        edit()
        seen.append(everything(study))
    assert len(study.history()) == len(seen)
    for expected in reversed(seen[:-1]):
        assert study.next_undo == study.undo() == study.next_redo
        assert everything(study) == expected
    for expected in seen[1:]:
        study.redo()
        assert everything(Study(study.folder)) == expected


def test_an_edit_after_undo_drops_the_redo(study):
    study.rename("why", 1, "First")
    study.undo()
    assert [step.undone for step in study.history()] == [False, True]
    study.rename("why", 1, "Second")
    assert study.next_redo is None
    assert [step.summary.split(" to ")[1] for step in study.history()[1:]] == ["“Second” in “why”"]


def test_a_handed_over_file_reads_back_as_it_was_or_not_at_all(study, coding, tmp_path):
    before = coding(study)
    study.load_coded(None, study.export(tmp_path / "codes.sav")[0])
    assert not study.notes
    assert not study.select("why", status="coded", confirmed=False)
    assert coding(study) == before
    with pytest.raises(ValueError, match="not clear to see"):
        study.load_coded("why", study.export(tmp_path / "long.csv", "why", layout="long")[0])
