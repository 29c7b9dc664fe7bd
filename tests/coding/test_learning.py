import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit

from openends import Code, Codebook, Coder
from openends.coding import Example
from openends.coding.codebook import means_other
from openends.coding.scoring.calibration import EASE, best_cuts, fit_logistic

CLUES = {"k1": ["park"], "k2": ["shower", "toilet", "changing"], "k3": ["class", "yoga", "spin"]}


@pytest.fixture(scope="module")
def truth(answers, mentioning):
    return np.column_stack([mentioning(answers, *clues) for clues in CLUES.values()])


def shown(truth, rows):
    names = np.array(list(CLUES))
    return [names[codes].tolist() if row in rows else None for row, codes in enumerate(truth)]


def test_a_codebook_keeps_its_order_and_leaves_the_rest_as_other(answers, cache, truth, f1):
    coder = Coder(codebook=["Parking", "Price", "Classes"], cache=cache).fit(answers)
    assert [(code.number, code.label) for code in coder.codebook_][2] == (3, "Classes")
    assert f1(truth[:, 0], coder.predict(answers)[:, 0]) > 0.8
    assert coder.code(["The showers are dirty"]).status.tolist() == ["other"]
    proposed = coder.propose(answers)
    assert any({"showers", "toilets", "changing"} & set(code.keywords) for code in proposed)
    assert proposed[0].number == 4


def test_descriptions_and_examples_define_a_code_whose_label_does_not(answers, cache, truth, f1):
    codes = Code(7, "A", description="Car parking"), Code(9, "B", examples=("dirty showers",))
    found = Coder(codebook=Codebook(codes), cache=cache).fit_predict(answers)
    assert f1(truth[:, 0], found[:, 0]) > 0.7 and f1(truth[:, 1], found[:, 1]) > 0.6


@pytest.mark.parametrize("absent", ["Sauna", "Tennis courts"])
def test_a_code_that_nobody_mentions_stays_nearly_empty(coder, answers, absent):
    added = coder.revise(coder.codebook_.add(absent).add("Wifi"), answers)
    assert added.predict(answers)[:, -2:].sum(0).max() < 8


def test_a_rare_code_does_not_drift_to_a_common_theme(coder, answers, mentioning):
    found = coder.revise(coder.codebook_.add("Cafe"), answers).predict(answers)[:, -1]
    assert found[mentioning(answers, "cafe")].all() and found.sum() < 4


@pytest.mark.parametrize("taught", [0, 30])
def test_a_codebook_s_own_other_takes_what_fits_no_code(answers, cache, mentioning, taught):
    parks = mentioning(answers, "park")
    examples = [["Parking" if parks[i] else "Other mentions"] for i in range(taught)]
    examples += [None] * (len(answers) - taught)
    coder = Coder(codebook=["Other mentions", "Parking", "Price"], cache=cache)
    status = coder.fit(answers, examples).code(answers).status
    assert "other" not in status
    assert coder.predict(["The showers are filthy", "No parking", "idk"])[:, 0].tolist() == [
        1,
        0,
        0,
    ]
    assert coder.propose(answers)


def test_an_answer_that_is_one_code_does_not_take_its_neighbour_too():
    brands = ["Coca-Cola", "Pepsi", "Fanta", "Sprite"]
    found = Coder(codebook=brands).fit_predict([*brands, "Pepsi and Fanta"])
    assert (found[:4] == np.eye(4)).all() and found[4].tolist() == [False, True, True, False]


def test_three_examples_teach_codes_whose_names_say_nothing():
    said = ["Too expensive", "Rude staff", "No parking", "The staff ignored me", "Nowhere to park"]
    found = Coder().fit_predict([*said, "It costs too much"], [["A"], ["B"], ["C"], *[None] * 3])
    assert found.tolist() == np.eye(3)[[0, 1, 2, 1, 2, 0]].tolist()


def test_a_net_s_own_other_takes_what_the_rest_of_its_net_does_not():
    labels = "Rude staff", "Other staff issues", "Price"
    book = Codebook(tuple(map(Code, [1, 2, 3], labels, ["Staff", "Staff", ""])))
    said = ["The staff were rude", "impolite receptionist", "Too expensive", "not enough staff"]
    said += ["The staff need new uniforms", "staff turnover is high"]
    found = Coder(codebook=book).fit_predict(said)
    assert found[0].tolist() == [True, False, False] and found[3:, 1].any()
    assert not found[:, :2].all(1).any()


def test_one_odd_correction_leaves_the_other_answers_nearly_alone(answers, cache):
    coder = Coder(codebook=["Price", "Staff", "Parking", "Booking app"], cache=cache).fit(answers)
    odd = next(row for row, text in enumerate(answers) if "staff" in text.lower())
    examples = [["Price"] if row == odd else None for row in range(len(answers))]
    after = coder.revise(coder.codebook_, answers, examples).predict(answers)
    assert (after != coder.predict(answers)).sum() < 0.05 * len(answers)


