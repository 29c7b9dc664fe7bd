"""In Chromium: a change applies to exactly what the person saw, whatever happened meanwhile."""

import pandas as pd
import pytest

expect = pytest.importorskip("playwright.sync_api").expect


def open_code(page, number):
    label = page.locator(f"#code-{number} bdi").inner_text()
    page.locator(f"#code-{number}").click()
    expect(page.locator(".listing h2")).to_have_text(label)


def bulk(page, button, label):
    page.locator("#bulk").get_by_role("button", name=button).click()
    page.locator("#choices li", has_text=label).first.click()
    saved(page)


def saved(page):
    expect(page.locator("#saved")).to_have_text("Saved")


def confirmed(study):
    return set(study.select("1", confirmed=True))


def answer_of(study, row):
    return study.answers("1", ids=[int(row.get_attribute("data-id"))]).answers[0]


def submit(page, name):
    page.locator("#dialog footer").get_by_role("button", name=name, exact=True).click()


@pytest.mark.parametrize(
    "meanwhile",
    [lambda study: study.delete("1", 3), lambda study: study.merge("1", 3, 1)],
    ids=["the code goes", "the code grows"],
)
def test_select_all_takes_the_answers_that_were_listed(page, study, meanwhile):
    open_code(page, 3)
    listed = set(study.select("1", code=3))
    meanwhile(study)
    page.locator("#pick-all").check()
    expect(page.locator("#bulk strong")).to_have_text(f"{len(listed)} selected")
    bulk(page, "Add a code", "Staff")
    assert confirmed(study) == listed


def test_a_selection_outlives_its_filter(page, study):
    open_code(page, 3)
    listed = set(study.select("1", code=3))
    page.locator("#pick-all").check()
    bulk(page, "Remove a code", "Delivery")
    bulk(page, "Add a code", "Staff")
    assert set(study.select("1", code=2, confirmed=True)) == listed
    assert not study.select("1", code=3)


def test_unticking_one_leaves_all_the_others(page, study):
    everything = set(study.select("1"))
    page.locator("#pick-all").check()
    page.locator(".pick").first.uncheck()
    expect(page.locator("#bulk strong")).to_have_text(f"{len(everything) - 1} selected")
    page.locator("#bulk").get_by_role("button", name="Accept").click()
    saved(page)
    assert everything - confirmed(study) == {answer_of(study, page.locator(".answer").first).id}


def test_identical_answers_outside_a_group_are_told_beforehand(tab, url, study):
    inside = study.answers("1", group=("region", "North"))
    outside = study.answers("1", ids=inside.ids).count - inside.count
    tab.goto(f'{url}?group=["region","North"]')
    tab.locator("#pick-all").check()
    expect(tab.locator("#bulk")).to_contain_text(f"reaches {outside} identical answers outside")
    expect(tab.locator(".answer").first).to_contain_text("outside")


def test_keys_go_back_to_the_cursor_once_the_selection_was_changed(tab, url, study):
    tab.goto(f"{url}?view=queue")
    rows = tab.locator(".answer")
    tab.wait_for_selector(".code")
    rows.nth(0).locator(".pick").check()
    rows.nth(1).locator(".pick").check()
    bulk(tab, "Add a code", "Staff")
    tab.keyboard.press("ArrowDown")
    tab.keyboard.press("n")
    saved(tab)
    assert [answer_of(study, rows.nth(n)).status for n in range(3)] == ["coded", "coded", "nothing"]


def test_two_tabs_edit_one_code(page, other, study):
    for tab, field, value in [(page, "description", "Fees too"), (other, "net", "Money")]:
        tab.get_by_label("Edit Price").click()
        tab.locator(f"#dialog [name={field}]").fill(value)
    for tab in (page, other):
        submit(tab, "Save")
        expect(tab.locator("#dialog")).to_be_hidden()
    code = study.codebook("1").find(1)
    assert (code.description, code.net) == ("Fees too", "Money")


def test_the_same_detail_is_not_written_over(page, study):
    page.get_by_label("Edit Price").click()
    page.locator("#dialog [name=description]").fill("Mine")
    study.describe("1", 1, "Theirs")
    submit(page, "Save")
    expect(page.locator("#dialog .problem")).not_to_be_empty()
    assert study.codebook("1").find(1).description == "Theirs"


