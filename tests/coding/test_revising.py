import numpy as np
import pytest

from openends import Codebook


def test_numbers_are_permanent_and_never_reused():
    book = Codebook.from_labels(["Price", "Staff", "Cost"]).merge("price", 3).delete("Staff")
    book = book.change(1, label="Value").add("Parking")
    assert list(zip(book.numbers, book.labels, strict=True)) == [(1, "Value"), (4, "Parking")]
    assert [book.heir(number) for number in (1, 2, 3)] == [1, None, 1]
    assert Codebook.from_dict(book.to_dict()) == book


def test_a_merge_is_a_union_and_a_deletion_moves_nothing_else(coder, answers, next_wave):
    before = coder.predict(next_wave)
    after = coder.revise(coder.codebook_.merge(1, 2).delete(3), answers).predict(next_wave)
    assert (after[:, 0] == before[:, :2].any(1)).all()
    assert (after[:, 1:] == before[:, 3:]).all()


def test_a_new_theme_is_proposed_once_and_adding_it_moves_nothing_else(
    coder, next_wave, mentioning, f1
):
    (new,) = [code for code in coder.propose(next_wave) if "app" in code.keywords]
    book = coder.codebook_.add(new.label, examples=new.examples)
    after = coder.revise(book, next_wave).predict(next_wave)
    assert (after[:, :-1] == coder.predict(next_wave)).all()
    assert f1(mentioning(next_wave, " app"), after[:, -1]) > 0.75


def test_the_parts_of_a_split_share_out_exactly_its_answers(coder, answers, next_wave):
    merged = coder.revise(coder.codebook_.merge(1, 2), answers)
    split = merged.split(1, answers)
    assert split.codebook_.numbers[:2] == [merged.codebook_.next_number + i for i in (0, 1)]
    for texts in answers, next_wave:
        whole, parts = merged.predict(texts), split.predict(texts)
        assert (parts[:, :2].sum(1) == whole[:, 0]).all() and parts[:, :2].any(0).all()
        assert (parts[:, 2:] == whole[:, 1:]).all()
    rejoined = split.revise(split.codebook_.merge(*split.codebook_.numbers[:2]), answers)
    assert (rejoined.predict(answers) == merged.predict(answers)).all()


def test_a_code_of_one_answer_cannot_be_split(coder):
    with pytest.raises(ValueError, match="cannot be split"):
        coder.split(1, [coder.codebook_[0].quote] * 5)


def test_the_parts_of_a_split_stay_apart_when_the_coder_learns(coder, answers):
    split = coder.split("Parking", answers, 3)
    parts = [n for n, code in enumerate(split.codebook_) if code.number > len(coder.codebook_)]
    before, book = split.predict(answers), split.codebook_
    others = np.flatnonzero(~before[:, parts].any(1))[:15]
    examples = [
        np.compress(row, book.labels).tolist() if n in others else None
        for n, row in enumerate(before)
    ]
    after = split.revise(book, answers, examples).predict(answers)
    assert (after[:, parts] != before[:, parts]).any(1).sum() < 0.1 * before[:, parts].sum()


def test_what_fits_no_part_s_label_is_a_part_of_its_own(coder, answers, mentioning):
    split = coder.split("Classes", answers)
    named, general = (code for code in split.codebook_ if code.number > len(coder.codebook_))
    if named.label == "Classes (general)":
        named, general = general, named
    taken = split.predict(answers)[:, split.codebook_.numbers.index(named.number)]
    assert general.label == "Classes (general)"
    assert mentioning(answers, *named.keywords[:2])[taken].mean() > 0.7
