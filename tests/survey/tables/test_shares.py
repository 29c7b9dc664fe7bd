import numpy as np
import pandas as pd
import pytest

from openends import Study
from openends.survey.study.estimating import SLACK, cut_off
from openends.survey.tables.checks import Checks
from openends.survey.tables.intervals import Audit, powered_share
from openends.survey.tables.sums import Sums


def simulated(rng, rows, runs, share, recall, precision):
    truth = rng.random((rows, runs)) < share
    alarms = share * recall * (1 / precision - 1) / (1 - share)
    return truth, rng.random((rows, runs)) < np.where(truth, recall, alarms)


def audit_of(truth, machine, weights, checks):
    """The first rows are the checks."""
    everyone = np.ones((1, len(weights)), bool)
    base = Sums.of(np.ones_like(truth), everyone, weights)
    given = Sums.of(machine, everyone, weights).over(base)
    verdicts = np.array([machine, truth, np.ones_like(truth)])[:, :checks]
    return Audit.of(given, base.effective, verdicts, everyone[:, :checks], weights[:checks])


@pytest.mark.parametrize("spread", [0, 0.5])
def test_estimates_and_intervals_match_ppi_python(spread):
    ppi = pytest.importorskip("ppi_py")
    rng, n = np.random.default_rng(0), 2000
    truth, machine = simulated(rng, 20_000, 1, 0.3, 0.7, 0.8)
    weights, y, f = rng.lognormal(0, spread, len(truth)), 1.0 * truth[:, 0], 1.0 * machine[:, 0]
    theirs = {"Y": y[:n], "Yhat": f[:n], "Yhat_unlabeled": f[n:]}
    theirs |= {"w": weights[:n], "w_unlabeled": weights[n:]}
    audit = audit_of(truth, machine, weights, n)
    assert audit.estimate.item() == pytest.approx(ppi.ppi_mean_pointestimate(**theirs)[0], abs=5e-4)
    interval = np.ravel(ppi.ppi_mean_ci(**theirs, alpha=0.05))
    assert np.ravel(audit.interval()) == pytest.approx(interval, abs=1e-3)

    biased = 0.2 + 0.7 * f
    theirs |= {"Yhat": biased[:n], "Yhat_unlabeled": biased, "w_unlabeled": weights}
    ours = powered_share(weights, biased, biased, truth[:, 0], weights * (np.arange(len(y)) < n))
    assert ours == pytest.approx(ppi.ppi_mean_pointestimate(**theirs, lam=1)[0], abs=2e-3)


@pytest.mark.parametrize("share", [0.002, 0.01, 0.05, 0.3])
@pytest.mark.parametrize(
    ("recall", "precision"), [(0.95, 0.95), (0.6, 0.6), (0.2, 0.4), (0.9, 0.4)]
)
@pytest.mark.parametrize(("checks", "spread"), [(200, 0), (200, 0.7), (30, 0.5)])
def test_intervals_cover_the_truth(share, recall, precision, checks, spread):
    rng = np.random.default_rng(0)
    truth, machine = simulated(rng, 1000, 1000, share, recall, precision)
    low, high = audit_of(truth, machine, rng.lognormal(0, spread, 1000), checks).interval()
    assert np.mean((low <= share) & (share <= high)) >= 0.92


@pytest.mark.parametrize("seed", range(5))
def test_the_cut_off_is_the_best_of_all(seed):
    rng = np.random.default_rng(seed)
    margins, weights = rng.choice([-np.inf, np.inf, *rng.normal(size=9)], 40), rng.random(40)
    for share in np.linspace(0, 1, 11):
        cuts = [cut_off(margins, weights, share), *margins[np.isfinite(margins)], 99]
        gaps = [abs(np.average(margins >= cut, weights=weights) - share) for cut in cuts]
        assert gaps[0] == pytest.approx(min(gaps))


@pytest.fixture(scope="module")
def survey(known):
    return known(1500, 0)


def checked(survey, folder, n=200, **options):
    study = survey.study(folder, **options)
    survey.correct(study, study.sample(None, n), sampled=True)
    return study


def cells(table):
    return {row.line.label: row.cells[0] for row in table.rows if row.line.kind == "code"}


def test_without_checks_it_is_an_unchecked_draft(survey, tmp_path):
    study = survey.study(tmp_path / "s")
    survey.correct(study, study.answers(limit=100, order="doubt").answers)
    table, precision = study.crosstab(), study.precision()
    assert table.checked == 0 and {cell.low for cell in cells(table).values()} == {None}
    assert all("unchecked draft" in s for s in (table.note, precision.sentence, study.methods()))
    assert precision.more > 0 and len(precision.untrusted) == len(precision.codes)


