"""Trends: as they stand today, and as each wave's figures stood when it was closed."""

from __future__ import annotations

import numpy as np

from openends.survey.store.snapshot import Snapshot
from openends.survey.store.state import Figure
from openends.survey.tables.counts import head, hidden_note, tabulate, with_changes
from openends.survey.tables.groups import WAVE, waves_of
from openends.survey.tables.lines import in_table_order, smallest_cell
from openends.survey.tables.other_box import tabulated
from openends.survey.tables.records import BaseName, Cell, Line, MentionKind, Row, Table
from openends.survey.tables.significance import too_small
from openends.survey.tables.tally import Tally

NOTE = (
    "Base: those who answered. Each closed wave is shown as it stood when it was closed, under the "
    "codebook and coder of that day. A difference may be one of method, so none is tested."
)


def trend(
    snapshot: Snapshot,
    question: str | None = None,
    *,
    base: BaseName = "answering",
    min_count: int | None = None,
    mentions: MentionKind | None = None,
    published: bool = False,
) -> Table:
    """The table by wave, in which each cell also has its change since the wave before.

    All waves are coded by today's codebook and coder. `published` gives the first figures instead.
    """
    if not published:
        return tabulate(snapshot, question, waves_of(snapshot), base, None, min_count, mentions)
    if base != "answering" or mentions not in (None, "all"):
        raise ValueError("The first figures were kept only for all mentions by those who answered.")
    return _as_published(snapshot, question, smallest_cell(snapshot, min_count))


def figures(snapshot: Snapshot, question: int, wave: int) -> tuple[Figure, ...]:
    """What a wave's table says now, to be kept. The `percent` of a base is its weighted size."""
    sheet = snapshot.sheet(question)
    responses = tabulated(snapshot, sheet.question.name)
    tally = Tally(sheet, responses, None, responses.wave == wave)
    totals, shown = tally.totals, tally.shown
    lines = zip(tally.lines, shown.counts[:, 0].tolist(), shown.shares[:, 0].tolist(), strict=True)
    return (
        *(
            Figure("base", key, key.capitalize(), "", int(totals.count.item()), size.item())
            for key, size in (("weighted", totals.weight), ("effective", totals.effective))
        ),
        *(
            Figure(line.kind, str(line.key), line.label, line.net, int(count), 100 * share)
            for line, count, share in lines
            if np.isfinite(share)
        ),
    )


def _as_published(snapshot: Snapshot, question: str | None, min_count: int) -> Table:
    sheet, responses = snapshot.find(question), snapshot.responses(question)
    waves = [
        {(one.kind, one.key): one for one in batch.published or figures(snapshot, sheet.index, n)}
        for n, batch in enumerate(sheet.batches)
    ]
    latest = {key: one for wave in waves for key, one in wave.items() if one.kind != "base"}
    lines = [
        Line(one.kind, int(one.key) if one.kind == "code" else one.key, one.label, one.net)  # type: ignore[arg-type]
        for one in latest.values()
    ]
    sizes = np.array([wave["base", "weighted"].count for wave in waves])
    weights, effective = (
        np.array([wave["base", key].percent for wave in waves]) for key in ("weighted", "effective")
    )
    stated = np.array([[key in w or key[0] == "state" for w in waves] for key in latest], bool)
    stated = stated.reshape(len(latest), len(waves)) & (weights > 0)
    counts, percents = np.zeros((2, *stated.shape))
    for line, key in enumerate(latest):
        for n, wave in enumerate(waves):
            if key in wave:
                counts[line, n], percents[line, n] = wave[key].count, wave[key].percent

    def with_total(table: np.ndarray) -> np.ndarray:
        return np.concatenate([table.sum(axis=-1, keepdims=True), table], axis=-1)

    squares = with_total(weights**2 / np.maximum(effective, 1e-300))
    columns = zip(
        ["Total", *responses.waves],
        with_total(np.array([wave.rows for wave in snapshot.waves])),
        with_total(sizes),
        with_total(weights),
        with_total(weights) ** 2 / np.maximum(squares, 1e-300),
        strict=True,
    )
    with np.errstate(invalid="ignore"):
        percents = with_total(percents * weights) / with_total(stated * weights)
    counts = with_total(counts)
    hidden, rows = too_small(counts, with_total(stated * sizes), min_count), []
    others = responses.codebook.with_role("other")
    for n in in_table_order(lines, others, np.nan_to_num(percents[:, 0]).tolist()):
        cells = [
            Cell(None, None, hidden=bool(is_hidden))
            if is_hidden or np.isnan(percent)
            else Cell(int(count), float(percent))
            for count, percent, is_hidden in zip(counts[n], percents[n], hidden[n], strict=True)
        ]
        rows.append(Row(lines[n], with_changes(cells)))
    heads = tuple(head(0, *column) for column in columns)
    note = f"{NOTE} {hidden_note(min_count)}" if min_count > 1 else NOTE
    return Table(sheet.question.name, WAVE, responses.weighted, heads, tuple(rows), note)
