"""In Chromium: "Saved" is true, and undo says and shows what it did."""

import sqlite3
from unittest.mock import patch

import pandas as pd
import pytest

from openends import Study

expect = pytest.importorskip("playwright.sync_api").expect


def test_each_change_that_missed_the_server_is_named_until_retried_or_dismissed(page, study):
    rows, listed = page.locator(".answer"), page.locator("#unsaved li")
    page.route("**/change/*", lambda route: route.abort())
    rows.first.click()
    for key in ("n", "Enter", "o"):
        page.keyboard.press(key)
    page.locator("#code-1").press("F2")
    page.keyboard.type("Cost\n")
    names = ["Mark as Nothing", "Accept", "Mark as Other", "Rename “Price” to “Cost”"]
    expect(listed).to_contain_text(names)
    expect(listed.first).to_contain_text("Rude staff")
    expect(page.locator(".answer .unsaved")).to_contain_text(names[:3])
    expect(page.locator("#saved")).to_have_text("4 not saved")

    page.locator("#code-2").click()
    expect(page.locator(".listing h2")).to_have_text("Staff")
    expect(rows.first).to_contain_text("Not saved: Mark as Nothing")
    page.unroute("**/change/*")
    listed.first.get_by_role("button", name="Retry").click()
    expect(rows.first).to_have_attribute("data-status", "nothing")
    for _ in range(3):
        listed.first.get_by_role("button", name="Dismiss").click()
    expect(page.locator("#saved")).to_have_text("Saved")
    expect(page.locator(".unsaved")).to_have_count(0)
    assert study.counts("1").confirmed == 1


def test_a_later_change_does_not_hide_a_refused_one(page, study):
    rows = page.locator(".answer")
    rows.first.click()
    with patch.object(Study, "decide", side_effect=OSError("The study is locked.")):
        page.keyboard.press("n")
        expect(page.locator("#unsaved")).to_contain_text("The study is locked.")
    page.keyboard.press("n")
    expect(rows.nth(1)).to_have_attribute("data-status", "nothing")
    expect(page.locator("#saved")).to_have_text("1 not saved")
    expect(rows.first).to_contain_text("Not saved")


def test_a_change_is_not_called_saved_while_the_study_is_locked(page, study):
    page.locator(".answer").first.click()
    lock = sqlite3.connect(study.folder / "study.db")
    lock.execute("BEGIN IMMEDIATE")
    page.keyboard.press("n")
    expect(page.locator("#saved")).to_have_text("Saving…")
    lock.close()
    expect(page.locator("#saved")).to_have_text("Saved")
    assert study.counts("1").confirmed == 1


def test_undoing_a_wave_shows_the_study_without_it(tab, url, study, export):
    before = study.answers("1").count
    later = pd.read_csv(export, dtype=str).head(30).assign(shift=["Day", "Night"] * 15)
    study.add_wave(later.assign(id="b" + later.id), "June")
    study.prefer(by=["shift"])
    tab.goto(f"{url}?wave=June")
    expect(tab.locator(".answer").first).to_be_visible()
    tab.get_by_label("Undo").click()
    expect(tab.locator("[data-test=found]")).to_contain_text(f"{before} answers")
    expect(tab.locator("[name=wave]")).to_have_count(0)
    tab.get_by_role("link", name="Results").click()
    tab.get_by_text("Download", exact=True).click()
    with tab.expect_download():
        tab.get_by_role("button", name="Excel workbook").click()


def test_undo_names_another_question_and_leads_to_it(tab, url, study):
    study.decide("2", study.select("2", words="parking"), status="dont_know")
    tab.goto(url)
    expect(tab.get_by_label("Undo")).to_be_enabled()
    tab.get_by_label("Undo").click()
    expect(tab.locator("#notice")).to_contain_text("Anything else?")
    expect(tab.locator("#notice")).to_contain_text("Don't know")
    tab.get_by_role("link", name="Show", exact=True).click()
    expect(tab.locator("#question")).to_have_value("Anything else?")


def test_a_form_that_changes_nothing_keeps_redo(page, study):
    page.locator(".answer .tick").first.click()
    page.get_by_label("Undo").click()
    expect(page.get_by_label("Redo")).to_be_enabled()
    page.get_by_label("Edit Price").click()
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator("#dialog")).to_be_hidden()
    page.get_by_role("button", name="Net", exact=True).click()
    page.locator("#dialog [name=net]").fill("Empty")
    page.get_by_role("button", name="Group", exact=True).click()
    expect(page.locator("#dialog .problem")).to_contain_text("Tick at least one")
    assert study.next_redo


def test_a_description_survives_the_way_to_a_merge(page, study):
    page.get_by_label("Edit Price").click()
    page.locator("#dialog [name=description]").fill("Fees too")
    page.get_by_role("button", name="Merge…").click()
    page.locator("#dialog").get_by_label("Staff").check()
    page.locator("#dialog").get_by_role("button", name="Merge", exact=True).click()
    expect(page.locator(".code")).to_have_count(2)
    assert study.codebook("1").find(1).description == "Fees too"


def test_a_net_takes_another_s_name_only_when_asked(tab, url, study):
    study.set_net("1", [1], "Money")
    study.set_net("1", [2], "People")
    tab.goto(url)
    tab.locator(".entry.net a").first.press("F2")
    tab.keyboard.type("People\n")
    expect(tab.locator("#dialog-title")).to_have_text("Merge the two nets?")
    assert study.codebook("1").find(1).net == "Money"
    tab.get_by_role("button", name="Merge the nets").click()
    expect(tab.locator(".entry.net bdi")).to_have_text(["People"])
