import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import sparse
from scipy.spatial.distance import cdist

from openends import metrics
from openends.cli import main
from openends.cluster import NEOKMedoids, plot_clusters
from openends.datasets.points import read_points

OPTIONS = "-k", 2, "--alpha", 0.1, "--beta", 0.05
X = (np.random.default_rng(0).normal(size=(40, 3)) + np.arange(40)[:, None] % 2 * 5).round(3)
NAMES = [f"{n:03}" for n in range(40)]
TABLE = pd.DataFrame(X, pd.Index(NAMES, name="id"), ["a", "b", "c"])
MATRIX = pd.DataFrame(cdist(X, X), *[[f"p{n}" for n in range(40)]] * 2)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, code=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.stdout if code == 0 else result.output


def written(name="out.csv"):
    return pd.read_csv(name, dtype=str, keep_default_na=False)


def text(content, encoding="utf-8"):
    return lambda path: Path(path).write_text(content, encoding)


FORMS = {
    "triangle_and_zeros.npy": lambda path: np.save(path, np.triu(MATRIX)),
    "rounded_diagonal.npy": lambda path: np.save(path, MATRIX + 1e-15 * np.eye(40)),
    "plain.csv": TABLE.to_csv,
    "no_ids.csv": lambda path: TABLE.to_csv(path, index=False),
    "no_header.csv": lambda path: TABLE.to_csv(path, index=False, header=False),
    "pandas.csv": pd.DataFrame(X).to_csv,
    "numbered_header.csv": lambda path: pd.DataFrame(X).to_csv(path, index=False),
    "years.csv": TABLE.set_axis([2020, 2021, 2022], axis=1).to_csv,
    "decades.csv": pd.DataFrame(X, MATRIX.index.rename("land"), [1990, 2000, 2010]).to_csv,
    "german.csv": text("Größen\n\n" + TABLE.to_csv(sep=";", decimal=",") + ";;;\n", "cp1252"),
    "with_text.tsv": lambda path: TABLE.assign(kind="x").to_csv(path, sep="\t"),
    "spaces.txt": lambda path: np.savetxt(path, X),
    "spaces_headed.txt": lambda path: np.savetxt(path, X, header="a b c"),
    "r.txt": lambda path: TABLE.add_prefix("in ").to_csv(
        path, sep=" ", index_label=False, quoting=2
    ),
    "counted.csv": lambda path: (
        TABLE.reset_index(drop=True).reset_index().to_csv(path, index=False)
    ),
    "book.xlsx": TABLE.to_excel,
    "table.parquet": lambda path: TABLE.reset_index().to_parquet(path),
    "array.npy": lambda path: np.save(path, X),
    "arrays.npz": lambda path: np.savez(path, X=X, Y=X > 0),
    "sparse.npz": lambda path: sparse.save_npz(path, sparse.csr_array(X)),
    "matrix.csv": MATRIX.to_csv,
    "bare_matrix.csv": lambda path: MATRIX.to_csv(path, index=False, header=False),
    "headed_matrix.csv": lambda path: MATRIX.to_csv(path, index=False),
    "shuffled_matrix.csv": MATRIX.iloc[:, ::-1].to_csv,
    "triangle.csv": MATRIX.where(np.tri(40, dtype=bool)).to_csv,
    "bare_triangle.txt": text(
        "\n".join(" ".join(map(str, row[: n + 1])) for n, row in enumerate(MATRIX.to_numpy()))
    ),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_of_the_data_gives_the_clusters_of_the_library(name):
    FORMS[name](name)
    run("cluster", name, *OPTIONS, "--out", "out.csv")
    model, result = NEOKMedoids(2, 0.1, 0.05).fit(X), written()
    found = [set(filter(None, cell.split(";"))) for cell in result["clusters"]]
    assert metrics.matched_f1(model.memberships_, found) == 1
    assert set(np.flatnonzero(result["medoid_of"] != "")) == set(model.medoid_indices_)


@pytest.mark.parametrize("method", ["kmedoids", "kmeans", "nmf", "random"])
def test_each_method_writes_clusters_and_a_plot(method):
    TABLE.abs().assign(w=np.arange(40) % 3 + 0.5).to_csv("in.csv")
    output = run(
        "cluster", "in.csv", "--method", method, "--weight", "W", "--plot", "p.png", "--scale"
    )
    assert "40 rows, 3 columns" in output
    assert written("in_clusters.csv")["id"].tolist() == NAMES
    assert Path("p.png").read_bytes().startswith(b"\x89PNG")


def test_only_an_earlier_result_is_replaced():
    TABLE.to_csv("in.csv")
    run("cluster", "in.csv", *OPTIONS)
    run("cluster", "in.csv", *OPTIONS)
    assert "holds something else" in run("cluster", "in.csv", "--out", "in.csv", code=1)
    assert Path("in.csv").read_text() == TABLE.to_csv()


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", [], "is empty"),
        ("a,b\n", [], "no rows"),
        ("a,b\nx,y\nz,w\n", [], "no column of numbers"),
        ("a,b\n1,2\n3,\n5,6\n", [], "Row 2 of the data has no number in 'b'"),
        ("7,nan\n3,4\n5,6\n", [], "Row 1 of the data has no number in 'column 2'"),
        ("a,b\n1,2\n3,4\n5,oops\n", [], "Row 3 of the data has no number in 'b'"),
        ('a,b\n1,"1,200"\n3,"2,400"\n', [], "1,200 could have a decimal comma"),
        ("0,1\n3,4\n5,6\n", [], "--header or --no-header"),
        (",a,b\na,1,.2\nb,.2,1\n", [], "similarities"),
        ("a,b\n1,2\n3,4\n5,6\n", ["-k", 4], "n_clusters=4"),
        ("a,b\n1,2\n3,4\n5,6\n", ["--alpha", "much"], "alpha must be"),
        ("a,b\n1,2\n3,4\n5,6\n", ["--metric", "precomputed"], "square"),
        ("a,b\n1,2\n3,4\n5,6\n", ["--metric", "dice", "--method", "nmf"], "only --method kmedoids"),
        ("a,b\n1,2\n3,4\n5,6\n", ["--plot", "p.doc"], ".png"),
        ("a,b\n1,2\n3,4\n5,6\n", ["--out", "no/out.csv"], "folder that exists"),
    ],
)
def test_bad_input_gets_one_line(content, options, message):
    Path("in.csv").write_text(content)
    output = run("cluster", "in.csv", *options, code=1)
    assert message in output
    assert output.count("\n") == 1


