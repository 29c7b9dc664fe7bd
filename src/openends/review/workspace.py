"""What a running server holds: its study, and the work that goes on behind the page."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from openends import progress
from openends.report import write_report
from openends.review.learner import Learner
from openends.review.problems import explain
from openends.survey import Study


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
        if self.learner:
            self.learner.stop()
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
        if self.learner is None:
            return []
        progress.report("Waiting for the coder")
        self.learner.stop()
        return self.learner.study.write_views(report=write_report)
