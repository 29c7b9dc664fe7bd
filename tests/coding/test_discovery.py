import random
from itertools import combinations, groupby

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline

from openends import Coder
from openends.coding.discovery.engines import ENGINES
from openends.text import load_encoder


def test_finds_and_names_the_themes(coder, answers, mentioning, f1):
    found = coder.predict(answers)
    for word, clues in [("park", ["park"]), ("pool", ["cold", "temperature", "warm"])]:
        (place,) = [i for i, label in enumerate(coder.codebook_.labels) if word in label.lower()]
        assert f1(mentioning(answers, *clues), found[:, place]) > 0.75


def test_codes_are_described_by_what_people_said(coder, answers):
    said = " ".join(" ".join(answers).split())
    for code in coder.codebook_:
        assert code.label[0].isupper() and len(code.label.split()) <= 6
        assert code.keywords and code.examples
        assert all(quote in said for quote in (code.quote, *code.examples))


def test_only_related_codes_share_a_net():
    things = ["yoga classes", "spin classes", "wine", "desserts", "website", "invoices"]
    frames = ["{}", "the {}", "better {}", "improve the {}", "{} please", "your {}", "new {}"]
    said = [frame.format(thing) for thing in things for frame in frames]
    book = Coder(n_codes=6, kind="themes").fit(said).codebook_
    nets = {code.keywords[0]: code.net for code in book}
    assert nets["wine"] == nets["desserts"] == "Food and drink"
    assert nets["website"] == nets["invoices"] == ""


def test_codes_go_from_the_largest_down_with_each_net_s_together(coder, answers):
    counted = zip(coder.codebook_, coder.predict(answers).sum(0).tolist(), strict=True)
    runs = groupby(counted, lambda pair: pair[0].net or pair[0].label)
    nets, counts = zip(*((net, [n for _, n in run]) for net, run in runs), strict=True)
    assert len(set(nets)) == len(nets) < len(coder.codebook_)
    assert all(some == sorted(some)[::-1] for some in (*counts, [some[0] for some in counts]))


def test_labels_keep_idioms_whole_and_names_as_they_are_spelled():
    ends = ["", " again", " today", " as usual", " once more", " these days", " now", " still"]
    said = [f"{start} out of tune{end}" for start in ("it was", "always") for end in ends]
    said += [
        f"{name}{end}" for name, end in zip(["PayPal"] * 3 + ["paypal"] * 5, ends, strict=True)
    ]
    assert Coder(n_codes=2).fit(said).codebook_.labels == ["Out of tune", "PayPal"]


def test_a_few_answers_that_many_gave_each_get_a_code():
    said = ["too expensive", "moved house", "no time", "rude staff", "slow speed", "retired"]
    found = Coder().fit(said * 40).predict(said)
    assert found.shape[1] >= 5 and found.sum(0).max() == 1


def test_emoji_are_read_by_their_names():
    coder = Coder(codebook=["Pizza", "Bicycles"]).fit(["🍕", "🚲🚲"])
    assert coder.predict(["🍕", "🚲🚲"]).tolist() == [[True, False], [False, True]]


def test_no_two_labels_are_near_copies(coder):
    vectors = load_encoder("english").encode(coder.codebook_.labels)
    assert max(a @ b for a, b in combinations(vectors, 2)) < 0.85


def test_an_answer_that_says_two_things_gets_two_codes_each_with_its_clause(coder):
    text = "The car park is always full, and the showers are filthy."
    mentions = coder.code([text]).mentions
    assert [text[m["start"] : m["end"]] for m in mentions] == [
        "The car park is always full",
        "and the showers are filthy",
    ]
    assert len(set(mentions["code"])) == 2 and (mentions["confidence"] > 0.5).all()


def test_what_says_nothing_has_a_state_and_no_code(coder):
    texts = ["", None, float("nan"), "I don't know", "nothing", "asdfghjkl", "Jupiter has moons"]
    coding = coder.code(texts)
    assert list(coding.status) == [*["blank"] * 3, "dont_know", "nothing", "gibberish", "other"]
    assert not len(coding.mentions)


def test_nothing_except_the_price_is_about_price(coder):
    hedged, plain = coder.predict(["Nothing except the price", "The price"])
    assert plain.any() and (hedged == plain).all()


def test_row_order_changes_nothing(coder, answers, cache):
    shuffled = random.Random(0).sample(answers, len(answers))
    again = Coder(question=coder.question).fit(shuffled)
    assert again.codebook_ == coder.codebook_
    assert (again.predict(answers) == coder.predict(answers)).all()


def test_letter_case_and_spacing_change_no_code(coder, answers, cache):
    retyped = [f" {text.upper()}  " if row % 3 else text for row, text in enumerate(answers)]
    again = Coder(question=coder.question, cache=cache).fit(retyped)
    assert (again.predict(retyped) == coder.predict(answers)).all()


