"""After blind double coding: the disagreements go to one person, and the result into the study."""

from __future__ import annotations

from collections.abc import Mapping
from os import PathLike
from pathlib import Path

import numpy as np

from openends.errors import Fixable
from openends.survey.handover.sample import write_sheet
from openends.survey.store.records import Verdict
from openends.survey.store.snapshot import Change, Snapshot
from openends.survey.study.coded_sheets import CodedLine, take
from openends.survey.tables import agreement
from openends.survey.tables.methods import AND, record_of
from openends.wording import plural

Settled = Mapping[int, Verdict] | str | PathLike[str] | None


def write_disagreements(
    snapshot: Snapshot,
    path: str | PathLike[str],
    result: agreement.Agreement,
    *,
    overwrite: bool = False,
) -> None:
    """A sheet with each coder's labels, and an empty column for those of the person who settles."""
    codebook, found = snapshot.codebook(result.question), result.disagreements

    def cell(codes: tuple[int, ...] | None) -> str:
        return "" if codes is None else "; ".join(codebook.find(n).label for n in codes) or "none"

    said = {name: [cell(one.codes[n]) for one in found] for n, name in enumerate(result.coders)}
    write_sheet(snapshot, path, result.question, [one.row for one in found], said, overwrite)


def settle(
    snapshot: Snapshot,
    sheets: agreement.Sheets,
    settled: Settled = None,
    question: str | None = None,
    by: str | None = None,
) -> Change:
    """Decide the sample's answers as their coders did or, where they differ, as `settled`.

    Every disagreement must be settled, since a sample without its hard answers is not random.
    """
    sheet, responses = snapshot.find(question), snapshot.responses(question)
    people = agreement.read_sheets(snapshot, sheets, question)
    if isinstance(settled, str | PathLike):
        settled = agreement.read_said(Path(settled), responses)
    settled, disputed = settled or {}, agreement.disputed(snapshot, question, people)
    if waiting := [row + 1 for row in disputed if row not in settled]:
        problem = f"The coders differ on {plural(len(waiting), 'answer')} that nobody has settled"
        raise Fixable(f"{problem}, first in row {waiting[0]}.", "settled")

    lines: dict[str | None, list[CodedLine]] = {}
    groups = agreement.alike(snapshot, question, people)
    for same in groups:
        said = {name: own[row] for name, own in people.items() for row in same if row in own}
        author: str | None = AND.join(Path(name).stem for name in said)
        verdict: Verdict = next(iter(said.values()))
        if same[0] in settled:
            author, verdict = by, settled[same[0]]
        line = CodedLine(responses.texts.iloc[same[0]], verdict, int(responses.wave[same[0]]))
        lines.setdefault(author, []).append(line)
    if not lines:
        raise ValueError("No answer in the sheets has been coded. Fill in the column 'codes'.")
    taken = [take(sheet, some, author) for author, some in lines.items()]

    rows = np.concatenate(groups)
    chances = 1 / np.bincount(responses.wave, responses.answering).clip(1)[responses.wave[rows]]
    state, summary = snapshot.state, f"Took in {plural(len(rows), 'answer')} coded blind"
    if len(people) > 1:
        record = record_of(agreement.compare(snapshot, question, people))
        state = state.with_question(sheet.index, agreement=record | {"settled": len(disputed)})
        summary += f", with {plural(len(disputed), 'disagreement')} settled"
    return Change(
        summary,
        state,
        verdicts=tuple(entry for one in taken for entry in one.verdicts),
        draws=sheet.drawn(rows, chances),
        notes=tuple(note for one in taken for note in one.notes),
    )
