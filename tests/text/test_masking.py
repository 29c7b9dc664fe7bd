import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from openends.text.masking import Masked, details, mask, mask_column

HIDDEN = {
    "ann.o'neil+x@mail.example.org": "[email]",
    "ann(at)example.org": "[email]",
    "https://example.org/me?x=1": "[link]",
    "@ann_lee": "[handle]",
    "+44 (0)20 7946 0958": "[number]",
    "(555) 010-4477": "[number]",
    "06.12.34.56.78": "[number]",
    "4111 1111 1111 1111": "[number]",
    "192.0.2.1": "[address]",
    "2001:db8::8a2e:370:7334": "[address]",
    "GB82 WEST 1234 5698 7654 32": "[account]",
    "SW1A 1AA": "[postcode]",
    "sw1a 1aa": "[postcode]",
    "ls14ap": "[postcode]",
    "k1a 0b1": "[postcode]",
    "linkedin.com/in/ann-lee": "[link]",
    "T.ME/annlee": "[link]",
    "ann at example dot org": "[email]",
    "ann [at] example [dot] co.uk": "[email]",
    "ａｎｎ＠ｅｘａｍｐｌｅ．ｏｒｇ": "[email]",
    "０９０－１２３４－５６７８": "[number]",
    "٠٥٠١٢٣٤٥٦٧": "[number]",
    "020 7946 0958 ext. 214": "[number]",
    "020‑7946‑0958": "[number]",
    "+683 4002": "[number]",
    "612 345 678": "[number]",
    "555.0144": "[number]",
    "51.507351, -0.127758": "[position]",
    "12 Acacia Avenue": "[address]",
    "Lindenstraße 4a": "[address]",
    "12 rue de Rivoli": "[address]",
    "Calle Mayor 14": "[address]",
    "ann dot lee at example dot org": "[email]",
    "ann@gmail": "[email]",
}
KEPT = [
    "in 2019-2020",
    "on 12/03/2024",
    "2024-03-01 10:15:00",
    "10/10",
    "£1 000 000",
    "open @ 9",
    "1.2345678",
    "0,8734521",
    "-1,0734521",
    "12345.67",
    "1,250,000 or 1.250.000",
    "node.js/react and data.table/dplyr",
    "booking.com",
    "the m2 8gb, a ps5 1tb, b1 2nd floor",
    "12/03/2024-15/03/2024 for 30 000-40 000",
    "polka dot dress",
    "12/03/2024 10:15",
]


@pytest.mark.parametrize(("detail", "word"), HIDDEN.items())
def test_details_are_hidden(detail, word):
    text = f"Reach me on {detail}, please."
    assert mask(text) == f"Reach me on {word}, please."
    assert mask(text, keep_length=True) == text.replace(detail, "█" * len(detail))


@pytest.mark.parametrize("text", KEPT)
def test_ordinary_numbers_stay(text):
    assert mask(text) == text


def test_a_column_is_masked_as_its_cells_are():
    texts = [*HIDDEN, *KEPT, "", "电话13800138000谢谢", "see WWW.example.org"]
    assert mask_column(pd.Series(texts)).tolist() == [mask(text) for text in texts]
    assert mask(texts[-2]) == "电话[number]谢谢"


def test_text_without_spaces_keeps_its_own_words():
    assert mask("请写信到ann@example.org谢谢") == "请写信到[email]谢谢"
    assert mask("room 12,07700900123") == "room [number]"


@given(st.lists(st.sampled_from([*HIDDEN, "rude", "staff"]), max_size=5), st.data())
def test_spans_are_carried_between_a_text_and_its_masked_form(parts, data):
    text = " and ".join(parts)
    masked = Masked(text)
    start, end = sorted(data.draw(st.tuples(*[st.integers(0, len(text))] * 2)))
    if start < end:
        touched = [one for one in details(text) if one.start < end and start < one.end]
        whole = min([start, *(d.start for d in touched)]), max([end, *(d.end for d in touched)])
        assert masked.original(*masked.span(start, end)) == whole
        assert touched or masked.text[slice(*masked.span(start, end))] == text[start:end]
