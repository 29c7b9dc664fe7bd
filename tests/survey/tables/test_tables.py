from itertools import permutations

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.proportion import proportions_ztest

from openends.survey.intake.numbers import read_scores
from openends.survey.store.snapshot import Change
from openends.survey.tables import choose, crosstab
from openends.survey.tables.effects import regress
from openends.survey.tables.groups import closed_questions

THEMES = ["Price", "Fees", "Staff", "Parking", "Money"]


def cells_of(table, label):
    return next(row.cells for row in table.rows if row.line.label == label)


def share_and_base(group, label):
    return np.average(group[label], weights=group.w), group.w.sum() ** 2 / (group.w**2).sum()


def z_test(first, second, label):
    (p, m), (q, n) = share_and_base(first, label), share_and_base(second, label)
    return proportions_ztest([p * m, q * n], [m, n]) if min(m, n) >= 30 else (0, 1)


@pytest.mark.parametrize(
    ("base", "left_out"),
    [("answering", ["blank"]), ("all", []), ("substantive", ["blank", "dont_know", "gibberish"])],
)
def test_counts_percentages_and_bases(tracker, facts, base, left_out):
    table, facts = tracker.crosstab(by="REGION", base=base), facts[~facts.status.isin(left_out)]
    groups = {"Total": facts, **dict(iter(facts.groupby("region")))}
    assert [head.name for head in table.bases] == list(groups)
    for position, (head, group) in enumerate(zip(table.bases, groups.values(), strict=True)):
        effective = share_and_base(group, "Price")[1]
        assert (head.count, head.weighted, head.effective) == pytest.approx(
            (len(group), group.w.sum(), effective)
        )
        assert head.small == (effective < 30)
        for label in THEMES:
            cell = cells_of(table, label)[position]
            assert cell.count == group[label].sum()
            assert cell.percent == pytest.approx(100 * share_and_base(group, label)[0])
        assert cells_of(table, "Nothing")[position].count == (group.status == "nothing").sum()
    assert [row.line.label for row in table.rows][:5] == [
        "Money",
        "Price",
        "Fees",
        "Staff",
        "Parking",
    ]


def test_letters_match_statsmodels(tracker, facts):
    table = tracker.crosstab(by="region")
    groups = [group for _, group in facts[facts.status != "blank"].groupby("region")]
    for label in THEMES:
        expected = [""] * len(groups)
        for a, b in permutations(range(len(groups)), 2):
            z, p = z_test(groups[a], groups[b], label)
            expected[a] += ("ABCD" if p < 0.05 else "abcd")[b] * bool(z > 0 and p < 0.1)
        assert [cell.letters for cell in cells_of(table, label)] == ["", *expected]
    assert table.bases[1].small
    assert table.to_frame("letters").loc[("code", "Price"), "North"] == "CD"


def test_the_trend_matches_statsmodels(tracker, facts):
    table = tracker.trend()
    may, june = (group for _, group in facts[facts.status != "blank"].groupby("wave"))
    for label in THEMES:
        _, before, now = cells_of(table, label)
        assert before.change is None
        assert now.change == pytest.approx(
            100 * (share_and_base(june, label)[0] - share_and_base(may, label)[0])
        )
        assert now.significant == (z_test(june, may, label)[1] < 0.05)
    assert cells_of(table, "Staff")[2].marks == "A ▲"
    assert cells_of(tracker.crosstab(wave="june"), "Staff")[0].percent == pytest.approx(
        cells_of(table, "Staff")[2].percent
    )


def test_first_mentions(tracker, facts):
    table, facts = tracker.crosstab(mentions="first"), facts[facts.status != "blank"]
    for label, words in {
        "Price": "the price",
        "Staff": "rude",
        "Money": "the price|hidden",
    }.items():
        first = facts.why.str.match(words)
        assert cells_of(table, label)[0].count == first.sum()
    assert table.to_frame()["Total"][["code", "state"]].sum() == pytest.approx(100)


