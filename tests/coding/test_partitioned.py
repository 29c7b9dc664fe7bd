import os
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from openends import Coder
from openends.cli import main
from openends.coding import scaling
from openends.coding.reading import corpus

dd = pytest.importorskip("dask.dataframe")


def test_a_large_column_gets_the_codes_of_one_machine(client, answers, monkeypatch):
    monkeypatch.setattr(corpus, "RESIDENT", 200)
    monkeypatch.setattr(corpus, "SAMPLE", 200)
    monkeypatch.setattr(corpus, "FIRST", 150)
    monkeypatch.setattr(scaling, "WORTHWHILE", 200)
    column = pd.Series([*answers, None, *answers[:50]], name="answer")
    here, parts = Coder().fit(column), dd.from_pandas(column.to_frame(), npartitions=6)
    there = Coder().fit(parts)
    assert there.codebook_ == here.codebook_
    assert (there.predict(parts).compute().to_numpy() == here.predict(column)).all()


def test_a_worker_killed_midway_changes_nothing(client, coder, answers, tmp_path):
    def die_once(part, marker):
        if part.index[0] >= 200 and not Path(marker).exists():
            Path(marker).touch()
            os._exit(1)
        return part

    parts = dd.from_pandas(pd.Series(answers), npartitions=8)
    parts = parts.map_partitions(die_once, str(tmp_path / "died"), meta=parts._meta)
    assert (coder.predict(parts).compute().to_numpy() == coder.predict(answers)).all()
    assert (tmp_path / "died").exists()


def test_the_command_writes_the_lines_of_one_machine(client, coder, answers, tmp_path):
    table = pd.DataFrame({coder.question: answers})
    dd.from_pandas(table, npartitions=12).to_parquet(tmp_path / "set", write_index=False)
    table.to_parquet(tmp_path / "whole.parquet")

    def code(source, out, *more):
        words = ["code", str(tmp_path / source), "--out", str(tmp_path / out), *more]
        return CliRunner().invoke(main, words)

    def read(name):
        return pd.read_csv(tmp_path / name, dtype=str, keep_default_na=False)

    assert code("whole.parquet", "here").exit_code == 0
    assert code("set", "there", "--scheduler", client.scheduler.address).exit_code == 0
    there, here = pd.read_parquet(tmp_path / "there/coded"), read("here/coded.csv")
    assert there["answer"].tolist() == answers
    assert there.drop(columns="answer").equals(here.drop(columns="answer"))
    shared = ["question", "number", "label", "net", "count", "percent"]
    assert read("there/codebook.csv")[shared].equals(read("here/codebook.csv")[shared])
    assert f"{len(answers)} respondents" in (tmp_path / "there/report.html").read_text("utf-8")
    options = "--scheduler", client.scheduler.address, "--study", str(tmp_path / "here")
    assert code("set", "again", *options).exit_code == 0
    assert read("again/codebook.csv")[shared].equals(read("here/codebook.csv")[shared])
    assert "already" in code("set", "there", "--scheduler", client.scheduler.address).output
