"""`Study`: makes a study, adds waves to it, and writes its files."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Self

from openends import progress
from openends.survey import handover, tables
from openends.survey.intake.questions import open_questions
from openends.survey.study import intake, running, views, waves
from openends.survey.study.creation import CodebookSource, Request
from openends.survey.study.editor import StudyEditor
from openends.survey.study.intake import Source
from openends.survey.tables import agreement, methods

ABANDONED_SECONDS = 3600


class Study(StudyEditor):
    """A survey's answers, codebooks, codes, decisions and history, kept in `study.db`.

    Name a question by its name, column or number from 1, or by None if there is only one. Name
    a code by its number or label. Threads and processes may share a study; it needs no closing.
    """

    @classmethod
    def create(
        cls,
        export: Source,
        folder: str | PathLike[str] | None = None,
        *,
        columns: Sequence[str] = (),
        id: str | None = None,
        weight: str | None = None,
        codebook: CodebookSource | None = None,
        coded: str | PathLike[str] | None = None,
        share: bool = False,
        wave: str | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
        **settings: Any,
    ) -> Self:
        """Code an export's open questions, or those in `columns`, into `folder`.

        `settings` go to `Coder`: `n_codes`, `encoder`, `overlap`, `outliers`, `engine`. With
        `share`, all questions get one codebook. A study already in the folder is made anew only
        if nobody has worked on it; otherwise it is brought up to date, or the call is refused.
        """
        export, file = intake.read(export, encoding, sheet)
        if folder is None and not file:
            raise ValueError("Answers that come from no file need a folder. Give one.")
        questions = open_questions(export, [columns] if isinstance(columns, str) else columns)
        first = intake.make_wave(export, wave or Path(file).stem or "Wave 1", file, id, weight)
        settings = {name: value for name, value in settings.items() if value is not None}
        request = Request(export, first, questions, settings, codebook, coded, share)
        study = cls.__new__(cls)
        folder = Path(f"{Path(file).stem}-coded" if folder is None else folder)
        study._attach(folder / running.FILE, settings.get("encoder"))
        arrival = waves.Arrival(export, file, wave, {}, id, weight, replace=True)
        running.run(request, arrival, study._store, study._models)
        study.notes = [*export.notes, *request.notes]
        return study

    def add_wave(
        self,
        export: Source,
        name: str | None = None,
        *,
        columns: Mapping[str, str | Sequence[str]] | None = None,
        id: str | None = None,
        weight: str | None = None,
        replace: bool = False,
        new_rows: bool = False,
        encoding: str | None = None,
        sheet: str | None = None,
    ) -> str:
        """Code another export with the existing codebooks, and close the waves before it.

        `columns` maps questions to columns that have been renamed. With `replace` the export
        takes the last wave's place, and with `new_rows` the rows of earlier waves are left out.
        """
        export, file = intake.read(export, encoding, sheet)
        arrival = waves.Arrival(export, file, name, columns or {}, id, weight, replace, new_rows)
        self.notes = export.notes
        return self._store.apply_slow(lambda now: waves.add(now, self._models, arrival)).summary

    def rename_wave(self, old: str, new: str) -> str:
        return self._store.apply(lambda now: waves.rename(now, old, new)).summary

    def close_wave(self, name: str) -> str:
        """From now on, recoding leaves this wave's answers as they are."""
        return self._store.apply(lambda now: waves.set_closed(now, name, True)).summary

    def reopen_wave(self, name: str) -> str:
        """Let the next `recode` reach this wave too, say to give it a newer code."""
        return self._store.apply(lambda now: waves.set_closed(now, name, False)).summary

    def prefer(self, **values: Any) -> None:
        """Remember what the user wants in the report. None forgets a value. It is not undone."""
        self._store.prefer(values)

    def check_views(self) -> None:
        """Refuse to go on if codebook.csv or coded.csv holds edits that have not been taken in."""
        views.refuse_edited(self._store.path)

    def write_views(self, report: Callable[[Self, Path], None] | None = None) -> list[Path]:
        """Write coded.csv, codebook.csv and, given `openends.report.write_report`, report.html.

        Returns the files that were left alone because a person has edited them.
        """
        path = self._store.path
        for draft in path.parent.glob(".????????.tmp*"):
            if draft.stat().st_mtime < time.time() - ABANDONED_SECONDS:
                draft.unlink(missing_ok=True)
        for _ in range(3):  # So that the slower of two writers does not leave old files.
            study = self.frozen()
            kept = views.write(path, study._now())
            if report:
                progress.report(f"Writing {views.REPORT}")
                report(study, path.with_name(views.REPORT))
            if study.revision == self.revision:
                break
        return kept

    crosstab = tables.crosstab
    trend = tables.trend
    pairs = tables.pairs
    prevalence = tables.prevalence
    scores = tables.scores
    export = handover.export
    frame = handover.frame
    draw_sample = agreement.draw_sample
    agreement = agreement.agreement
    methods = methods.methods
