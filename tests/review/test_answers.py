"""Reading and deciding answers in Chromium."""

from urllib.parse import urljoin

import pytest

from openends.review.answers import AT_ONCE

expect = pytest.importorskip("playwright.sync_api").expect


def row(page, text):
    return page.locator(".answer", has=page.get_by_text(text, exact=True))


def stored(study, locator):
    return study.answers("1", ids=[int(locator.get_attribute("data-id"))]).answers[0]


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def open_queue(page, name=None):
    page.get_by_role("link", name="Check", exact=True).click()
    expect(page.locator(".queue .answer").first).to_be_focused()
    if name:
        page.get_by_role("link", name=name).click()
        expect(page.get_by_role("link", name=name)).to_have_attribute("aria-current", "true")
    return page.locator(".answer")


def test_answers_show_their_clauses_and_stay_text(page):
    both = row(page, "lower the price").filter(has_text="late delivery")
    expect(both.locator("mark")).to_have_text(["lower the price", "late delivery"])
    expect(both.locator(".chip bdi")).to_have_text(["Price", "Delivery"])
    expect(page.locator(".answer").first).to_contain_text("×5")
    expect(page.locator("#rows")).to_contain_text("<img src=x onerror=alert(1)>")
    expect(page.locator("#rows img")).to_have_count(0)
    expect(page.locator(".verbatim", has_text="השירות")).to_have_css("direction", "rtl")


def test_filters_combine_and_survive_a_reload(page, study):
    found = page.locator("[data-test=found]")
    page.locator("#code-2").click()
    expect(page.locator(".listing h2")).to_have_text("Staff")
    page.get_by_label("Group").select_option(label="North")
    page.get_by_label("Search answers").press_sequentially("rude")
    page.wait_for_url("**search=rude*")
    expected = study.answers("1", code=2, group=("region", "North"), words="rude").count
    expect(found).to_contain_text(f"{expected} answers")
    expect(page.get_by_label("Search answers")).to_be_focused()
    page.reload()
    expect(found).to_contain_text(f"{expected} answers")
    page.get_by_label("Search answers").fill("zebra")
    expect(page.get_by_text("No answer matches")).to_be_visible()


def test_search_by_meaning_and_similar_answers(page):
    page.get_by_label("Search by").select_option("meaning")
    page.get_by_label("Search answers").fill("deliveries lost")
    expect(page.locator(".answer").first).to_contain_text("delivery was lost")
    page.locator(".answer").first.click()
    press(page, "s")
    expect(page.locator(".listing h2")).to_contain_text("Similar to")
    expect(page.locator(".answer").first).to_contain_text("delivery was lost")


def test_scrolling_brings_every_answer_once(page, study):
    total = study.counts("1").distinct
    for shown in range(AT_ONCE, total, AT_ONCE):
        page.locator(".answer").nth(shown - 1).scroll_into_view_if_needed()
    expect(page.locator("#more")).to_have_count(0)
    expect(page.locator(".answer")).to_have_count(total)


def test_the_queue_is_worked_from_the_keyboard(page, study):
    rows = open_queue(page)
    first = stored(study, rows.first)
    press(page, "Enter", "n", "o", "k")
    expect(rows.nth(2)).to_have_attribute("data-confirmed", "true")
    press(page, "c")
    page.keyboard.type("deli")
    press(page, "Enter")
    expect(rows.nth(2).locator(".chip bdi")).to_have_text(["Delivery"])
    decided = [stored(study, rows.nth(n)) for n in range(4)]
    assert [answer.confirmed for answer in decided] == [True, True, True, False]
    assert (decided[0].codes, decided[1].status, decided[2].codes) == (first.codes, "nothing", [3])

    press(page, "1", "Enter")
    expect(rows.nth(2).locator(".chip")).to_have_text("Other")
    expect(rows.nth(3)).to_be_focused()
    press(page, "Control+z")
    expect(rows.nth(2).locator(".chip bdi")).to_have_text(["Delivery"])
    expect(rows.nth(2)).to_be_focused()
    press(page, "Control+Shift+z")
    expect(rows.nth(2).locator(".chip")).to_have_text("Other")


