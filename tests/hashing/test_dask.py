import os

import numpy as np
import pandas as pd
import pytest

from openends.hashing import MinHasher, WeightedMinHasher

dd = pytest.importorskip("dask.dataframe")

TEXTS = pd.Series([f"answer {n} about {n % 13} é" for n in range(3000)] + [None, ""], name="answer")


def test_partitioned_parquet_gives_the_signatures_of_one_machine(client, tmp_path):
    table = pd.DataFrame({"answer": TEXTS, "other": TEXTS[::-1].to_numpy()})
    dd.from_pandas(table, npartitions=5).to_parquet(tmp_path)
    parts, hasher = dd.read_parquet(tmp_path), MinHasher(32, analyzer=str.split)
    for lazy, whole in ((parts, table), (parts["answer"], TEXTS)):
        found = hasher.fit_transform(lazy).compute()
        assert found.index.equals(table.index)
        assert (found.dtypes == np.uint32).all()
        assert (found.to_numpy() == hasher.fit_transform(whole)).all()


def test_token_lists_and_empty_partitions(client):
    parts = dd.from_pandas(TEXTS[:3000], npartitions=5)
    found = MinHasher(8).fit_transform(parts[parts.index >= 2000].str.split()).compute()
    assert (found.to_numpy() == MinHasher(8).fit_transform(TEXTS[2000:3000].str.split())).all()


@pytest.mark.parametrize(
    "hasher", [MinHasher(8), WeightedMinHasher(8), WeightedMinHasher(8, method="red-green")]
)
def test_numeric_frames(client, hasher):
    table = pd.DataFrame(np.random.default_rng(0).poisson(1, (200, 6)), columns=list("abcdef"))
    found = hasher.fit_transform(dd.from_pandas(table, npartitions=3)).compute()
    assert (found.to_numpy() == hasher.fit_transform(table)).all()


def test_a_worker_killed_midway_changes_nothing(client, tmp_path):
    def split_or_die(text):
        if text.startswith("answer 1500 ") and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return text.split()

    parts = dd.from_pandas(TEXTS, npartitions=8)
    found = MinHasher(analyzer=split_or_die).fit_transform(parts).compute()
    assert (tmp_path / "died").exists()
    assert (found.to_numpy() == MinHasher(analyzer=str.split).fit_transform(TEXTS)).all()
