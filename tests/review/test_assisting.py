"""A language model's help in Chromium, by copying and pasting and by address."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

expect = pytest.importorskip("playwright.sync_api").expect

EXAMPLES = {1: "the price went up", 2: "rude staff", 3: "late delivery"}
CODES = [{"code": n, "description": f"Meaning {n}.", "examples": [EXAMPLES[n]]} for n in EXAMPLES]
REPLY = json.dumps({"codes": CODES})


@pytest.fixture
def form(tab, url):
    """The form, set to have the codebook described."""
    tab.goto(f"{url}?view=setup")
    tab.get_by_role("button", name="Assist").click()
    tab.get_by_text("What it does").click()
    tab.get_by_label("code the answers that").uncheck()
    tab.get_by_label("summarise each code").uncheck()
    tab.get_by_label("The model’s name").fill("mine")
    return tab


def test_requests_and_replies_go_by_hand(form, study):
    shown = form.get_by_label("The first request").input_value()
    form.get_by_role("button", name="Send").click()
    expect(form.locator("#request-1")).to_have_value(shown)
    form.get_by_label("Reply 1").fill(REPLY)
    form.get_by_role("button", name="Take the replies in").click()
    expect(form.locator("#dialog")).to_be_hidden()
    assert study.codebook("1").find(2).description == "Meaning 2."


def test_nothing_goes_to_an_address_before_the_click(form, study):
    pytest.importorskip("openai")
    asked = []

    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            asked.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            choice = {"message": {"content": REPLY}, "finish_reason": "stop"}
            self.wfile.write(json.dumps({"choices": [choice]}).encode())

    with HTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            form.get_by_label("address").fill(f"http://127.0.0.1:{server.server_port}/v1")
            expect(form.locator(".preview h3")).to_contain_text("127.0.0.1")
            assert not asked
            form.get_by_role("button", name="Send").click()
            expect(form.locator("#dialog")).to_be_hidden()
        finally:
            server.shutdown()
    assert len(asked) == 1
    assert study.codebook("1").find(2).description == "Meaning 2."
