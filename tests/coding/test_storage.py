import io
import json
import runpy
import subprocess
import sys
from dataclasses import fields
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from openends import Coder
from openends.coding import storage
from openends.coding.reading.reader import Reader
from openends.text import SentenceEncoder

SAMPLES = Path(__file__).parent / "samples"
Letters = runpy.run_path(str(SAMPLES / "make_sample.py"))["Letters"]


def test_a_taught_and_split_coder_codes_alike_in_a_new_process(coder, answers, next_wave, tmp_path):
    examples = [[1 + row % 3] if row < 30 else None for row in range(len(answers))]
    taught = coder.revise(coder.codebook_, answers, examples).split(1, answers)
    taught.save(tmp_path / "coder")
    script = (
        "import json, sys; from openends import Coder; coder = Coder.load(sys.argv[1]);"
        "print(json.dumps(coder.code(json.load(sys.stdin)).mentions.tolist()))"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", script, tmp_path / "coder"], input=json.dumps(next_wave), text=True
    )
    assert list(map(tuple, json.loads(printed))) == taught.code(next_wave).mentions.tolist()
    assert Coder.load(tmp_path / "coder").codebook_ == taught.codebook_
    assert [path.name for path in tmp_path.iterdir()] == ["coder"]


def test_the_number_of_threads_changes_no_stored_number(answers, next_wave, cache, tmp_path):
    for threads in (1, 2):
        with threadpool_limits(threads):
            Coder(cache=cache).fit(answers + next_wave).save(tmp_path / str(threads))
    with np.load(tmp_path / "1") as one, np.load(tmp_path / "2") as two:
        assert all(np.array_equal(one[name], two[name]) for name in one)


def test_tfidf_is_saved_with_the_coder(answers, next_wave, tmp_path):
    coder = Coder(encoder="tfidf").fit(answers)
    coder.save(tmp_path / "coder")
    assert (Coder.load(tmp_path / "coder").predict(next_wave) == coder.predict(next_wave)).all()


def test_your_own_encoder_must_be_passed_again(answers, tmp_path):
    coder = Coder(encoder=Letters()).fit(answers)
    coder.save(tmp_path / "coder")
    with pytest.raises(ValueError, match="your own encoder"):
        Coder.load(tmp_path / "coder")
    loaded = Coder.load(tmp_path / "coder", encoder=Letters())
    assert (loaded.predict(answers) == coder.predict(answers)).all()


def test_other_files_and_newer_formats_are_refused(coder, tmp_path, monkeypatch):
    (tmp_path / "notes").write_text("not a coder")
    with pytest.raises(ValueError, match="not a saved coder"):
        Coder.load(tmp_path / "notes")
    with monkeypatch.context() as later:
        later.setattr(storage, "VERSION", storage.VERSION + 1)
        coder.save(tmp_path / "coder")
    with pytest.raises(ValueError, match="newer openends"):
        Coder.load(tmp_path / "coder")


def test_the_same_answers_are_not_encoded_twice(coder, answers, cache, monkeypatch):
    monkeypatch.delattr(SentenceEncoder, "token_vectors")
    assert len(Coder(n_codes=5, cache=cache).fit(answers).codebook_) == 5


def test_a_damaged_cache_changes_nothing(coder, answers, tmp_path):
    (tmp_path / "cache").write_bytes(b"damaged" * 1000)
    again = Coder(question=coder.question, cache=tmp_path / "cache").fit(answers)
    assert again.codebook_ == coder.codebook_


@pytest.mark.parametrize("version", range(1, storage.VERSION + 1))
def test_every_format_opens_with_the_same_codes(answers, tmp_path, version):
    """Each sample was merged, added to, taught and split, and has a word table."""
    stored = json.loads((SAMPLES / f"format{version}.json").read_text())
    coder = Coder.load(SAMPLES / f"format{version}.coder", encoder=Letters())
    coder.save(tmp_path / "coder")
    for opened in coder, Coder.load(tmp_path / "coder", encoder=Letters()):
        found = np.array(opened.code(stored["answers"]).mentions.tolist())
        assert found == pytest.approx(np.array(stored["mentions"]), abs=1e-5)
    assert [code.role for code in coder.codebook_][-3:] == ["theme", "other", "dont_know"]
    revised = coder.revise(coder.codebook_.add("showers"), answers)
    assert "other" not in revised.code(answers).status


def test_every_stored_field_is_declared():
    for kind, path in storage._CLASSES.items():
        assert set(storage.attributes(kind).values()) == {
            f.name for f in fields(resolve_name(path))
        }


def test_a_damaged_file_gets_a_message_or_does_no_harm():
    data, rng = (SAMPLES / "format1.coder").read_bytes(), np.random.default_rng(0)
    book, refused = Coder.load(io.BytesIO(data), Letters()).codebook_, 0
    for place in [*rng.integers(0, len(data), 20), *rng.integers(len(data) - 1500, len(data), 40)]:
        for damaged in data[:place], data[:place] + b"\xff" * 4 + data[place + 4 :]:
            try:
                assert Coder.load(io.BytesIO(damaged), Letters()).codebook_ == book
            except ValueError as error:
                refused += "damaged" in str(error) or pytest.fail(str(error))
    assert refused > 80


def test_a_list_of_names_is_saved_and_needs_no_encoder(tmp_path, monkeypatch):
    monkeypatch.delattr(Reader, "of")
    said = ["Nike, Adidas", "nike", "Puma and Nike", "Adidas", "adidas; puma"] * 8
    coder = Coder(kind="names").fit(said)
    coder.revise(coder.codebook_.merge("Nike", "Puma"), said).save(tmp_path / "coder")
    loaded = Coder.load(tmp_path / "coder")
    assert loaded.kind_ == "names" and sorted(loaded.predict(said).sum(0)) == [24, 32]