@pytest.mark.parametrize("own", [[], ["Other"]])
def test_a_rare_name_that_comes_first_is_other(make_study, tmp_path, own):
    table = pd.DataFrame({"why": ["Aldi, Lidl"] * 5 + ["Lidl, Aldi"] * 3 + ["Booths, Aldi"]})
    study = make_study(table, tmp_path / "study", codebook=["Aldi", "Lidl", *own], kind="names")
    counts = study.crosstab(mentions="first").to_frame("count")["Total"].droplevel("kind")
    assert counts.to_dict() == {"Aldi": 5, "Lidl": 3, "Other": 1}


def test_praise_and_complaint_by_group(make_study, tmp_path):
    table = pd.DataFrame({"site": ["a", "b"] * 20, "why": ["kind staff", "rude staff"] * 20})
    study = make_study(table, tmp_path / "study")
    for words, tone in (("kind", 1), ("rude", -1)):
        study.decide(None, study.select(words=words), ["Staff"], tone={"Staff": tone})
    for mentions, percents in (("praise", [50, 100, 0]), ("complaint", [50, 0, 100])):
        found = cells_of(study.crosstab(by="site", mentions=mentions), "Staff")
        assert [cell.percent for cell in found] == percents


def test_an_other_box_with_its_choices(make_study, tmp_path):
    rows = [("Staff", "")] * 4 + [("Price;Staff", "")] * 3 + [("Other", "rude staff")] * 2
    rows += [("Price;Other", "the price is high"), ("Price", ""), ("Other", ""), ("", "")]
    study = make_study(pd.DataFrame(rows, columns=["main", "why"]), tmp_path / "study")
    with pytest.raises(ValueError, match="has no choices"):
        study.crosstab(mentions="choices")
    now = study.snapshot()
    now = now.after(Change("", now.state.with_question(0, closed="main")))
    table = crosstab(now, mentions="choices")
    counts = [cells_of(table, label)[0].count for label in ("Staff", "Price", "Other")]
    assert (table.bases[0].count, counts) == (12, [9, 5, 1])


def test_a_notebook_shows_text_as_text(make_study, tmp_path):
    table = pd.DataFrame({"<s>": ["<b>", "<i>"] * 20, "n": [1, 2, 3, 4] * 10})
    table["<u>"] = ["rude staff"] * 25 + ["no parking"] * 15
    study = make_study(table, tmp_path / "study", columns=["<u>"])
    study.rename(None, "Staff", "<script>")
    results = study.crosstab(by="<s>"), study.prevalence(traits=["<s>"]), study.scores(score="n")
    for result in (*results, study.precision()):
        html = result._repr_html_()
        assert "&lt;script&gt;" in html and "&lt;u&gt;" in html
        assert not any(tag in html for tag in ("<script", "<u>", "<s>", "<i>"))


def test_hidden_cells_cannot_be_worked_out(tracker):
    plain, table = tracker.crosstab(by="region"), tracker.crosstab(by="region", min_count=8)
    assert any(cell.hidden for row in table.rows for cell in row.cells)
    for before, row in zip(plain.rows, table.rows, strict=True):
        assert sum(cell.hidden for cell in row.cells) != 1
        for shown, cell in zip(before.cells, row.cells, strict=True):
            assert cell.hidden or not 0 < shown.count < 8
            assert cell.count == (None if cell.hidden else shown.count)


@pytest.mark.parametrize(("both", "listed"), [(28, False), (40, True)])
def test_pairs_are_those_that_a_chi_squared_test_finds(make_study, tmp_path, both, listed):
    sizes = {"rude staff. hidden fees": both, "rude staff": 25, "hidden fees": 25, "no parking": 25}
    sizes["no parking"] += 20 * listed
    answers = [text for text, size in sizes.items() for _ in range(size)]
    found = make_study(pd.DataFrame({"why": answers}), tmp_path / "study").pairs()
    test = stats.chi2_contingency(np.reshape([*sizes.values()], (2, 2)), correction=False)
    assert (test.pvalue < 0.05) == listed
    assert [(p.first.label, p.second.label, p.count, p.lift) for p in found] == listed * [
        ("Fees", "Staff", both, pytest.approx(both / test.expected_freq[0, 0]))
    ]


