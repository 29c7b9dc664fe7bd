import json

import pytest

from openends import Code, Codebook


@pytest.mark.parametrize(
    ("label", "role"),
    [
        ("Other (please specify)", "other"),
        ("Sonstiges", "other"),
        ("Other banks", "theme"),
        ("Nothing / no complaints", "nothing"),
        ("Don't know", "dont_know"),
        ("Price", "theme"),
    ],
)
def test_a_new_code_guesses_its_role(label, role):
    assert Code(1, label).role == role


def test_renaming_keeps_the_role():
    book = Codebook.from_labels(["Price", "Other"]).change(1, label="Misc").change(2, label="Rest")
    assert [code.role for code in book] == ["theme", "other"]
    assert book.change("Misc", role="other").with_role("other") == [1, 2]


def test_an_unknown_role_is_refused():
    with pytest.raises(ValueError, match="one of theme, other"):
        Code(1, "Price", role="net")


def test_a_lone_phrase_is_not_cut_into_letters():
    assert Code(1, "LWS", always="lws", aliases=["L.W.S."]) == Code(
        1, "LWS", always=("lws",), aliases=("L.W.S.",)
    )


def test_codebooks_survive_json_with_or_without_roles():
    book = Codebook.from_labels(["Price", "Other"]).change(1, label="Misc", never=["free"])
    assert Codebook.from_dict(json.loads(json.dumps(book.to_dict()))) == book
    bare = {"codes": [{"number": 1, "label": "Other", "examples": []}], "retired": []}
    assert Codebook.from_dict(bare)[0].role == "other"
