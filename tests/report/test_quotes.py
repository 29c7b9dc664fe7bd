from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from openends.report.quotes import pieces
from openends.survey.store.records import Answer, Mention
from openends.survey.summary.quotes import LONGEST, excerpt
from openends.wording import percent, signed


def answer(text, *spans):
    mentions = tuple(Mention(n, 1.0, start, end, 0) for n, (start, end) in enumerate(spans, 1))
    return Answer(
        id=0,
        text=text,
        wave="",
        count=1,
        status="coded",
        mentions=mentions,
        confirmed=False,
        near_copy=False,
    )


def test_a_quote_marks_the_clause_of_its_code():
    both = answer("Rude staff, but\nfair prices.", (0, 10), (16, 27))
    quote = excerpt(both, 2)
    assert (quote.before, quote.clause, quote.after) == ("Rude staff, but ", "fair prices", ".")
    assert excerpt(both).clause == ""


def test_a_long_answer_is_cut_around_its_clause():
    quote = excerpt(answer("word " * 10_000 + "rude staff" + " word" * 10_000, (50_000, 50_010)), 1)
    assert quote.clause == "rude staff"
    assert quote.text.startswith("… word")
    assert quote.text.endswith("word …")
    assert len(quote.text) <= LONGEST + 4


def test_a_cut_never_lays_bare_part_of_a_masked_number():
    for padding in range(LONGEST - 25, LONGEST + 5):
        text = "x" * padding + " 020 7946 0958 and so on and so forth"
        assert not any(map(str.isdigit, excerpt(answer(text, (0, 3)), 1, masked=True).text))


@settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow])
@given(st.text("ab 😀ש", min_size=1, max_size=30), st.data())
def test_pieces_keep_the_text_and_cover_each_span(text, data):
    ends = st.integers(0, len(text))
    spans = data.draw(st.lists(st.tuples(ends, ends).map(sorted), max_size=4))
    runs = list(pieces(answer(text, *spans)))
    assert "".join(run for run, _, _ in runs) == text
    for n, (start, end) in enumerate(spans):
        assert "".join(run for run, covering, _ in runs if n in covering) == text[start:end]
        assert sum(n in ending for _, _, ending in runs) == (start < end)


def test_rounding_never_claims_none_or_all():
    values = [0, 0.2, 12.4, 99.7, 100, None, float("nan")]
    assert list(map(percent, values)) == ["0%", "<1%", "12%", ">99%", "100%", "–", "–"]
    assert [signed(value) for value in (1.26, -0.01, -3)] == ["+1.3", "0.0", "−3.0"]
