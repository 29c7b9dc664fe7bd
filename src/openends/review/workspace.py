"""What a running server holds: its study, and the work that goes on behind the page."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from openends import progress
from openends.report import write_report
from openends.survey import Study

PAUSE = 0.2
"""Seconds from a decision to relearning, in which the page redraws undisturbed."""


def explain(error: Exception) -> str:
    """One line for the page. A fault of ours also leaves its traceback in the terminal."""
    if isinstance(error, ValueError | OSError):
        return " ".join(str(error).split())
    logging.getLogger(__name__).error("Unexpected error", exc_info=error)
    return f"Something went wrong in openends ({type(error).__name__}). The terminal says more."


@dataclass
class Job:
    """How far a long step has come."""

    running: bool = False
    step: str = "Starting"
    done: int = 0
    total: int = 0
    problem: str = ""

    def advance(self, step: str, done: int, total: int) -> None:
        self.step, self.done, self.total = step, done, total


class Learner:
    """Has the coder catch up with a person's decisions, in a thread of its own."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.doing = ""
        """What the page says about the work in hand: loading, learning or nothing."""
        self.problem = ""
        self._loaded: set[str] = set()
        self._wanted: set[str] = set()
        self._thread: threading.Thread | None = None
        self._lock = threading.Lock()

    def attend(self, question: str) -> None:
        """Load the question's coder, and relearn if it is behind. Returns at once."""
        with self._lock:
            self._wanted.add(question)
            if self._thread is None:
                self._thread = threading.Thread(target=self._work, daemon=True)
                self._thread.start()

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._wanted:
                    self._thread = None
                    return
            time.sleep(PAUSE)
            with self._lock:
                question = self._wanted.pop()
            try:
                self._catch_up(question)
                self.problem = ""
            except Exception as error:
                self.problem = f"Decisions are saved, but the coder cannot learn. {explain(error)}"
            self.doing = ""

    def _catch_up(self, question: str) -> None:
        if question not in self._loaded:
            self.doing = "loading"
            self.study.warm(question)
            self._loaded.add(question)
        if self.study.stale(question):
            self.doing = "learning"
            if not self.study.relearn(question):
                self.attend(question)


class Workspace:
    """New studies are made under `home`. Uploads wait in `scratch`, a private folder."""

    def __init__(self, home: Path, scratch: Path, study: Study | None = None) -> None:
        self.home, self.scratch = home, scratch
        self.job = Job()
        self.learner: Learner | None = None
        self._starting = threading.Lock()
        if study:
            self.open(study)

    def open(self, study: Study) -> None:
        """Edits made by hand in the study's CSV files must be taken in first, or they clash."""
        study.check_views()
        self.learner = Learner(study)

    def start(self, work: Callable[[], Study]) -> None:
        """Run `work` in the background, then open the study that it returns."""
        with self._starting:
            if self.job.running:
                raise ValueError("An export is being coded already. Wait for it to finish.")
            job = self.job = Job(running=True)

        def run() -> None:
            try:
                with progress.listen(job.advance):
                    study = work()
                    self.open(study)
                    study.write_views(report=write_report)
            except Exception as error:
                job.problem = explain(error)
            job.running = False

        threading.Thread(target=run, daemon=True).start()

    def finish(self) -> list[Path]:
        """Bring the study's other files up to date. Returns those left alone as hand-edited."""
        return self.learner.study.write_views(report=write_report) if self.learner else []
