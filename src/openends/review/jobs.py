"""Long work that goes on behind the page, which follows it and can stop it."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass

from openends import progress
from openends.review.problems import Problem


@dataclass(frozen=True)
class Destination:
    address: str
    """Where the page goes next, from the server's root."""
    message: str = ""
    dialog: str = ""
    """A form that the person must answer next."""


@dataclass
class Job:
    title: str = ""
    running: bool = False
    step: str = "Starting"
    done: int = 0
    total: int = 0
    outcome: Destination | None = None
    problem: Problem | None = None

    def start(self, work: Callable[[], Destination]) -> None:
        self.running = True
        threading.Thread(target=self._run, args=[work], daemon=True).start()

    def stop(self) -> None:
        """The page is free at once, even if the work hangs. It ends at its next report."""
        self.running = False

    def _run(self, work: Callable[[], Destination]) -> None:
        try:
            with progress.listen(self._advance):
                self.outcome = work()
        except Exception as error:
            self.problem = Problem.of(error)
        except KeyboardInterrupt:
            pass
        self.running = False

    def _advance(self, step: str, done: int, total: int) -> None:
        if not self.running:
            raise KeyboardInterrupt  # The library cleans up after this as it does after Ctrl+C.
        self.step, self.done, self.total = step, done, total
