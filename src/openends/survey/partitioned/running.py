"""Find the questions and their coders, send the partitions out, and write what comes back."""

from __future__ import annotations

import shutil
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from openends import progress
from openends.coding import Coder
from openends.coding.partitioned import travelling
from openends.errors import Fixable
from openends.formats.writing import write_csv
from openends.lazy import is_dask
from openends.survey.intake.codebooks import read_codebook
from openends.survey.intake.columns import id_column
from openends.survey.intake.exports import Export
from openends.survey.intake.personal import is_personal
from openends.survey.intake.questions import open_questions
from openends.survey.partitioned.figures import SetCensus, excerpts
from openends.survey.partitioned.parts import Errand, Totals, added, code_part
from openends.survey.store.blobs import Blob
from openends.survey.store.snapshot import Snapshot
from openends.survey.store.state import Frame, Question, State
from openends.survey.study import Study, views, waves
from openends.survey.study.models import Models, as_edited, rows_of
from openends.survey.summary.building import section_of, shown, summary_of
from openends.survey.summary.records import Summary
from openends.survey.tables import Table

LOOKED_AT = 5000  # Rows in which the questions and the ID column are looked for.

STUDY_ONLY = ("traits", "score", "own_findings")
"""Preferences that need every row, or that speak of the study's own respondents."""

Boxes = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Results:
    codebook: pd.DataFrame
    """The lines of codebook.csv."""
    tables: list[Table]
    """For each question that the client sees, one for each of `by`, or else its total."""
    quotes: pd.DataFrame
    summary: Summary
    """All that the report says."""
    notes: list[str]
    """The questions and tables that were left out."""


def code_parquet(
    source: Any,
    out: str | PathLike[str],
    columns: Sequence[str] | Mapping[str, str | Sequence[str]] = (),
    id: str | None = None,
    codebook: Path | None = None,
    *,
    study: Study | None = None,
    weight: str | None = None,
    by: Sequence[str] = (),
    report: Callable[[Summary, Path], None] | None = None,
    **settings: Any,
) -> Results:
    """Code a Parquet set or a Dask DataFrame on the current client, whose workers must see `out`.

    With a `study`, its coders and preferences hold, and `columns` places its questions as in
    `add_wave`. Otherwise a `Coder` with these `settings` is fitted to each question. Given
    `openends.report.write_report` as `report`, it also writes report.html.
    """
    import dask.dataframe as dd

    if (out := Path(out)).exists():
        raise Fixable(f"{out} is there already.", "out")
    settings = {name: value for name, value in settings.items() if value is not None}
    if study and (codebook or settings):
        raise ValueError("A study's coder has its own codebook and settings. Leave those out.")
    table = source if is_dask(source) else dd.read_parquet(Path(source).resolve(strict=True))
    heads = table.partitions[:3].map_partitions(pd.DataFrame.head, LOOKED_AT)
    export = Export.from_frame(heads.compute().head(LOOKED_AT))
    table = table.rename(columns=dict(zip(table.columns, export.table, strict=True)))
    study = study and study.frozen()
    snapshot = study.snapshot() if study else Snapshot(State())
    if study:
        if not isinstance(columns, Mapping):
            columns = {study.question(None).name: columns} if columns else {}
        arrival = waves.Arrival(export, columns=columns, id=id, weight=weight)
        (found := waves.match(snapshot.state, arrival)).settled(export)
        boxes = {name: own for name, own in found.questions.items() if own}
        id, weight = found.id, found.weight
    else:
        asked = {question.name: question for question in open_questions(export, list(columns))}
        boxes = {name: question.columns for name, question in asked.items()}
        id, weight = (
            export.column(id) if id else id_column(export),
            weight and export.column(weight),
        )
    by = list(dict.fromkeys(map(export.column, [by] if isinstance(by, str) else by)))
    _check_groups(export, by, boxes, snapshot.masked)
    if weight:
        _check_weights(table[weight])

    answers = {name: [table[box].rename("answer") for box in own] for name, own in boxes.items()}
    if study:
        coders, state = _scaled(study, answers), snapshot.state
        errands = {name: Errand.of(own, snapshot, name) for name, own in boxes.items()}
    else:
        told = {
            k: v for k, v in settings.items() if isinstance(v, str | int | float) and k != "cache"
        }
        coders, state = {}, State(options=told)
        for name, question in asked.items():
            book = read_codebook(codebook, name) if codebook else None
            coders[name] = Coder(codebook=book, question=question.text, **settings)
            state = _with_question(state, name, coders[name].fit(dd.concat(answers[name])))
        errands = {name: Errand(own, coders[name].codebook_) for name, own in boxes.items()}

    draft = out.resolve().with_name(f".{out.name}.tmp")
    shutil.rmtree(draft, ignore_errors=True)
    (draft / "coded").mkdir(parents=True)
    progress.report("Coding the partitions")
    sums = _totals(table, errands, coders, id, weight, by, draft / "coded")
    totals, file = dict(zip(boxes, sums, strict=True)), "" if is_dask(source) else Path(source).name
    state = excerpts(state, totals, file, {**export.questions, **snapshot.column_texts}, weight)
    wanted = {key: value for key, value in snapshot.preferences.items() if key not in STUDY_ONLY}
    quoted = Snapshot(state, preferences=wanted | {"by": by})
    counted = {}
    for name, own in boxes.items():
        sheet = snapshot.find(name) if study else None
        counted[name] = SetCensus(quoted, name, totals[name], sheet, _sample(export, own))
    lacking = [one.name for one in snapshot.questions if one.name not in boxes]
    results = _results(quoted, counted, lacking)
    if report:
        report(results.summary, draft / views.REPORT)
    saved = [as_edited(coders[n], snapshot.find(n)) if study else coders[n] for n in boxes]
    _write(results, saved, draft)
    draft.rename(out)
    return results


