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
