"""A stand-in for a language model, which codes by keywords, and a server that it answers from."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

SAID = {
    "Price": ["the price is high", "a steep price", "it costs a fortune", "daylight robbery"],
    "Staff": ["rude staff", "staff ignore me", "grumpy staff", "the lad at the desk sneered"],
    "Parking": ["no parking", "parking is tight", "parking is full", "I circled the block twice"],
}
WHEN = [
    "today",
    "yesterday",
    "again",
    "lately",
    "often",
    "sometimes",
    "always",
    "still",
    "now",
    "weekly",
    "nightly",
]


def truth_of(text):
    return [label for label, phrases in SAID.items() if any(p in text.lower() for p in phrases)]


@pytest.fixture(scope="session")
def survey():
    """Answers, and the labels that each deserves."""
    rng, phrases = np.random.default_rng(0), np.concatenate(list(SAID.values()))
    answers = [
        ". ".join(f"{p} {rng.choice(WHEN)}" for p in rng.choice(phrases, rng.integers(1, 3)))
        for _ in range(240)
    ]
    answers += ["Write to jane.quill@example.org about the rude staff"] * 30 + ["", "no idea"]
    return answers, list(map(truth_of, answers))


def read(data):
    """The reply of a model that knows what each phrase means."""
    if "groups" in data:
        codes = [
            {
                "label": label,
                "description": f"About {label.lower()}.",
                "examples": phrases,
                "net": "",
                "groups": [g["group"] for g in data["groups"] if label in truth_of(g["centre"])],
            }
            for label, phrases in SAID.items()
        ]
    elif "describe" in data:
        codes = [
            {"code": c["code"], "description": "It is so.", "examples": SAID[c["label"]][:2]}
            for c in data["codes"]
        ]
    elif "spellings" in data:
        codes = [{"code": data["codes"][0]["code"], "aliases": [*data["spellings"][:1], "Unsaid"]}]
    elif "answers" not in data:
        codes = [{"code": c["code"], "summary": "People are unhappy."} for c in data["codes"]]
    else:
        return {"answers": [{"id": a["id"], "codes": _codes(a, data)} for a in data["answers"]]}
    return {"codes": codes}


def _codes(answer, data):
    return [
        {"code": code["code"], "quote": found[0], "tone": "complaint"}
        for code in data["codes"]
        if (found := re.search("|".join(SAID.get(code["label"], ["^$"])), answer["text"]))
    ]


@pytest.fixture(scope="session")
def answer_files():
    """Answer requests as somebody with a chat window would."""

    def answer(paths):
        for path in paths:
            text = path.read_text("utf-8")
            reply = json.dumps(read(json.loads(text[text.index('{"question"') :])), indent=1)
            path.with_suffix(".reply.txt").write_text(f"Sure!\n```json\n{reply}\n```", "utf-8-sig")

    return answer


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.bodies.append(body)
        data = json.loads(body["messages"][-1]["content"])
        reply = self.server.answer(body, data, read(data))
        status, sent = reply if isinstance(reply, tuple) else (200, None)
        if not sent:
            message = {"content": json.dumps(reply)}
            sent = {"choices": [{"message": message, "finish_reason": "stop"}]}
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(sent).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    """Set `answer` to change a reply, or to give a status and a body. `bodies` is all it got."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.bodies, server.answer = [], lambda body, data, reply: reply
        server.address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
