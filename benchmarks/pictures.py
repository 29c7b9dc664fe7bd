"""Make the README's pictures from the made-up example survey, coded with the defaults."""

import tempfile
from pathlib import Path

from browser import served, tab

from openends import Study
from openends.report import write_report

ROOT = Path(__file__).resolve().parents[1]
IMAGES = ROOT / "docs" / "images"
QUESTION = "What should we improve?"
SCALE = 1.5


def report(study: Study) -> None:
    """The top of the page, down to the first quotes."""
    write_report(study, path := study.folder / "report.html")
    with tab(1000, device_scale_factor=SCALE) as page:
        page.goto(path.as_uri())
        top = page.locator(".question h2").bounding_box()["y"] - 28
        card = page.locator(".cards article").nth(2).bounding_box()
        clip = {"x": 0, "y": top, "width": 1000, "height": card["y"] - top}
        page.screenshot(path=IMAGES / "report.png", full_page=True, clip=clip)


def review(study: Study) -> None:
    """The queue, after two answers were accepted."""
    with tab(device_scale_factor=SCALE) as page, served(study.folder) as url:
        page.goto(f"{url}?view=queue")
        page.wait_for_selector(".answer:focus")
        for _ in range(2):
            page.keyboard.press("Enter")
        page.wait_for_selector("[data-test=confirmed]:text-is('2')")
        page.screenshot(path=IMAGES / "review.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        example = Study.create(ROOT / "examples" / "survey.csv", folder, columns=[QUESTION])
        report(example)
        review(example)
