import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from lxml import html
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline

from openends import Code, Codebook, Coder
from openends.cluster import NEOKMeans

LABELS = ["parking", "showers", "staff"]
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


@pytest.fixture(scope="module")
def column(answers):
    return pd.Series(answers[:240], [f"r{row // 2}" for row in range(240)])


@pytest.fixture(scope="module")
def ticks(column):
    return pd.DataFrame({label: column.str.contains(label[:4], case=False) for label in LABELS})


@pytest.fixture(scope="module")
def quick(column):
    return Coder(codebook=LABELS, encoder="tfidf").fit(column)


def test_results_have_the_index_of_the_answers(quick, column):
    table, coding = quick.predict(column), quick.code(column)
    assert isinstance(table, np.ndarray)
    wide, long = coding.to_frame(), coding.to_frame(long=True)
    assert list(wide) == ["answer", "status", *LABELS] and wide.index.equals(column.index)
    assert wide["answer"].tolist() == column.tolist() and (wide[LABELS] == table).all(axis=None)
    assert long["label"].value_counts()[LABELS].tolist() == table.sum(0).tolist()
    assert long.index.tolist() == column.index.repeat(table.sum(1)).tolist()
    assert all(clause in answer for answer, clause in zip(long.answer, long.clause, strict=True))
    for chances in quick.predict_proba(column), quick.transform(column.to_frame()):
        assert chances.index.equals(column.index) and list(chances) == LABELS
    assert sorted(quick.predict_proba(column.tolist())[table]) == sorted(long["confidence"])
    assert quick.codebook_.to_frame().loc[2, "label"] == quick.get_feature_names_out()[1]


def test_no_answers_give_empty_frames(quick):
    coding = quick.code(pd.Series([], dtype=str))
    assert coding.to_frame().shape == (0, 5) and coding.to_frame(long=True).empty
    assert Codebook().to_frame().empty and quick.predict_proba([]).shape == (0, 3)


def test_its_features_feed_a_model_whose_target_is_not_taken_for_codes(column, ticks):
    table = pd.DataFrame({"said": column, "age": 30}).reset_index(drop=True)
    coder = Coder(codebook=LABELS, encoder="tfidf")
    features = make_column_transformer((coder, "said"), remainder="passthrough")
    pipeline = make_pipeline(features, LogisticRegression(C=100)).set_output(transform="pandas")
    assert cross_val_score(pipeline, table, ticks["parking"], cv=2).min() > 0.9
    names = pipeline.fit(table, ticks["parking"])[0].transform(table).columns
    assert names[0] == "coder__parking"


def test_it_is_cross_validated_on_lists_or_on_a_table(quick, column, ticks):
    lists = [list(ticks.columns[row]) for row in ticks.to_numpy()]
    own = cross_val_score(quick, column, lists, cv=2)
    assert own == pytest.approx(cross_val_score(quick, column, ticks, cv=2, scoring="f1_macro"))
    found = cross_val_predict(quick, column, ticks.to_numpy(), cv=2)
    assert f1_score(ticks, found, average="macro") > 0.8
    search = GridSearchCV(quick, {"question": [None, "Why?"]}, cv=2).fit(column, ticks)
    assert search.best_score_ >= own.mean()


def test_an_engine_s_parameters_are_nested(quick, column):
    coder = clone(Coder(engine=NEOKMeans())).set_params(engine__alpha=0.2, n_codes=3)
    assert coder.engine.alpha == coder.get_params()["engine__alpha"] == 0.2 and coder.n_codes == 3
    assert (pickle.loads(pickle.dumps(quick)).predict(column) == quick.predict(column)).all()


def test_a_table_of_examples_must_be_ticks(quick, column, ticks):
    with pytest.raises(ValueError, match="1 or 0"):
        clone(quick).fit(column, ticks * 2)


def test_words_stay_text_in_a_notebook():
    nasty = "<script>alert(1)</script> & $x$"
    coder = Coder(codebook=Codebook((Code(1, nasty, quote=nasty),)), encoder="tfidf").fit([nasty])
    for shown in coder.codebook_, coder.code(pd.Series([nasty], [nasty])):
        page = html.fromstring(shown._repr_html_())
        assert not page.xpath("//script") and page.text_content().count(nasty) >= 2


def test_the_pictures_show_the_counts(quick, column):
    pytest.importorskip("matplotlib").use("agg")
    coding = quick.code(column)
    shares = 100 * coding.table().sum(0) / (coding.status != "blank").sum()
    bars = np.reshape([bar.get_width() for bar in coding.plot().patches], (3, -1)).sum(0)
    assert bars == pytest.approx(sorted(shares, reverse=True))
    legend = quick.plot_map(column[:60]).get_legend().get_texts()
    assert [text.get_text().split()[0] for text in legend[:3]] == LABELS


def test_the_example_notebook_runs(monkeypatch):
    pytest.importorskip("matplotlib").use("agg")
    monkeypatch.chdir(EXAMPLES)
    cells, names = json.loads(Path("notebook.ipynb").read_text("utf-8"))["cells"], {}
    for cell in cells:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert names["coded"].index.equals(names["survey"].index) and names["scores"].min() > 0.5
