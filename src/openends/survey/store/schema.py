"""The tables of `study.db`. Every stored name is declared here, and none comes from a class."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

APPLICATION_ID = int.from_bytes(b"opnd")
FORMAT_VERSION = 2


class Kind(NamedTuple):
    """A type of column, and how a value goes in and comes out. None is NULL in all of them."""

    sql: str
    store: Callable[[Any], Any]
    load: Callable[[Any], Any]


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


TEXT, INTEGER, REAL = Kind("TEXT", str, str), Kind("INTEGER", int, int), Kind("REAL", float, float)
FLAG = Kind("INTEGER", int, bool)
JSON = Kind("TEXT", _json, json.loads)
LIST = Kind("TEXT", _json, lambda text: tuple(json.loads(text)))
BY_CODE = Kind("TEXT", _json, lambda text: {int(n): v for n, v in json.loads(text).items()})
BLOB = Kind("TEXT", lambda blob: blob.digest, str)
"""The digest of bytes in `blobs`."""


class Layout(NamedTuple):
    places: tuple[str, ...]
    """The columns that say where a row belongs, as positions from 0."""
    columns: dict[str, tuple[str, Kind]]
    """The others, each with the attribute that it holds."""


_CODE = {
    "number": ("number", INTEGER),
    "label": ("label", TEXT),
    "net": ("net", TEXT),
    "description": ("description", TEXT),
    "role": ("role", TEXT),
    "keywords": ("keywords", LIST),
    "quote": ("quote", TEXT),
    "examples": ("examples", LIST),
    "aliases": ("aliases", LIST),
    "always": ("always", LIST),
    "never": ("never", LIST),
}

STATE = {
    "origin": Layout((), {"options": ("options", JSON), "coded_sheets": ("sheets", JSON)}),
    "waves": Layout(
        ("wave",),
        {
            "name": ("name", TEXT),
            "file": ("file", TEXT),
            "respondents": ("rows", INTEGER),
            "id_column": ("id", TEXT),
            "weight_column": ("weight", TEXT),
            "closed": ("closed", FLAG),
            "export": ("table", BLOB),
            "headers": ("headers", BLOB),
            "weights": ("weights", BLOB),
        },
    ),
    "questions": Layout(
        ("question",),
        {
            "name": ("name", TEXT),
            "wording": ("text", TEXT),
            "codebook": ("frame", INTEGER),
            "closed_column": ("closed", TEXT),
            "agreement": ("agreement", JSON),
        },
    ),
    "batches": Layout(
        ("question", "wave"),
        {
            "batch": ("key", INTEGER),
            "columns": ("columns", LIST),
            "known_codes": ("known", LIST),
            "restated": ("restated", FLAG),
            "answers": ("answers", BLOB),
            "boxes": ("boxes", BLOB),
            "coder_verdicts": ("coding", BLOB),
            "blind_verdicts": ("blind", BLOB),
            "rule_verdicts": ("rulings", BLOB),
            "rules_checksum": ("rules", TEXT),
        },
    ),
    "published": Layout(
        ("question", "wave", "position"),
        {
            "kind": ("kind", TEXT),
            "item": ("key", TEXT),
            "label": ("label", TEXT),
            "net": ("net", TEXT),
            "count": ("count", INTEGER),
            "percent": ("percent", REAL),
        },
    ),
    "codebooks": Layout(
        ("codebook",),
        {
            "source": ("source", TEXT),
            "kind": ("kind", TEXT),
            "asked_kind": ("asked_kind", TEXT),
            "encoder": ("model", TEXT),
            "reliability": ("reliability", BY_CODE),
            "generations": ("born", BY_CODE),
            "splits": ("splits", BY_CODE),
            "summaries": ("summaries", BY_CODE),
            "assisted": ("assisted", JSON),
            "learned_checksum": ("learned", TEXT),
            "coder": ("coder", BLOB),
            "outside_examples": ("examples", BLOB),
        },
    ),
    "codes": Layout(("codebook", "position"), _CODE),
    "proposals": Layout(("codebook", "position"), _CODE),
    "retired_codes": Layout(
        ("codebook", "position"), {"number": ("number", INTEGER), "heir": ("heir", INTEGER)}
    ),
}
"""The tables that hold the present state, and which undo swaps."""

MENTION_FIELDS = ("code", "confidence", "start", "end", "tone")
"""The coder's and the rules' verdicts are blobs with `status`, `doubt` and these `mentions`."""

_OTHERS = """
CREATE TABLE study (
    revision INTEGER NOT NULL,    -- grows with every change
    stepped INTEGER NOT NULL,     -- the revision of the latest step, undo or redo
    renumbered INTEGER NOT NULL,  -- the latest revision that took answers away
    checksum TEXT NOT NULL,       -- of the state's tables
    preferences TEXT NOT NULL
);
INSERT INTO study VALUES (0, 0, 0, '', '{}');
CREATE TABLE answers (
    batch INTEGER, answer INTEGER, text TEXT NOT NULL, count INTEGER NOT NULL, near_copy_of INTEGER,
    PRIMARY KEY (batch, answer)
) WITHOUT ROWID;
CREATE TABLE history (
    step INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    summary TEXT NOT NULL,
    undone INTEGER NOT NULL,
    question TEXT,
    person TEXT NOT NULL,
    revision INTEGER NOT NULL,    -- at which it was last made or redone
    changes_state INTEGER NOT NULL,
    checksum TEXT NOT NULL        -- of its verdicts and draws
);
CREATE TABLE verdicts (
    step INTEGER NOT NULL,
    part INTEGER NOT NULL,        -- an author's latest step and part on an answer counts
    source TEXT NOT NULL,         -- person, model, or guess: what was shown at a random check
    author TEXT NOT NULL,
    batch INTEGER NOT NULL,
    place INTEGER NOT NULL,       -- of the code among the answer's
    generation INTEGER NOT NULL,  -- of the newest code that there was to choose from
    status TEXT,                  -- NULL withdraws the author's verdict
    code INTEGER,
    confidence REAL,
    clause_start INTEGER,
    clause_end INTEGER,
    tone INTEGER,
    answers TEXT NOT NULL         -- all that got this verdict: `decisions` has a row for each
);
CREATE INDEX verdicts_by_step ON verdicts (step);
CREATE TABLE draws (
    step INTEGER NOT NULL, batch INTEGER NOT NULL, respondent INTEGER NOT NULL, chance REAL NOT NULL
);
CREATE INDEX draws_by_step ON draws (step);
CREATE TABLE held_states (
    step INTEGER PRIMARY KEY,
    needs TEXT NOT NULL,          -- the blobs and batches that it names
    state BLOB NOT NULL           -- the state before the step or, once that is undone, after it
);
CREATE TABLE IF NOT EXISTS blobs (
    digest TEXT, part INTEGER, data BLOB NOT NULL, PRIMARY KEY (digest, part)
);
CREATE TABLE written_files (name TEXT NOT NULL, digest TEXT NOT NULL, basis TEXT NOT NULL);
CREATE VIEW decisions AS
    SELECT q.name AS question, w.name AS wave, a.text AS answer, source, author, status, code,
        c.label, tone, substr(a.text, clause_start + 1, clause_end - clause_start) AS clause, time
    FROM (
        SELECT v.*, h.time, j.value AS answer, rank() OVER (
            PARTITION BY v.batch, j.value, v.source, v.author ORDER BY step DESC, part DESC
        ) AS age
        FROM verdicts v JOIN history h USING (step), json_each(v.answers) j
        WHERE NOT undone AND source != 'guess'
    ) v
    JOIN answers a USING (batch, answer)
    JOIN batches b USING (batch)
    JOIN waves w ON w.wave = b.wave
    JOIN questions q ON q.question = b.question
    LEFT JOIN codes c ON c.codebook = q.codebook AND c.number = v.code
    WHERE age = 1 AND status IS NOT NULL
    ORDER BY b.question, b.wave, a.answer, step, place
"""


def statements() -> Iterator[str]:
    """What makes an empty study."""
    yield f"PRAGMA application_id = {APPLICATION_ID}"
    yield f"PRAGMA user_version = {FORMAT_VERSION}"
    for table, (places, columns) in STATE.items():
        names = [f"{name} INTEGER NOT NULL" for name in places]
        names += [f"{name} {kind.sql}" for name, (_, kind) in columns.items()]
        yield f"CREATE TABLE {table} ({', '.join(names)})"
    yield from _OTHERS.split(";\n")
