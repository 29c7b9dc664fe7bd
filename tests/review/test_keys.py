"""The keyboard, other layouts and input methods, in Chromium."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect


def test_the_arrows_and_the_skip_link_lead_into_the_list(page):
    page.keyboard.press("ArrowDown")
    expect(page.locator(".answer").first).to_be_focused()
    page.get_by_role("link", name="Skip to the answers").press("Enter")
    expect(page.locator(".answer").first).to_be_focused()


def test_tab_reaches_the_controls_of_the_row_under_the_cursor(page):
    first = page.locator(".answer").first
    first.focus()
    for control in first.locator("a, button, input").all():
        page.keyboard.press("Tab")
        expect(control).to_be_focused()


def test_pressing_1_twice_removes_two_codes(page, held):
    both = page.locator(".answer", has=page.locator("mark + mark"))
    both = page.locator(f"#{both.get_attribute('id')}")
    both.focus()
    with held("decide"):
        page.keyboard.type("11")
    expect(both.locator(".chip")).to_have_text(["Other"])


@pytest.mark.parametrize(
    ("key", "code", "status"), [("т", "KeyN", "nothing"), ("&", "Digit1", "other")]
)
def test_keys_work_on_other_layouts(page, key, code, status):
    first = page.locator(".answer").first
    first.focus()
    first.dispatch_event("keydown", {"key": key, "code": code})
    expect(first).to_have_attribute("data-status", status)


def test_the_order_menu_keeps_the_focus(page):
    page.get_by_label("Order").focus()
    page.get_by_label("Order").select_option("input")
    page.wait_for_url("**order=input*")
    expect(page.locator("#view")).to_have_attribute("aria-busy", "false")
    expect(page.get_by_label("Order")).to_be_focused()


def test_the_picker_shows_the_numbers_that_it_takes(page):
    page.locator(".answer").first.press("c")
    expect(page.get_by_role("option", name="3 Delivery")).to_be_visible()
    page.keyboard.type("3\n")
    expect(page.locator(".answer").first.locator(".chip bdi")).to_have_text(["Staff", "Delivery"])


def test_enter_that_ends_a_composition_does_not_end_a_rename(page, study):
    keyboard = page.context.new_cdp_session(page)
    page.locator("#code-1").press("F2")
    keyboard.send(
        "Input.imeSetComposition", {"text": "ねだん", "selectionStart": 3, "selectionEnd": 3}
    )
    enter = {"type": "rawKeyDown", "key": "Enter", "code": "Enter", "windowsVirtualKeyCode": 229}
    keyboard.send("Input.dispatchKeyEvent", enter)
    keyboard.send("Input.insertText", {"text": "値段"})
    expect(page.get_by_label("New name")).to_have_value("値段")
    page.keyboard.press("Enter")
    expect(page.locator("#code-1 bdi")).to_have_text("値段")
    assert len(study.history()) == 2


def test_the_queue_says_where_it_ends(tab, url, study):
    study.confirm("1", study.select("1")[3:])
    tab.goto(f"{url}?view=queue")
    expect(tab.locator(".answer")).to_have_count(3)
    expect(tab.get_by_text("no other answer is left to check")).to_be_visible()
