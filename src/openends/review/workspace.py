"""What a running server holds: its studies, and the work that goes on behind the page."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable
from pathlib import Path

from openends import progress
from openends.assist import Assistant
from openends.report import write_report
from openends.review.jobs import Destination, Job
from openends.review.learner import Relearner
from openends.survey import Study
from openends.survey.study.plans import Plan

PLANS_KEPT = 8


class Desk:
    """An open study. Its number is in its address, so no tab can send a change to another."""

    def __init__(self, number: int, folder: Path) -> None:
        self.address, self.folder = f"study/{number}/", folder
        self.study = Study(folder)
        self.learner = Relearner(self.study)
        self.plans: deque[tuple[str, Plan]] = deque(maxlen=PLANS_KEPT)
        """What the latest previews showed, each under the key that its form holds."""
        self.assistant: Assistant | None = None
        self.requests: dict[str, list[Path]] = {}
        """By question, those that a person must take to that language model."""


class Workspace:
    """New studies are made under `home`. Uploads wait in `scratch`, a private folder."""

    def __init__(self, home: Path, scratch: Path) -> None:
        self.home, self.scratch = home, scratch
        self.desks: list[Desk] = []
        self.jobs: list[Job] = []
        self._lock = threading.Lock()

    def studies(self) -> list[Path]:
        """The folders of the open studies and of those in `home`, the last changed first."""
        opened = (file for desk in self.desks for file in desk.folder.glob("study.db"))
        files = {file.resolve() for file in (*opened, *self.home.glob("[!.]*/study.db"))}
        return [file.parent for file in sorted(files, key=lambda file: -file.stat().st_mtime)]

    def open(self, folder: Path) -> Desk:
        with self._lock:
            for desk in self.desks:
                if desk.folder == folder.resolve():
                    return desk
            self.desks.append(Desk(len(self.desks), folder.resolve()))
            return self.desks[-1]

    def start(self, title: str, work: Callable[[], Destination]) -> dict[str, int]:
        """Run `work` in the background. The reply names the job for the page to follow."""
        with self._lock:
            for job in self.jobs:
                if job.running:
                    raise ValueError(f"openends is busy: {job.title.lower()}. Wait, or stop that.")
            self.jobs.append(Job(title))
            self.jobs[-1].start(work)
            return {"job": len(self.jobs) - 1}

    def stop(self) -> None:
        for job in self.jobs:
            job.stop()
        progress.report("Waiting for the coder")
        for desk in self.desks:
            desk.learner.stop()

    def write_views(self) -> list[Path]:
        """Bring the studies' other files up to date. Returns those left alone as hand-edited."""
        return [path for desk in self.desks for path in desk.study.write_views(write_report)]
