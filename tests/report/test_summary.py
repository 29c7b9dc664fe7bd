import pandas as pd
import pytest

from openends import Code, Codebook, Study
from openends.report.summary import summarize


def bars(study):
    return {bar.row.label: bar for bar in summarize(study).questions[0].bars}


def test_bars_count_respondents_against_those_who_answered(study):
    (question,) = summarize(study).questions
    assert (question.answering, question.blank) == (131, 9)
    assert question.base == "Base: 131 who answered, of 140 respondents."
    assert [(bar.row.label, bar.count) for bar in question.bars] == [
        ("Price", 71),
        ("Staff", 51),
        ("Delivery", 20),
        ("Other", 3),
        ("Don't know", 6),
    ]
    assert question.bars[0].percent == pytest.approx(100 * 71 / 131)
    assert [bar.row.label for bar in question.leading] == ["Price", "Staff", "Delivery"]


def test_weights_move_shares_but_not_counts(make):
    study = make(weight="weight")
    price = bars(study)["Price"]
    assert (price.count, price.percent) == (71, pytest.approx(100 * (2 * 51 + 20) / (2 * 67 + 64)))
    assert "weighted base 198, effective base 118" in summarize(study).questions[0].base


def test_a_net_counts_a_respondent_once(study):
    study.set_net(None, ["Price", "Delivery"], "Value")
    found = bars(study)
    assert (found["Value"].count, found["Value"].row.kind) == (71, "net")
    assert (found["Delivery"].row.kind, found["Staff"].row.kind) == ("nested", "code")


def test_tone_is_the_share_of_a_codes_mentions(study):
    mentions = study.responses().mentions()
    for code in study.codebook():
        tones, bar = mentions.tone[mentions.code == code.number], bars(study)[code.label]
        assert (bar.negative, bar.positive) == pytest.approx(
            ((tones < 0).mean(), (tones > 0).mean())
        )


def test_reliability_appears_once_the_coder_has_learned(study):
    assert bars(study)["Price"].reliability is None
    study.recode()
    expected = study.question().reliability
    assert [bars(study)[code.label].reliability for code in study.codebook()] == [
        expected.get(number) for number in study.codebook().numbers
    ]


def test_pairs_uncoded_answers_and_copies(study):
    (question,) = summarize(study).questions
    (pair,) = question.pairs
    assert (pair.labels, pair.count, pair.lift) == (
        ["Price", "Delivery"],
        20,
        pytest.approx(131 / 71),
    )
    assert question.other == 3
    assert [quote.count for quote in question.uncoded] == [3]
    assert (question.copies.groups, question.copies.respondents) == (1, 3)


def test_every_number_leads_to_as_many_answers(study):
    study.set_net(None, ["Price", "Delivery"], "Value")
    study.prefer(by=["region"])
    (question,) = summarize(study).questions
    for counted in question.bars:
        assert study.answers(**counted.row.where).count == counted.count
    assert study.answers(**question.pairs[0].where).count == question.pairs[0].count
    (table,) = question.comparisons.tables
    for row, cells in table.rows:
        for column, cell, base in zip(table.columns, cells, table.bases["Base"], strict=True):
            found = study.answers(**row.where, **column.where).count
            assert cell.percent == pytest.approx(100 * found / base)


def test_comparisons_show_the_planted_differences(study):
    study.prefer(by=["region"], traits=["region"], score="rating")
    compared = summarize(study).questions[0].comparisons
    marks = {row.label: [cell.mark for cell in cells] for row, cells in compared.tables[0].rows}
    assert (marks["Price"], marks["Staff"]) == (["", "B", ""], ["", "", "A"])
    assert "Nothing" not in marks
    (south,) = compared.prevalence.charts
    assert south.effects[0].row.label == "Staff"
    assert south.effects[0].estimate == pytest.approx(100 * (40 / 64 - 11 / 67))
    (score,) = compared.score.charts
    assert (score.effects[0].row.label, score.effects[0].low > 0) == ("Staff", True)
    for found, chart in ((compared.prevalence, south), (compared.score, score)):
        assert all(0 < found.x(one.low) <= found.x(one.high) < 100 for one in chart.effects)


def test_the_trend_leads_with_significant_changes(two_waves):
    trend = summarize(two_waves).questions[0].comparisons.trend
    changes = {line.row.label: line.points[-1].change for line in trend.lines}
    assert list(changes.items())[:3] == [("Staff", 1), ("Price", -1), ("Delivery", 0)]
    assert trend.waves[-1] == "June"
    staff = trend.lines[0].points
    assert staff[1].percent == pytest.approx(80)
    assert staff[1].y < staff[0].y


def test_a_comparison_that_cannot_be_made_is_explained(study):
    study.prefer(score="region", by=["region"])
    compared = summarize(study).questions[0].comparisons
    assert compared.score is None
    assert "cannot be a score" in compared.problems[0]
    assert compared.tables


def test_the_title_is_the_analysts(study):
    study.prefer(title="Members, spring")
    assert summarize(study).title == "Members, spring"


def test_small_cells_stay_hidden(study):
    study.prefer(min_count=5)
    (question,) = summarize(study).questions
    assert bars(study)["Other"].count is None
    assert question.other is None


def test_a_code_may_have_a_very_large_number(study):
    study.set_codebook(None, Codebook((*study.codebook(), Code(999_999_999, "Parking"))))
    assert bars(study)["Price"].count == 71


def test_an_export_s_own_wave_column_is_a_column_like_any_other(tmp_path):
    table = pd.DataFrame({"wave": ["one", "two"] * 3, "why": ["price", "staff", "staff"] * 2})
    options = {"columns": ["why"], "codebook": ["Price", "Staff"], "encoder": "tfidf"}
    study = Study.create(table, tmp_path, wave="Past", **options)
    study.add_wave(pd.DataFrame({"wave": ["three"], "why": ["the price"]}), "Now")
    study.prefer(by=["wave"])
    found = summarize(study).questions[0].comparisons
    for grid, expected in ((found.tables[0], [7, 3, 1, 3]), (found.trend.table, [7, 6, 1])):
        assert [study.answers(**column.where).count for column in grid.columns] == expected


def test_a_code_that_is_newer_than_a_wave_states_its_own_base(two_waves):
    two_waves.add_code(None, "Parking")
    assert summarize(two_waves).questions[0].base.endswith("every wave: Parking (base 100).")