def _write(results: Results, coders: Sequence[Coder], folder: Path) -> None:
    write_csv(results.codebook, folder / views.CODEBOOK)
    write_csv(pd.DataFrame(_cells(results.tables)), folder / "tables.csv")
    write_csv(results.quotes, folder / "quotes.csv")
    for number, coder in enumerate(coders, 1):
        coder.save(folder / f"question-{number}.coder")


def _scaled(study: Study, answers: Mapping[str, list[Any]]) -> dict[str, Coder]:
    """Each question's coder as it would code a wave, made quick for all its boxes."""
    import dask.dataframe as dd

    now, coders = study.snapshot(), dict[str, Coder]()
    for owner in now.state.owners(map(now.state.find_question, answers)):
        sheets = now.sheets(owner)
        names = [sheet.question.name for sheet in sheets if sheet.question.name in answers]
        column = dd.concat([box for name in names for box in answers[name]])
        earlier = rows_of(sheets).texts()
        coder = study._models.coder(sheets[0].frame).scaled_to(column, earlier)
        coders |= dict.fromkeys(names, coder)
    return coders


def _with_question(state: State, name: str, coder: Coder) -> State:
    """With a question that has no answers, and the coder that was fitted for it."""
    source = "discovered" if coder.codebook is None else "codebook"
    details = Models(None).describe(coder)
    frame = Frame(coder.codebook_, examples=Blob.of_json([]), source=source, **details)
    question = Question(name, coder.question or name, len(state.frames), ())
    return replace(state, questions=(*state.questions, question), frames=(*state.frames, frame))


def _sample(export: Export, boxes: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(filter(str.strip, export.table[list(boxes)].stack())))


def _results(quoted: Snapshot, counted: Mapping[str, SetCensus], lacking: list[str]) -> Results:
    sections = [section_of(counted[name]) for name in shown(quoted)]
    respondents = next(iter(counted.values())).table().bases[0].respondents
    themes = ((section.name, theme) for section in sections for theme in section.themes)
    quotes = [(name, one.line.label, quote.text) for name, one in themes for quote in one.quotes]
    notes = [
        f"Left out {name!r}, which the first rows of the set do not answer." for name in lacking
    ]
    notes += dict.fromkeys(problem for one in sections for problem in one.figures.problems)
    return Results(
        views.codebook_table(entry for one in counted.values() for entry in one.entries()),
        [table for one in sections for table in one.figures.groups or [one.figures.total]],
        pd.DataFrame(quotes, columns=["question", "label", "quote"], dtype=str),
        summary_of(quoted, sections, respondents),
        notes,
    )


def _check_groups(export: Export, by: Sequence[str], boxes: Boxes, masked: bool) -> None:
    for column in by:
        if any(column in own for own in boxes.values()):
            raise ValueError(f"{column!r} is open-ended. Name a closed question.")
        if masked and is_personal(export, column):
            raise ValueError(f"{column!r} says who respondents are, so it makes no groups.")


def _check_weights(weights: Any) -> None:
    """Before any work. Text is refused, since each partition might read its commas otherwise."""
    if not pd.api.types.is_numeric_dtype(weights.dtype):
        raise ValueError(f"The weight {weights.name!r} is stored as text. Store it as numbers.")
    numbers = weights.astype(float)
    if not (numbers.between(0, np.inf, "left").all() & numbers.any()).compute():
        raise ValueError(
            f"Some weights in {weights.name!r} are missing or negative, or all are 0. "
            "Give every respondent a weight of 0 or more."
        )


def _totals(
    table: Any,
    errands: Mapping[str, Errand],
    coders: Mapping[str, Coder],
    id: str | None,
    weight: str | None,
    by: Sequence[str],
    folder: Path,
) -> list[Totals]:
    """Code each partition into a file, under names that sort in input order."""
    from dask import delayed

    wanted = [column for own in errands.values() for column in own.boxes]
    table = table[list(dict.fromkeys([*wanted, *by, *filter(None, [id, weight])]))]
    sizes = [0] * table.npartitions if id else table.map_partitions(len).compute()
    firsts = np.cumsum([1, *sizes]).tolist()
    models = {name: travelling(coder._fitted) for name, coder in coders.items()}
    sent = delayed(errands, pure=False, traverse=False), models
    parts = [
        delayed(code_part)(
            part, *sent, id or firsts[n], weight, by, folder / f"part-{n:06}.parquet"
        )
        for n, part in enumerate(table.to_delayed())
    ]
    while len(parts) > 1:
        pairs = zip(parts[::2], parts[1::2], strict=False)
        parts = [delayed(added)(*pair) for pair in pairs] + parts[len(parts) // 2 * 2 :]
    with warnings.catch_warnings():  # A word table is large, but is in the graph only once.
        warnings.filterwarnings("ignore", "Sending large graph")
        return parts[0].compute()


def _cells(tables: Sequence[Table]) -> Iterator[dict[str, object]]:
    for table in tables:
        for row in table.rows:
            for base, cell in zip(table.bases, row.cells, strict=True):
                yield {
                    "question": table.question,
                    "by": table.by,
                    "group": base.heading,
                    "base": base.count,
                    "line": row.line.heading,
                    "count": cell.placeholder if cell.count is None else str(cell.count),
                    "percent": "" if cell.percent is None else f"{cell.percent:.1f}",
                    "letters": cell.letters,
                }