def test_two_tabs_decide_one_answer(page, study):
    row = page.locator(".answer").first
    study.decide("1", answer_of(study, row).id, add=1)
    row.press("c")
    page.keyboard.type("deli\n")
    expect(row.locator(".chip bdi")).to_have_text(["Staff", "Price", "Delivery"])

    study.decide("1", answer_of(study, row).id, remove=2)
    row.press("n")
    expect(row).to_contain_text("Not saved: Mark as Nothing")
    expect(row.locator(".chip bdi")).to_have_text(["Price", "Delivery"])
    page.get_by_role("button", name="Retry").click()
    expect(row).to_have_attribute("data-status", "nothing")


def test_an_accepted_answer_keeps_its_part_of_a_split(page, study):
    row = page.locator(".answer").first
    study.split("1", "Staff")
    parts = answer_of(study, row).codes
    row.press("Enter")
    expect(row).to_have_attribute("data-confirmed", "true")
    assert answer_of(study, row).codes == parts != []


def test_an_outdated_preview_is_made_anew(page, study):
    open_code(page, 2)
    page.get_by_role("button", name="Split").click()
    page.get_by_label("Label of part 1").fill("Old part")
    study.merge("1", 2, 3)
    submit(page, "Split")
    expect(page.locator("#dialog .problem")).not_to_be_empty()
    expect(page.get_by_label("Label of part 1")).not_to_have_value("Old part")
    assert study.codebook("1").labels == ["Price", "Staff"]


def test_a_split_moves_nothing_else_though_the_coder_learns(learning, page, study):
    open_code(page, 2)
    study.confirm("1", study.select("1")[:30])
    page.get_by_role("button", name="Split").click()
    page.get_by_label("Label of part 1").fill("First")
    promised = [int(text.split()[0]) for text in page.locator(".split label").all_inner_texts()]
    before = study.counts("1").codes
    submit(page, "Split")
    expect(page.locator(".listing h2")).to_have_text("First")
    assert not study.stale("1")
    after = study.counts("1").codes
    assert [after[n] for n in sorted(after)] == [before[1], before[3], *promised]


def test_a_phrase_s_own_answer_gets_its_code_though_confirmed(tab, url, study):
    study.confirm("1", study.select("1", words="parking"))
    tab.goto(f"{url}?search=parking")
    tab.locator(".verbatim").select_text()
    tab.get_by_role("button", name="New code from this").click()
    submit(tab, "Add the code")
    expect(tab.locator(".answer .chip").first).to_contain_text("No parking spaces")


def test_a_proposal_is_previewed_with_its_count(tab, make, export):
    study = make(pd.read_csv(export), columns="Why?", codebook=["Price"])
    study.propose()
    label = study.proposals()[0].label
    tab.reload()
    tab.get_by_label(f"Add {label}", exact=True).click()
    promised = tab.locator(".preview h3").inner_text()
    submit(tab, "Add the code")
    expect(tab.locator(".listing h2")).to_have_text(label)
    assert f" {study.answers(code=label).respondents} respondent" in promised


def test_a_tone_is_corrected(page, study):
    row = page.locator(".answer").first
    wanted = int(row.locator(".tone").get_attribute("data-tone"))
    row.press("t")
    page.keyboard.press("Enter")
    saved(page)
    assert [mention.tone for mention in answer_of(study, row).mentions] == [wanted]
    expect(row.locator(".tone")).to_be_focused()


def test_a_code_s_role_is_shown_and_changed(page, study):
    page.get_by_label("Edit Delivery").click()
    page.get_by_label("It stands for").select_option("other")
    submit(page, "Save")
    expect(page.locator("#code-3 .role")).to_have_text("Other")
    expect(page.locator("#state-other")).to_have_count(0)
    assert study.codebook("1").find(3).role == "other"


def test_a_form_is_about_its_own_code_whichever_is_listed(page, study, confirm):
    open_code(page, 2)
    page.get_by_label("Edit Price").click()
    page.locator("#dialog [name=description]").fill("Fees too")
    confirm("Save")
    assert [code.description for code in study.codebook("1")] == ["Fees too", "", ""]
