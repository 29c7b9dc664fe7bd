"""The start page in Chromium: dropping files, one run, stopping it, and other studies."""

import threading
from unittest.mock import patch

import pandas as pd
import pytest

from openends import Study, progress
from openends.errors import Fixable

expect = pytest.importorskip("playwright.sync_api").expect


def drop(page, file, target):
    """Drag a real file from outside the browser, as a file manager does."""
    target.scroll_into_view_if_needed()
    box, browser = target.bounding_box(), page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(file)], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        event = {"type": step, "x": box["x"] + 5, "y": box["y"] + 5, "data": data}
        browser.send("Input.dispatchDragEvent", event)


@pytest.fixture
def form(tab, start_url, export, words_only):
    """The form about the export."""
    tab.goto(start_url)
    drop(tab, export, tab.locator("h1"))
    tab.wait_for_selector("[name=columns]")
    return tab


def start(page):
    page.get_by_role("button", name="Code the answers").click()


def test_a_dropped_codebook_is_for_its_own_question(form, tmp_path):
    (frame := tmp_path / "frame.csv").write_text("label\nPrice\nStaff\n")
    drop(form, frame, form.locator(".question .file").first)
    form.get_by_label("Number of codes").fill("3")
    form.get_by_label("Name of this wave").fill("Spring")
    start(form)
    expect(form.locator(".code bdi")).to_have_text(["Price", "Staff"])
    study = Study(tmp_path / "shop-coded")
    assert study.question("2").source == "discovered"
    assert study.waves[0].name == "Spring"


def test_a_double_click_makes_one_study(form, tmp_path):
    form.get_by_role("button", name="Code the answers").evaluate("b => { b.click(); b.click(); }")
    expect(form.locator("#all")).to_be_visible()
    assert [path.name for path in tmp_path.iterdir()] == ["shop-coded"]


def test_a_run_that_hangs_can_be_stopped_and_leaves_no_folder(form, tmp_path):
    gate, ended, create = threading.Event(), threading.Event(), Study.create

    def hanging(*arguments, **options):
        create(*arguments, **options)
        progress.report("Fetching the model")
        gate.wait()
        try:
            progress.report("Going on")
        finally:
            ended.set()

    with patch.object(Study, "create", hanging):
        start(form)
        expect(form.locator("#step")).to_have_text("Fetching the model")
        form.get_by_role("button", name="Stop").click()
        expect(form.locator("#progress")).to_be_hidden()
    gate.set()
    ended.wait()
    assert not list(tmp_path.iterdir())
    start(form)
    expect(form.locator("#all")).to_be_visible()
    assert [path.name for path in tmp_path.iterdir()] == ["shop-coded"]


def test_a_refusal_leads_to_the_control_that_mends_it(form, tmp_path):
    with patch.object(Study, "create", side_effect=Fixable("No download.", "encoder")):
        start(form)
        expect(form.locator(".problem")).to_have_text("No download.")
    expect(form.locator("[name=encoder]")).to_be_focused()
    assert not list(tmp_path.iterdir())


def test_an_empty_sheet_says_so_and_another_can_be_chosen(tab, start_url, export, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.read_csv(export).to_excel(book, sheet_name="Answers", index=False)
        pd.DataFrame().to_excel(book, sheet_name="Notes")
    tab.goto(start_url)
    tab.locator("#export").set_input_files(tmp_path / "book.xlsx")
    tab.locator("[name=sheet]").select_option("Notes")
    expect(tab.locator("#stage .lead")).to_contain_text("Notes")
    expect(tab.locator("[name=columns]")).to_have_count(0)
    tab.locator("[name=sheet]").select_option("Answers")
    expect(tab.locator("[name=columns]").first).to_be_checked()


def test_two_studies_are_open_at_once(page, study, tmp_path):
    answers = pd.DataFrame({"Why?": ["the price is high", "rude staff"]})
    second = Study.create(answers, tmp_path / "second", codebook=["Price"], encoder="tfidf")
    other = page.context.new_page()
    other.goto(page.url)
    other.get_by_role("link", name="All studies").click()
    other.get_by_role("button", name="second").click()
    expect(other.locator(".answer")).to_have_count(2)
    page.locator(".answer .tick").first.click()
    expect(page.locator(".answer").first).to_have_attribute("data-confirmed", "true")
    assert (study.counts("1").confirmed, second.counts().confirmed) == (1, 0)


def test_edits_from_a_spreadsheet_are_offered(tab, start_url, study):
    codebook = study.folder / "codebook.csv"
    codebook.write_bytes(codebook.read_bytes().replace(b"Price", b"Cost"))
    tab.goto(start_url)
    tab.get_by_role("button", name="shop-coded").click()
    expect(tab.locator(".lead").first).to_contain_text("codebook.csv")
    tab.get_by_role("button", name="Take the edits in").click()
    expect(tab.locator("#code-1 bdi")).to_have_text("Cost")


def test_the_header_row_is_named(tab, start_url, words_only, tmp_path):
    (tmp_path / "bare.csv").write_text(
        "Ann,the price is high\nBo,rude staff today\nCy,late again\n"
    )
    tab.goto(start_url)
    tab.locator("#export").set_input_files(tmp_path / "bare.csv")
    for header, rows in [("2", "1 row."), ("0", "3 rows.")]:
        tab.locator("[name=header]").fill(header)
        tab.keyboard.press("Enter")
        expect(tab.locator("#stage .lead")).to_contain_text(rows)


def test_a_picture_is_no_survey(tab, start_url, tmp_path):
    (logo := tmp_path / "logo.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg">\n<circle r="4"/>\n<circle r="5"/>\n</svg>\n'
    )
    tab.goto(start_url)
    drop(tab, logo, tab.locator(".drop"))
    expect(tab.locator(".problem")).to_contain_text("logo.svg")
    expect(tab.locator(".drop")).to_be_visible()


def test_a_study_that_was_damaged_says_so(tab, url, study):
    (study.folder / "study.db").write_bytes(b"not a study" * 100)
    tab.goto(url)
    expect(tab.locator(".lead")).to_contain_text("damaged")
