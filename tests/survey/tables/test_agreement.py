from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from openends import __version__
from openends.survey.intake.exports import read_export
from openends.survey.store.snapshot import Change
from openends.survey.tables.methods import methods
from openends.survey.tables.reliability import krippendorff_alpha, mean_kappa, raw_agreement


def alpha_by_definition(ratings):
    units = [unit for column in ratings.T if len(unit := column[~np.isnan(column)]) > 1]
    values = np.concatenate(units)
    observed = sum(
        sum(a != b for a, b in permutations(unit, 2)) / (len(unit) - 1) for unit in units
    )
    return 1 - observed / len(values) / np.mean([a != b for a, b in permutations(values, 2)])


@pytest.mark.parametrize("seed", range(5))
def test_the_measures(seed):
    rng = np.random.default_rng(seed)
    ratings = ((rng.random(50) < 0.3) ^ (rng.random((4, 50)) < 0.15)).astype(float)
    assert mean_kappa(ratings[:2]) == pytest.approx(cohen_kappa_score(*ratings[:2]))
    assert raw_agreement(ratings[:2]) == pytest.approx(np.mean(ratings[0] == ratings[1]))
    ratings[rng.random(ratings.shape) < 0.4] = np.nan
    assert krippendorff_alpha(ratings) == pytest.approx(alpha_by_definition(ratings))


def test_no_variation_has_no_measure():
    assert mean_kappa(np.zeros((2, 9))) is None
    assert krippendorff_alpha(np.zeros((2, 9))) is None


def fill_in(study, path, change=lambda codes: codes):
    """Draw the sample and code it as the machine did, but for a change."""
    study.draw_sample(path, size=80)
    sheet = read_export(path).table
    assert list(sheet) == ["row", "answer", "codes"] and set(sheet["codes"]) == {""}
    codes = study.frame(layout="labels")["why_codes"].take(sheet["row"].astype(int) - 1)
    sheet["codes"] = change(pd.Series(codes.replace("", "none").tolist()))
    sheet["row"] = sheet["row"].astype(float)
    write = pd.DataFrame.to_csv if path.suffix == ".csv" else pd.DataFrame.to_excel
    write(sheet.sort_values("answer"), path, index=False)
    return path


def test_a_sample_goes_out_and_comes_back(tracker, tmp_path):
    ann = fill_in(tracker, tmp_path / "ann.xlsx")
    bo = fill_in(
        tracker, tmp_path / "bo.csv", lambda c: c.str.replace("102", "price").mask(c.index < 10, "")
    )
    alone = tracker.agreement(ann)
    assert (alone.count, alone.coders, alone.mean.alpha) == (80, ("ann.xlsx", "the machine"), 1)
    both = tracker.agreement([ann, bo])
    kappas = both.to_frame().set_index("label")["kappa"]
    assert (both.count, kappas["Staff"], kappas["Fees"]) == (70, 1, 0)
    assert 0 < kappas["Price"] < 1
    assert tracker.agreement([ann, bo], machine=True).count == 80
    paragraph = tracker.methods(agreement=both)
    assert "70 answers was coded independently by 2 coders." in paragraph
    assert f"alpha averaged {both.mean.alpha:.2f}" in paragraph


def test_the_machine_is_not_rated_on_what_it_was_taught(own_tracker, tmp_path):
    ann = fill_in(own_tracker, tmp_path / "ann.csv")
    own_tracker.confirm(None, own_tracker.select(None, code="Staff"))
    result = own_tracker.agreement(ann)
    assert result.left_out > 0 and result.count + result.left_out == 80
    assert result.codes[2].prevalence == 0


def test_sheets_that_cannot_be_compared(tracker, tmp_path, saved):
    ann = fill_in(tracker, tmp_path / "ann.csv")
    with pytest.raises(FileExistsError):
        tracker.draw_sample(ann)
    with pytest.raises(ValueError, match="sheet once"):
        tracker.agreement([ann, ann])
    with pytest.raises(ValueError, match="is not the study's"):
        tracker.agreement(saved("row,answer,codes\n1,from another survey,101\n"))


def test_the_methods_paragraph_says_what_was_done(own_tracker, facts):
    assert "No answer's codes were checked" in own_tracker.methods()
    own_tracker.confirm(None, own_tracker.select(None, code="Staff"))
    paragraph, answered = own_tracker.methods(), (facts.status != "blank").sum()
    for part in (
        f"openends {__version__}",
        own_tracker.question().model,
        f"Of 1,000 respondents in 2 waves, {answered} answered",
        "supplied by the researchers",
        "4 codes in 1 net",
        f"{facts.Staff.sum()} answers ({facts.Staff.sum() / answered:.1%})",
    ):
        assert part in paragraph


def test_the_paragraph_names_rules_and_a_language_model(own_tracker):
    own_tracker.change(None, "Staff", always=["rude"])
    now = own_tracker.snapshot()
    sheet = now.find(None)
    said = sheet.records([0], sheet.coding.take(np.array([0])), "model", "tiny-1")
    paragraph = methods(now.after(Change("", verdicts=said)))
    for part in ("barred 1 code.", "(tiny-1)", "model-labelled", "No answer's codes were checked"):
        assert part in paragraph


def test_disagreements_are_settled_and_taken_in(known, tmp_path):
    survey = known(300, 0)
    study = survey.study(tmp_path / "study")
    study.draw_sample(tmp_path / "blank.csv", size=60)
    sheet = read_export(tmp_path / "blank.csv").table
    truth = sheet["answer"].map(lambda text: "; ".join(survey.codes[text]) or "none")
    sheets = [tmp_path / "ann.csv", tmp_path / "bo.csv"]
    slips = truth.str.contains("Price") & ~sheet["answer"].duplicated(keep=False)
    sheet.assign(codes=truth).to_csv(sheets[0], index=False)
    sheet.assign(codes=truth.mask(slips, "Noise")).to_csv(sheets[1], index=False)
    result = study.agreement(sheets)
    assert {one.text for one in result.disagreements} == set(sheet["answer"][slips])
    assert {one.codes[1] for one in result.disagreements} == {(5,)}
    with pytest.raises(ValueError, match=f"{slips.sum()} answers that nobody has settled"):
        study.settle(sheets)

    study.write_disagreements(tmp_path / "open.csv", result)
    listed = read_export(tmp_path / "open.csv").table
    listed.assign(codes=listed["ann.csv"]).to_csv(tmp_path / "open.csv", index=False)
    study.settle(sheets, tmp_path / "open.csv", by="Cy")
    rows = sheet["row"].astype(int) - 1
    assert (study.responses().codes[rows] == survey.truth[rows]).all()
    assert {a.by for a in study.answers(limit=99, confirmed=True).answers} == {"ann & bo", "Cy"}
    assert study.crosstab().checked == 60
    for part in ("3 people", "independently by 2 coders", f"their {slips.sum()} disagreements"):
        assert part in study.methods()
    study.undo()
    assert study.crosstab().checked == 0 and "independently" not in study.methods()
