"""The rest of the job in Chromium: waves, weights, sheets, names, rules and two coders."""

import pandas as pd
import pytest

expect = pytest.importorskip("playwright.sync_api").expect

BRANDS = ["Nike, Adidas", "nike", "Puma and Nike", "Adidas", "Adidas, Puma", "NIKE; Reebok"]


@pytest.fixture
def setup(tab, url):
    tab.goto(f"{url}?view=setup")
    return tab


def test_a_wave_s_reworded_question_and_renamed_weight_are_asked_about(tab, make, export, tmp_path):
    first = pd.read_csv(export, dtype=str).drop(columns="Anything else?").assign(w="1.5")
    first = first.rename(columns={"Why?": "What do you like least about us?"})
    study = make(first, "wave", weight="w", codebook=["Price", "Staff", "Delivery"])
    later = first.head(40).assign(id="b" + first.id)
    later.columns = ["id", "region", "Tell us what we could improve", "raked"]
    later.to_csv(tmp_path / "June.csv", index=False)
    tab.locator("#export").set_input_files(tmp_path / "June.csv")
    tab.get_by_role("button", name="Add the wave").click()
    expect(tab.get_by_label("like least")).to_be_focused()
    tab.get_by_label("like least").select_option(label="Tell us what we could improve")
    tab.get_by_label("Weight, in place of").select_option(label="raked")
    tab.get_by_role("button", name="Add the wave").click()
    expect(tab.locator("#notice")).to_contain_text("June")
    assert study.waves[-1].weight
    assert study.counts(wave="June").codes[1] > 0


def test_the_weight_and_the_wave_s_name_change(tab, make, confirm):
    study = make(
        {"Why?": ["high price", "rude staff"], "w": [1, 3]},
        "?view=setup",
        columns="Why?",
        codebook=["Price"],
    )
    tab.get_by_role("button", name="Weight").click()
    tab.get_by_label("Column").select_option("w")
    confirm("Save")
    tab.get_by_role("button", name="Rename").click()
    tab.get_by_label("Name", exact=True).fill("Spring")
    confirm("Rename")
    expect(tab.locator("li", has_text="Spring")).to_contain_text("weighted by “w”")
    assert (study.waves[0].name, study.waves[0].weight) == ("Spring", "w")


def test_a_coded_sheet_is_loaded(setup, study, confirm, tmp_path):
    (tmp_path / "done.csv").write_text("answer,codes\nno parking spaces,Delivery\n")
    setup.get_by_role("button", name="Load a coded sheet").click()
    setup.locator("#dialog [type=file]").set_input_files(tmp_path / "done.csv")
    confirm("Load")
    assert study.select("1", code="Delivery", confirmed=True) == study.select("1", words="parking")


def test_a_codebook_is_loaded_for_one_question(tab, make, confirm, tmp_path):
    study = make({"Why?": ["high price", "rude staff"]}, "?view=setup", codebook=["Price"])
    (tmp_path / "frame.csv").write_text("number,label\n1,Price\n2,Staff\n")
    tab.get_by_role("button", name="Load a codebook").click()
    tab.locator("#dialog [type=file]").set_input_files(tmp_path / "frame.csv")
    confirm("Load")
    expect(tab.locator(".code bdi")).to_have_text(["Price", "Staff"])
    assert study.counts().codes == {1: 1, 2: 1}


def test_decisions_name_who_made_them(setup, study, confirm):
    setup.get_by_role("button", name="Change the name").click()
    setup.get_by_label("Name", exact=True).fill("Ana")
    confirm("Save")
    setup.get_by_role("link", name="Answers", exact=True).click()
    setup.locator(".answer .tick").first.click()
    setup.get_by_role("link", name="History").click()
    expect(setup.locator(".history tbody tr").first).to_contain_text("Ana")
    assert study.answers("1", confirmed=True).answers[0].by == "Ana"


def test_a_rule_does_what_its_preview_showed(page, study, confirm):
    before = study.counts("1").codes[3]
    page.get_by_label("Edit Delivery").click()
    page.get_by_role("button", name="Rules…").click()
    page.get_by_label("Always earned by").fill("park*")
    expect(page.locator(".preview h3")).to_contain_text(f"{before + 1} respondents")
    confirm("Apply")
    assert study.counts("1").codes[3] == before + 1
    page.get_by_label("Search answers").fill("parking")
    expect(page.locator(".answer .chip small")).to_have_text(["rule"])


def test_a_spelling_is_moved(tab, make, confirm):
    study = make({"Which brands?": BRANDS * 10 + ["Swoosh"]}, "?status=other", kind="names")
    before = study.answers(code="Nike").count
    tab.get_by_role("button", name="Swoosh").click()
    tab.locator("[name=to]").select_option(label="Nike")
    confirm("Move")
    assert study.answers(code="Nike").count == before + 1


def test_the_kind_of_a_question_is_overruled(tab, make, confirm):
    study = make({"Which brands?": BRANDS * 10}, "?view=setup", kind="themes")
    tab.get_by_role("button", name="Change the kind").click()
    tab.get_by_label("Names, exactly as written").check()
    confirm("Code them anew")
    expect(tab.locator(".code bdi", has_text="Reebok")).to_have_text(["Reebok"])
    assert study.question().kind == "names"


def test_an_other_box_is_coded_back(tab, make, confirm):
    table = {
        "Shop": ["Aldi", "Lidl", "Other", "Other"] * 10,
        "Which?": ["", "", "aldi", "Spar"] * 10,
    }
    study = make(table, "?view=setup", columns="Which?")
    tab.get_by_role("button", name="Code it back").click()
    tab.get_by_label("The closed question").select_option("Shop")
    confirm("Save")
    expect(tab.locator("#view")).to_contain_text("coded back into “Shop”")
    assert study.answers(code="Aldi").count == 10


def test_two_coders_are_compared_and_settled(setup, study, confirm, tmp_path):
    setup.get_by_role("button", name="Draw a sample").click()
    setup.get_by_label("Answers", exact=True).fill("8")
    with setup.expect_download() as download:
        setup.get_by_role("button", name="Download the sheet").click()
    confirm("Close")
    sheet = pd.read_excel(download.value.path(), engine="openpyxl").drop_duplicates("answer")
    sheet.assign(codes="Price").to_csv(tmp_path / "Ana.csv", index=False)
    sheet.assign(codes=["Staff", *["Price"] * (len(sheet) - 1)]).to_csv(
        tmp_path / "Ben.csv", index=False
    )
    setup.get_by_role("button", name="Compare").click()
    setup.locator("[name=first]").set_input_files(tmp_path / "Ana.csv")
    setup.locator("[name=others]").set_input_files(tmp_path / "Ben.csv")
    expect(setup.locator(".preview")).to_contain_text("1 difference to settle")
    setup.get_by_role("button", name="Take into the study").click()
    expect(setup.locator("#dialog .problem")).to_contain_text("nobody has settled")
    setup.get_by_role("radio", name="Staff").check()
    confirm("Take into the study")
    assert study.answers("1", code="Staff", confirmed=True).total == 1
    assert study.answers("1", code="Price", confirmed=True).total > 0
