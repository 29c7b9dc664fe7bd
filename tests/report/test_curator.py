import zipfile

import pandas as pd
import pytest

from openends import Study
from openends.report import write_report


@pytest.fixture
def outputs(tmp_path):
    """All the text of the page, the deck and the workbook's sheets after the coded answers."""

    def read(study):
        write_report(study, page := tmp_path / "a.html")
        (deck,), (book,) = (
            study.export(tmp_path / n, overwrite=True) for n in ("a.pptx", "a.xlsx")
        )
        texts = [page.read_text("utf-8")]
        for path in (deck, book):
            with zipfile.ZipFile(path) as archive:
                parts = [n for n in archive.namelist() if n.endswith(".xml") and "sheet2" not in n]
                texts.append("".join(archive.read(name).decode() for name in parts))
        return texts

    return read


def labels(study):
    return [row.line.label for row in study.report.summary().sections[0].figures.total.rows]


def test_all_three_follow_pins_vetoes_and_findings(study, outputs):
    study.report.veto(None, study.select(words="alert")[0])
    assert all("Lovely" in text and "alert" not in text for text in outputs(study))
    study.report.pin(None, study.select(words="alert")[0])
    study.report.veto(None, study.select(words="lovely")[0])
    study.report.reword(1, "Money matters most.")
    for text in outputs(study):
        assert "alert(1)" in text and "Money matters most." in text
        assert "Lovely" not in text
    study.report.release_all()
    assert not {"pinned", "vetoed"} & set(study.preferences)


def test_a_pin_follows_a_merge_and_lapses_with_its_code(study):
    def pinned():
        themes = study.report.summary().sections[0].themes
        return [(t.line.label, q.answer) for t in themes for q in t.quotes if q.pinned]

    (rude,) = study.select(words="rude")
    with pytest.raises(ValueError, match="does not have"):
        study.report.pin(None, rude, "Price")
    study.report.pin(None, rude)
    study.merge(None, "Delivery", "Staff")
    assert [answer for _, answer in pinned()] == [rude]
    study.decide(None, [rude], ["Price"])
    assert pinned() == []


def test_a_hidden_code_leaves_all_three_but_not_the_data(study, outputs, tmp_path):
    study.prefer(by=["region"], traits=["region"], score="rating")
    study.report.hide_codes(None, ["Delivery"])
    assert not any("Delivery" in text for text in outputs(study))
    coded = pd.read_excel(tmp_path / "a.xlsx", "Coded answers", engine="openpyxl")
    assert set(coded["why_labels"].dropna()) == {"Price", "Staff"}
    assert "why_2: Delivery" in study.frame()
    study.report.hide_codes(None, "Delivery", hidden=False)
    assert "Delivery" in labels(study)


def test_codes_take_the_analyst_s_order_and_nets_stay_together(study):
    study.report.order_codes(None, ["Delivery", "Staff"])
    assert labels(study)[:3] == ["Delivery", "Staff", "Price"]
    study.set_net(None, ["Price", "Delivery"], "Value")
    assert labels(study)[:4] == ["Value", "Delivery", "Price", "Staff"]
    study.report.order_codes(None, [])
    assert labels(study)[:4] == ["Value", "Price", "Delivery", "Staff"]


def test_questions_are_hidden_and_ordered(outputs, tmp_path):
    table = pd.DataFrame({name: ["the price", "the staff"] for name in ("qa", "qb", "secret")})
    options = {"columns": list(table), "codebook": ["Price", "Staff"], "encoder": "tfidf"}
    study = Study.create(table, tmp_path / "s", **options)
    study.report.hide_questions("secret")
    study.report.order_questions(["qb"])
    assert [section.name for section in study.report.summary().sections] == ["qb", "qa"]
    assert not any("secret" in text for text in outputs(study))
    assert "secret" not in pd.read_excel(tmp_path / "a.xlsx", "Coded answers", engine="openpyxl")
    with pytest.raises(ValueError, match="at least one"):
        study.report.hide_questions(["qa", "qb"])


def curated(study, question=None):
    """The codes in the order shown, those with a pin, and those with a hidden finding."""
    name = study.question(question).name
    (section,) = (one for one in study.report.summary().sections if one.name == name)
    return (
        [row.line.label for row in section.figures.total.rows if row.line.kind == "code"],
        [theme.line.label for theme in section.themes for q in theme.quotes if q.pinned],
        [one.text.split("“")[1].split("”")[0] for one in section.findings if one.hidden],
    )


@pytest.fixture
def two_frames(tmp_path):
    """The same numbers mean other codes in each question, and only `b` has Parking."""
    said = ["the price"] * 50 + ["the staff"] * 45 + ["price. staff"] * 4 + ["parking"] * 9
    table = pd.DataFrame({"a": said, "b": said, "region": ["N"] * 50 + ["S"] * 58})
    books = {"a": ["Price", "Staff", "Delivery"], "b": ["Staff", "Price", "Parking"]}
    options = {"columns": ["a", "b"], "encoder": "tfidf", "kind": "themes"}
    study = Study.create(table, tmp_path / "s", codebook=books, **options)
    study.prefer(by=["region"])
    return study, table, options


def test_choices_follow_their_codes_into_a_shared_codebook_and_back(two_frames):
    study = two_frames[0]
    study.report.hide_codes("b", "Parking")
    study.report.order_codes("b", "Staff")
    study.report.pin("b", study.select("b", words="price")[1], "Staff")
    study.report.hide_findings("b/by/region/1")
    assert curated(study, "b") == (before := (["Staff", "Price"], ["Staff"], ["Staff"]))
    study.share("a", "b")
    assert curated(study, "b") == (["Staff", "Price", "Delivery"], ["Staff"], ["Staff"])
    study.report.hide_codes("b", "Delivery")
    for step in study.undo, study.redo, study.undo:
        step()
        assert curated(study, "b") == before


def test_first_figures_stay_with_their_codes_in_a_shared_codebook(two_frames):
    study, table, _ = two_frames
    study.add_wave(table[40:], "June", all_rows=True)
    study.share("a", "b")
    counts = study.trend("b", published=True).to_frame("count").loc["code"].iloc[:, 1:].fillna(-1)
    assert counts.T.to_dict("list") == {
        "Price": [54, 14],
        "Staff": [49, 49],
        "Parking": [9, -1],
        "Delivery": [-1, 0],
    }
    study.undo()
    study.report.hide_codes("b", "Parking")
    study.redo()
    assert "Parking" not in str(study.report.summary().sections[1].figures.published)


def test_choices_follow_their_codes_when_the_study_is_made_anew(two_frames):
    study, table, options = two_frames
    study.report.hide_codes("b", ["Staff", "Parking"])
    study = Study.create(table, study.folder, codebook=["Price", "Staff", "Fees"], **options)
    assert curated(study, "b")[0] == ["Price", "Fees"]


def test_a_new_code_inherits_no_choice_from_an_undone_one(study):
    study.add_code(None, "Secret")
    study.report.hide_codes(None, "Secret")
    study.report.order_codes(None, "Secret")
    study.undo()
    study.report.hide_codes(None, "Delivery")
    study.redo()
    assert curated(study)[0] == ["Price", "Staff"]
    study.undo()
    study.add_code(None, "Parking")
    assert curated(study)[0] == ["Price", "Staff", "Parking"]
