import pandas as pd
import pytest

from openends import Code, Codebook, Study
from openends.report import charts


def section(study):
    (found,) = study.report.summary().sections
    return found


def cells(study):
    return {row.line.label: row.cells[0] for row in section(study).figures.total.rows}


def test_shares_count_respondents_against_those_who_answered(study):
    question = section(study)
    assert (question.answering, question.blank) == (131, 9)
    assert question.base == "Base: 131 who answered, of 140 respondents."
    counts = {label: cell.count for label, cell in cells(study).items()}
    assert counts == {"Price": 71, "Staff": 51, "Delivery": 20, "Other": 3, "Don't know": 6}
    assert [theme.line.label for theme in question.themes] == ["Price", "Staff", "Delivery"]


def test_the_base_says_that_it_is_weighted(make):
    assert "weighted base 198, effective base 118" in section(make(weight="weight")).base


def test_a_code_s_role_and_not_its_label_makes_it_a_theme(study):
    study.rename(None, "Staff", "Other")
    study.change(None, "Price", role="other")
    assert [theme.line.label for theme in section(study).themes] == ["Other", "Delivery"]


def test_praise_and_complaint_are_shares_of_all_who_answered(study):
    study.decide(None, study.select(words="lovely"), ["Staff"], tone={"Staff": 1})
    study.decide(None, study.select(words="rude"), ["Staff"], tone={"Staff": -1})
    question = section(study)
    staff = question.themes[1].line
    assert question.figures.tones[0].of(staff) == pytest.approx((100 / 131, 5000 / 131))


def test_pairs_uncoded_answers_and_copies(study):
    question = section(study)
    ((pair,), left) = question.figures.pairs, question.leftovers
    assert (pair.first.label, pair.second.label, pair.count) == ("Price", "Delivery", 20)
    assert (left.other, [quote.count for quote in left.uncoded]) == (3, [3])
    assert (left.copy_groups, left.copiers) == (1, 3)


def test_every_number_leads_to_as_many_answers(study):
    study.set_net(None, ["Price", "Delivery"], "Value")
    study.prefer(by=["region"])
    figures = section(study).figures
    (table,) = figures.groups
    for row in table.rows:
        for column, cell in zip(charts.in_columns(table, figures.wording), row.cells, strict=True):
            assert study.answers(**charts.where(row.line), **column).count == cell.count


def test_charts_of_effects_show_the_planted_differences(study):
    study.prefer(traits=["region"], score="rating")
    figures = section(study).figures
    (south,), (score,) = charts.trait_charts(figures), charts.score_charts(figures)
    line, estimate = south.effects[0]
    assert (line.label, estimate.value) == ("Staff", pytest.approx(100 * (40 / 64 - 11 / 67)))
    assert (score.effects[0][0].label, score.effects[0][1].low > 0) == ("Staff", True)


def test_the_trend_leads_with_significant_changes(two_waves):
    traces = charts.traces(section(two_waves).figures.trend)
    changes = [(line.label, dots[-1].change) for line, dots in traces]
    assert changes == [("Staff", 1), ("Price", -1), ("Delivery", 0)]
    before, now = traces[0][1]
    assert (now.wave, now.percent, now.y < before.y) == ("June", pytest.approx(80), True)


def test_a_comparison_that_cannot_be_made_is_explained(study):
    study.prefer(score="region", by=["region"])
    figures = section(study).figures
    assert figures.scores is None
    assert "cannot be a score" in figures.problems[0]
    assert figures.groups


def test_small_cells_stay_hidden(study):
    study.prefer(min_count=5)
    assert cells(study)["Other"].count is None
    assert section(study).leftovers.other is None


def test_a_code_may_have_a_very_large_number(study):
    study.set_codebook(None, Codebook((*study.codebook(), Code(999_999_999, "Parking"))))
    assert cells(study)["Price"].count == 71


def test_an_export_s_own_wave_column_is_a_column_like_any_other(tmp_path):
    table = pd.DataFrame({"wave": ["one", "two"] * 3, "why": ["price", "staff", "staff"] * 2})
    options = {"columns": ["why"], "codebook": ["Price", "Staff"], "encoder": "tfidf"}
    study = Study.create(table, tmp_path, wave="Past", **options)
    study.add_wave(pd.DataFrame({"wave": ["three"], "why": ["the price"]}), "Now")
    study.prefer(by=["wave"])
    figures = section(study).figures
    for columns, expected in (
        (charts.in_columns(figures.groups[0], figures.wording), [7, 3, 1, 3]),
        (charts.in_columns(figures.trend, {}), [7, 6, 1]),
    ):
        assert [study.answers(**column).count for column in columns] == expected


def test_quotes_pass_over_answers_that_name_a_person(tmp_path):
    named = [f"{name} at the desk was rude staff" for name in ("Sarah", "priya", "mr oyelaran")]
    answers = [*named, "the staff were rude", "kowalczyk never turns up", "too many stairs"]
    options = {"columns": ["why"], "codebook": ["Staff"], "encoder": "tfidf"}
    study = Study.create(pd.DataFrame({"why": answers}), tmp_path, **options)
    study.decide_each(None, {id: ["Staff"] if id < 4 else "other" for id in range(6)})
    question = section(study)
    assert [quote.text for quote in question.themes[0].quotes] == [answers[3]]
    assert [quote.text for quote in question.leftovers.uncoded] == [answers[5]]
