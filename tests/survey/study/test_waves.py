import pandas as pd
import pytest

from openends import Study
from openends.errors import Fixable
from openends.survey.intake.exports import Export


@pytest.fixture
def june(survey):
    return survey(200, seed=1, first_id=500, new_theme=True)


def test_a_recode_restates_closed_waves(study, survey, coding):
    before = coding(study)
    study.add_wave(survey(first_id=500), "June")
    assert [(w.name, w.closed) for w in study.waves] == [("may", True), ("June", False)]
    assert coding(study, wave=0) == before
    study.decide("why", study.select("why", wave="June", code=1), add=2)
    study.add_code("why", "Late delivery again")
    study.recode()
    assert study.responses("why").measured.all()
    codes = study.responses("why").codes
    assert (codes[:160] == codes[160:]).all() and coding(study, wave=0) != before


def test_the_same_answer_gets_the_same_codes_and_decisions_in_the_next_wave(study, survey, coding):
    study.merge("why", 1, 2)
    study.delete("why", 3)
    study.decide("why", study.select("why")[:9], [4, 1])
    study.add_wave(survey(first_id=500))
    assert coding(study, wave=0) == coding(study, wave=1)
    assert study.counts("why", "Wave 2") == study.counts("why", "may")


def test_a_new_theme_is_only_a_proposal_until_it_is_accepted(survey, june, encoder, tmp_path):
    Study.create(survey(), tmp_path, columns=["why"], encoder=encoder, n_codes=4)
    with pytest.raises(ValueError, match="your own encoder"):
        Study(tmp_path).add_wave(june)
    study = Study(tmp_path, encoder)
    study.add_wave(june, "June")
    assert len(study.codebook("why")) == 4
    proposal = next(code for code in study.proposals("why") if "parking" in code.label.lower())
    code = study.accept("why", proposal.label)
    assert code.number == 5 and proposal not in study.proposals("why")
    taken = study.answers("why", code=5, limit=999)
    assert sum("parking" in answer.text for answer in taken.answers) > 0.8 * taken.total > 8


@pytest.mark.parametrize(
    "disguise",
    [
        lambda table: table,
        lambda table: table[::-1],
        lambda table: table.assign(note="again"),
        lambda table: table[:100],
        lambda table: table.drop(columns="id"),
    ],
)
def test_the_same_export_twice_is_noticed(study, survey, tmp_path, disguise):
    disguise(survey()).to_csv(tmp_path / "copy.csv", sep=";", index=False, encoding="utf-16")
    with pytest.raises(ValueError, match=r"is already in the study, as the wave 'may'"):
        study.add_wave(tmp_path / "copy.csv")


def test_a_cumulative_export(study, survey, june, coding):
    both = pd.concat([survey(), june])
    with pytest.raises(ValueError, match=r"160 rows .* only its new rows"):
        study.add_wave(both)
    study.add_wave(both, new_rows=True)
    assert [wave.rows for wave in study.waves] == [160, 200]
    study.undo()
    study.decide("why", study.select("why")[:9], [4, 1])
    before = coding(study)
    study.add_wave(both, replace=True)
    assert [(wave.name, wave.rows) for wave in study.waves] == [("may", 360)]
    assert coding(study)[:160] == before


def test_renamed_and_missing_columns(study, june):
    changed = june.rename(columns={"why": "Q7"}).drop(columns=["Wish #1", "Wish #2", "region"])
    with pytest.raises(ValueError, match="not clear whether"):
        study.add_wave(changed)
    assert "lacks 'Wish'" in study.add_wave(changed, "June", columns={"why": "q7"})
    assert any("was not asked" in note for note in study.notes)
    assert study.responses("why").texts[160:].tolist() == june["why"].tolist()
    assert study.counts("Wish", "June").statuses["blank"] == 200
    assert set(study.table(["region"])["region"][160:]) == {""}
    study.recode()
    study.write_views()
    lines = pd.read_csv(study.folder / "coded.csv")
    assert lines["wave"].value_counts().to_dict() == {"may": 320, "June": 400}


