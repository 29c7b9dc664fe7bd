"""Words that always earn a code, and words that bar it."""

import pytest

from openends import Codebook, Coder
from openends.coding.scoring.rules import rulings


@pytest.mark.parametrize(
    ("phrase", "text", "found"),
    [
        ("LWS", "Bring back lws!", "lws"),
        ("LWS", "LWS’s rules", "LWS’s"),
        ("LWS", "flws and LWSX", None),
        ("café", "the CAFE shut", "CAFE"),
        ("don't", "I dont", "dont"),
        ("refund*", "never refunded", "refunded"),
        ("refund", "never refunded", None),
        ("car park", "the car-park", "car-park"),
        ("car park", "by car, park nearby", None),
        ("C", "C++ and C#", None),
        ("Orange", "chez d'Orange", "d'Orange"),
        ("服务", "这里服务很好", "服务"),
        ("a.*b", "axxb", None),
    ],
)
def test_a_rule_finds_whole_words(phrase, text, found):
    mentions = rulings([text], Codebook.from_labels(["X"]).change(1, always=[phrase]))
    assert [text[a:b] for a, b in mentions[["start", "end"]].tolist()] == [found] * bool(found)


def test_a_rule_without_a_word_is_refused():
    with pytest.raises(ValueError, match="needs a word"):
        rulings(["x"], Codebook.from_labels(["X"]).change(1, never=["?"]))


def test_a_star_alone_leaves_a_code_to_its_rules():
    book = Codebook.from_labels(["Price", "Staff"]).change(1, always=["LWS"], never=["*"])
    answers = ["the price is high", "rude staff", "staff like LWS"]
    table = Coder(codebook=book, encoder="tfidf").fit_predict(answers)
    assert table[:, 0].tolist() == [False, False, True]


def test_rules_hold_through_learning_and_a_bar_outranks(said):
    book = Codebook.from_labels(["Price", "Staff"]).change(1, always=["LWS"], never=["fair"])
    answers = ["the price is high", "rude staff", "staff like LWS", "a fair price", "LWS is fair"]
    examples = [["Price"], ["Staff"], None, None, None]
    coder = Coder(codebook=book, encoder="tfidf").fit(answers * 4, examples * 4)
    assert coder.predict(answers)[:, 0].tolist() == [True, False, True, False, False]
    assert "Price" in said(coder.revise(book, answers, examples), "only lws")[0]
