"""A language model behind an OpenAI-compatible address."""

from __future__ import annotations

import ipaddress
import json
import os
from contextlib import suppress
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from openends.assist.replies import Unusable, entries
from openends.assist.requests import Request, tokens
from openends.errors import Fixable
from openends.lazy import from_extra

KEYS = ("OPENENDS_API_KEY", "OPENAI_API_KEY")
RETRIES = 4  # The client waits longer each time, or as long as the server asks.
SECONDS = 900  # For one reply. A laptop's model can take many minutes.
HALVINGS = 3


class Endpoint:
    def __init__(self, address: str, model: str, context: int) -> None:
        parts = urlsplit(address)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            example = "http://localhost:11434/v1"
            raise Fixable(f"The model's address must look like {example}.", "address")
        self.host, self._model, self._context = parts.hostname, model, context
        self._address = address if parts.path.strip("/") else f"{address.rstrip('/')}/v1"
        self._key = next(filter(None, map(os.environ.get, KEYS)), "")
        self._refused: set[str] = set()

    @property
    def local(self) -> bool:
        with suppress(ValueError):
            return ipaddress.ip_address(self.host).is_loopback
        return self.host == "localhost"

    def ask(self, request: Request, halvings: int = HALVINGS) -> str:
        """A reply of the shape asked for. Answers that spoil their batch's reply are left out."""
        try:
            entries(request, reply := self._complete(request))
            return reply
        except Unusable:
            said = []
            for half in request.halves() if halvings else ():
                with suppress(Unusable):
                    said += entries(half, self.ask(half, halvings - 1))
            if not said:
                raise
            return json.dumps({"answers": said})

    def _complete(self, request: Request) -> str:
        size = tokens(request.text)
        wishes = {"temperature": 0, "max_tokens": max(self._context - size * 5 // 4, 256)}
        body = {
            k: v for k, v in (request.body(self._model) | wishes).items() if k not in self._refused
        }
        client = self._client
        from openai import APIError, APIStatusError

        try:
            completion = client.chat.completions.create(**body)
            choice, usage = completion.choices[0], completion.usage
        except APIStatusError as error:
            # Servers and models differ in the options that they take, and name the one refused.
            named = {name for name in (*wishes, "response_format") if name in error.message}
            if error.status_code in (400, 422) and named - self._refused:
                self._refused |= named
                return self._complete(request)
            if error.status_code in (400, 413):
                raise Unusable(self._quoted(f"the server said {error.message}")) from None
            raise OSError(self._failure(f"answered {error.message}")) from None
        except APIError as error:
            raise OSError(self._failure(f"cannot be reached: {error.message}")) from None
        except (AttributeError, LookupError, TypeError, ValueError):
            raise OSError(self._failure("does not answer as OpenAI's interface does")) from None
        if usage and 0 < (usage.prompt_tokens or 0) < size // 2 and size > 2048:
            raise Fixable(
                f"The model read only {usage.prompt_tokens:,} tokens of a request of about "
                f"{size:,}. Raise the server's context length, or say how long it is.",
                "context",
            )
        if choice.finish_reason == "length":
            raise Unusable("it was cut off")
        if not choice.message.content:
            raise Unusable("the model refused")
        return choice.message.content

    @cached_property
    def _client(self) -> Any:
        openai = from_extra("openai", "assist", "Reaching a language model by its address")
        # Neither a proxy nor a redirection may carry the text anywhere but where the user agreed.
        transport = openai.DefaultHttpxClient(trust_env=not self.local, follow_redirects=False)
        return openai.OpenAI(
            base_url=self._address,
            api_key=self._key or "none",
            max_retries=RETRIES,
            timeout=openai.Timeout(SECONDS, connect=10),
            http_client=transport,
        )

    def _failure(self, what: str) -> str:
        return f"{self.host} {self._quoted(what)}. Nothing is lost: run it again to go on."

    def _quoted(self, words: str) -> str:
        """Some servers repeat a key that they refuse."""
        return (words.replace(self._key, "[key]") if self._key else words)[:300].rstrip(".")
