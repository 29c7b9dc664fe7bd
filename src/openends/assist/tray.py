"""A folder of requests and their replies. A server fills it, or a person does."""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from openends.assist.requests import Request
from openends.files import atomic

BATCH = "batch.jsonl"
ROUND = "round.json"


class Tray:
    """NAME.txt is a request, and NAME.reply.txt its reply. Replies stay, and are used again."""

    def __init__(self, folder: Path, model: str) -> None:
        self.folder, self._model = folder, model

    def open_round(self) -> list[Request]:
        """The requests whose replies have not been taken in."""
        with suppress(FileNotFoundError, ValueError, TypeError):
            return [Request(**one) for one in json.loads((self.folder / ROUND).read_bytes())]
        return []

    def put(self, requests: list[Request]) -> None:
        self._write(self.folder / ROUND, json.dumps(list(map(asdict, requests))))

    def close_round(self) -> None:
        for path in (*map(self.path, self.open_round()), self.folder / BATCH, self.folder / ROUND):
            path.unlink(missing_ok=True)

    def hand_out(self, requests: list[Request]) -> list[Path]:
        """Write each for a chat window, and all in the batch format of OpenAI and vLLM."""
        lines = []
        for request in requests:
            self._write(self.path(request), request.text)
            head = {"custom_id": request.name(self._model), "method": "POST"}
            body = {"url": "/v1/chat/completions", "body": request.body(self._model)}
            lines.append(json.dumps(head | body) + "\n")
        self._write(self.folder / BATCH, "".join(lines))
        return list(map(self.path, requests))

    def path(self, request: Request) -> Path:
        return self.folder / f"{request.name(self._model)}.txt"

    def reply(self, request: Request) -> str | None:
        """From its own file, or else from a batch service's output anywhere in the folder."""
        if (path := reply_path(self.path(request))).exists():
            return path.read_text("utf-8-sig", "replace")
        for batch in sorted(self.folder.glob("*.jsonl")):
            for line in batch.read_bytes().splitlines():
                with suppress(ValueError, LookupError, TypeError):
                    if (result := json.loads(line))["custom_id"] == request.name(self._model):
                        return result["response"]["body"]["choices"][0]["message"]["content"]
        return None

    def keep(self, request: Request, reply: str) -> None:
        self._write(reply_path(self.path(request)), reply)

    def _write(self, path: Path, text: str) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with atomic(path) as draft:
            draft.write_text(text, "utf-8", "replace")


def reply_path(request: Path) -> Path:
    return request.with_suffix(".reply.txt")
