import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar


def cells_of(table, label):
    return next(row.cells for row in table.rows if row.line.label == label)


def edits(survey, study, rng):
    """What an analyst might do after adding a wave, nearly all of it to that wave alone."""

    def code():
        return int(rng.choice(study.codebook().numbers))

    def of_june(limit=150, **where):
        return study.answers(limit=limit, wave="June", confirmed=False, **where).answers

    def add():
        word = rng.choice(["weather", "lobby", "garage", "coffee", "manager"])
        return study.add_code(
            None, f"{word} {study.codebook().next_number}", examples=[word]
        ).number

    def by_hand():
        ids = study.select(wave="June", words=str(rng.choice(["lobby", "desk", "sadly"])))
        study.decide(None, ids, add=code())

    return [
        lambda: survey.correct(study, of_june(order="doubt")),
        lambda: survey.correct(study, of_june(order="input")),
        lambda: survey.correct(study, study.sample(None, 100), sampled=True),
        lambda: study.merge(None, code(), add()),
        lambda: study.split(None, max(study.counts().codes.items(), key=lambda c: c[1])[0]),
        add,
        by_hand,
        study.recode,
        study.recode,
    ]


def test_on_random_halves_about_one_comparison_in_twenty_is_marked(known, tmp_path):
    marks, naive = [], []
    for seed in range(12):
        survey, rng = known(800, seed), np.random.default_rng(seed)
        study = survey.study(tmp_path / str(seed), slice(400))
        study.add_wave(survey.table[400:], "June")
        possible = edits(survey, study, rng)
        for edit in [0, *rng.permutation(len(possible))[:4]]:
            possible[edit]()
            for _, may, june in (row.cells for row in study.trend().rows):
                marks.append(june.significant)
                counts = [[cell.count, 400 - cell.count] for cell in (may, june)]
                naive.append(stats.fisher_exact(counts).pvalue < 0.05)
    assert np.mean(marks) < 0.07 and np.mean(naive) > 0.15


@pytest.mark.parametrize("seed", range(3))
def test_a_planted_change_is_still_found(known, tmp_path, seed):
    may, june = known(500, seed), known(500, seed + 9, (0.35, 0.25, 0.35, 0.1, 0.05))
    study = may.study(tmp_path / "s")
    study.add_wave(june.table, "June")
    june.correct(study, study.answers(limit=150, wave="June", order="input").answers)
    study.recode()
    assert cells_of(study.trend(), "Parking")[2].marks == "A ▲"
    effects = study.prevalence(traits=["wave"]).to_frame().set_index("label")
    assert effects.loc["Parking", "p"] < 0.05


def test_corrections_alone_are_no_change(known, tmp_path):
    survey = known(800, 0)
    study = survey.study(tmp_path / "s", slice(400))
    study.add_wave(survey.table[400:], "June")
    survey.correct(study, study.answers(limit=400, wave="June").answers)
    june = cells_of(study.trend(), "Price")[2]
    assert june.change > 15 and june.marks == ""
    assert (study.prevalence(traits=["wave"]).to_frame()["p"] > 0.01).all()


def test_waves_that_people_coded_whole_are_compared_by_their_codes(known, tmp_path):
    survey = known(400, 0)
    study = survey.study(tmp_path / "s", slice(200))
    study.add_wave(survey.table[200:], "June")
    study.decide(None, study.select(wave="May"), [])
    study.decide(None, study.select(wave="June"), ["Noise"])
    assert cells_of(study.trend(), "Noise")[2].significant


def test_a_common_wording_counts_as_corrected_in_every_wave(make_study, tmp_path):
    def wave(zebras):
        return pd.DataFrame({"why": ["zebras roam"] * zebras + ["rude staff"] * (100 - zebras)})

    study = make_study(wave(10), tmp_path / "s")
    study.decide(None, study.select(words="zebras"), ["Parking"])
    study.add_wave(wave(40).assign(why=lambda table: table["why"].str.upper())[::-1], "June")
    assert cells_of(study.trend(), "Parking")[2].significant


