"""Editing the codebook in Chromium."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect


def labels(page):
    return page.locator("#codebook .code bdi")


def submit(page, name):
    page.locator("#dialog").get_by_role("button", name=name, exact=True).click()


def test_rename_in_place_then_undo_and_redo(page, study):
    page.locator("#code-1").dblclick()
    page.get_by_label("New name").fill("<b>Cost</b>")
    page.keyboard.press("Enter")
    expect(labels(page)).to_have_text(["<b>Cost</b>", "Staff", "Delivery"])
    assert study.codebook("1").find(1).label == "<b>Cost</b>"
    page.get_by_label("Undo").click()
    expect(labels(page).first).to_have_text("Price")
    page.get_by_label("Redo").click()
    expect(labels(page).first).to_have_text("<b>Cost</b>")


def test_a_refused_rename_says_why(page):
    page.locator("#code-1").press("F2")
    page.keyboard.type("Staff")
    page.keyboard.press("Enter")
    expect(page.locator("#unsaved")).to_contain_text("Two codes are called")
    expect(labels(page).first).to_have_text("Price")


def test_a_refused_edit_says_why_and_keeps_the_form(page, study):
    page.locator(".code").first.hover()
    page.get_by_label("Edit Price").click()
    page.locator("#dialog [name=description]").fill("Fees too")
    page.locator("#dialog [name=label]").fill("staff")
    submit(page, "Save")
    expect(page.locator("#dialog .problem")).to_contain_text("Two codes are called")
    page.locator("#dialog [name=label]").fill("Cost")
    submit(page, "Save")
    expect(page.locator("#dialog")).to_be_hidden()
    assert study.codebook("1").find("Cost").description == "Fees too"


def test_dragging_groups_and_merges(page, study):
    code = page.locator(".code").filter
    code(has_text="Delivery").drag_to(code(has_text="Staff"))
    page.locator("#dialog [name=net]").fill("Service")
    submit(page, "Group in this net")
    expect(labels(page)).to_have_text(["Staff", "Delivery", "Price"])
    code(has_text="Price").drag_to(page.locator(".entry.net"))
    expect(page.locator("section[data-net=Service] .code")).to_have_count(3)

    union = {*study.select("1", code=1), *study.select("1", code=3)}
    code(has_text="Delivery").drag_to(code(has_text="Price"))
    submit(page, "Merge them into one code")
    expect(labels(page)).to_have_text(["Price", "Staff"])
    assert set(study.select("1", code=1)) == union
    expect(page.locator("#code-1 .count")).to_have_text(str(study.counts("1").codes[1]))


def test_grouping_and_merging_need_no_mouse(page, study):
    page.get_by_role("button", name="Net", exact=True).press("Enter")
    page.locator("#dialog [name=net]").fill("Service")
    page.locator("#dialog").get_by_label("Staff").press("Space")
    page.keyboard.press("Enter")
    page.locator(".entry.net a").press("F2")
    page.keyboard.type("People")
    page.keyboard.press("Enter")
    expect(page.locator(".entry.net bdi")).to_have_text("People")
    page.locator("#code-1").press("Enter")
    expect(page.locator(".listing h2")).to_have_text("Price")
    page.get_by_role("button", name="Merge").press("Enter")
    page.locator("#dialog").get_by_label("Delivery").press("Space")
    page.keyboard.press("Enter")
    expect(labels(page)).to_have_text(["Staff", "Price"])


def test_a_split_does_what_its_preview_showed(page, study):
    before = set(study.select("1", code=2))
    page.locator("#code-2").click()
    page.get_by_role("button", name="Split").click()
    page.get_by_label("Label of part 1").fill("First")
    page.get_by_label("Label of part 2").fill("Second")
    promised = page.locator(".split label").all_inner_texts()
    submit(page, "Split")
    expect(page.locator(".listing h2")).to_have_text("First")
    parts = [study.answers("1", code=label) for label in ("First", "Second")]
    assert [text.split()[0] for text in promised] == [str(part.count) for part in parts]
    assert {answer.id for part in parts for answer in part.answers} == before


def test_a_selected_phrase_becomes_a_code(page, study):
    text = page.locator(".verbatim", has_text="no parking spaces")
    text.scroll_into_view_if_needed()
    text.select_text()
    page.get_by_role("button", name="New code from this").click()
    expect(page.locator("#dialog [name=label]")).to_have_value("No parking spaces")
    expect(page.locator(".preview .quote").first).to_contain_text("no parking spaces")
    assert len(study.codebook("1")) == 3
    submit(page, "Add the code")
    expect(page.locator(".listing h2")).to_have_text("No parking spaces")
    expect(page.locator(".answer").first).to_contain_text("no parking spaces")


def test_deleting_shows_in_the_history(page, study):
    page.locator(".code").last.hover()
    page.get_by_label("Edit Delivery").click()
    submit(page, "Delete Delivery")
    expect(labels(page)).to_have_text(["Price", "Staff"])
    page.get_by_role("link", name="History").click()
    expect(page.locator("tbody tr").first).to_contain_text("Deleted “Delivery”")
