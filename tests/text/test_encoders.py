import json
import pickle
import subprocess
import sys

import huggingface_hub
import numpy as np
import pytest
from safetensors.numpy import save_file
from scipy.special import erf, softmax
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from openends import progress
from openends.text import SentenceEncoder, graph, load_encoder

TEXTS = [
    "Too expensive",
    "It costs too much",
    "The staff were rude, and we waited 40 minutes for a table.",
    "Café très cher 太贵了 😀",
    "",
    "slow " * 400,
]
WORDS = ["[CLS]", "[SEP]", "[UNK]", *"abcdefgh"]
WIDTH, HEADS, LENGTH = 32, 2, 10


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENENDS_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def tiny(tmp_path, cache):
    """A folder with a random one-layer BERT, and its weights."""
    folder = tmp_path / "tiny"
    (folder / "1_Pooling").mkdir(parents=True)
    tokenizer = Tokenizer(models.WordLevel({word: i for i, word in enumerate(WORDS)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 1), ("[CLS]", 0))
    tokenizer.save(str(folder / "tokenizer.json"))
    config = {"model_type": "bert", "num_hidden_layers": 1, "num_attention_heads": HEADS}
    (folder / "config.json").write_text(json.dumps({**config, "max_position_embeddings": LENGTH}))
    shapes = {
        "embeddings.word_embeddings": (len(WORDS), WIDTH),
        "embeddings.position_embeddings": (LENGTH, WIDTH),
        "embeddings.token_type_embeddings": (2, WIDTH),
        "embeddings.LayerNorm": (WIDTH,),
    }
    layer = {f"attention.self.{part}": (WIDTH, WIDTH) for part in ("query", "key", "value")} | {
        "attention.output.dense": (WIDTH, WIDTH),
        "attention.output.LayerNorm": (WIDTH,),
        "intermediate.dense": (4 * WIDTH, WIDTH),
        "output.dense": (WIDTH, 4 * WIDTH),
        "output.LayerNorm": (WIDTH,),
    }
    shapes |= {f"encoder.layer.0.{name}": shape for name, shape in layer.items()}
    random, weights = np.random.default_rng(0), {}
    for name, shape in shapes.items():
        weights[f"{name}.weight"] = random.normal(len(shape) == 1, 0.2, shape).astype(np.float32)
        weights[f"{name}.bias"] = random.normal(0, 0.2, shape[0]).astype(np.float32)
    save_file(weights, folder / "model.safetensors")
    return folder, weights


def plain_bert(weights, text):
    """The textbook formulas, in float64."""

    def dense(x, name):
        name = f"encoder.layer.0.{name}"
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    ids = [0, *map(WORDS.index, text.split()), 1]
    x = weights["embeddings.word_embeddings.weight"][ids].astype(float)
    x += weights["embeddings.position_embeddings.weight"][: len(ids)]
    x = norm(x + weights["embeddings.token_type_embeddings.weight"][0], "embeddings")
    parts = (dense(x, f"attention.self.{part}") for part in ("query", "key", "value"))
    heads = zip(*(np.hsplit(part, HEADS) for part in parts), strict=True)
    mixed = np.hstack([softmax(q @ k.T / (WIDTH / HEADS) ** 0.5, 1) @ v for q, k, v in heads])
    x = norm(x + dense(mixed, "attention.output.dense"), "encoder.layer.0.attention.output")
    wide = dense(x, "intermediate.dense")
    change = dense(wide * (1 + erf(wide / 2**0.5)) / 2, "output.dense")
    return norm(x + change, "encoder.layer.0.output")


@pytest.mark.parametrize(("exact", "error"), [(True, 1e-3), (False, 2e-2)])
@pytest.mark.parametrize(
    ("pooling", "pool"),
    [
        ({}, lambda x: x.mean(0)),
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda x: x[0]),
        ({"pooling_mode": "max"}, lambda x: x.max(0)),
    ],
)
def test_graph_and_pooling_against_the_formulas(tiny, exact, error, pooling, pool):
    folder, weights = tiny
    (folder / "1_Pooling/config.json").write_text(json.dumps(pooling))
    texts = ["a b c", "", "h", "c b a", "a b c d e f g h"]
    expected = np.array([pool(plain_bert(weights, text)) for text in texts])
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    found = SentenceEncoder(str(folder), exact).encode(texts)
    np.testing.assert_allclose(found, expected, atol=error)


def test_long_texts_are_cut_by_encode_and_read_whole_by_token_vectors(tiny):
    folder, weights = tiny
    encoder = SentenceEncoder(str(folder), exact=True)
    text = "a b c d e f g h a b"
    np.testing.assert_array_equal(*encoder.encode([text, text[:15]]))
    found = {row: rest for row, *rest in encoder.token_vectors(["", text])}
    vectors, spans = found[1]
    windows = [plain_bert(weights, part) for part in ("a b c d e", "f g h a b")]
    np.testing.assert_allclose(vectors, np.vstack(windows), atol=1e-2)
    assert [text[start:end] for start, end in spans if end] == text.split()
    assert found[0][1].tolist() == [[0, 0], [0, 0]]


