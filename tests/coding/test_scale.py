import random
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from openends import Coder, Study
from openends.coding import scaling
from openends.coding.arrays import directions, highest
from openends.coding.reading import corpus, reader
from openends.metrics import matched_f1
from openends.ragged import ranges
from openends.text import SentenceEncoder


@pytest.fixture
def large(answers, monkeypatch):
    """2,000 distinct answers, and limits that make them count as very many."""
    monkeypatch.setattr(corpus, "RESIDENT", 1000)
    monkeypatch.setattr(corpus, "CHUNK", 700)
    monkeypatch.setattr(corpus, "SAMPLE", 1500)
    monkeypatch.setattr(corpus, "FIRST", 750)
    monkeypatch.setattr(scaling, "WORTHWHILE", 1000)
    rng = random.Random(0)
    said = sorted({answer for answer in answers if 15 < len(answer) < 60})
    return list({". ".join(rng.sample(said, 2)) for _ in range(2000)})


@pytest.fixture
def encoded(monkeypatch):
    """The answers that the model has read."""
    texts, read = [], SentenceEncoder.token_vectors
    monkeypatch.setattr(SentenceEncoder, "token_vectors", lambda *a: texts.extend(a[1]) or read(*a))
    return texts


@pytest.mark.parametrize("resident", [1000, 10_000])
def test_the_word_table_codes_like_the_encoder_whatever_the_batch(
    large, encoded, resident, tmp_path, monkeypatch
):
    monkeypatch.setattr(corpus, "RESIDENT", resident)
    quick = Coder(n_codes=8).fit(answers := corpus.Corpus(large))
    found = quick.predict(answers)
    if answers.resident:
        read = [text for text in encoded if ". " in text]
        assert len(set(read)) == pytest.approx(750 * (1 + np.log(len(large) / 750)), rel=0.03)
        assert len(read) < 1.02 * len(set(read))
    quick.save(tmp_path / "coder")
    assert (Coder.load(tmp_path / "coder").predict(large[:200]) == found[:200]).all()
    assert all((quick.predict([large[i]]) == found[i]).all() for i in range(20))
    full = quick._with(quick._fitted.reading(word_table=None)).predict(large[:400])
    assert matched_f1(full, found[:400]) > 0.98
    assert found[:400].sum() == pytest.approx(full.sum(), rel=0.02)


def test_a_small_first_wave_does_not_slow_a_large_second(answers, large, encoded, tmp_path):
    study = Study.create(pd.DataFrame({"Why?": answers}), tmp_path / "study", columns=["Why?"])
    before = study.coder().code(answers).mentions
    encoded.clear()
    study.add_wave(pd.DataFrame({"Why?": large}))
    assert len(encoded) < 0.85 * len(large)
    assert (Study(tmp_path / "study").coder().code(answers).mentions == before).all()


def test_words_that_the_word_table_never_met_go_to_the_encoder(large):
    coder = Coder(codebook=["Parking", "Price", "Staff"]).fit(large)
    closeness = coder.search("cinema", ["Screen movies", "Plant daffodils"])
    assert closeness[0] > closeness[1] + 0.1


def test_rare_words_are_not_read_alone_yet_count(answers, cache, tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "LEXICON", 150)
    Coder(codebook=["Parking", "Price", "Staff"], cache=cache).fit(answers).save(tmp_path / "coder")
    read, encode = [], SentenceEncoder.encode
    monkeypatch.setattr(SentenceEncoder, "encode", lambda *a: read.extend(a[1]) or encode(*a))
    found = Coder.load(tmp_path / "coder").predict(["the exorbitant tariffs", "surly employees"])
    assert found.tolist() == [[False, True, False], [False, False, True]]
    assert read == ["the"]


def test_a_rare_theme_that_the_sample_misses_is_proposed(large):
    rare = [f"{start} sauna{end}" for start in ("Build a", "Add a", "Get a") for end in ".!?"]
    coder = Coder(n_codes=8).fit(large + rare)
    assert any("sauna" in code.keywords for code in coder.propose(large + rare))


def test_products_of_snapped_vectors_are_exact():
    rows = directions(np.random.default_rng(0).normal(size=(200, 384)))
    assert (rows @ rows.T == rows.astype(float) @ rows.T.astype(float)).all()


def test_group_maxima_and_ranges_match_plain_loops():
    rng = np.random.default_rng(0)
    values, rows = rng.normal(size=(9, 4)).astype(np.float32), rng.integers(0, 9, 12)
    bounds = np.array([0, 1, 5, 12])
    parts = [range(a, b) for a, b in pairwise(bounds)]
    assert (highest(values, bounds, rows) == [values[rows[part]].max(0) for part in parts]).all()
    assert ranges(np.array([5, 2, 0]), np.array([2, 0, 3])).tolist() == [5, 6, 0, 1, 2]
