"""The run: rounds of requests, each taken in whole once all of its replies are there."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from openends import progress
from openends.assist import asking, replies
from openends.assist.lessons import Distrusted, take
from openends.assist.pupil import LoneCoder, Pupil, Standing
from openends.assist.replies import Entry, Unusable
from openends.assist.requests import Request, tokens
from openends.assist.server import Endpoint
from openends.assist.tray import Tray, reply_path
from openends.coding import Coder
from openends.coding.examples import Examples, by_row
from openends.coding.reading.corpus import Answers, corpus_of
from openends.errors import Fixable

STEPS = ("frame", "code", "summarise")
SERVED, PASTED = (
    8192,
    32768,
)  # Tokens of context that a server, and a chat window, are taken to have.


@dataclass(frozen=True)
class Outlay:
    """The most that a run would send. `host` is empty where requests go by files."""

    host: str
    local: bool
    answers: int
    tokens: int
    first: str
    """The first request, word for word."""

    def __str__(self) -> str:
        return (
            f"Up to {self.answers:,} masked answers go to {self.host or 'files'}, "
            f"in about {self.tokens:,} tokens with the replies."
        )


@dataclass
class Outcome:
    done: list[str] = field(default_factory=list)
    """A sentence for each step taken."""
    waiting: list[Path] = field(default_factory=list)
    """Requests to answer, each in a file beside it whose name ends in `.reply.txt`."""
    coder: Coder | None = None
    summaries: Mapping[int, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Assistant:
    """A language model, and what it is to do.

    Parameters
    ----------
    model : its name, as the server knows it and as the methods paragraph will give it.
    address : an OpenAI-compatible address. Without one, requests and replies go by files.
    steps : any of "frame", "code" and "summarise".
    budget : the most distinct answers that it codes for a question, over all runs. None is all.
    context : the tokens that it can read and write at once.
    folder : where requests and replies are kept. A study has its own.
    confirm : is given the `Outlay` before anything leaves this machine, and must return True.
    """

    model: str
    address: str | None = None
    steps: Sequence[str] = STEPS
    budget: int | None = 300
    context: int | None = None
    folder: str | os.PathLike[str] | None = None
    confirm: Callable[[Outlay], bool] | None = None

    def __post_init__(self) -> None:
        if not self.model.strip():
            raise Fixable("The language model needs a name.", "model")
        if not self.steps or not set(self.steps) <= set(STEPS):
            raise Fixable(f"The steps are {', '.join(STEPS)}.", "steps", STEPS)
        if self.budget is not None and self.budget < 1:
            raise Fixable("The budget must be at least one answer.", "budget")

    def teach(self, coder: Coder, answers: Answers, examples: Examples | None = None) -> Outcome:
        """Teach a fitted coder. By files, call it again as it was once the replies are there."""
        corpus, book = corpus_of(answers), coder.codebook_
        people = by_row(examples, len(corpus), book)
        given = coder.codebook is not None or bool(people)
        pupil = LoneCoder(Standing(coder.question or "", book, coder, corpus, people, given))
        self.agreed(self.plan([pupil.standing()]))
        with self.desk(None) as folder:
            Tray(folder, self.model).close_round()
            outcome = self.run(pupil, folder)
        outcome.coder, outcome.summaries = pupil.standing().coder, pupil.standing().summaries
        return outcome

    def plan(self, questions: Sequence[Standing]) -> Outlay:
        answers, size, first = 0, 0, ""
        for now in questions:
            budget = self._budget(now)
            left = max(budget - len(set(now.voices[list(now.told)])), 0)
            framing, coding, summing = (self._requests(step, now, set()) for step in STEPS)
            asked = sum(len(request.data["answers"]) for request in coding)
            size += sum(tokens(request.text) for request in (*framing, *summing))
            size += asking.PER_CODE * len(now.codebook) * (bool(framing) + bool(summing))
            each = sum(tokens(request.text) for request in coding) / max(asked, 1)
            size += round(left * (each + asking.PER_ANSWER)) if coding else 0
            centres = sum(len(request.data.get("groups", ())) for request in framing)
            answers += budget + centres if framing or summing else left if coding else 0
            first = first or next((one.text for one in (*framing, *coding, *summing)), "")
        host, local = (self._server.host, self._server.local) if self._server else ("", True)
        return Outlay(host, local, answers, size, first)

    def agreed(self, plan: Outlay) -> Assistant:
        """One that will not ask again. Refused if text would leave without the user's word."""
        if plan.answers and not plan.local and not (self.confirm and self.confirm(plan)):
            raise Fixable(f"{plan} That was not confirmed, so nothing was sent.", "confirm")
        return replace(self, confirm=lambda later: later.answers <= plan.answers)

    @contextmanager
    def desk(self, usual: Path | None) -> Iterator[Path]:
        """The folder for requests and replies."""
        if not (self.folder or usual or self.address):
            raise Fixable("Give the model's address, or a folder for the requests.", "folder")
        with TemporaryDirectory() as scratch:
            yield Path(self.folder or usual or scratch)

    def run(self, pupil: Pupil, folder: Path) -> Outcome:
        """Go on from where the pupil stands, until all is done or replies are awaited."""
        tray, outcome = Tray(folder, self.model), Outcome()
        tried: set[int] = set()
        for step in STEPS:
            while True:
                now, requests = pupil.standing(), tray.open_round()
                if requests and _STEP_OF[requests[0].task] != step:
                    break
                if requests and not all(asking.is_current(one, now) for one in requests):
                    outcome.done.append("Withdrew requests that the codebook has outgrown")
                    requests = []
                if not requests or step not in self.steps:
                    tray.close_round()
                    if not (requests := self._requests(step, now, tried)):
                        break
                    tray.put(requests)
                if (said := self._gather(requests, tray, outcome)) is None:
                    return outcome
                try:
                    outcome.done.append(take(pupil, self.model, requests, said, tried))
                except Distrusted as objection:
                    tray.close_round()
                    raise Distrusted(
                        f"The work of {self.model} was not taken in: {objection}. "
                        "Try a more capable model."
                    ) from None
                tray.close_round()
                if step != "code":
                    break
        return outcome

    def _requests(self, step: str, now: Standing, tried: set[int]) -> list[Request]:
        budget, context = self._budget(now), self.context or (SERVED if self.address else PASTED)
        if step not in self.steps:
            return []
        if step == "frame":
            return [] if now.framed else asking.frame(now, budget, context)
        if step == "code":
            return asking.coding(now, budget, context, tried)
        return [] if now.summaries else asking.summarising(now, budget, context)

    def _gather(
        self, requests: list[Request], tray: Tray, outcome: Outcome
    ) -> list[list[Entry]] | None:
        """Each request's checked entries, or None while a person has replies to bring."""
        said, waiting = [], []
        for number, request in enumerate(requests):
            reply = tray.reply(request)
            try:
                if reply is None and self._server:
                    progress.report(f"Asking {self.model}", number, len(requests))
                    tray.keep(request, reply := self._server.ask(request))
                said.append(replies.entries(request, reply or ""))
            except Unusable as problem:
                if self._server:
                    raise Unusable(
                        f"The reply of {self.model} cannot be used: {problem}."
                    ) from None
                waiting.append(request)
                if reply is not None:
                    name = reply_path(tray.path(request)).name
                    outcome.done.append(f"Could not use {name}: {problem}")
        outcome.waiting = tray.hand_out(waiting) if waiting else []
        return None if waiting else said

    def _budget(self, now: Standing) -> int:
        return min(self.budget or len(now.shuffled), len(now.shuffled))

    @cached_property
    def _server(self) -> Endpoint | None:
        return Endpoint(self.address, self.model, self.context or SERVED) if self.address else None


_STEP_OF = dict.fromkeys(("draft", "describe", "aliases"), "frame") | {s: s for s in STEPS}
