"""Every format that has been released opens whole, and a person can read the present one."""

import json
import os
import random
import runpy
import shutil
import signal
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from openends import Study
from openends.survey.store import migration, schema

SAMPLES = Path(__file__).parent / "samples"
MAKER = runpy.run_path(str(SAMPLES / "make_sample.py"))
each_format = pytest.mark.parametrize("version", range(1, schema.FORMAT_VERSION + 1))


def sample(version, folder, samples=SAMPLES):
    """A copy of the worked study that a release stored in this format."""
    shutil.unpack_archive(samples / f"format-{version}.tar.xz", folder / "study", filter="data")
    return folder / "study"


def sql(folder, statement):
    with closing(sqlite3.connect(folder / "study.db")) as db, db:
        return db.execute(statement).fetchall()


def expected(folder, name="shown"):
    return json.loads((folder / f"{name}.json").read_text())


@each_format
def test_a_worked_study_shows_what_it_did_at_every_step(tmp_path, version):
    study = Study(folder := sample(version, tmp_path))
    assert study.preferences["by"] == ["region"]
    assert MAKER["retraced"](study) == expected(folder)
    assert sql(folder, "PRAGMA user_version") == [(schema.FORMAT_VERSION,)]


@pytest.mark.parametrize("is_new", [False, True])
def test_roles_rules_names_sources_checks_and_curation_open_whole(tmp_path, is_new):
    if is_new:
        MAKER["make"](tmp_path)
    which = (schema.FORMAT_VERSION, tmp_path, tmp_path) if is_new else (2, tmp_path)
    study = Study(folder := sample(*which))
    assert MAKER["told"](study) == expected(folder, "told")
    MAKER["retraced"](study)
    study.undo()  # Its last step had been undone.
    assert MAKER["told"](study) == expected(folder, "told")


@each_format
def test_work_goes_on_with_edits_that_were_waiting_in_its_files(tmp_path, survey, version):
    folder = sample(version, tmp_path)
    for name, column, value in [("codebook.csv", "net", "By hand"), ("coded.csv", "codes", "3;4")]:
        table = pd.read_csv(folder / name, dtype=str, keep_default_na=False)
        table.loc[0, column] = value
        table.to_csv(folder / name, index=False)
    study = Study(folder)
    study.load_edits()
    assert study.codebook("why")[0].net == "By hand"
    assert study.answers("why", ids=[0]).answers[0].codes == [3, 4]
    study.recode()
    study.add_wave(survey(30, seed=7, first_id=700))
    assert study.counts("why", "Wave 3").statuses["coded"] > 15 and not study.stale("why")


def test_a_migrated_file_has_the_tables_of_a_new_one(tmp_path, study):
    Study(folder := sample(1, tmp_path))
    names = "SELECT type, name FROM sqlite_master ORDER BY name"
    assert sql(folder, names) == sql(study.folder, names)


@pytest.mark.skipif(os.name != "posix", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*")
def test_a_kill_in_mid_migration_loses_nothing(tmp_path):
    rng, formats = random.Random(0), set()
    for statement in [5, 40, *(rng.randrange(900) for _ in range(6)), 10**6]:
        folder = sample(1, tmp_path / str(statement))
        if not (child := os.fork()):
            countdown, migrate = iter(range(statement)), migration._from_format_1

            def tick(_, countdown=countdown):
                if next(countdown, None) is None:
                    os.kill(os.getpid(), signal.SIGKILL)

            def traced(db, tick=tick, migrate=migrate):
                db.execute("PRAGMA cache_size = 1")  # So that the file itself is half written.
                db.set_trace_callback(tick)
                migrate(db)

            migration._from_format_1 = traced
            try:
                Study(folder)
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        formats |= {*sql(folder, "PRAGMA user_version")}
        assert sql(folder, "PRAGMA integrity_check") == [("ok",)]
        assert MAKER["shown"](Study(folder)) == expected(folder)[0]
    assert formats == {(1,), (schema.FORMAT_VERSION,)}


def test_an_old_file_that_may_not_be_written_is_still_read(tmp_path, monkeypatch):
    path, connect = sample(1, tmp_path) / "study.db", sqlite3.connect
    before = path.read_bytes()

    def read_only(name, *arguments, **options):
        name = f"{path.as_uri()}?mode=ro" if name == path else name
        return connect(name, *arguments, **options, uri=True)

    monkeypatch.setattr(sqlite3, "connect", read_only)
    study = Study(path)
    assert MAKER["shown"](study) == expected(path.parent)[0]
    with pytest.raises(PermissionError, match="may write"):
        study.rename("why", 3, "Lost")
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("version", "damage"),
    [
        (1, "UPDATE study SET state = replace(state, '\"columns\"', '\"boxen\"')"),
        (1, "UPDATE study SET state = substr(state, 1, 99)"),
        (1, "UPDATE history SET decisions = x'0102' WHERE number = 3"),
        (1, "DELETE FROM blobs WHERE rowid % 3 = 0"),
        (1, "DROP TABLE views"),
        (2, "UPDATE blobs SET data = zeroblob(length(data))"),
        (2, "DELETE FROM codes WHERE number = 3"),
        (2, "UPDATE verdicts SET answers = '[99999]'"),
        (2, "UPDATE study SET preferences = '{'"),
        (2, "UPDATE held_states SET state = x'00'"),
        (2, "DELETE FROM study"),
        (2, "DROP TABLE waves"),
    ],
)
def test_damage_gets_a_message_and_the_file_is_left_as_it_is(tmp_path, version, damage):
    sql(folder := sample(version, tmp_path), damage)
    before = (folder / "study.db").read_bytes()
    with pytest.raises(ValueError, match=r"study\.db is damaged"):
        Study(folder).undo()
    assert (folder / "study.db").read_bytes() == before


def test_a_person_can_query_the_file(study):
    answer = next(a for a in study.answers("why", order="input").answers if a.codes)
    study.decide("why", answer.id, [4], by="Ann")
    study.decide("why", answer.id, [2, 1], tone={1: -1}, by="Ann")
    study.decide("Wish", 0, [3])
    study.undo()
    labels = study.codebook("why").labels
    assert sql(study.folder, "SELECT question, answer, author, label, tone FROM decisions") == [
        ("why", answer.text, "Ann", labels[1], None),
        ("why", answer.text, "Ann", labels[0], -1),
    ]
    assert sql(study.folder, "SELECT label FROM codes WHERE codebook = 0") == [*zip(labels)]
    assert sql(study.folder, "SELECT name, respondents FROM waves") == [("may", 160)]
    assert sql(study.folder, "SELECT sum(count) FROM answers WHERE batch = 0") == [
        (study.counts("why").answering,)
    ]


def test_bulk_that_no_step_needs_is_deleted(study, survey):
    def size():
        return [sql(study.folder, f"SELECT count(*) FROM {t}") for t in ("blobs", "answers")]

    before = size()
    study.add_wave(survey(seed=1, first_id=500))
    study.undo()
    assert size() > before
    study.rename("why", 1, "Instead")
    assert size() == before
    study.add_wave(june := survey(30, seed=2, first_id=500))
    assert Study(study.folder).responses("why").texts[160:].tolist() == june["why"].tolist()
