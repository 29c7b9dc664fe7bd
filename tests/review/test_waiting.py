"""What a quick analyst does while the server has yet to answer, in Chromium."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect


def test_a_view_that_is_being_replaced_takes_no_key(page, study, held):
    page.locator(".answer").first.click()
    with held("answers"):
        page.keyboard.press("s")
        page.keyboard.press("n")
        expect(page.locator("#view")).to_have_attribute("inert", "")
    expect(page.locator(".listing h2")).to_contain_text("Similar to")
    assert study.counts("1").confirmed == 0


def test_keys_typed_before_a_form_has_come_do_nothing(page, study, held):
    page.locator(".answer").first.click()
    with held("counts"):
        page.keyboard.type("+noon")
    expect(page.locator("#dialog [name=label]")).to_be_focused()
    assert study.counts("1").confirmed == 0
    page.keyboard.press("Escape")
    expect(page.locator("#dialog *")).to_have_count(0)


def test_a_view_shows_the_changes_made_before_it_was_asked_for(page, held):
    with held("change"):
        page.locator("#code-1").press("F2")
        page.keyboard.type("Cost\n")
        page.get_by_role("link", name="Results").click()
    expect(page.locator("[data-test=codes]")).to_contain_text("Cost")
    expect(page.get_by_text("Download", exact=True)).to_be_visible()


def test_a_key_after_undo_builds_on_what_was_undone(page, study, held):
    first = page.locator(".answer").first
    first.locator(".tick").click()
    expect(first).to_have_attribute("data-confirmed", "true")
    with held("undo"):
        page.keyboard.press("z")
        page.keyboard.press("Enter")
    expect(page.locator("#saved")).to_have_text("Saved")
    assert (study.counts("1").confirmed, study.next_redo) == (1, None)
