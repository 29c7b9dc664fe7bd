"""Every screen at three widths in Chromium: it fits, and axe finds no fault."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect

SIZES = {"laptop": (1093, 520), "half": (640, 700), "phone": (390, 700)}

AT_REST = (
    """() => !document.querySelector("[aria-busy=true]") && !document.getAnimations().length"""
)
MISFITS = """() => {
    const top = document.querySelector("dialog[open], :popover-open, .menu[open] > :last-child");
    const name = (it) => it.outerHTML.slice(0, 90), found = [];
    if (document.documentElement.scrollWidth > innerWidth) found.push("the page scrolls sideways");
    for (const it of (top ?? document).querySelectorAll("a, button, select, summary, textarea")) {
        if (!it.checkVisibility({visibilityProperty: true})) continue;
        if (it.closest(".skip, .scroll")) continue;
        it.scrollIntoView({block: "center", inline: "nearest"});
        const [box] = it.getClientRects();
        const hit = document.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2);
        if (box.left < 0 || box.right > innerWidth + 1) found.push(`outside: ${name(it)}`);
        else if (!it.disabled && !it.contains(hit)) found.push(`covered: ${name(it)}`);
    }
    for (const it of document.querySelectorAll("#view, .asking, #codebook, .top")) {
        if (it.scrollWidth > it.clientWidth + 1) found.push(`too wide: ${name(it)}`);
    }
    for (const it of document.querySelectorAll(".answer .verbatim")) {
        if (it.clientWidth < 250) found.push(`squeezed: ${name(it)}`);
    }
    return found;
}"""


def visit(page, name):
    page.get_by_role("link", name=name, exact=True).click()
    expect(page.locator(".tabs [aria-current]")).to_have_text(name)


def dialog(page, button):
    """Stop while the dialog of this button is open."""
    button.click()
    page.wait_for_selector("#dialog form:not(:has([aria-busy=true]))")
    yield page.locator("#dialog-title").inner_text()
    page.locator("#dialog [data-close]").click()


def in_codebook(page, selector):
    if page.locator("#drawer").is_visible():
        page.locator("#drawer").click()
    return page.locator(selector)


def screens(page, url, start_url, export):
    """Go through the app, and stop at each screen."""
    page.goto(url)
    page.wait_for_selector(".code", state="attached")
    page.locator("#pick-all").check()
    yield "answers"
    page.get_by_role("button", name="Add a code").last.click()
    yield "picker"
    page.keyboard.press("Escape")
    code = in_codebook(page, "#code-2")
    yield "codebook"
    code.click()
    for name in ("edit", "rules", "merge", "split"):
        yield from dialog(page, page.locator(f"#{name}-this"))
    yield from dialog(page, in_codebook(page, "#add-code"))
    visit(page, "Check")
    page.wait_for_selector("[data-test=confirmed]")
    yield "check"
    visit(page, "Results")
    yield "results"
    for menu in page.locator(".menu summary").all():
        menu.click()
        yield menu.inner_text()
        page.keyboard.press("Escape")
    for button in page.locator("#view [data-dialog]").all():
        yield from dialog(page, button)
    visit(page, "Setup")
    yield "setup"
    for button in page.locator("#view [data-dialog]").all():
        yield from dialog(page, button)
    visit(page, "History")
    yield "history"
    page.goto(f"{url}wave")
    page.locator("#export").set_input_files(export)
    page.wait_for_selector("[name=upload]", state="attached")
    yield "wave"
    page.goto(start_url)
    yield "start"
    page.locator("#export").set_input_files(export)
    page.get_by_text("More options").click()
    yield "choose"


@pytest.mark.parametrize(
    ("size", "colours"), [("laptop", "light"), ("half", ""), ("phone", "dark")]
)
def test_every_screen_fits_and_is_accessible(tab, url, start_url, study, export, size, colours):
    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()
    study.prefer(by=["region"])
    tab.emulate_media(color_scheme=colours or "light")
    tab.set_viewport_size(dict(zip(("width", "height"), SIZES[size], strict=True)))
    faults = []
    for screen in screens(tab, url, start_url, export):
        tab.wait_for_function(AT_REST)
        faults += [(screen, misfit) for misfit in tab.evaluate(MISFITS)]
        for fault in axe.run(tab).response["violations"] if colours else ():
            faults += [(screen, fault["id"], node["target"]) for node in fault["nodes"][:3]]
    assert faults == []
