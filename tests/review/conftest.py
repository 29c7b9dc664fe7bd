import shutil
import threading
from contextlib import contextmanager
from unittest.mock import patch

import pandas as pd
import pytest

from openends import Study
from openends.review.server import AppServer
from openends.review.workspace import Workspace

PHRASES = {
    "Price": ["the price is too high", "lower the price", "the price went up"],
    "Staff": ["rude staff", "the staff were slow", "train the staff"],
    "Delivery": ["late delivery", "my delivery was lost", "delivery took weeks"],
}
ENDINGS = ["", " again", " these days", " honestly", " this year", " in my town", " as always"]
ODD = [
    "<img src=x onerror=alert(1)> price",
    "השירות היה איטי מאוד",
    "no parking spaces",
    "",
    "no idea",
]
PATIENCE = 120_000
"""Milliseconds. Only a test that fails waits so long."""
QUIET = "background-networking", "component-update", "gpu", "quic", "sync"


@pytest.fixture(scope="session")
def export(tmp_path_factory):
    """A made-up survey. "rude staff" is given five times."""
    plain = [p + end for end in ENDINGS for some in PHRASES.values() for p in some]
    answers = ["Rude staff"] * 4 + ["lower the price. late delivery", *ODD, *plain]
    regions = [["North", "South"][row % 2] for row in range(len(answers))]
    table = pd.DataFrame({"id": range(len(answers)), "region": regions, "Why?": answers})
    path = tmp_path_factory.mktemp("export") / "shop.csv"
    table.assign(**{"Anything else?": answers[::-1]}).to_csv(path, index=False)
    return path


@pytest.fixture(scope="session")
def original(export):
    options = {"columns": ["Why?", "Anything else?"], "codebook": list(PHRASES), "encoder": "tfidf"}
    study = Study.create(export, export.with_name("shop-coded"), **options)
    study.write_views()
    return study.folder


@pytest.fixture
def study(original, tmp_path):
    """The test's own view of the study that the server has open."""
    return Study(shutil.copytree(original, tmp_path / "shop-coded"))


@pytest.fixture(scope="session")
def running(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("scratch"))
    server = AppServer(workspace)
    threading.Thread(target=server.run, daemon=True).start()
    return workspace, server.url


@pytest.fixture
def learning():
    """Ask for this, and the coder learns in the background, which recodes at unforeseen moments."""


@pytest.fixture
def start_url(running, tmp_path):
    """The address of a server with no study open, whose home is `tmp_path`."""
    workspace, url = running
    workspace.__init__(tmp_path, workspace.scratch)
    yield url
    workspace.stop()


@pytest.fixture
def url(running, start_url, study, request):
    desk = running[0].open(study.folder)
    if "learning" not in request.fixturenames:
        desk.learner.stop()
    return start_url + desk.address


@pytest.fixture
def words_only(monkeypatch):
    """A study that the page makes needs no model."""
    create = Study.create
    monkeypatch.setattr(Study, "create", lambda *a, **k: create(*a, **k | {"encoder": "tfidf"}))


@pytest.fixture
def held():
    """Within `with held(name)`, the server waits in that method of `Study`."""

    @contextmanager
    def hold(method):
        gate, original = threading.Event(), getattr(Study, method)

        def wait(*arguments, **options):
            gate.wait()
            return original(*arguments, **options)

        with patch.object(Study, method, wait):
            try:
                yield
            finally:
                gate.set()

    return hold


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is not on PATH")
    playwright.expect.set_options(timeout=PATIENCE)
    with playwright.sync_playwright() as driver:
        flags = ["--no-first-run", *(f"--disable-{feature}" for feature in QUIET)]
        yield driver.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def tab(browser):
    """Fails the test on a script error, a breach of the security policy or an outside request."""
    context, faults = browser.new_context(viewport={"width": 1280, "height": 800}), []
    context.set_default_timeout(PATIENCE)
    context.on("weberror", lambda fault: faults.append(str(fault.error)))
    context.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    context.on("request", lambda sent: "//127.0.0.1:" in sent.url or faults.append(sent.url))
    yield context.new_page()
    context.close()
    assert not faults


@pytest.fixture
def page(tab, url):
    tab.goto(url)
    tab.wait_for_selector(".code")
    tab.wait_for_selector(".answer")
    return tab


@pytest.fixture
def other(page, url):
    """A second tab on the same study."""
    tab = page.context.new_page()
    tab.goto(url)
    tab.wait_for_selector(".code")
    tab.wait_for_selector(".answer")
    return tab


@pytest.fixture
def make(tab, running, start_url, tmp_path):
    """Make a study of a table, and show it in the tab."""

    def make(table, address="", **options):
        study = Study.create(pd.DataFrame(table), tmp_path / "made", encoder="tfidf", **options)
        desk = running[0].open(study.folder)
        desk.learner.stop()
        tab.goto(start_url + desk.address + address)
        return study

    return make


@pytest.fixture
def confirm(tab):
    """Click a button at the foot of the open dialog, and wait until that has closed."""

    def confirm(name):
        tab.locator("#dialog footer").get_by_role("button", name=name, exact=True).click()
        tab.wait_for_selector("#dialog", state="hidden")

    return confirm
