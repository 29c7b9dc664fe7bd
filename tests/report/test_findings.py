import numpy as np
import pandas as pd
import pytest

from openends import Study


def sentences(study):
    return {found.key.removeprefix("why/"): found.text for found in study.report.findings()}


def test_findings_say_what_the_tables_show(study):
    study.prefer(by=["region"], score="rating")
    found = sentences(study)
    assert found["leading"] == (
        "Of the 131 who answered, 54% mention “Price”, 39% “Staff” and 15% “Delivery”."
    )
    assert found["by/region/1"] == (
        "By region, “Price” comes up more for Nordland (76%) than for Sudland (31%)."
    )
    assert found["score/rating/1"].startswith("Those who mention “Price” score lower on rating: 3.")
    assert "by/region/2" not in found


def test_a_change_between_waves_is_a_finding(two_waves):
    found = sentences(two_waves)
    assert found["trend/3"] == "“Staff” rose from Wave 1 to June: 39% to 80%."
    assert "trend/2" not in found


def test_chance_seldom_makes_a_finding(tmp_path):
    rng, labels = np.random.default_rng(0), [f"theme{letter}" for letter in "abcdefghijkl"]
    groups = {f"g{n}": rng.choice(list("wxyz"), 1200) for n in range(40)}
    table = pd.DataFrame(groups | {"why": rng.choice(labels, 1200)})
    study = Study.create(table, tmp_path, columns=["why"], codebook=labels, encoder="tfidf")
    study.prefer(by=list(groups))
    found = list(sentences(study).values())
    marked = [row for name in groups for row in study.crosstab(by=name).rows]
    assert sum(any(map(str.isupper, (c.letters for c in row.cells))) for row in marked) > 40
    assert sum(text.startswith("No clear difference") for text in found) >= 36


def test_an_edit_stands_only_while_its_numbers_do(study):
    study.report.reword(1, "Price dominates, at 54%.")
    study.decide(None, study.select(words="slow"), ["Price"])
    study.undo()
    study.decide(None, study.select(words="rude"), ["Staff", "Delivery"])
    assert study.report.findings()[0].text == "Price dominates, at 54%."
    study.decide(None, study.select(words="alert"), ["Staff"])
    first = study.report.findings()[0]
    assert (first.text, first.outdated) == (first.made, "Price dominates, at 54%.")


def test_findings_are_added_hidden_ordered_and_restored(study):
    study.prefer(by=["region"])
    report, before = study.report, study.report.summary().findings
    own, overall = report.add_finding("Prices rose in May.", "why"), report.add_finding("Hello.")
    report.order_findings([own])
    report.hide_findings(["why/leading"])
    report.reword("why/by/region/1", "The north minds the price.")
    overview, (_, shown) = report.summary().findings
    assert (overview, shown[0]) == (("", ["Hello."]), "Prices rose in May.")
    assert "The north minds the price." in shown and before[0][1][0] not in shown
    for key in (own, overall, "why/by/region/1"):
        report.reword(key, None)
    report.hide_findings(["why/leading"], hidden=False)
    assert report.summary().findings == before
    with pytest.raises(ValueError, match="no finding 99"):
        report.reword(99, "x")
    with pytest.raises(ValueError, match="from 1 to"):
        report.add_finding(" ")
