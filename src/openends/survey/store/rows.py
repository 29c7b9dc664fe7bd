"""A state as the rows of its tables: the present one, and those that the history holds."""

from __future__ import annotations

import json
import sqlite3
import zlib
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from openends.coding.codebook import Code, Codebook
from openends.survey.store import schema
from openends.survey.store.answers import AnswerList
from openends.survey.store.blobs import Blob, checksum_of_json
from openends.survey.store.database import check
from openends.survey.store.state import Batch, Figure, Frame, Question, State, Wave

Tables = dict[str, list[list[Any]]]


class _Retired(NamedTuple):
    number: int
    heir: int | None


def _nodes(state: State) -> Iterator[tuple[str, tuple[int, ...], Any]]:
    """Each part of the state, with its table and its place."""
    yield "origin", (), state
    yield from (("waves", (w,), wave) for w, wave in enumerate(state.waves))
    for q, question in enumerate(state.questions):
        yield "questions", (q,), question
        for w, batch in enumerate(question.batches):
            yield "batches", (q, w), batch
            yield from (("published", (q, w, i), one) for i, one in enumerate(batch.published))
    for f, frame in enumerate(state.frames):
        yield "codebooks", (f,), frame
        retired = [_Retired(*pair) for pair in frame.codebook.retired.items()]
        lists = {"codes": frame.codebook, "proposals": frame.proposals, "retired_codes": retired}
        for table, items in lists.items():
            yield from ((table, (f, i), item) for i, item in enumerate(items))  # type: ignore[var-annotated, arg-type]


def leaves(state: State) -> dict[str, Blob]:
    """Its bulk, by digest."""
    batches = [batch for question in state.questions for batch in question.batches]
    values = (
        value for node in (*state.waves, *batches, *state.frames) for value in vars(node).values()
    )
    return {value.digest: value for value in values if isinstance(value, Blob)}


def dump(state: State) -> Tables:
    tables: Tables = {table: [] for table in schema.STATE}
    for table, place, node in _nodes(state):
        values = (
            (getattr(node, name), kind) for name, kind in schema.STATE[table].columns.values()
        )
        tables[table].append([*place, *(v if v is None else kind.store(v) for v, kind in values)])
    return tables


def load(db: sqlite3.Connection, tables: Tables, known: Mapping[str, Blob]) -> State:
    """The inverse of `dump`. Leaves that are `known` are not read again."""

    def fields(table: str, *place: int) -> Iterator[dict[str, Any]]:
        places, columns = schema.STATE[table]
        for row in (row for row in tables[table] if row[: len(place)] == list(place)):
            found: dict[str, Any] = {}
            for (name, kind), value in zip(columns.values(), row[len(places) :], strict=True):
                if value is not None and kind is schema.BLOB:
                    leaf = AnswerList if name == "answers" else Blob
                    found[name] = known.get(value) or leaf.read(db, value)
                else:
                    found[name] = value if value is None else kind.load(value)
            yield found

    def batches(q: int) -> Iterator[Batch]:
        for w, own in enumerate(fields("batches", q)):
            yield Batch(**own, published=tuple(Figure(**f) for f in fields("published", q, w)))

    def frames() -> Iterator[Frame]:
        for f, own in enumerate(fields("codebooks")):
            codes, proposals = (
                tuple(Code(**c) for c in fields(t, f)) for t in ("codes", "proposals")
            )
            retired = dict(_Retired(**pair) for pair in fields("retired_codes", f))
            yield Frame(**own, codebook=Codebook(codes, retired), proposals=proposals)

    waves = tuple(Wave(**own) for own in fields("waves"))
    questions = (
        Question(**own, batches=(*batches(q),)) for q, own in enumerate(fields("questions"))
    )
    (origin,) = fields("origin")
    return State(waves, tuple(questions), tuple(frames()), **origin)


def write_leaves(db: sqlite3.Connection, state: State) -> None:
    for leaf in leaves(state).values():
        leaf.write(db)
    for batch in (batch for question in state.questions for batch in question.batches):
        batch.answers.write_rows(db, batch.key)


def present(db: sqlite3.Connection) -> Tables:
    tables = {
        table: list(map(list, db.execute(f"SELECT * FROM {table} ORDER BY rowid")))
        for table in schema.STATE
    }
    check(checksum_of_json(tables), db.execute("SELECT checksum FROM study").fetchone()[0])
    return tables


def set_present(db: sqlite3.Connection, tables: Tables) -> None:
    before = {key for (key,) in db.execute("SELECT batch FROM batches")}
    for table, (places, columns) in schema.STATE.items():
        db.execute(f"DELETE FROM {table}")
        marks = ", ".join("?" * (len(places) + len(columns)))
        db.executemany(f"INSERT INTO {table} VALUES ({marks})", tables[table])
    db.execute("UPDATE study SET checksum = ?", [checksum_of_json(tables)])
    if before - needs(tables):
        db.execute("UPDATE study SET renumbered = revision")


def hold(db: sqlite3.Connection, step: int, tables: Tables) -> None:
    row = step, json.dumps(list(needs(tables))), zlib.compress(json.dumps(tables).encode(), 1)
    db.execute("INSERT OR REPLACE INTO held_states VALUES (?, ?, ?)", row)


def held(db: sqlite3.Connection, step: int) -> Tables | None:
    row = db.execute("SELECT state FROM held_states WHERE step = ?", [step]).fetchone()
    return row and json.loads(zlib.decompress(row[0]))


def needs(tables: Tables) -> set[str | int]:
    """The digests of its blobs, and the keys of its batches."""
    return {
        row[position]
        for table, (places, columns) in schema.STATE.items()
        for position, (name, (_, kind)) in enumerate(columns.items(), len(places))
        if kind is schema.BLOB or name == "batch"
        for row in tables[table]
    } - {None}


def release(db: sqlite3.Connection, steps: str, now: Tables, gone: Tables | None = None) -> None:
    """Drop the states of the steps that a query names, and the bulk of only them or `gone`."""
    query = "SELECT DISTINCT value FROM held_states, json_each(needs)"
    dropped = {need for (need,) in db.execute(f"{query} WHERE step IN ({steps})")}
    db.execute(f"DELETE FROM held_states WHERE step IN ({steps})")
    if dropped := (dropped | (needs(gone) if gone else set())) - needs(now):
        for need in dropped - {need for (need,) in db.execute(query)}:
            where = "blobs WHERE digest" if isinstance(need, str) else "answers WHERE batch"
            db.execute(f"DELETE FROM {where} = ?", [need])