def test_the_coder_learns_and_leaves_decisions_and_the_list_alone(learning, page, study):
    rows = open_queue(page)
    order = rows.locator(".verbatim").all_text_contents()
    press(page, "n", "Enter")
    expect(page.locator("[data-test=confirmed]")).to_have_text("2")
    while study.stale("1"):
        assert not page.request.get(urljoin(page.url, "state")).json()["problem"]
        page.wait_for_timeout(100)
    assert stored(study, rows.first).status == "nothing"
    assert rows.locator(".verbatim").all_text_contents()[: len(order)] == order
    expect(rows.nth(2)).to_be_focused()


def test_accuracy_comes_from_the_random_sample(page, study):
    rows = open_queue(page, "Random sample")
    expect(page.locator("#accuracy dl")).to_contain_text("10 more random answers")
    press(page, "g", "g", *["Enter"] * 8)
    expect(page.locator("[data-test=accuracy]")).to_have_text("80%")
    assert study.accuracy("1").checked == 10
    expect(rows.nth(AT_ONCE)).to_be_attached()


def test_a_bulk_change_is_one_step(page, study):
    page.locator("#code-3").click()
    expect(page.locator(".listing h2")).to_have_text("Delivery")
    delivery = set(study.select("1", code=3))
    page.locator("#pick-all").check()
    page.locator("#bulk").get_by_role("button", name="Add a code").click()
    page.get_by_role("option", name="Staff").click()
    expect(page.locator(".answer").last).to_contain_text("Staff")
    assert set(study.select("1", code=[2, 3], confirmed=True)) == delivery
    page.get_by_label("Undo").click()
    expect(page.locator(".answer[data-confirmed=true]")).to_have_count(0)

    page.get_by_role("button", name="Deselect").click()
    page.locator(".pick").nth(1).check()
    page.locator(".pick").nth(3).click(modifiers=["Shift"])
    page.locator("#bulk").get_by_role("button", name="Accept").click()
    expect(page.locator(".answer[data-confirmed=true]")).to_have_count(3)


def test_answers_in_the_queue_can_be_selected_too(page, study):
    rows = open_queue(page)
    press(page, "x", "j", "x", "d")
    expect(rows.nth(1)).to_have_attribute("data-status", "dont_know")
    expect(page.locator("#bulk")).to_be_hidden()
    assert study.counts("1").confirmed == 2


def test_each_question_has_its_own_answers(page, study):
    page.get_by_label("Question").select_option(index=1)
    page.wait_for_url("**question=Anything*")
    page.locator(".answer .tick").first.click()
    expect(page.locator(".answer").first).to_have_attribute("data-confirmed", "true")
    assert (study.counts("1").confirmed, study.counts("2").confirmed) == (0, 1)


def test_a_second_tab_says_what_happened(page, other):
    other.locator(".answer .tick").first.click()
    expect(page.locator("#stale")).to_contain_text("Changed in another tab or program")
    expect(page.locator(".answer").first).to_have_attribute("data-confirmed", "false")
    page.get_by_role("button", name="Refresh").click()
    expect(page.locator(".answer").first).to_have_attribute("data-confirmed", "true")


def test_search_finds_what_people_mean(tab, make):
    answers = [
        "I don’t swim",
        "the car park is full",
        "el agua está fría",
        "ice cream",
        "the price",
    ]
    make({"Why?": answers}, codebook=["Price"])
    for typed, found in zip(["don't", "“car park”", "FRIA", "ice", "pri"], answers, strict=True):
        tab.get_by_label("Search answers").fill(typed)
        expect(tab.locator(".answer .verbatim")).to_have_text([found])


def test_a_search_by_meaning_orders_similar_answers(tab, url, study):
    tab.goto(f"{url}?like={study.select('1', words='rude')[0]}&match=meaning&search=took+weeks")
    expect(tab.locator(".answer").first).to_contain_text("delivery took weeks")


def test_another_code_keeps_the_search_and_the_group(page, study):
    page.get_by_label("Group").select_option(label="North")
    page.get_by_label("Search answers").fill("again")
    page.locator("#code-2").click()
    expect(page.locator(".listing h2")).to_have_text("Staff")
    expected = study.answers("1", code=2, group=("region", "North"), words="again").total
    expect(page.locator(".answer")).to_have_count(expected)
    expect(page.locator("#codebook [aria-current] bdi")).to_have_text(["Staff"])
    expect(page.locator("[data-test=group]")).to_have_text("region: North")
