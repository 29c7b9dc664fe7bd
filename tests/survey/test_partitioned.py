import numpy as np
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


@pytest.fixture
def pilot(tracker, tmp_path):
    """A corrected study with a rule and a net, and its own rows as a partitioned set."""
    answers = tracker.table()["why"][:300]
    table = pd.DataFrame({"why": answers, "w": 0.5 + answers.index % 4})
    table["region"] = np.where(answers.str.contains("price|fee", case=False), "North", "south")
    table.loc[::7, "region"], table.loc[::50, "region"] = "South", ""
    table.loc[:2, "why"] = "Staff were rude, write to me at ann@example.com"
    table.loc[3, "why"] = "The staff, and Mr Kowalczyk most of all, were rude"
    table["email"] = [f"p{n}@example.com" for n in table.index]
    frame = ["Price", "Fees", "Staff", "Other"]
    study = Study.create(table, columns=["why"], codebook=frame, weight="w", encoder="tfidf")
    study.change(None, "Price", net="Money")
    study.change(None, "Fees", net="Money", always=["parking"])
    return study, dd.from_pandas(table, npartitions=5)


def test_a_studys_coder_gives_that_studys_tables(pilot, tmp_path):
    study, parts = pilot
    study.prefer(min_count=25)
    empty_first = dd.concat([parts.partitions[0].query("w < 0"), parts])
    (there,) = code_parquet(empty_first, tmp_path / "out", study=study, by=["region"]).tables
    here = study.crosstab(None, "region")
    assert there.weighted and [vars(b) for b in there.bases] == [vars(b) for b in here.bases]
    for value in "count", "percent", "letters", "hidden":
        pd.testing.assert_frame_equal(there.to_frame(value), here.to_frame(value))
    assert there.to_frame("hidden").any(axis=None) and there.to_frame("letters").any(axis=None)
    assert len(pd.read_csv(tmp_path / "out/tables.csv")) == there.to_frame().size


def test_what_is_for_the_client_is_private(pilot, tmp_path):
    study, parts = pilot
    quotes = code_parquet(parts.loc[:3], tmp_path / "a", study=study)
    (quote,) = quotes.quotes["quote"][quotes.quotes["label"] == "Staff"]
    assert quote.startswith("Staff were rude") and "ann@" not in quote
    study.prefer(quotes=False)
    assert code_parquet(parts, tmp_path / "b", study=study).quotes.empty
    with pytest.raises(ValueError, match="who respondents are"):
        code_parquet(parts, tmp_path / "c", study=study, by=["email"])


@pytest.mark.parametrize("weight", [-1.0, np.nan, 0.0, "1,5"])
def test_bad_weights_are_refused_before_any_work(pilot, weight, tmp_path):
    with pytest.raises(ValueError, match="weight"):
        code_parquet(pilot[1].assign(w=weight), tmp_path / "out", study=pilot[0])
    assert not list(tmp_path.glob("*out*"))
