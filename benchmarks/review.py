"""How long the analyst waits in the browser, from a key or a click to the redrawn page."""

import argparse
import shutil
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import measure
from browser import served, tab
from playwright.sync_api import Page
from study import export

from openends import Study

# Both run in the page, so that the time to drive the browser is not counted.
UNTIL_DRAWN = """async ([{key, on, value}, event]) => {
    const target = key ? document.activeElement : document.querySelector(on);
    const done = new Promise((resolve, reject) => {
        document.addEventListener(event, resolve, {once: true});
        addEventListener("unhandledrejection", ({reason}) => reject(reason), {once: true});
    });
    const start = performance.now();
    if (key) target.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
    else if (value === undefined) target.click();
    else Object.assign(target, {value}).form.requestSubmit();
    await done;
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return performance.now() - start;
}"""
FIRST_PAGE = """window.drawn = new Promise((resolve) => new MutationObserver((_, observer) => {
    if (!document.querySelector(".answer") || !document.querySelector(".code")) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
}).observe(document, {childList: true, subtree: true}));"""


def timed(page: Page, actions: list[dict[str, str]], event: str = "arrived") -> list[float]:
    times = []
    for action in actions:
        if "key" in action:
            page.wait_for_selector(".cursor + .answer", timeout=0)
        times.append(page.evaluate(UNTIL_DRAWN, [action, event]))
        page.wait_for_timeout(300)
    return times


def relearning(page: Page, url: str) -> float:
    """From a decision, made while the coder rests, until the study holds what it learned."""

    def state() -> dict[str, int]:
        return page.request.get(f"{url}state").json()

    while page.wait_for_timeout(1000) or state()["doing"]:
        pass
    page.wait_for_selector(".cursor + .answer", timeout=0)
    start = time.perf_counter()
    page.evaluate(UNTIL_DRAWN, [{"key": "Enter"}, "changed"])
    decided = state()["revision"]
    while state()["revision"] == decided:
        time.sleep(0.05)
    return 1000 * (time.perf_counter() - start)


def waits(folder: Path) -> Iterator[tuple[str, list[float]]]:
    with tab() as page:
        page.add_init_script(FIRST_PAGE)
        yield "From the command to the queue", [opening(page, folder) for _ in range(3)]
        with served(folder) as url:
            yield from work(page, url)


def opening(page: Page, folder: Path) -> float:
    start = time.perf_counter()
    with served(folder) as url:
        page.goto(f"{url}?view=queue")
        page.evaluate("window.drawn")
        return 1000 * (time.perf_counter() - start)


def work(page: Page, url: str) -> Iterator[tuple[str, list[float]]]:
    page.goto(url)
    yield "The first page, from a new server", [page.evaluate("window.drawn")]
    start = time.perf_counter()
    codes = [{"on": f"#code-{number}"} for number in range(1, 8)]
    yield "Filter by code, while the coder loads", timed(page, codes)
    page.request.get(f"{url}view?question=1&search=a&match=meaning", timeout=0)
    yield "Loading the coder, once, in the background", [1000 * (time.perf_counter() - start)]
    yield "Filter by code", timed(page, codes)
    timed(page, [{"on": "#all"}])
    groups = [option.get_attribute("value") for option in page.locator("[name=group] option").all()]
    yield "Filter by group", timed(page, [{"on": "[name=group]", "value": v} for v in groups[::-1]])
    words = [{"on": "[name=search]", "value": word} for word in ["food", "war", "the", "bank", "a"]]
    yield "Search by words", timed(page, words)
    page.select_option("[name=match]", "meaning")
    page.wait_for_timeout(1000)
    yield "Search by meaning", timed(page, words)
    yield "Open the results", timed(page, [{"on": "[data-views=results]"}] * 3)
    yield "Open the queue", timed(page, [{"on": "[data-views~=queue]"}] * 3)
    yield "Accept, while the coder learns", timed(page, [{"key": "Enter"}] * 40, "changed")
    yield "From a decision to recoded answers", [relearning(page, url) for _ in range(3)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=measure.DATA)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="a folder that keeps the study between runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        made = options.keep or Path(scratch, "made")
        if not (made / "study.db").exists():
            Study.create(
                export(options.data, options.rows),
                made,
                columns=["answer"],
                n_codes=50,
                encoder="english",
            )
        folder = shutil.copytree(made, Path(scratch, "study"))
        rows = (
            (name, f"{statistics.median(times):,.0f} ms", f"{max(times):,.0f} ms")
            for name, times in waits(folder)
        )
        counts = Study(folder).counts("1")
        measure.table(
            [f"{counts.distinct:,} distinct answers, {len(counts.codes)} codes", "Median", "Worst"],
            rows,
        )


if __name__ == "__main__":
    main()
