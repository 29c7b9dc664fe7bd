"""Downloads, against a stand-in for the Hub on this machine."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import huggingface_hub
import pytest

from openends.text import hub

COMMIT, WEIGHTS = "c" * 40, b"weights"


@pytest.fixture
def failures(monkeypatch, tmp_path):
    """The statuses that the server answers with before it works. It has only its newest commit."""
    statuses = []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            files = [{"rfilename": name} for name in (*hub.SETTINGS, hub.WEIGHTS[0])]
            about = json.dumps({"id": "a/b", "sha": COMMIT, "siblings": files}).encode()
            body = about if self.path.startswith("/api") else WEIGHTS
            self.send_response(statuses.pop() if statuses else 404 if "old" in self.path else 200)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("ETag", "e")
            self.send_header("X-Repo-Commit", COMMIT)
            self.end_headers()
            self.wfile.write(body * (self.command == "GET"))

        do_HEAD = do_GET

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        api = huggingface_hub.HfApi(f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(huggingface_hub, "model_info", api.model_info)
        monkeypatch.setattr(huggingface_hub, "hf_hub_download", api.hf_hub_download)
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(hub, "PAUSES", (0, 0))
        yield statuses
        server.shutdown()


def test_a_busy_hub_is_tried_again(failures):
    failures += [429, 503]
    assert (hub.fetch("a/b") / hub.WEIGHTS[0]).read_bytes() == WEIGHTS


def test_the_error_says_what_the_server_answered(failures):
    failures += [502] * 3
    with pytest.raises(OSError, match="the server answered 502") as refusal:
        hub.fetch("a/b")
    assert refusal.value.setting == "encoder"


def test_a_pinned_model_takes_only_its_own_weights(failures, monkeypatch):
    monkeypatch.setitem(hub.PINNED, "a/b", ("old", hashlib.sha256(WEIGHTS).hexdigest()))
    assert hub.fetch("a/b").name == COMMIT
    monkeypatch.setitem(hub.PINNED, "a/b", ("old", "other"))
    with pytest.raises(OSError, match="are not those that openends was made for"):
        hub.fetch("a/b")