def test_a_doubtful_code_takes_about_as_many_answers_as_it_should_have():
    odds = np.random.default_rng(0).normal(-2.5, 0.3, (2000, 1))
    taken = (odds >= best_cuts(odds, np.ones(2000, int))).sum()
    assert expit(odds).sum() < taken < 1.4 * expit(odds).sum()


@pytest.mark.parametrize(("label", "said"), [("Other", "The moon"), ("Don't know", "idk")])
def test_zero_is_a_number_like_any_other(label, said):
    coder = Coder(codebook=Codebook((Code(0, label), Code(1, "Price"))))
    assert coder.fit_predict([said, "Too expensive"]).tolist() == [[True, False], [False, True]]


def test_what_code_zero_took_is_not_proposed(answers, cache):
    coder = Coder(codebook=Codebook((Code(0, "Parking"), Code(1, "Price"))), cache=cache)
    assert not any("park" in code.label.lower() for code in coder.fit(answers).propose(answers))


def test_answers_that_were_read_once_follow_a_change_of_nets(answers, cache):
    labels, corpus = ("Rude staff", "Other staff issues", "Price"), Coder().read(answers)
    for net in "", "Staff":
        coder = Coder(
            codebook=Codebook(tuple(map(Code, [1, 2, 3], labels, [net, net, ""]))), cache=cache
        )
        assert (coder.fit_predict(corpus) == coder.fit_predict(answers)).all()


def test_which_labels_mean_other():
    assert all(map(means_other, ["OTHER", "All others", "Other/misc.", "Other (please specify)"]))
    assert not any(map(means_other, ["Other banks", "Staff: other", "Mother", "Diverse staff"]))


def test_a_codebook_s_own_other_follows_each_edit(answers, cache, tmp_path):
    coder = Coder(codebook=["Parking", "Price", "Other"], cache=cache).fit(answers)
    before, book = coder.predict(answers), coder.codebook_
    for edited in book.add("Dirty showers"), book.delete("Price"), book.change(3, label="Rest"):
        found = coder.revise(edited, answers).predict(answers)
        assert (found.any(1) == before.any(1)).all()
        assert (found[found[:, edited.numbers.index(3)]].sum(1) == 1).all()
    merged = coder.revise(book.merge("Price", "Other"), answers).predict(answers)
    assert (merged[:, 1] == before[:, 1:].any(1)).all()
    for code in "Parking", "Other":
        split = coder.split(code, answers)
        split.revise(split.codebook_, answers).save(tmp_path / "coder")
        found = Coder.load(tmp_path / "coder").predict(answers)
        assert (found == split.predict(answers)).all() and (found.sum(1) == before.sum(1)).all()
    assert Coder(codebook=["Other"], outliers=0.5).fit_predict(["Too dear"]).all()


def test_a_codebook_works_when_fitted_on_no_answers():
    coder = Coder(codebook=["Price", "Staff"]).fit([])
    assert coder.predict(["Too expensive", "The moon"]).tolist() == [[True, False], [False, False]]


def test_a_codebook_may_have_a_code_for_not_knowing():
    coder = Coder(codebook=["Price", "Don't know"]).fit(["Too expensive", "no idea", ""])
    assert coder.code(["not sure", "nothing"]).status.tolist() == ["coded", "nothing"]


def test_examples_teach_codes_whose_names_say_nothing(answers, cache, truth, f1):
    scores = []
    for n in (15, 200):
        coder = Coder(codebook=list(CLUES), cache=cache).fit(answers, shown(truth, range(n)))
        scores.append(f1(truth[200:], coder.predict(answers[200:])))
    assert scores[1] > max(scores[0], 0.85)
    assert min(coder.reliability_.values()) > 0.7 and len(coder.reliability_) == 3
    mentions = coder.code(answers[200:]).mentions
    right = truth[200:][mentions["answer"], mentions["code"] - 1]
    assert mentions["confidence"].mean() == pytest.approx(right.mean(), abs=0.1)


def test_examples_alone_make_a_codebook(answers, cache, truth):
    coder = Coder(cache=cache).fit(answers, shown(truth, range(50)))
    assert coder.codebook_.labels == list(CLUES)


def test_one_example_barely_moves_the_codes_and_gives_no_f1(coder, answers):
    before = coder.predict(answers)
    row = int(before[:, 0].argmax())
    examples = [[1] if i == row else None for i in range(len(answers))]
    taught = coder.revise(coder.codebook_, answers, examples)
    assert (taught.predict(answers) != before).sum() < 0.05 * before.sum()
    assert taught.reliability_ == {}
    assert (taught.revise(coder.codebook_, answers).predict(answers) == before).all()


def test_answers_to_check_are_new_distinct_and_meaningful(coder, answers):
    examples = [[] if row < 100 else None for row in range(len(answers))]
    texts = [answers[row] for row in coder.to_check(answers, 30, examples)]
    assert len(set(texts)) == 30 and not set(texts) & set(answers[:100])
    assert set(coder.code(texts).status) <= {"coded", "other"}