@pytest.mark.parametrize("content", ['a,b,c\n0.5,"1,200",\n2,40,\n', "a;b\n0,5;1.200\n2;40\n"])
def test_other_columns_show_which_mark_groups_thousands(content):
    Path("in.csv").write_text(content)
    assert read_points(Path("in.csv")).X.tolist() == [[0.5, 1200], [2, 40]]


COVERS = {
    "lists.csv": "id,clusters\n0,a\n1,a;b\n2,b\n3,B\n4,c\n5,c\n6,\n",
    "shuffled.csv": "Item,Label\n6,\n5,c\n4,c\n3,b\n2,b\n1,a | b\n0,a\n",
    "floats.csv": "id,clusters\n0.0,a\n1.0,a;b\n2.0,b\n3.0,b\n4.0,c\n5.0,c\n6.0,\n",
    "long.tsv": "0\ta\n1\ta\n1\tb\n2\tb\n3\tb\n4\tc\n5\tc\n",
    "ticks.csv": "a,b,c\n1,0,0\n1,1,0\n0,1,0\n0,1,0\n0,0,1\n0,0,1\n0,0,0\n",
    "bare.csv": "1,0,0\n1,1,0\n0,1,0\n0,1,0\n0,0,1\n0,0,1\n0,0,0\n",
    "crosses.csv": "ID;a;b;c\n0;x;;\n1;X;x;\n2;;x;\n3;;x;\n4;;;x\n5;;;x\n6;;;\n",
    "answers.csv": "answer,codes\nso so,a\nok,a|b\nso so,b\nno,b\nwhy,c\nall,c\nhm,\n",
    "one_column.txt": "1\n1;2\n2\n2\n3\n3\n-1\n",
    "python.csv": pd.Series(
        [["a, b"], ["a, b", "c"], ["c"], ["c"], [7], [7], []], name="labels"
    ).to_csv(),
    "numpy.txt": "\n".join(
        " ".join(f"{int(tick):.18e}" for tick in row)
        for row in ("100", "110", "010", "010", "001", "001", "000")
    ),
    "truth.communities": "0 1\n1 2 3\n4 5\n",
}


