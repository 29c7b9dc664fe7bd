"""What a running server holds: its studies, and the work that goes on behind the page."""

from __future__ import annotations

import threading
from collections.abc import Callable
from pathlib import Path

from openends import progress
from openends.report import write_report
from openends.review.jobs import Job, Outcome
from openends.review.learner import Learner
from openends.survey import Study


class Desk:
    """An open study. Its number is in its address, so no tab can send a change to another."""

    def __init__(self, number: int, study: Study) -> None:
        self.address = f"study/{number}/"
        self.study, self.learner = study, Learner(study)


class Workspace:
    """New studies are made under `home`. Uploads wait in `scratch`, a private folder."""

    def __init__(self, home: Path, scratch: Path) -> None:
        self.home, self.scratch = home, scratch
        self.desks: list[Desk] = []
        self.jobs: list[Job] = []
        self._lock = threading.Lock()

    def studies(self) -> list[Path]:
        """The folders of the open studies and of those in `home`, the last changed first."""
        opened = (file for desk in self.desks for file in desk.study.folder.glob("study.db"))
        files = {file.resolve() for file in (*opened, *self.home.glob("[!.]*/study.db"))}
        return [file.parent for file in sorted(files, key=lambda file: -file.stat().st_mtime)]

    def open(self, folder: Path) -> Desk:
        study = Study(folder.resolve())
        with self._lock:
            for desk in self.desks:
                if desk.study.folder == study.folder:
                    return desk
            self.desks.append(Desk(len(self.desks), study))
            return self.desks[-1]

    def start(self, title: str, work: Callable[[], Outcome]) -> dict[str, int]:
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
