import io

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from openends.text import TfidfEncoder

TEXTS = [
    "the prices are too high",
    "high price and rude staff",
    "staff were rude",
    "no parking near the door",
    "parking is hard, parking is dear",
    "the staff are too rude",
]


@pytest.mark.parametrize(("ngrams", "min_df"), [((1, 1), 1), ((1, 4), 2), ((2, 3), 0.3)])
def test_transform_equals_scikit_learn(ngrams, min_df):
    ours = TfidfEncoder(ngrams, min_df, stop_words=False, stem=False)
    theirs = TfidfVectorizer(ngram_range=ngrams, min_df=min_df)
    expected = theirs.fit_transform(TEXTS).toarray()
    np.testing.assert_allclose(ours.fit_transform(TEXTS).toarray(), expected, atol=1e-6)
    assert ours.terms_ == list(theirs.get_feature_names_out())


def test_stop_words_and_stems_follow_the_language():
    assert TfidfEncoder().fit(TEXTS).terms_ == ["high", "park", "price", "rude", "staff"]
    assert TfidfEncoder().fit(["los precios son muy caros", "el precio es muy caro"]).terms_ == [
        "car",
        "preci",
    ]
    assert "staff" not in TfidfEncoder(stop_words={"staff"}).fit(TEXTS).terms_


@pytest.mark.parametrize("texts", [[], [""], ["the"], ["same"] * 5, ["价格太贵", "价格高"], TEXTS])
def test_every_text_gets_a_unit_vector_of_its_own(texts):
    encoder = TfidfEncoder().fit(texts)
    asked = [*texts, "unseen words", "", "!", "\ud800"]
    vectors = encoder.encode(asked)
    assert vectors.dtype == np.float32
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-6)
    np.testing.assert_array_equal(vectors, [encoder.encode([text])[0] for text in asked])
    assert encoder.encode([]).shape == (0, vectors.shape[1])


def test_shared_words_bring_texts_together():
    vectors = TfidfEncoder().fit(TEXTS).encode(["parking", *TEXTS])
    assert set(np.argsort(vectors[1:] @ vectors[0])[-2:]) == {3, 4}


def test_a_new_word_matches_itself():
    texts = ["app", "staff said the app crashed", "staff said the lift stopped"]
    vectors = TfidfEncoder().fit(TEXTS).encode(texts)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.15


def test_state_and_row_order():
    encoder = TfidfEncoder((1, 2)).fit(TEXTS)
    file = io.BytesIO()
    np.savez(file, **TfidfEncoder((1, 2)).fit(TEXTS[::-1]).state())
    file.seek(0)
    loaded = TfidfEncoder.from_state(np.load(file, allow_pickle=False))
    np.testing.assert_array_equal(loaded.encode(TEXTS), encoder.encode(TEXTS))
    assert loaded.fingerprint == encoder.fingerprint != TfidfEncoder().fit(TEXTS).fingerprint


def test_misuse():
    with pytest.raises(ValueError, match="fit"):
        TfidfEncoder().encode(TEXTS)
    with pytest.raises(ValueError, match="ngram_range"):
        TfidfEncoder((2, 1))
