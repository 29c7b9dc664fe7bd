import csv
import io

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from openends.formats import edges
from openends.formats.edges import read_edges

SEEDED = settings(max_examples=150)
PAIRS = [("1", "2"), ("007", "3"), ("2", "3")]


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "graph.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        tables = read_edges(path, **options)
        return [(row["source"], row["target"]) for table in tables for row in table.to_pylist()]

    return read


@pytest.mark.parametrize(
    "content",
    [
        "1 2\n007 3\n2 3",
        "# Nodes: 4\n#FromNodeId\tToNodeId\n1\t2\r\n007\t3\r\n\r\n2\t3\r\n",
        "% sym\n  1   2 \r007\t3\r2 3\r",
        "\ufeffvon;nach\n1;2\n;\n007; 3\n2;3\n",
        "sep=,\nMy graph,\n\nSource,Target\n1,2\n007,3\n2,3\n",
        "Id,Target,Source,Weight\na,2,1,0.5\nb,3,007,\nc,9,9,0\nd,3,2,1e3\n",
        "My graph\t\n\n1\t2\n007\t3\n2\t3\n",
        "1 2 {}\n007 3 {'weight': 4, 'a': 1}\n2 3 {}\n",
        '"1","2",\n"007","3",\n"2","3",\n',
        "1 2\n#a longer comment\n007 3\n2 3\n",
        ",a,b\n0,1,2\n1,007,3\n2,2,3\n",
        "1|2\n007|3\n2|3\n".encode("utf-16"),
    ],
)
def test_files_as_people_save_them(read, content):
    assert read(content) == PAIRS


def test_names_stay_as_typed(read):
    content = '#python,NA\n"Smith, J",New York\nZoe\u0308,"a ""b"""\n'
    assert read(content) == [("#python", "NA"), ("Smith, J", "New York"), ("Zoë", 'a "b"')]


@pytest.mark.parametrize("header", ["node1,node2,", "Person A,Person B,", "who,whom,scenes"])
def test_a_header_above_names_is_no_edge(read, header):
    assert read(f"{header}\nann,bob,1\nbob,cy,2\n") == [("ann", "bob"), ("bob", "cy")]


def test_numbered_names_are_no_header(read):
    assert read("gene1 gene2\ngene2 abc\n") == [("gene1", "gene2"), ("gene2", "abc")]


def test_a_wide_table_needs_its_columns_named(read):
    content = "day,shop,buyer,price,good,n\nMon,A,ann,1,tea,2\nTue,A,bob,1,jam,0\n"
    assert read(content, columns=["Buyer", "good", "n"]) == [("ann", "tea")]
    with pytest.raises(ValueError, match=r"Line 1 .* 6 cells.* two columns"):
        read(content)


def test_other_formats(tmp_path):
    table = pd.DataFrame(PAIRS, columns=["from", "to"])
    table.to_parquet(tmp_path / "a")
    table.to_excel(tmp_path / "b.xlsx", index=False)
    for name in ("a", "b.xlsx"):
        assert next(read_edges(tmp_path / name))["source"].to_pylist() == ["1", "007", "2"]
    (tmp_path / "c").write_text("%%MatrixMarket matrix coordinate pattern general\n3 3 1\n1 3\n")
    assert next(read_edges(tmp_path / "c")).to_pylist() == [
        {"source": "1", "target": "3", "weight": 1}
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1 2\n\n3\n4 5\n", "Line 3 of graph.txt has 1 of the 2 cells"),
        ("3\n1 2\n4 5\n", "Line 1 "),
        ("a b\nNew York c\nd e\n", "Line 2 .* quotation marks"),
        ("a,b\nc,\nd,e\n", "Line 2 .* lacks a name"),
        ("1 2 1\n2 3 -4\n", "Line 2 .* '-4', which is negative"),
        ("1 2 1\n2 3 x\n", "Line 2 .* not a number"),
        ('a,b\n"c,d\ne,f\n', "Line 2 .* stray quotation mark"),
        ("1 2\n" + "9" * 20_000, "Line 2 .* limit of 10,000 characters"),
        (b"\x1f\x8b\x08\x00", "compressed"),
        (bytes(range(256)), "binary|not .* text"),
    ],
)
def test_a_fault_is_named_by_its_line(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(edges.MAX_BYTES + 1)
    with pytest.raises(ValueError, match="past the limit"):
        next(read_edges(tmp_path / "huge"))


NAMES = st.from_regex(r'[a-zé中]{1,3}[ ,;|"#%]?[0-9]{1,2}', fullmatch=True)


@SEEDED
@given(
    st.lists(st.tuples(NAMES, NAMES), min_size=1, max_size=12),
    st.sampled_from(" \t,;|"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([[], [("source", "target")]]),
    st.sampled_from([40, 2**22]),
)
def test_what_was_written_is_read(read, monkeypatch, pairs, separator, ending, header, block):
    monkeypatch.setattr(edges, "_BLOCK", block)
    file = io.StringIO()
    writer = csv.writer(file, delimiter=separator, lineterminator=ending, quoting=csv.QUOTE_ALL)
    writer.writerows(header + pairs)
    assert read(file.getvalue(), encoding="utf-8") == pairs


@SEEDED
@given(st.text('ab1-.#% \t,;|"{}\n\r\x0b\xa0', max_size=60))
def test_any_text_gives_named_edges_or_a_line_number(read, content):
    try:
        pairs = read(content, encoding="utf-8")
    except ValueError as error:
        assert str(error).startswith("Line ") and "\n" not in str(error)
    else:
        assert all(source and target for source, target in pairs)
