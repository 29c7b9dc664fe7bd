"""The results in Chromium: following a number, pictures, and what a download holds."""

import pandas as pd
import pptx
import pytest

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture
def results(tab, url, study):
    study.prefer(by=["region"])
    tab.set_viewport_size({"width": 1280, "height": 500})
    tab.goto(f"{url}?view=results")
    tab.wait_for_selector("[data-test=by-group]")
    return tab


def downloaded(page, name):
    if not page.locator(".downloads[open]").count():
        page.get_by_text("Download", exact=True).click()
    with page.expect_download() as download:
        page.locator("[data-download]", has_text=name).first.click()
    return download.value.path()


def test_back_from_a_number_finds_the_place_again(results):
    number = results.locator("[data-test=by-group] tbody a:visible").last
    number.click()
    expect(results.locator("[data-test=group]")).to_contain_text("region: South")
    results.go_back()
    expect(number).to_be_in_viewport()
    expect(number).to_be_focused()


def test_a_chart_is_saved_as_a_picture(results):
    image = pytest.importorskip("matplotlib.image")
    with results.expect_download() as download:
        results.get_by_label("Save as a picture: What people said").click()
    assert download.value.suggested_filename == "What people said.png"
    with download.value.path().open("rb") as file:
        pixels = image.imread(file)[..., :3]
    coloured = pixels.max(axis=2) - pixels.min(axis=2) > 0.2
    assert pixels.shape[1] == 1800
    assert coloured.mean() > 0.01


def test_one_box_hides_contact_details_in_every_file(tab, make):
    answers = ["the price, says jo@example.com", "the price is high"]
    make({"Why?": answers}, "?view=results", codebook=["Price"])
    expect(tab.get_by_label("Hide contact details")).to_be_checked()
    sheets = pd.read_excel(downloaded(tab, "Excel workbook"), None, engine="openpyxl")
    assert "jo@example" not in "".join(sheet.to_csv() for sheet in sheets.values())
    tab.keyboard.press("Escape")
    tab.get_by_label("Hide contact details").uncheck()
    assert "jo@example" in downloaded(tab, "CSV with a 0/1").read_text("utf-8")


def test_a_count_in_a_question_with_boxes_leads_to_as_many_respondents(tab, make):
    boxes = {
        "Reason #1": ["high price", "the price", "rude staff"],
        "Reason #2": ["price again", "", ""],
    }
    make(boxes, "?view=results", columns=list(boxes), codebook=["Price", "Staff"])
    count = tab.locator("[data-test=codes] tr", has_text="Price").get_by_role(
        "link", name="2", exact=True
    )
    count.click()
    expect(tab.locator("[data-test=found]")).to_have_text("2 respondents gave 3 answers")


def test_ages_branches_and_scores_are_offered_but_not_the_weight(tab, make):
    rows = range(700)
    table = {
        "Why?": [["high price", "rude staff"][n % 2] for n in rows],
        "Age": [18 + n % 61 for n in rows],
        "Branch": [f"Town {n % 35}" for n in rows],
        "Score": [n * 37 % 101 for n in rows],
        "Weight": [[0.5, 1.5][n % 2] for n in rows],
    }
    make(table, "?view=results", columns="Why?", weight="Weight", codebook=["Price", "Staff"])
    expect(tab.locator("label:has([name=by])")).to_have_text(["Age", "Branch", "Score"])
    expect(tab.locator("[name=score] option[value=Score]")).to_be_attached()


def test_findings_are_reworded_hidden_and_added(results, study, confirm):
    results.get_by_role("button", name="Edit findings").click()
    results.get_by_label("Finding 1", exact=True).fill("In my words.")
    results.get_by_label("A finding of your own").fill("Mine.")
    confirm("Save")
    expect(results.locator(".findings")).to_contain_text("In my words.")
    results.get_by_role("button", name="Edit findings").click()
    results.get_by_label("Shown: In my words.").uncheck()
    confirm("Save")
    report = downloaded(results, "Report").read_text("utf-8")
    assert "Mine." in report
    assert "In my words." not in report


def test_codes_are_hidden_and_ordered(results, confirm):
    results.get_by_role("button", name="Hide or order codes").click()
    results.get_by_label("Shown: Price").uncheck()
    results.get_by_label("Move up: Delivery").press("Enter")
    results.keyboard.press("Enter")
    confirm("Save")
    expect(results.locator("[data-test=codes] tr.code th")).to_have_text(["Delivery", "Staff"])


def test_a_quote_is_vetoed_and_an_answer_pinned(results, study):
    quotes = results.locator("[data-test=quotes]")
    veto = quotes.get_by_label("Veto the quote").first
    answer = veto.get_attribute("data-answer")
    veto.click()
    expect(results.get_by_role("button", name="Take back all")).to_be_visible()
    expect(quotes.locator(f"[data-answer='{answer}']")).to_have_count(0)
    results.get_by_role("link", name="Answers", exact=True).click()
    results.get_by_label("Search answers").fill("train staff town")
    expect(results.locator(".answer")).to_have_count(1)
    results.get_by_label("Quote it in the report").click()
    results.get_by_role("link", name="Results").click()
    expect(quotes.locator(".quote:has([aria-pressed=true])")).to_contain_text("in my town")


def test_the_deck_takes_a_template(results, tmp_path):
    template = pptx.Presentation()
    template.slide_width = 11_000_000
    template.save(tmp_path / "ours.pptx")
    results.locator("[name=template]").set_input_files(tmp_path / "ours.pptx")
    with downloaded(results, "PowerPoint deck").open("rb") as deck:
        assert pptx.Presentation(deck).slide_width == 11_000_000


def test_the_page_says_how_many_more_answers_to_check(results, study):
    expect(results.locator("[data-test=trust]")).to_contain_text(study.precision("1").note)
    results.get_by_role("button", name="precision").click()
    results.get_by_label("The margin that you want").fill("20")
    expect(results.locator(".preview h3")).to_have_text(study.precision("1", 20).note)