def reference_fit(formula, facts):
    """Coefficients with the larger of HC1 errors and those of a sandwich with one variance."""
    fit = smf.wls(formula, facts, weights=facts.w).fit(cov_type="HC1")
    x, w = fit.model.exog, facts.w.to_numpy()
    variance = np.average(fit.resid**2, weights=w) * fit.nobs / fit.df_resid
    bread = fit.normalized_cov_params.to_numpy()
    equal = np.sqrt(variance * np.diag(bread @ (x.T * w**2) @ x @ bread))
    return fit.params, np.maximum(fit.bse, equal) * stats.t.ppf(0.975, fit.df_resid)


def test_prevalence_matches_statsmodels(tracker, facts):
    result = tracker.prevalence(traits=["region", "plan"])
    facts = facts[(facts.status != "blank") & (facts.plan != "")]
    assert result.count == len(facts)
    assert [(t.level, t.reference) for t in result.terms] == [
        ("Isles", "North"),
        ("South", "North"),
        ("West", "North"),
        ("Plus", "Basic"),
    ]
    assert len(result.effects) == len(THEMES)
    for line, estimates in result.effects.items():
        formula = "y ~ C(region, Treatment('North')) + C(plan)"
        slopes, margins = reference_fit(formula, facts.assign(y=100.0 * facts[line.label]))
        assert [e.value for e in estimates] == pytest.approx(slopes.tolist()[1:])
        assert [e.high - e.value for e in estimates] == pytest.approx(margins.tolist()[1:])
        assert all(e.significant == (e.low > 0 or e.high < 0) for e in estimates)


def test_intervals_cover_the_truth_for_a_rare_code_in_a_small_group():
    rng = np.random.default_rng(0)
    design = np.column_stack([np.ones(400), np.arange(400) < 20])
    fits = regress(design, rng.random((400, 1000)) < 0.05, rng.lognormal(0, 0.4, 400))
    assert np.mean([slope.significant for _, slope in fits]) < 0.06


def test_scores_match_statsmodels(tracker, facts):
    result, facts = tracker.scores(score="rating"), facts[facts.status != "blank"]
    facts = facts.assign(y=facts.rating.astype(float))
    assert result.mean == pytest.approx(np.average(facts.y, weights=facts.w))
    for row in result.rows:
        slopes, margins = reference_fit(f"y ~ {row.line.label}", facts)
        gap = row.difference
        assert (row.others, row.mean) == pytest.approx(slopes.cumsum().tolist())
        assert (gap.value, gap.value - gap.low) == pytest.approx((slopes.iloc[1], margins.iloc[1]))
    assert tracker.ratings() == ["age", "rating"]
    assert result.rows[-1].line.label == "Staff"
    assert result.rows[-1].difference.high < -1


def test_who_respondents_are_makes_no_groups_while_masking_is_on(make_study, tmp_path):
    emails = [f"user{n}@example.org" for n in range(5)] * 4
    study = make_study(pd.DataFrame({"contact": emails, "why": "rude staff"}), tmp_path / "s")
    with pytest.raises(ValueError, match="masking is on"):
        study.crosstab(by="contact")
    study.prefer(mask=False)
    assert len(study.crosstab(by="contact").bases) == 6


def test_the_columns_on_offer(tracker):
    offered = closed_questions(tracker.snapshot())
    assert list(offered) == ["region", "plan", "age", "rating"] and len(offered["age"]) == 4


