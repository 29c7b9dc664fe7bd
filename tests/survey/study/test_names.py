"""A question of names in a study: its spellings, its kind, its rules and its closed question."""

import pandas as pd
import pytest

from openends import Study
from openends.survey.tables.spellings import starts_with_other

SHOPS = {
    "aldi": 2,
    "Aldi": 12,
    "Lidl, Aldi": 8,
    "marks & spencer": 1,
    "Marks & Spencer": 5,
    "Lidel": 1,
    "Tesco Aldi": 4,
    "Tesco": 6,
    "M and S, Booths": 2,
    "": 3,
}


def export(survey, **more):
    return pd.DataFrame({"shops": [text for text, n in survey.items() for _ in range(n)], **more})


def counts(study, wave=None):
    found = study.counts(wave=wave).codes
    return {code.label: found[code.number] for code in study.codebook()}


@pytest.fixture
def study():
    return Study.create(export(SHOPS), columns=["shops"], encoder="tfidf")


def test_a_list_is_seen_counted_and_shows_its_spellings(study):
    assert (study.question().kind, study.question().model) == ("names", "no model")
    assert counts(study) == {"Aldi": 26, "Tesco": 10, "Lidl": 8, "Marks & Spencer": 6}
    assert study.spellings().rare == [("Booths", 2), ("M and S", 2), ("Lidel", 1)]
    assert study.spellings().codes[study.codebook().find("Tesco").number] == [("Tesco", 10)]


def test_first_mention(study):
    rows = study.crosstab(mentions="first").rows
    first = {row.line.label: row.cells[0].count for row in rows}
    assert first.items() >= {"Aldi": 14, "Tesco": 10, "Lidl": 8}.items()


def test_who_names_a_rare_one_first():
    first = ["Booths, Aldi", "Booths", "I think, Aldi", "none", "Aldi, Booths", "Aldi", ""]
    boxes = pd.DataFrame({"Shop 1": first, "Shop 2": ["", "Aldi", "", "Aldi", "", "Booths", ""]})
    study = Study.create(boxes, columns=["Shop 1", "Shop 2"], codebook=["Aldi"], kind="names")
    found = [starts_with_other(study.snapshot().sheet(n)) for n in range(len(study.questions))]
    assert found[0].tolist() == [True, True, False, False, False, False, False]


def test_a_moved_spelling_holds_in_later_waves_and_can_be_moved_again(study, tmp_path):
    study.move_spelling(None, ["M and S"], "Marks & Spencer")
    study = study.save(tmp_path / "saved")
    study.add_wave(export({"M&S": 3, "m and s": 1, "Tescos": 2}), "Second")
    assert counts(study, "Second") == {"Aldi": 0, "Tesco": 2, "Lidl": 0, "Marks & Spencer": 4}
    study.move_spelling(None, ["m&s", "Tescos"], None)
    assert counts(study, "Second")["Other"] == 6
    assert counts(study)["Marks & Spencer"] == 6
    study.undo()
    assert counts(study)["Marks & Spencer"] == 12


def test_a_rare_name_gets_a_code_and_a_renamed_code_keeps_its_answers(study):
    assert study.add_name(None, "Booths").label == "Booths"
    study.rename(None, "Tesco", "The big one")
    study.merge(None, "Aldi", "Lidl")
    study.recode()
    assert counts(study) == {"Aldi": 26, "The big one": 10, "Marks & Spencer": 6, "Booths": 2}


def test_a_correction_teaches_its_spelling(study):
    study.decide(None, study.select(words="Lidel"), ["Lidl"])
    study.recode()
    study.add_wave(export({"Tesco, LIDEL": 2}), "Second")
    assert counts(study, "Second")["Lidl"] == 2


@pytest.mark.parametrize(
    ("spelling", "problem"), [("tesco", "is the name of a code"), ("?!", "a letter or a digit")]
)
def test_what_cannot_be_moved(study, spelling, problem):
    with pytest.raises(ValueError, match=problem):
        study.move_spelling(None, spelling, "Aldi")


def test_the_kind_is_overruled_in_one_step(study):
    before = counts(study)
    study.confirm(None, study.select(words="Booths"))
    study.set_kind(None, "themes")
    assert study.question().kind == "themes"
    assert min(study.codebook().numbers) > len(before)
    assert "Withdrew 1 decision" in study.notes[0]
    assert not study.counts().confirmed
    with pytest.raises(ValueError, match="by meaning"):
        study.move_spelling(None, "Lidel", 5)
    study.set_kind(None, "auto")
    assert counts(study) == before
    study.undo(), study.undo()
    assert (counts(study), study.counts().confirmed) == (before, 1)


def test_given_codes_and_decisions_outlast_a_change_of_kind():
    given = {"codebook": ["Aldi", "Lidl"], "kind": "themes", "encoder": "tfidf"}
    study = Study.create(export(SHOPS), columns=["shops"], **given)
    study.decide(None, study.select(words="Booths"), ["Lidl"])
    study.set_kind(None, "names")
    assert counts(study) == {"Aldi": 26, "Lidl": 10}


def test_a_rule_holds_in_every_wave_until_a_person_decides(study):
    plan = study.plan_change(None, "Aldi", always=["booth*"], never=["tesco"])
    assert (plan.moved, plan.previews[0].page.respondents) == (6, 24)
    study.apply(plan)
    study.add_wave(export({"Booths": 2, "Aldi, Tesco": 1}), "Second")
    study.recode()
    assert counts(study, "Second")["Aldi"] == 2
    study.decide(None, study.select(words="tesco", wave="Second"), ["Aldi"])
    assert counts(study, "Second")["Aldi"] == 3


@pytest.mark.parametrize("kind", ["auto", "themes"])
def test_an_other_box_is_tabulated_with_its_choices(kind):
    chosen = ["Asda"] * 9 + ["Waitrose"] * 6 + ["Other (please specify)"] * 9 + [""]
    boxes = export({"": 15, "Aldi": 4, "waitrose": 2, "Asda, Aldi": 2, " ": 2}, main=chosen)
    study = Study.create(boxes, columns=["shops"], encoder="tfidf", kind=kind)
    study.code_back(None, "main")
    study.rename(None, "Asda", "ASDA stores")
    table = study.crosstab(mentions="choices")
    found = {row.line.label: row.cells[0].count for row in table.rows}
    assert found.items() >= {"ASDA stores": 11, "Waitrose": 8, "Other": 1}.items()
    assert table.bases[0].count == 24
    study.code_back(None, None)
    assert not study.question().closed
