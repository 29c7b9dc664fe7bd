import pandas as pd
import pytest

from openends.text.masking import mask, mask_column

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
}
KEPT = [
    "in 2019-2020",
    "on 12/03/2024",
    "2024-03-01 10:15:00",
    "10/10",
    "£1 000 000",
    "open @ 9",
    "1.2345678",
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
