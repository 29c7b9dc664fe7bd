import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from openends.datasets.matrices import read_matrix

BANNER = "%%MatrixMarket matrix coordinate real general\n"


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.csv", **options):
        (tmp_path / name).write_text(content, "utf-8")
        return read_matrix(tmp_path / name, **options)

    return read


def cells(matrix):
    X = matrix.X.tocoo()
    return {
        (matrix.rows[r], matrix.columns[c]): v for r, c, v in zip(*X.coords, X.data, strict=True)
    }


@pytest.mark.parametrize("header", ["", "user,item\n"])
def test_pairs(read, header):
    matrix = read(header + "ann,tea\nann,jam\nbob,tea\nann,tea\n")
    assert matrix.kind == "pairs"
    assert cells(matrix) == {("ann", "tea"): 2, ("ann", "jam"): 1, ("bob", "tea"): 1}


def test_a_malformed_pair_is_not_read_as_something_else(read):
    with pytest.raises(ValueError, match="Line 21 "):
        read("u1 i1\nu2 i1\n" * 10 + "u3\n", "data.txt")


def test_texts(read):
    matrix = read(
        "id,comment\nx,The price is too high\ny,High price for a cold room\nz,don't know\n"
    )
    assert (matrix.kind, matrix.rows) == ("texts", ["x", "y", "z"])
    assert set(cells(matrix)) == {(row, word) for row in "xy" for word in ("high", "price")}


def test_categories(read):
    matrix = read("animal,legs,food\ncat,4,Meat\ncow,4,grass\nhen,2,\nfox,4,Meat\nowl,2,meat\n")
    assert matrix.kind == "table"
    assert matrix.columns == ["legs = 2", "legs = 4", "food = grass", "food = Meat"]
    assert [column for row, column in cells(matrix) if row == "hen"] == ["legs = 2"]


def test_a_table_of_ticks_or_counts_is_a_matrix(read):
    matrix = read("shop;tea;jam;oil\nA;1;0;\nB;0;2,5;0\n")
    assert (matrix.kind, cells(matrix)) == ("matrix", {("A", "tea"): 1, ("B", "jam"): 2.5})
    with pytest.raises(ValueError, match=r"Row 2 .* '-2' in column 'jam'"):
        read("shop,tea,jam,oil\nA,1,0,0\nB,0,-2,0\n")


def test_a_first_column_of_amounts_is_not_taken_for_names(read):
    assert read("a,b,c\n0.1,0,0.3\n0.4,0.5,0\n0.7,0,0\n").columns == ["a", "b", "c"]


COUNTS = np.eye(6, dtype=int) * 2
SAVED = {
    "bare.csv": lambda path: np.savetxt(path, COUNTS, "%d", ","),
    "bare.txt": lambda path: np.savetxt(path, COUNTS),
    "numbered_columns.csv": lambda path: pd.DataFrame(COUNTS).to_csv(path, index=False),
    "pivot.csv": pd.DataFrame(COUNTS, pd.Index(list("abcdef"), name="who"), range(5, 35, 5)).to_csv,
    "numbered_rows.csv": pd.DataFrame(COUNTS, [9, 4, 7, 1, 8, 3], list("abcdef")).to_csv,
}


@pytest.mark.parametrize("name", SAVED)
def test_a_matrix_without_names_keeps_its_shape(tmp_path, name):
    SAVED[name](tmp_path / name)
    assert read_matrix(tmp_path / name).X.toarray().tolist() == COUNTS.tolist()


def test_pairs_come_from_the_sheet_and_columns_named(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for sheet, good in (("old", "tea"), ("new", "jam")):
            table = pd.DataFrame({"shop": ["A"], "buyer": ["ann"], "good": [good]})
            table.to_excel(book, sheet_name=sheet, index=False)
    matrix = read_matrix(tmp_path / "book.xlsx", "pairs", ["buyer", "good"], sheet="new")
    assert cells(matrix) == {("ann", "jam"): 1}


def test_saved_arrays(tmp_path):
    X = np.array([[0, 2], [1, 0]])
    np.save(tmp_path / "a.npy", X)
    sparse.save_npz(tmp_path / "b.npz", sparse.coo_matrix(X))
    for name in ("a.npy", "b.npz"):
        assert cells(read_matrix(tmp_path / name)) == {("1", "2"): 2, ("2", "1"): 1}


def test_matrix_market(read):
    assert cells(read(BANNER + "% note\n2 3 2\n1 3 4.5\n2 1 0\n")) == {("1", "3"): 4.5}


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("2 2 1\n2 1 -1\n", "-1 in row 2, column 1"),
        ("2 2 2\n1 1 1\n2 x 1\n", "Line 4"),
        ("2 2 1\n3 1 1\n", "Line 3"),
        ("2 2 99999999\n1 1 1\n", "ends early"),
        ("99999999999 2 1\n1 1 1\n", "past the limit"),
    ],
)
def test_matrix_market_faults(read, body, message):
    with pytest.raises(ValueError, match=message):
        read(BANNER + body)