def test_a_changed_folder_is_prepared_again(tiny, cache):
    folder, _ = tiny
    encoder = load_encoder(folder)
    before = encoder.fingerprint, encoder.encode(["A"])
    (folder / "sentence_bert_config.json").write_text('{"do_lower_case": true}')
    assert encoder.fingerprint != before[0]
    assert not np.array_equal(encoder.encode(["A"]), before[1])
    np.testing.assert_array_equal(*load_encoder(encoder.name).encode(["A", "a"]))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("tokenizer.json", None, "does not hold"),
        ("tokenizer.json", "{", "Cannot use"),
        ("model.safetensors", "cut short", "Cannot use"),
        ("modules.json", '[{"type": "models.Dense"}]', "Dense"),
        ("1_Pooling/config.json", '{"pooling_mode": "lasttoken"}', "lasttoken"),
        ("config.json", '{"model_type": "t5", "max_position_embeddings": 9}', "t5"),
    ],
)
def test_unusable_folders_get_one_line_and_leave_nothing(tiny, cache, name, content, message):
    path = tiny[0] / name
    path.unlink() if content is None else path.write_text(content)
    with pytest.raises(ValueError, match=message) as error:
        load_encoder(tiny[0]).encode(["a"])
    assert "\n" not in str(error.value)
    assert not list((cache / "models").iterdir())


def test_a_cache_that_cannot_be_written(tiny, cache):
    cache.write_text("a file is in the way")
    assert load_encoder(tiny[0]).encode(["a"]).shape == (1, WIDTH)


def test_int8_pairs_cannot_saturate():
    weight = np.random.default_rng(0).standard_t(3, (64, 500)).astype(np.float32)
    whole, scale = graph.quantize(weight)
    assert 255 * np.abs(whole[::2].astype(int) + whole[1::2]).max() <= 2**15 - 1
    assert (np.abs(whole * scale - weight) <= 0.501 * scale).all()


def test_english_agrees_with_the_published_onnx_model():
    reference = load_encoder("Xenova/all-MiniLM-L6-v2").encode(TEXTS[:-1])
    assert (load_encoder("english").encode(TEXTS[:-1]) * reference).sum(1).min() > 0.99


@pytest.mark.parametrize("name", ["english", "multilingual", "Xenova/all-MiniLM-L6-v2"])
def test_a_vector_does_not_depend_on_its_batch(name):
    encoder = load_encoder(name)
    texts = [*TEXTS, "bad \ud800 sign", *(f"room {n} was cold" for n in range(60))]
    together = encoder.encode(texts)
    np.testing.assert_allclose(np.linalg.norm(together, axis=1), 1, atol=1e-6)
    np.testing.assert_array_equal(together, [encoder.encode([text])[0] for text in texts])
    np.testing.assert_array_equal(together, pickle.loads(pickle.dumps(encoder)).encode(texts))
    assert encoder.encode([]).shape == (0, 384)


def test_translations_are_neighbours():
    texts = ["Too expensive", "Friendly staff", "太贵了", "Personal amable"]
    vectors = load_encoder("multilingual").encode(texts)
    assert (vectors[:2] @ vectors[2:].T).argmax(1).tolist() == [0, 1]
    assert vectors[0] @ vectors[2] > 0.9


def test_progress_reaches_the_end(tiny):
    reports = []
    with progress.listen(lambda *report: reports.append(report[1:])):
        list(load_encoder(tiny[0]).token_vectors(["a " * n for n in range(30)]))
    assert reports[-1] == (30, 30)


def test_a_prepared_model_needs_no_network_code():
    load_encoder("english").encode(["a"])
    code = (
        "import os, sys; from openends.text import load_encoder;"
        "load_encoder('english').encode(['a']);"
        "print({'huggingface_hub', 'onnx', 'torch'} & set(sys.modules),"
        " os.environ['ORT_DISABLE_TELEMETRY'])"
    )
    output = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert output.strip() == "set() 1"


def test_no_network_on_first_use(cache, monkeypatch):
    def unreachable(*_, **__):
        raise ConnectionError("no route\nto host")

    monkeypatch.setattr(huggingface_hub, "model_info", unreachable)
    with pytest.raises(OSError, match=r"^Cannot download .*tfidf.*$"):
        load_encoder("somebody/some-model").encode(["a"])


def test_unknown_name():
    with pytest.raises(ValueError, match="english"):
        load_encoder("englsh")


class Own:
    def __init__(self, encode):
        self.encode = encode


def test_own_encoder_is_normalised():
    encoder = load_encoder(Own(lambda texts: [[3 * len(text), 4 * len(text)] for text in texts]))
    np.testing.assert_allclose(encoder.encode(["ab", ""]), [[0.6, 0.8], [0, 0]])
    assert encoder.encode([]).shape == (0, 2)


@pytest.mark.parametrize("output", [None, [1, 2], [[1]], [[1], [1, 2]], [[1], [np.nan]], "ab"])
def test_own_encoder_is_checked(output):
    with pytest.raises(ValueError, match="The encoder"):
        load_encoder(Own(lambda texts: output)).encode(["a", "b"])
