"""Has the coder catch up with a person's decisions, in a thread of its own."""

from __future__ import annotations

import time
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress

from openends.review.problems import Problem
from openends.survey import Study

PAUSE = 0.2
"""Seconds from a decision to relearning, in which the page redraws undisturbed."""


class Relearner:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.doing = ""
        """What the page says about the work in hand, if there is any."""
        self.problem = ""
        self._loaded: set[str] = set()
        self._waiting: set[str] = set()
        self._thread = ThreadPoolExecutor(1)

    def attend(self, question: str) -> None:
        """Load the question's coder, and relearn if it is behind. Returns at once."""
        if question not in self._waiting:
            self._waiting.add(question)
            with suppress(RuntimeError):  # It has been stopped.
                self._thread.submit(self._after_pause, question)

    def caught_up(self, question: str) -> Study:
        """Wait until it has learned all there is. A preview made earlier would not last."""
        with suppress(RuntimeError, CancelledError):
            self._thread.submit(self._catch_up, question).result()
        return self.study

    def stop(self) -> None:
        """Wait for the work in hand, and take no more."""
        self._thread.shutdown(cancel_futures=True)

    def _after_pause(self, question: str) -> None:
        time.sleep(PAUSE)
        self._waiting.discard(question)
        self._catch_up(question)

    def _catch_up(self, question: str) -> None:
        try:
            if question not in self._loaded:
                self.doing = "Loading the coder"
                self.study.warm(question)
                self._loaded.add(question)
            if self.study.stale(question):
                self.doing = "Learning from your decisions"
                if not self.study.relearn(question):
                    self.attend(question)
            self.problem = ""
        except Exception as error:
            self.problem = f"The coder cannot learn from decisions. {Problem.of(error).text}"
        self.doing = ""