def test_an_answer_is_coded_alike_alone_and_in_a_batch(coder, next_wave):
    together = coder.code(next_wave).mentions
    for row in range(0, 60, 3):
        alone = coder.code([next_wave[row]]).mentions
        alone["answer"] = row
        assert alone.tolist() == together[together["answer"] == row].tolist()


@pytest.mark.parametrize("k", [1, 4, 25])
def test_the_number_of_codes_can_be_set(answers, cache, k):
    assert Coder(n_codes=k, cache=cache).fit_predict(answers).any(0).tolist() == [True] * k


@pytest.mark.parametrize(("overlap", "outliers"), [(0, 0), (0.2, 0.3), (1.5, 0.1)])
def test_overlap_and_outliers_can_be_set(answers, cache, overlap, outliers):
    coding = Coder(overlap=overlap, outliers=outliers, cache=cache).fit(answers).code(answers)
    coded, other = (coding.status == "coded").sum(), (coding.status == "other").sum()
    assert other / (coded + other) == pytest.approx(outliers, abs=0.02)
    assert len(coding.mentions) / coded == pytest.approx(1 + overlap, abs=0.02)


@pytest.mark.parametrize("engine", [*ENGINES, KMeans()], ids=str)
def test_every_engine_finds_a_plain_theme(answers, cache, mentioning, f1, engine):
    found = Coder(n_codes=8, engine=engine, cache=cache).fit_predict(answers)
    assert max(f1(mentioning(answers, "park"), column) for column in found.T) > 0.7


def test_tfidf_needs_no_model(answers, mentioning, f1):
    found = Coder(encoder="tfidf").fit_predict(answers)
    assert max(f1(mentioning(answers, "parking"), column) for column in found.T) > 0.6


@pytest.mark.parametrize("encoder", ["english", "tfidf"])
@pytest.mark.parametrize(
    ("texts", "codes"),
    [
        ([], [0]),
        (["", "n/a", "no idea"], [0]),
        (["Too expensive"], [1]),
        (["Too expensive"] * 500, [1]),
        (["❤️"], [0, 1]),
        (["Too dear", "Rude staff", "No parking", "Cold pool", "Cold water"], range(2, 6)),
        (["the pool is cold " * 1500, "Rude staff"], range(1, 20)),
    ],
    ids=["none", "empty", "one", "same", "emoji", "five", "long"],
)
def test_tiny_and_odd_surveys(texts, codes, encoder):
    coder = Coder(encoder=encoder).fit(texts)
    assert len(coder.codebook_) in codes
    assert coder.predict(texts).shape == (len(texts), len(coder.codebook_))
    assert coder.predict(texts).any(0).all()
    assert len(coder.to_check(texts, 3)) <= 3
    assert coder.predict(["Something new"]).shape == (1, len(coder.codebook_))


def test_other_languages_get_the_multilingual_model():
    texts = ["La comida estaba muy rica", "El camarero fue muy amable con nosotros", "菜很好吃"]
    coder = Coder(codebook=["Food", "Staff"]).fit(texts)
    assert "multilingual" in coder.model_name_
    assert coder.predict(texts).tolist() == [[True, False], [False, True], [True, False]]


def test_two_halves_of_a_clear_survey_agree(coder, answers):
    assert 0.6 < coder.stability(answers) < 1


def test_search_is_by_meaning(coder):
    closeness = coder.search("costly", ["Bigger lockers", "The fees are too high", ""])
    assert np.argsort(closeness).tolist() == [2, 0, 1]


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"n_codes": 0}, "n_codes"),
        ({"n_codes": 2.5}, "n_codes"),
        ({"overlap": -1}, "overlap"),
        ({"outliers": 1}, "outliers"),
        ({"engine": "lda"}, "engine"),
        ({"codebook": []}, "codebook"),
        ({"codebook": "codes.csv"}, "codebook"),
        ({"codebook": ["Price", "price"]}, "Two codes"),
        ({"codebook": ["Price"], "n_codes": 3}, "not both"),
    ],
)
def test_bad_settings_are_named(settings, named):
    with pytest.raises(ValueError, match=named):
        Coder(**settings).fit(["Too dear"])


def test_one_string_is_not_a_list_of_answers():
    with pytest.raises(ValueError, match="one text per row"):
        Coder().fit("Too dear")


def test_it_can_end_a_pipeline(answers):
    pipeline = make_pipeline(Coder(encoder="tfidf")).set_params(coder__n_codes=4)
    assert pipeline.fit(answers).predict(answers[:9]).shape == (9, 4)
    with pytest.raises(ValueError, match="'codes'"):
        pipeline.set_params(coder__codes=4)


def test_a_clone_has_the_settings_and_no_codes(coder):
    fresh = clone(coder)
    assert fresh.question == coder.question
    with pytest.raises(NotFittedError):
        fresh.predict(["Too dear"])