@pytest.mark.parametrize("weight", [None, "weight"])
def test_counts_follow_the_checks_and_the_export_reproduces_them(survey, tmp_path, weight):
    study = checked(survey, tmp_path / "s", weight=weight)
    weights, labels = study.responses().weights, study.codebook().labels
    truth = 100 * np.average(survey.truth, 0, weights)
    assert "recode" in study.precision().codes[0].doubt
    study.recode()
    found = [cells(study.crosstab())[label] for label in labels]
    assert all(cell.low <= share <= cell.high for cell, share in zip(found, truth, strict=True))
    assert np.abs([cell.percent for cell in found] - truth).mean() < 2
    exported = study.frame(layout="binary").filter(regex=r"^why_\d+:").to_numpy(float)
    assert 100 * np.average(exported, 0, weights) == pytest.approx([c.percent for c in found])
    assert "prediction-powered" in study.methods()


def test_checks_undo_what_lopsided_corrections_teach(survey, tmp_path):
    gaps = []
    for sampled in (False, True):
        study = survey.study(tmp_path / str(sampled))
        survey.correct(study, study.sample(None, 150), sampled=sampled)
        others = study.answers(limit=1500, confirmed=False).answers
        survey.correct(study, [a for a in others if "Noise" in survey.codes[a.text]])
        study.recode()
        gaps.append(np.abs(study.responses().codes.mean(0) - survey.truth.mean(0)).mean())
    assert gaps[1] < gaps[0] - SLACK / 5


def test_checks_say_nothing_of_a_later_code(survey, tmp_path):
    study = checked(survey, tmp_path / "s", codebook=["Price", "Staff"])
    study.add_code(None, "Food", examples=["the food", "the meal", "the salad", "the bread"])
    study.recode()
    table = cells(study.crosstab())
    assert table["Food"].percent > 2 and table["Food"].low is None and table["Price"].low


def test_the_advice_brings_the_wanted_precision(survey, tmp_path):
    study = checked(survey, tmp_path / "s", 100)
    study.recode()
    advice = study.precision(margin=4)
    assert advice.margin > 4 and advice.reachable and f"{advice.more} more" in advice.advice
    survey.correct(study, study.sample(None, advice.more), sampled=True)
    study.recode()
    assert 2.5 < study.precision(margin=4).margin < 4.2
    assert not study.precision(margin=0.5).reachable


def test_the_sample_is_the_same_however_it_is_reached(survey, tmp_path):
    """At once, or in any order and after hard answers were decided, some of which are in it."""

    def rows(study):
        return Checks.of(study.snapshot().find(None), study.responses()).rows.tolist()

    plain, roundabout = checked(survey, tmp_path / "a", 40), survey.study(tmp_path / "b")
    drawn = roundabout.sample(None, 40)
    survey.correct(roundabout, [*drawn[3:30:3], *roundabout.sample(None, 900)[500:]])
    for answer in roundabout.sample(None, 31)[::-1]:
        survey.correct(roundabout, [answer], sampled=True)
    assert rows(roundabout) == rows(plain) and len(rows(plain)) >= 40


def test_a_wave_without_checks_has_no_interval(survey, tmp_path):
    study = checked(survey, tmp_path / "s", 50, rows=slice(700))
    study.add_wave(survey.table[700:], "June")
    assert [cell.low is None for cell in study.trend().rows[0].cells] == [True, False, True]
    assert study.precision().checked == 0
    survey.correct(study, study.sample(None, 50), sampled=True)
    assert None not in [cell.low for cell in study.trend().rows[0].cells]


def test_a_respondent_is_checked_once_all_their_boxes_are(survey, tmp_path):
    boxes = survey.table["why"].to_numpy().reshape(-1, 2)
    table = pd.DataFrame(boxes, columns=["Q5_1", "Q5_2"])
    options = {"codebook": ["Price", "Staff", "Parking", "Food", "Noise"], "encoder": "tfidf"}
    study = Study.create(table, tmp_path / "s", **options)
    survey.correct(study, study.sample(None, 1), sampled=True)
    assert study.crosstab().checked == 0
    survey.correct(study, study.sample(None, 299), sampled=True)
    study.recode()
    truth = 100 * survey.truth.reshape(len(boxes), 2, -1).any(axis=1).mean(axis=0)
    found = [cells(study.crosstab())[label].percent for label in options["codebook"]]
    assert study.crosstab().checked >= 150 and np.abs(found - truth).mean() < 2.5


def test_a_codebook_s_own_other_follows_the_checks_too(known, tmp_path):
    survey = known(1000, 1, (0.5, 0.4, 0.3, 0.2, 0.3))
    survey.codes = {t: [c.replace("Noise", "Other") for c in cs] for t, cs in survey.codes.items()}
    study = checked(survey, tmp_path / "s", codebook=["Price", "Staff", "Parking", "Food", "Other"])
    study.recode()
    truth = 100 * np.mean(survey.truth[:, 4] | ~survey.truth.any(axis=1))
    other = cells(study.crosstab())["Other"]
    assert other.low < truth < other.high and other.percent == pytest.approx(truth, abs=4)