@pytest.mark.parametrize("name", COVERS)
def test_every_form_of_a_cover_gives_the_scores_of_the_library(name):
    Path(name).write_text(COVERS[name])
    Path("found.csv").write_text("id,clusters\n0,1\n1,1\n2,1\n3,1;2\n4,2\n5,2\n6,\n")
    expected = metrics.compare([{0, 1}, {1, 2, 3}, {4, 5}], [{0, 1, 2, 3}, {3, 4, 5}], n_items=7)
    assert json.loads(run("compare", name, "found.csv", "--json")) == pytest.approx(expected)


def test_compare_reads_what_cluster_wrote():
    TABLE.to_csv("in.csv")
    TABLE.assign(**{"class": np.arange(40) % 2}).to_csv("truth.csv")
    run("cluster", "in.csv", "-k", 2, "--alpha", 0, "--beta", 0)
    output = run("compare", "truth.csv", "in_clusters.csv", "--data", "in.csv")
    scores = dict(line.split() for line in output.splitlines() if len(line.split()) == 2)
    assert scores["nmi"] == scores["omega"] == "1.0000"
    assert float(scores["silhouette"]) == pytest.approx(
        metrics.silhouette(X, np.arange(40) % 2), abs=1e-4
    )
    assert "average_f1 of 0.6667" in output


@pytest.mark.parametrize(
    ("found", "message"),
    [
        ("id,clusters\nx,1\ny,1\n", "no ID in common"),
        ("clusters\n1\n1\n", "has 7 items and found.csv has 2"),
        ("id,p,q\n0,a,b\n1,a,c\n", "--found-column"),
        ("id,question,codes\n0,q1,1\n1,q2,1\n", "several questions"),
    ],
)
def test_covers_that_cannot_be_matched_are_refused(found, message):
    Path("truth.csv").write_text(COVERS["lists.csv"])
    Path("found.csv").write_text(found)
    assert message in run("compare", "truth.csv", "found.csv", code=1)


def test_the_plot_shows_each_point_for_what_it_is():
    from matplotlib.figure import Figure

    members = [[1, 0], [1, 1], [0, 1], [0, 0]]
    ax = plot_clusters(X[:4, :2], members, names=["$a$", "b"], ax=Figure().subplots())
    drawn = {dots.get_label(): dots.get_offsets().tolist() for dots in ax.collections}
    for row, label in enumerate(["$a$  (2)", "In several  (1)", "b  (2)", "Outliers  (1)"]):
        assert drawn[label] == [X[row, :2].tolist()]


def test_the_plot_of_a_matrix_keeps_its_distances():
    from matplotlib.figure import Figure

    D = cdist(X[:, :2], X[:, :2])
    ax = plot_clusters(D, np.ones((40, 1)), "precomputed", ax=Figure().subplots())
    places = ax.collections[0].get_offsets()
    np.testing.assert_allclose(cdist(places, places), D, atol=1e-6)