def test_a_recode_carries_a_decision_back_to_identical_answers(make_study, tmp_path):
    def wave(other):
        return pd.DataFrame({"why": ["nothing"] * 20 + [other] * 80})

    study = make_study(wave("rude staff"), tmp_path / "s")
    study.add_wave(wave("no parking"), "June")
    study.decide(None, study.select(words="nothing", wave="June"), ["Fees"])
    assert [cell.text for cell in cells_of(study.trend(), "Fees")[1:]] == ["0.0%", "20.0%"]
    study.recode()
    assert [cell.text for cell in cells_of(study.trend(), "Fees")[1:]] == ["20.0%", "20.0%"]
    assert study.counts().confirmed == 1


def test_earlier_waves_are_restated_and_their_first_figures_kept(own_tracker):
    first = own_tracker.trend().to_frame()
    zebras = own_tracker.add_code(None, "Zebras", examples=["zebras roam widely"])
    _, may, june = cells_of(own_tracker.trend(), "Zebras")
    assert may.percent > 3 and june.percent > 3
    own_tracker.merge(None, "Parking", zebras.number)
    own_tracker.delete(None, "Fees")
    published = own_tracker.trend(published=True)
    frame = published.to_frame()
    assert frame["May"].dropna().to_dict() == pytest.approx(first["May"].to_dict())
    now = cells_of(own_tracker.trend(), "Parking")
    assert frame.loc[("code", "Parking"), "June"] == pytest.approx(now[2].percent)
    assert cells_of(published, "Staff")[0].percent == pytest.approx(first["Total"]["code", "Staff"])
    assert cells_of(published, "Fees")[2].percent is None
    assert not any(cell.marks for row in published.rows for cell in row.cells)
    assert cells_of(own_tracker.trend(published=True, min_count=30), "Parking")[1].hidden


def test_a_wave_that_did_not_ask_is_a_dash(make_study, tmp_path):
    table = pd.DataFrame({"why": ["rude staff", "no parking"] * 30, "how": "hidden fees"})
    study = make_study(table, tmp_path / "s", columns=["why", "how"])
    study.add_wave(pd.DataFrame({"how": [f"the price is {n}" for n in range(50)]}), "June")
    trend = study.trend("why", base="all")
    assert [base.count for base in trend.bases] == [60, 60, 0]
    assert {row.cells[2].text for row in trend.rows} == {"–"}
    assert cells_of(trend, "Staff")[0].percent == 50
    assert {row.cells[2].text for row in study.trend("why", published=True).rows} == {"–"}


@pytest.mark.parametrize(("returning", "marked"), [(True, True), (False, False)])
def test_a_panel_gets_a_paired_test(make_study, tmp_path, returning, marked):
    def wave(first, staff, word):
        answers = np.where(staff, f"{word} rude staff", f"{word} no parking")
        return pd.DataFrame({"id": [f"R{first + n}" for n in range(200)], "why": answers})

    before = np.arange(200) < 100
    after = (np.arange(200) >= 3) & (np.arange(200) < 115)
    study = make_study(wave(0, before, "sadly"), tmp_path / "s", id="id")
    study.add_wave(wave(0 if returning else 200, after, "again"), "June")
    june = cells_of(study.trend(), "Staff")[2]
    assert june.significant == marked and ("several waves" in study.trend().note) == returning
    if returning:
        test = mcnemar(pd.crosstab(before, after), exact=False, correction=False)
        assert june.z[1] ** 2 == pytest.approx(test.statistic, rel=0.06)


def test_answering_twice_adds_no_certainty(make_study, tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"id": [f"R{n}" for n in range(300)], "site": rng.choice(["a", "b"], 300)})
    table["why"] = rng.choice(["rude staff", "no parking"], 300)
    study = make_study(table, tmp_path / "s", id="id")

    def tests():
        effect = study.prevalence(traits=["site"]).to_frame().set_index("label").loc["Staff"]
        return cells_of(study.crosstab(by="site"), "Staff")[1].z[2], effect.high - effect.low

    once = tests()
    study.add_wave(table.assign(why="still " + table["why"]), "June")
    assert tests() == pytest.approx(once, rel=0.01)
