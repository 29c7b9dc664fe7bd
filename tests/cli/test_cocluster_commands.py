import base64
import io
import os
import re
import subprocess
import sys
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from matplotlib.image import imread

from openends.cli import main
from openends.cli.cocluster import METHODS

HOSTILE = "=<script>\x1b[31m"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = [(range(15 * k, 15 * k + 20), range(8 * k, 8 * k + 10)) for k in range(3)]
    pairs = {pair for block in blocks for pair in product(*block)}
    lines = [f"u{user},{f'i{item}' if item else HOSTILE}" for user, item in sorted(pairs)]
    Path("shop.csv").write_text("\n".join(["user,item", *lines]))


def run(*arguments, code=0):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def test_pairs_keep_their_names_and_overlap():
    output = run("cocluster", "shop.csv")
    assert "3 co-clusters in 50 rows and 26 columns, covering 100%" in output
    rows = read("shop-coclusters/rows.csv").set_index("id")["clusters"]
    assert set(rows["u17"].split(";")) == {rows["u0"], rows["u22"]}
    summary = read("shop-coclusters/coclusters.csv")
    assert (
        summary[["rows", "columns", "density"]].astype(float).to_numpy().tolist()
        == [[20, 10, 1]] * 3
    )


def test_names_stay_text_everywhere():
    assert "\x1b" not in run("cocluster", "shop.csv")
    assert f"'{HOSTILE}" in read("shop-coclusters/columns.csv")["id"].tolist()
    page = Path("shop-coclusters/coclusters.html").read_text("utf-8")
    assert "<script" not in page and "&lt;script&gt;" in page


def test_the_picture_is_full_in_the_boxes_and_sparse_outside():
    run("cocluster", "shop.csv")
    page = Path("shop-coclusters/coclusters.html").read_text("utf-8")
    ink = imread(io.BytesIO(base64.b64decode(re.search(r'base64,([^"]+)', page)[1])))[..., 3]
    inside = np.zeros(ink.shape, bool)
    for box in re.findall(r'<rect x="(\d+)" y="(\d+)" width="(\d+)" height="(\d+)"', page):
        left, top, width, height = map(int, box)
        inside[top : top + height, left : left + width] = True
    assert ink[inside].min() == 1 and 0 < ink[~inside].mean() < 0.4


@pytest.mark.parametrize("method", METHODS)
def test_every_method(method):
    assert METHODS[method] in run("cocluster", "shop.csv", "--method", method)
    assert len(read("shop-coclusters/coclusters.csv")) >= 2


def test_texts_are_grouped_by_their_words():
    topics = ["price cost money expensive", "staff rude friendly helpful"]
    lines = [" and ".join(words) for topic in topics for words in combinations(topic.split(), 3)]
    Path("notes.txt").write_text("\n".join(lines))
    run("cocluster", "notes.txt")
    found = {frozenset(w.split("; ")) for w in read("notes-coclusters/coclusters.csv")["top_words"]}
    assert found == {frozenset(topic.split()) for topic in topics}
    assert read("notes-coclusters/rows.csv")["text"].tolist() == lines


def test_a_matrix_of_zeros_has_no_coclusters():
    Path("none.mtx").write_text("%%MatrixMarket matrix coordinate real general\n3 2 0\n")
    assert "Found 0 co-clusters" in run("cocluster", "none.mtx")
    assert read("none-coclusters/rows.csv")["clusters"].tolist() == [""] * 3


def test_a_limit_names_its_option():
    assert "Raise --limit" in run("cocluster", "shop.csv", "--limit", "2")
    assert "Raise --limit" in run("communities", "shop.csv", "--limit", "2")


def test_communities():
    edges = [*combinations("abcde", 2), *combinations("efgh", 2), ("h", "x"), ("x", "y")]
    Path("g.txt").write_text("\n".join(map(" ".join, edges)))
    assert "2 communities in 10 nodes and 18 edges" in run("communities", "g.txt")
    nodes = read("g-communities/nodes.csv").set_index("id")["clusters"]
    assert nodes[["a", "e", "g"]].tolist() == ["1", "1;2", "2"]
    run("communities", "shop.csv", "--directed")
    nodes = read("shop-communities/nodes.csv").set_index("id")
    assert nodes.loc["u0", "fan_in"] == nodes.loc["i1", "centre_in"] != nodes.loc["u0", "centre_in"]


def test_communities_load_no_scikit_learn():
    script = """
import sys
from openends.cli import main
main(["communities", "shop.csv"], standalone_mode=False)
assert "sklearn" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_only_its_own_files_are_replaced():
    run("cocluster", "shop.csv")
    run("cocluster", "shop.csv")
    edited = Path("shop-coclusters/rows.csv")
    os.utime(edited, (0, edited.stat().st_mtime + 60))
    assert "--out" in run("cocluster", "shop.csv", code=1)
    Path("nodes.csv").write_text("mine")
    assert "--out" in run("communities", "shop.csv", "--out", ".", code=1)
    assert Path("nodes.csv").read_text() == "mine"


@pytest.mark.parametrize("command", ["cocluster", "communities"])
@pytest.mark.parametrize("name", ["missing", "empty.csv", "."])
def test_bad_files_get_one_line(command, name):
    Path("empty.csv").touch()
    assert run(command, name, code=1).count("\n") == 1