def test_groups_that_overlap_are_not_compared(make_study, tmp_path):
    uses = ["Gym"] * 50 + ["Pool"] * 50 + ["Gym;Pool"] * 5 + ["Spa"] * 50
    table = pd.DataFrame({"uses": uses, "why": ["rude staff"] * 50 + ["hidden fees"] * 105})
    result = make_study(table, tmp_path / "study").crosstab(by="uses")
    assert [cell.letters for cell in cells_of(result, "Staff")] == ["", "C", "", ""]


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda study: study.crosstab(by="regoin"), "Did you mean 'region'"),
        (lambda study: study.crosstab(by="email"), "who respondents are"),
        (lambda study: study.crosstab(by="id"), "too many different values"),
        (lambda study: study.crosstab(by="why"), "open-ended"),
        (lambda study: study.crosstab(wave="July"), "no wave 'July'.* 1 'May', 2 'June'"),
        (lambda study: study.prevalence(traits=["wave"], wave="May"), "no two groups"),
        (lambda study: study.scores(score="region"), "cannot be a score"),
    ],
)
def test_what_cannot_be_tabulated(tracker, ask, message):
    with pytest.raises(ValueError, match=message):
        ask(tracker)


def test_traits_that_say_the_same(make_study, tmp_path):
    table = pd.DataFrame({"a": ["x", "y"] * 20, "b": ["p", "q"] * 20, "why": "rude staff"})
    with pytest.raises(ValueError, match="cannot be told apart"):
        make_study(table, tmp_path / "study").prevalence(traits=["a", "b"])


def test_nobody_answered(make_study, tmp_path):
    study = make_study(pd.DataFrame({"site": ["a", "b"], "why": ""}), tmp_path / "study")
    assert {cell.percent for row in study.crosstab(by="site").rows for cell in row.cells} == {None}
    assert study.pairs() == []


def test_choices_add_up_and_are_checked(own_tracker):
    choose(own_tracker, by=["REGION"], mask=True)
    choose(own_tracker, by=["plan"], score="Rating", min_count=8)
    with pytest.raises(ValueError, match="no column"):
        choose(own_tracker, by=["age"], traits=["height"])
    assert own_tracker.preferences == {
        "by": ["region", "plan"],
        "mask": True,
        "score": "rating",
        "min_count": 8,
    }
    assert own_tracker.crosstab(by="region") == own_tracker.crosstab(by="region", min_count=8)


def test_a_code_for_dont_know_takes_the_place_of_the_state(own_tracker):
    before = own_tracker.crosstab(base="substantive").bases[0].count
    code = own_tracker.add_code(None, "Don't know")
    own_tracker.decide(None, own_tracker.select(words='"don\'t know"'), [code.number])
    assert own_tracker.crosstab(base="substantive").bases[0].count == before
    assert [row.line.label for row in own_tracker.crosstab().rows].count("Don't know") == 1


def test_a_codebook_s_own_other_comes_after_the_themes(make_study, tmp_path):
    table = pd.DataFrame({"why": ["zebras roam widely"] * 5 + ["rude staff"] * 2})
    rows = make_study(table, tmp_path, codebook=["Other", "Staff"]).crosstab().rows
    assert [(row.line.label, row.cells[0].count) for row in rows] == [("Staff", 2), ("Other", 5)]


def test_labelled_values_keep_their_order_and_go_back_to_spss(make_study, tmp_path):
    labels = {"liking": {1: "Poor", 2: "Fair", 3: "3 - Good", 9: "Don't know"}}
    table = pd.DataFrame({"liking": [1, 2, 3, 9] * 8, "why": ["rude staff", "no parking"] * 16})
    pyreadstat.write_sav(table, tmp_path / "in.sav", variable_value_labels=labels)
    study = make_study(tmp_path / "in.sav", tmp_path / "study")
    assert study.groups() == {"liking": ["Poor", "Fair", "Good", "Don't know"]}
    assert study.answers(group=("liking", "Fair")).count == 8
    assert study.scores(score="liking").mean == 2
    study.export(tmp_path / "out.sav")
    back, about = pyreadstat.read_sav(tmp_path / "out.sav")
    assert back["liking"].tolist() == table["liking"].tolist()
    assert about.variable_value_labels["liking"] == labels["liking"] | {3: "Good"}


def test_missing_codes_are_no_score():
    cells = pd.Series([*map(str, range(20, 100)), "999", "-99"])
    assert np.nanmean(read_scores(cells, "warmth")) == 59.5