def test_a_replacement_cannot_take_a_whole_question_away(study, june):
    with pytest.raises(ValueError, match="lacks 'why'"):
        study.add_wave(june.drop(columns="why"), replace=True)


def test_new_rows_leaves_out_a_part_of_an_earlier_wave(study, survey, june):
    study.add_wave(pd.concat([survey()[100:], june]), new_rows=True)
    assert [wave.rows for wave in study.waves] == [160, 200]


def test_columns_follow_their_wording_when_questions_are_renumbered(survey, june, tmp_path):
    def numbered(table, *wording):
        table = table.set_axis([f"Q{n + 1}" for n in range(len(wording))], axis="columns")
        return Export(table, dict(zip(table, wording, strict=True)))

    where, why = "Where do you live?", "Why did you leave?"
    may = numbered(survey()[["region", "why"]], where, why)
    study = Study.create(may, tmp_path, columns=["Q2"], encoder="tfidf", n_codes=4)
    with pytest.raises(ValueError, match="not clear whether"):
        study.add_wave(numbered(june[["region", "Wish #1"]], where, "Make a wish"))
    study.add_wave(numbered(june[["weight", "region", "why"]], "How many?", where, why), "June")
    assert study.column_texts == {"Q1": where, "Q2": why, "Q1 (2)": "How many?"}
    assert [base.name for base in study.crosstab(by="Q1").bases] == ["Total", "North", "South"]
    assert study.frame()["Q2"][160:].tolist() == june["why"].tolist()
    later = survey(50, seed=2)[["region", "why"]]
    july = numbered(later, "Where do you live now?", "Why did you leave us?")
    assert study.match_wave(july).doubts == {"Q2": ("Q2",)}
    study.add_wave(july, "July", columns={"Q2": "Q2"})
    assert study.table()["Q2"][360:].tolist() == later["why"].tolist()


def test_headers_in_another_letter_case_are_the_same_columns(study, june):
    before = study.columns
    study.add_wave(june.rename(columns=str.upper))
    assert study.columns == before and study.waves[-1].weight == "weight"


def test_weights_are_not_lost_silently(study, june):
    with pytest.raises(ValueError, match="weighted by 'weight'"):
        study.add_wave(june.drop(columns="weight"))
    with pytest.raises(ValueError, match=r"row 3 .* negative"):
        study.add_wave(june.assign(weight=["1", "1", "-1"] + ["1"] * 197))
    study.add_wave(june.drop(columns="weight"), weight="")
    assert set(Study(study.folder).responses("why").weights[160:]) == {1}


def test_the_weight_can_be_changed_and_undone(study, june):
    study.add_wave(june.assign(other="3"), "June")
    before = study.crosstab("why")
    with pytest.raises(Fixable, match="'may' lacks 'other'"):
        study.set_weight("other")
    assert study.set_weight("OTHER", "June") == "Weighted the wave “June” by “other”"
    assert set(study.responses("why").weights[160:]) == {3}
    study.set_weight(None)
    assert not study.responses("why").weighted
    study.set_weight("weight")
    assert study.crosstab("why") == before


def test_a_third_box_in_a_later_wave_is_coded(study, june):
    study.add_wave(june.assign(**{"Wish #3": "rude staff"}), "June")
    assert study.question("Wish").columns == ("Wish #1", "Wish #2", "Wish #3")
    assert study.counts("Wish", "June").answering == 200


def test_a_foreign_wave_is_not_left_to_the_english_model(tmp_path):
    def wave(words):
        return pd.DataFrame({"why": [f"{words} {n}" for n in range(30)]})

    study = Study.create(wave("the price is over"), tmp_path, columns=["why"], codebook=["Price"])
    june = pd.concat([wave("the price went over"), wave("el precio es muy alto, más de")[:10]])
    with pytest.raises(Fixable, match="not in English") as refusal:
        study.add_wave(june, "June")
    assert (refusal.value.setting, len(study.waves)) == ("encoder", 1)
    study.add_wave(june, "June", encoder="multilingual")
    assert "multilingual" in study.question().model.lower()
    assert study.counts(wave="June").codes == {1: 40} and not study.stale()
