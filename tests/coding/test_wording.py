import numpy as np
import pytest

from openends import Code, Codebook, Coder

NOTHING = "Nothing / no complaints"


@pytest.fixture(scope="module")
def given(answers, cache):
    return Coder(codebook=["Theme A", "Price", "Staff"], cache=cache).fit(answers)


def edited(coder, answers, code, **details):
    return coder.revise(coder.codebook_.change(code, **details), answers)


@pytest.mark.parametrize(
    "details",
    [{"label": "Parking"}, {"description": "Car park"}, {"examples": ["nowhere to park my car"]}],
)
def test_an_edited_code_takes_what_a_new_coder_would_and_no_other_moves(
    given, answers, cache, mentioning, details
):
    coder = edited(given, answers, 1, **details)
    found, new = coder.predict(answers), Coder(codebook=coder.codebook_, cache=cache).fit(answers)
    assert (found[:, 0] != new.predict(answers)[:, 0]).sum() <= 2
    assert found[mentioning(answers, "park"), 0].mean() > 0.7
    assert (found[:, 1:] == given.predict(answers)[:, 1:]).all()
    assert (coder.revise(coder.codebook_, answers).predict(answers) == found).all()


@pytest.mark.parametrize("label", ["PRICE", "Prices", "Misc"])
def test_a_mere_rewording_moves_nothing(given, answers, label):
    assert (edited(given, answers, 2, label=label).predict(answers) == given.predict(answers)).all()


def test_a_discovered_code_keeps_its_answers_unless_its_label_points_to_others(
    coder, answers, mentioning
):
    before, parks = coder.predict(answers), mentioning(answers, "park")
    place = int(before[mentioning(answers, "pool")].sum(0).argmax())
    code = coder.codebook_[place]
    for label in f"{code.label} issues", "Misc", "Wet side":
        assert (edited(coder, answers, code.number, label=label).predict(answers) == before).all()
    moved = edited(coder, answers, code.number, label="Parking problems").predict(answers)[:, place]
    assert moved.sum() > 20 and parks[moved].mean() > 0.8


def test_a_merger_may_be_named_after_what_its_parts_share(given, answers):
    book = given.codebook_.merge("Price", "Staff").change(2, label="Management")
    found = given.revise(book, answers).predict(answers)[:, 1]
    assert (found == given.predict(answers)[:, 1:].any(1)).all()


def test_extending_adds_a_code_and_leaves_other_edits_for_the_next_revision(
    given, answers, mentioning
):
    examples = [["Price"] * int(has) for has in mentioning(answers, "cost", "price", "fee")]
    taught = given.revise(given.codebook_, answers, examples)
    book = taught.codebook_.change(1, label="Parking").add("Showers")
    extended = taught.extend(book, answers)
    found = extended.predict(answers)
    assert (found[:, :3] == taught.predict(answers)).all() and found[:, 3].sum() > 20
    assert extended.revise(book, answers).predict(answers)[:, 0].sum() > 50


def test_a_role_can_be_changed_both_ways(given, answers):
    other = edited(given, answers, "Price", role="other")
    found = other.predict(answers)
    assert "other" not in other.code(answers).status and (found[found[:, 1]].sum(1) == 1).all()
    back = edited(other, answers, "Price", role="theme").predict(answers)[:, 1]
    assert (back != given.predict(answers)[:, 1]).mean() < 0.05


def test_the_role_and_not_the_label_takes_non_answers(answers, cache):
    book = Codebook(
        (Code(1, "Price"), Code(2, "Content", role="nothing"), Code(3, "None", role="theme"))
    )
    found = Coder(codebook=book, cache=cache).fit(answers).predict(["nothing"])
    assert found.tolist() == [[False, True, False]]


def test_a_code_for_nothing_takes_no_complaint(answers, cache):
    coder = Coder(codebook=["Parking", NOTHING], cache=cache).fit(answers)
    examples = [["Parking"] * ("park" in text.lower()) for text in answers[:30]]
    examples += [None] * (len(answers) - 30)
    said = ["The new app is awful", "I have many complaints", "Everything is great", "none"]
    assert coder.predict([*said, "nothing again"])[:, 1].tolist() == [0, 0, 1, 1, 1]
    assert not coder.revise(coder.codebook_, answers, examples).predict(said[:2])[:, 1].any()


def test_rules_outrank_what_is_learned_and_name_their_source(answers, cache, mentioning):
    codes = Code(1, "Parking", always=["pool"], never=["free"]), Code(2, "Other")
    examples = [[1] if has else [2] for has in mentioning(answers, "park")[:80]]
    coder = Coder(codebook=Codebook(codes), cache=cache)
    coder.fit(answers, examples + [None] * (len(answers) - 80))
    said = ["The pool is cold", "Free parking please", "No parking"]
    frame = coder.code(said).to_frame(long=True)
    assert frame["label"].tolist() == ["Parking", "Other", "Parking"]
    assert frame["source"].tolist() == ["rule", "coder", "coder"]
    assert np.array_equal(coder.predict_proba(said)[:2, 0], [1, 0])


def test_a_discovered_code_whose_examples_are_all_replaced_follows_its_words(
    coder, answers, cache, mentioning
):
    place = int(coder.predict(answers)[mentioning(answers, "park")].sum(0).argmax())
    words = {"label": "Parking fees", "description": "", "examples": ["parking should be free"]}
    revised = edited(coder, answers, coder.codebook_[place].number, **words)
    new = Coder(codebook=revised.codebook_, question=coder.question, cache=cache).fit(answers)
    assert (revised.predict(answers) != new.predict(answers))[:, place].sum() <= 5


def test_a_mixed_question_is_taught_split_and_saved(answers, cache, tmp_path):
    said = answers[:200] + ["Excel", "Python", "excel, python", "Excel, and no parking"] * 15
    coder = Coder(kind="mixed", cache=cache).fit(said)
    excel, theme = coder.codebook_.find("Excel").number, coder.codebook_[-1].number
    examples = [[theme]] * 5 + [None] * (len(said) - 6) + [[excel]]
    taught = coder.revise(coder.codebook_.add("Other"), said, examples).split(theme, said)
    taught.save(tmp_path / "coder")
    found = Coder.load(tmp_path / "coder", cache=cache).predict(said)
    assert taught.kind_ == "mixed" and found[:, taught.codebook_.numbers.index(excel)].sum() == 45
    assert (found == (taught.odds(said)[0] >= 0)).all() and found[-4].sum() == 1
    assert len(set(taught.to_check(said, 5))) == 5
