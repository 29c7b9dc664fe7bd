"""From an export to a workbook in Chromium, and the command that serves it."""

import re
import subprocess
import sys

import pandas as pd
import pytest

from openends import Study

expect = pytest.importorskip("playwright.sync_api").expect


def test_from_upload_to_workbook(tab, start_url, export, tmp_path, words_only):
    (tmp_path / "shop-coded").mkdir()
    tab.goto(start_url)
    tab.locator("#export").set_input_files(export)
    tab.locator("[name=columns][value='Anything else?']").uncheck()
    tab.get_by_label("Number of codes").fill("3")
    tab.get_by_role("button", name="Code the answers").click()
    expect(tab.locator(".code")).to_have_count(3)
    study = Study(tmp_path / "shop-2-coded")
    assert [question.name for question in study.questions] == ["Why?"]
    assert (study.folder / "report.html").exists()

    tab.locator(".code a").first.press("F2")
    tab.keyboard.type("My own label")
    tab.keyboard.press("Enter")
    tab.get_by_role("link", name="Results").click()
    tab.get_by_text("Download", exact=True).click()
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Excel workbook").click()
    assert download.value.suggested_filename == "shop-workbook.xlsx"
    sheets = pd.read_excel(download.value.path(), None, engine="openpyxl")
    assert any((sheet == "My own label").any(axis=None) for sheet in sheets.values())


def test_a_workbook_s_sheet_can_be_chosen(tab, start_url, export, tmp_path, words_only):
    table = pd.read_csv(export)
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        table.to_excel(book, sheet_name="Raw", index=False)
        table[["Why?"]].head(40).to_excel(book, sheet_name="Clean", index=False)
    tab.goto(start_url)
    tab.locator("#export").set_input_files(tmp_path / "book.xlsx")
    tab.locator("[name=sheet]").select_option("Clean")
    expect(tab.locator("#stage .lead")).to_contain_text("40 rows")
    expect(tab.locator("[name=sheet] option")).to_have_text(["Raw", "Clean"])
    tab.get_by_role("button", name="Code the answers").click()
    expect(tab.locator("#all")).to_be_visible()
    assert Study(tmp_path / "book-coded").waves[0].rows == 40


def test_a_file_that_cannot_be_read_says_why(tab, start_url):
    tab.goto(start_url)
    empty = {"name": "<b>empty.csv", "mimeType": "text/csv", "buffer": b""}
    tab.locator("#export").set_input_files(empty)
    expect(tab.locator(".problem")).to_contain_text(re.compile("<b>empty.csv.* empty"))
    expect(tab.locator(".drop")).to_be_visible()


def test_an_earlier_study_opens_from_the_start_page(tab, start_url, study):
    tab.goto(start_url)
    tab.get_by_role("button", name="shop-coded").click()
    expect(tab.locator(".code bdi")).to_have_text(study.codebook("1").labels)


def test_a_number_in_the_results_leads_to_its_answers(page, study):
    page.get_by_role("link", name="Results").click()
    page.get_by_text("Tables by").click()
    page.locator("[name=by][value=region]").check()
    page.keyboard.press("Escape")
    page.locator("[data-test=by-group] tr", has_text="Staff").get_by_role("link").last.click()
    expected = study.answers("1", code="Staff", group=("region", "South")).count
    expect(page.locator("[data-test=found]")).to_contain_text(f"{expected} answers")
    assert study.preferences == {"by": ["region"]}
    page.go_back()
    expect(page.locator("[data-test=by-group]")).to_be_visible()


def test_the_report_fits_a_phone_and_asks_for_nothing(tab, url, study):
    study.rename("1", 1, "Unbroken" * 20)
    study.prefer(by=["region"], traits=["region"], score="id")
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.set_content(
        tab.request.post(
            f"{url}download/report", headers={"Origin": url[: url.index("/", 7)]}
        ).text()
    )
    expect(tab.locator("[data-test=score]").first).to_be_visible()
    assert tab.evaluate("document.documentElement.scrollWidth") == 360


def test_a_wave_is_added_in_the_browser(page, study, export, tmp_path):
    earlier = pd.read_csv(export, dtype=str)
    later = earlier.head(30).assign(id="b" + earlier.id)
    pd.concat([earlier, later]).to_csv(tmp_path / "june.csv", index=False)
    page.get_by_role("link", name="Setup").click()
    page.get_by_role("link", name="Add a wave").click()
    page.wait_for_url("**/wave")
    page.locator("#export").set_input_files(tmp_path / "june.csv")
    page.get_by_label("add only the new ones").check()
    page.get_by_role("button", name="Add the wave").click()
    page.get_by_label("Wave", exact=True).select_option("june")
    assert study.waves[-1].rows == 30
    expected = study.answers("1", wave="june").count
    expect(page.locator("[data-test=found]")).to_contain_text(f"{expected} answers")
    page.get_by_role("link", name="Results").click()
    expect(page.locator("[data-test=trend]")).to_be_visible()


def test_a_stopped_server_loses_nothing_and_says_so(tab, study):
    command = [sys.executable, "-m", "openends", "review", str(study.folder), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            tab.goto(server.stdout.readline().split()[-1])
            tab.locator(".answer").first.click()
            tab.keyboard.press("n")
            expect(tab.locator(".answer").first).to_have_attribute("data-status", "nothing")
        finally:
            server.terminate()
    assert server.returncode == 0
    expect(tab.locator("#stopped")).to_contain_text(str(study.folder))
    expect(tab.locator("#stopped")).to_be_visible()
    tab.keyboard.press("Enter")
    expect(tab.locator("#unsaved")).to_contain_text("Not saved: Accept")
    assert study.counts("1").confirmed == 1
    coded = pd.read_csv(study.folder / "coded.csv").query("question == 'Why?'")
    assert set(coded.status[coded.answer == "Rude staff"]) == {"nothing"}
