"""The results in Chromium: following a number, pictures, and what a download holds."""

import pandas as pd
import pytest

from openends import Study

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
        page.get_by_role("button", name=name).click()
    return download.value.path()


def test_back_from_a_number_finds_the_place_again(results):
    number = results.locator("[data-test=by-group] tbody a").last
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


def test_one_box_hides_contact_details_in_every_file(tab, running, start_url, tmp_path):
    answers = pd.DataFrame({"Why?": ["the price, says jo@example.com", "the price is high"]})
    study = Study.create(answers, tmp_path / "mail", codebook=["Price"], encoder="tfidf")
    tab.goto(f"{start_url}{running[0].open(study.folder).address}?view=results")
    expect(tab.get_by_label("Hide contact details")).to_be_checked()
    sheets = pd.read_excel(downloaded(tab, "Excel workbook"), None, engine="openpyxl")
    assert "jo@example" not in "".join(sheet.to_csv() for sheet in sheets.values())
    tab.keyboard.press("Escape")
    tab.get_by_label("Hide contact details").uncheck()
    assert "jo@example" in downloaded(tab, "CSV with a 0/1").read_text("utf-8")
