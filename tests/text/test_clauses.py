from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from openends.text.clauses import LONGEST, clauses


@pytest.mark.parametrize(
    "marked",
    [
        "[Lovely staff], [but the wait was long]. [No parking]!",
        "[Dr. Lee was kind] and [it cost $1,200.50]",
        "[fish and chips]",
        "[see https://example.org/a.b]",
        "[jobs]//[the war]; [taxes]",
        "[It broke].[Nobody came]",
        "[Das Essen war gut] [aber der Service war langsam]",
        "[菜很好吃]，[服务员很热情]。",
        "[C++]",
    ],
)
def test_where_answers_are_cut(marked):
    text = marked.replace("[", "").replace("]", "")
    expected = [part.split("]")[0] for part in marked.split("[")[1:]]
    assert [text[start:end] for start, end in clauses(text)] == expected


@settings(derandomize=True, max_examples=300)
@given(st.text("ab .,;\n-/好。", max_size=60) | st.text(max_size=30))
def test_clauses_are_in_order_and_lose_no_letter(text):
    spans = clauses(text)
    assert all(end <= start for (_, end), (start, _) in pairwise(spans))
    kept = "".join(text[start:end] for start, end in spans)
    assert [letter for letter in kept if letter in "ab好"] == [c for c in text if c in "ab好"]


@pytest.mark.parametrize(
    "text", ["word " * 20_000, "x" * 100_000, "," * 100_000 + "x", "(" * 100_000 + " x"], ids=len
)
def test_a_run_on_is_cut_into_pieces(text):
    assert max(end - start for start, end in clauses(text)) <= LONGEST
