"""Nothing is lost: to a kill, a full disk, another process or another release."""

import os
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from openends import Study
from openends.survey.store.schema import FORMAT_VERSION

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


def start(script, *arguments):
    head = "import sys; from openends import Study; study = Study(sys.argv[1])\n"
    command = [sys.executable, "-u", "-c", head + script, *map(str, arguments)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def run_sql(study, statement):
    with closing(sqlite3.connect(study.folder / "study.db")) as db, db:
        return db.execute(statement).fetchall()


KILLED = """
import itertools, os, signal

def work(delay):
    ids = study.select("why")
    for turn in itertools.count(len(study.history())):
        if turn % 2:
            study.describe("why", 1, f"{turn} " + "long " * 50_000)
        else:
            study.decide("why", ids, [1 + turn // 2 % 4])
        os.write(1, f"{turn}\\n".encode())
        if delay:  # The clock starts after one edit, so that each round makes progress.
            signal.setitimer(signal.ITIMER_REAL, delay)
            delay = 0
        if turn % 3 == 0:
            study.write_views()

for delay in sys.stdin:
    if not (child := os.fork()):
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        work(float(delay))
    print("killed by", os.WTERMSIG(os.waitpid(child, 0)[1]))
"""


@posix
def test_a_kill_at_any_moment_leaves_it_whole(study):
    """An alarm that nothing handles ends a process as abruptly as SIGKILL."""
    rng, finished = random.Random(0), 0
    with start(KILLED, study.folder) as process:
        for _ in range(25):
            print(rng.uniform(0.001, 0.15), file=process.stdin, flush=True)
            while not (line := process.stdout.readline()).startswith("killed"):
                finished = int(line)
            assert line == "killed by 14\n"
            opened = Study(study.folder)
            last = len(opened.history()) - 1
            assert last >= finished
            assert run_sql(study, "PRAGMA integrity_check") == [("ok",)]
            if last >= 2:
                described, decided = last - 1 + last % 2, last - last % 2
                assert opened.codebook("why")[0].description.startswith(f"{described} ")
                answers = opened.answers("why", limit=999).answers
                assert {tuple(answer.codes) for answer in answers} == {(1 + decided // 2 % 4,)}
            opened.check_views()
            assert len(pd.read_csv(study.folder / "coded.csv")) == 320
    assert finished >= 25


FULL = """
import os, resource, signal
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
size = os.path.getsize(study.folder / "study.db")
for limit, action in [
    (size + 4096, lambda: study.describe("why", 1, "long " * 100_000)),
    (100, lambda: study.decide("why", 0, [1])),
    (100, study.undo),
    (100, study.write_views),
]:
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, -1))
    try:
        action()
    except OSError as error:
        print(error)
"""


@posix
def test_a_full_disk_changes_nothing(study, everything):
    study.rename("why", 1, "Before")
    before, files = everything(study), {p.name: p.read_bytes() for p in study.folder.glob("*.csv")}
    messages = start(FULL, study.folder).communicate()[0].splitlines()
    assert len(messages) == 4 and all("the disk has room" in message for message in messages)
    assert everything(Study(study.folder)) == before
    assert {path.name: path.read_bytes() for path in study.folder.glob("*.csv")} == files
    assert not list(study.folder.glob("*.tmp*"))
    study.undo()


SHARING = """
me = int(sys.argv[2])
print("ready")
input()
for id in range(30):
    study.decide("why", id, add=me)
    study.describe("why", me, str(id))
"""


def test_two_processes_lose_none_of_each_others_edits(study):
    study.decide("why", range(30), [4])
    processes = [start(SHARING, study.folder, me) for me in (1, 2)]
    for process in processes:
        assert process.stdout.readline() == "ready\n"
    for process in processes:
        print(file=process.stdin, flush=True)
    while any(process.poll() is None for process in processes):
        assert study.counts("why").confirmed >= 30
        time.sleep(0.01)
    assert [(p.communicate()[0], p.returncode) for p in processes] == [("", 0)] * 2
    assert all({*a.codes} == {1, 2, 4} for a in study.answers("why", ids=range(30)).answers)
    assert [code.description for code in study.codebook("why")][:2] == ["29", "29"]
    assert len(study.history()) == 2 + 120


def test_threads_share_one_study(study):
    def work(id):
        study.decide("why", id, [1 + id % 4])
        return study.relearn("why") if id % 8 == 0 else study.counts("why")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(40)))
    answers = study.answers("why", confirmed=True, order="input").answers
    assert [(a.id, a.codes) for a in answers] == [(id, [1 + id % 4]) for id in range(40)]


def test_a_newer_format_is_refused_and_left_alone(study):
    run_sql(study, f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    before = (study.folder / "study.db").read_bytes()
    for attempt in (
        lambda: Study(study.folder),
        lambda: study.rename("why", 1, "x"),
        lambda: Study.create(study.folder.parent / "may.csv", study.folder, columns=["why"]),
    ):
        with pytest.raises(ValueError, match=r"newer openends .* Upgrade"):
            attempt()
    assert (study.folder / "study.db").read_bytes() == before


def test_a_file_that_was_cut_short_is_noticed(study):
    path = study.folder / "study.db"
    path.write_bytes(path.read_bytes()[:9000])
    with pytest.raises(ValueError, match="damaged"):
        Study(study.folder).counts("why")


def test_there_is_no_study(tmp_path):
    with pytest.raises(FileNotFoundError, match="There is no study"):
        Study(tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_study_can_be_moved(study, tmp_path, everything):
    before = everything(study)
    (folder := tmp_path / "odd #name? 100% é").mkdir()
    shutil.copy(study.folder / "study.db", folder / "other.db")
    moved = Study(folder / "other.db")
    moved.recode()
    assert everything(moved) == before


def test_a_path_is_never_read_as_an_address(study, monkeypatch):
    """SQLite refuses file://server/share, which is how a network share would be written."""
    connect = sqlite3.connect
    monkeypatch.setattr(
        sqlite3, "connect", lambda path, *a, **k: connect(Path(path).resolve(True), *a, **k)
    )
    assert "Renamed" in Study(f"/{study.folder}").rename("why", 1, "On a share")


def test_a_study_in_memory_leaves_no_file_until_it_is_saved(
    survey, tmp_path, monkeypatch, everything
):
    monkeypatch.chdir(tmp_path)
    study = Study.create(survey(), columns=["why"], encoder="tfidf", n_codes=4)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda id: study.decide(None, id, [1]), range(9)))
    study.add_wave(survey(30, seed=1, first_id=500))
    with pytest.raises(ValueError, match="no code 99"):
        study.rename(None, 99, "x")
    with pytest.raises(ValueError, match="in memory"):
        study.write_views()
    assert study.folder is None and study.crosstab().rows and not list(tmp_path.iterdir())
    saved = study.save("kept")
    assert everything(saved) == everything(study) and saved.history() == study.history()
    assert saved.undo() == study.next_undo and len(study.waves) == 2
    with pytest.raises(FileExistsError, match="left alone"):
        study.save("kept")