@pytest.mark.parametrize(
    ("examples", "message"),
    [([["Price"]], "2 answers but 1"), ([["Cost"], None], "no code 'Cost'")],
)
def test_bad_examples_are_explained(examples, message):
    with pytest.raises(ValueError, match=message):
        Coder(codebook=["Price"]).fit(["Too dear", "Rude"], examples)


def test_the_logistic_fit_matches_a_general_optimiser():
    rng = np.random.default_rng(0)
    signals, truth = rng.normal(size=(40, 3, 2)), rng.integers(0, 2, (40, 3)).astype(float)
    say = rng.random((40, 3))
    prior, shared, own = np.array([1.0, -1.0]), np.array([2.0, 1.0]), np.array([0.5, 0.1])

    def loss(moves):
        common, each = moves[:2], moves[2:].reshape(3, 2)
        odds = (signals * (prior + common + each)).sum(-1)
        penalty = (common**2 / shared).sum() + (each**2 / own).sum()
        return (say * (np.logaddexp(0, odds) - truth * odds)).sum() + penalty / 2

    best = minimize(loss, np.zeros(8)).x
    expected = prior + best[:2] + best[2:].reshape(3, 2)
    assert fit_logistic(signals, truth, prior, shared, own, say) == pytest.approx(
        expected, abs=0.01
    )


def test_the_cut_is_near_half_of_the_best_expected_f1():
    odds = np.random.default_rng(0).normal(-1, 4, (300, 1))
    p = expit(odds[:, 0])
    best = max(2 * p[p >= cut].sum() / (p.sum() + (p >= cut).sum()) for cut in p)
    assert expit(best_cuts(odds, np.ones(300))) == pytest.approx(EASE * best / 2)


@pytest.fixture(scope="module")
def quick(answers):
    return Coder(codebook=list(CLUES), encoder="tfidf").fit(answers)


def test_a_language_model_teaches_but_gives_no_f1(quick, answers, truth, f1):
    said = [
        codes if codes is None else Example(codes, "model") for codes in shown(truth, range(200))
    ]
    taught = quick.revise(quick.codebook_, answers, said)
    assert f1(truth[200:], taught.predict(answers[200:])) > 0.8
    assert taught.reliability_ == {}


def test_a_person_outranks_a_model_on_the_same_words(quick, answers, truth):
    people = shown(truth, range(60))
    again = [text.upper() for text in answers[:60]]
    chances = [
        quick.revise(quick.codebook_, answers + again, people + extra).predict_proba(answers)
        for extra in ([None] * 60, [Example(["k3"], "model")] * 60)
    ]
    assert np.array_equal(*chances)


def test_an_example_says_nothing_of_a_code_that_it_did_not_judge(answers, cache, truth, f1):
    coder = Coder(codebook=["Showers", "Parking"], cache=cache).fit(answers)
    early = [Example(["Showers"] * int(has), unjudged=["Parking"]) for has in truth[:150, 1]]
    taught = coder.revise(coder.codebook_, answers, early + [None] * (len(answers) - 150))
    assert f1(truth[:, 0], taught.predict(answers)[:, 1]) > 0.8
    assert list(taught.reliability_) == [1]


def test_no_held_out_chance_has_learned_from_its_own_answer(quick, answers, truth):
    examples, row = shown(truth, range(60)), int(truth[:60, 0].argmax())
    same = [i for i in range(60) if answers[i].lower() == answers[row].lower()]
    flipped = [["k3"] if i in same else codes for i, codes in enumerate(examples)]
    held, seen = [], []
    for given in examples, flipped:
        taught = quick.revise(quick.codebook_, answers, given)
        held.append(taught.odds(answers, given)[1][row])
        seen.append(taught.odds(answers)[1][row])
    assert np.array_equal(*held) and not np.allclose(*seen, atol=0.01)


def test_a_shift_moves_one_cut_off_until_the_next_revision(answers, cache, tmp_path):
    coder = Coder(codebook=["Parking", "Price", "Other"], cache=cache).fit(answers)
    margin, before = coder.odds(answers)[0], coder.predict(answers)
    assert ((margin >= 0) == before).all() and np.isinf(margin[:, 2]).all()
    coder.shifted({2: 2.5}).save(tmp_path / "coder")
    shifted = Coder.load(tmp_path / "coder", cache=cache)
    after = shifted.predict(answers)
    assert (after[:, :2] == (margin[:, :2] + [0, 2.5] >= 0)).all() and (after != before).any()
    assert not (after[:, 2] & after[:, :2].any(1)).any()
    assert (shifted.revise(coder.codebook_, answers).predict(answers) == before).all()


def test_a_corrected_tone_is_learned(cache):
    said = ["The staff are something else", "Too expensive"]
    coder = Coder(codebook=["Staff", "Price"], cache=cache).fit(said)
    for tone in 1, -1:
        examples = [Example(["Staff"], tones={"Staff": tone}), None]
        taught = coder.revise(coder.codebook_, said, examples)
        assert taught.code(said).mentions["tone"].tolist() == [tone, -1]
