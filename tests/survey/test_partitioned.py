import pandas as pd
import pytest

from openends import Study
from openends.survey.partitioned import code_parquet

dd = pytest.importorskip("dask.dataframe")


def test_boxes_are_united_as_in_a_study(tracker, tmp_path):
    answers = tracker.table()["why"]
    table = pd.DataFrame({"Wish 1": answers[:200], "Wish 2": answers[200:400].tolist()})
    table.insert(0, "id", table.index * 10.0)
    dd.from_pandas(table, npartitions=3).to_parquet(tmp_path / "set", write_index=False)
    (frame := tmp_path / "frame.txt").write_text("Price\nFees\nStaff\n")
    options = {"columns": ["Wish"], "codebook": frame, "encoder": "tfidf"}
    code_parquet(tmp_path / "set", tmp_path / "there", **options)
    Study.create(table, tmp_path / "here", **options).write_views()

    def read(name):
        return pd.read_csv(tmp_path / name, dtype=str, keep_default_na=False)

    lines = pd.read_parquet(tmp_path / "there/coded")
    assert lines.to_dict("list") == read("here/coded.csv").to_dict("list")
    assert len(lines) == 200 and lines["codes"].str.contains(";").any()
    assert read("there/codebook.csv").iloc[:, :7].equals(read("here/codebook.csv").iloc[:, :7])
