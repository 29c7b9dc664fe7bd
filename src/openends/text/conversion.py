"""Convert a sentence model's published files into a prepared model."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from safetensors import safe_open

from openends.text import graph, hub
from openends.text.runtime import open_session
from openends.text.tokens import WindowTokenizer

WORDS = "embeddings.word_embeddings.weight"
ROWS = 8192  # Of the table of words, copied at a time.


def convert(source: Path, target: Path, int8: bool) -> None:
    """Fill the empty folder `target` from the model in `source`."""
    weights = next((source / name for name in hub.WEIGHTS if (source / name).exists()), None)
    if not (weights and (source / "tokenizer.json").exists() and (source / "config.json").exists()):
        raise ValueError(
            f"{source} does not hold a sentence model. Choose a folder with config.json, "
            "tokenizer.json, and model.safetensors or model.onnx."
        )
    try:
        config = _read(source / "config.json")
        settings = _settings(source, config)
        shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")
        tokenizer = WindowTokenizer(target / "tokenizer.json", settings["max_length"])
        probe = next(tokenizer.windows(["a " * 10], 0, whole=False)).tokens
        del tokenizer
        if weights.suffix == ".onnx":
            settings["alone"] = _copy_graph(weights, target)
        else:
            _build_graph(weights, target, config, probe if int8 else None)
    except OSError:
        raise
    except Exception as error:  # The readers of these formats share no narrower error.
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error).split("\n")[0]
        raise ValueError(
            f"Cannot use the model in {source}: {cause}. Fetch it again or choose another; "
            "in Python, any loaded SentenceTransformer can be the encoder."
        ) from error
    (target / "settings.json").write_text(json.dumps(settings))


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes()) if path.exists() else {}


def _settings(source: Path, config: dict[str, Any]) -> dict[str, Any]:
    """How sentence-transformers would run the model."""
    for module in _read(source / "modules.json"):
        kind = module["type"].rpartition(".")[2]
        if kind not in ("Transformer", "Pooling", "Normalize"):
            raise ValueError(f"its {kind} module is not supported")
    pooling = _read(source / hub.POOLING)
    flags = [key.split("_")[2] for key, on in pooling.items() if "_mode_" in key and on]
    mode = pooling.get("pooling_mode") or "+".join(flags) or "mean"
    if mode not in ("mean", "cls", "max"):
        raise ValueError(f"{mode} pooling is not supported")
    own = _read(source / "sentence_bert_config.json")
    positions = config["max_position_embeddings"] - graph.first_position(config)
    asked = own.get("max_seq_length") or _read(source / "tokenizer_config.json").get(
        "model_max_length", positions
    )
    return {
        "max_length": int(min(asked, positions)),
        "lower": bool(own.get("do_lower_case")),
        "pooling": mode,
        "alone": False,
    }


def _copy_graph(path: Path, target: Path) -> bool:
    """Copy a published graph. Must its texts run alone, since a batch shares its int8 scales?"""
    shutil.copyfile(path, target / "model.onnx")
    if (data := path.with_suffix(".onnx_data")).exists():
        shutil.copyfile(data, target / data.name)
    nodes = onnx.load(path, load_external_data=False).graph.node
    return any(node.op_type.startswith("DynamicQuantize") for node in nodes)


def _build_graph(path: Path, target: Path, config: dict[str, Any], probe: list[int] | None) -> None:
    """Write our own graph: in int8 if given `probe`, the tokens of some short text."""
    with safe_open(path, "np") as file:
        names = {graph.plain_name(name): name for name in file.keys()}  # noqa: SIM118
        table = names.pop(WORDS)
        shape = tuple(file.get_slice(table).get_shape())
        weights = {plain: file.get_tensor(name).astype(np.float32) for plain, name in names.items()}
    # The table of words stays outside the graph, so that only the rows in use are ever read.
    with (target / "words.npy").open("wb") as out:
        header = {"descr": "<f2", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(out, header)
        for start in range(0, shape[0], ROWS):
            with safe_open(path, "np") as file:  # Closing it gives the pages back.
                rows = file.get_slice(table)[start : min(start + ROWS, shape[0])]
            out.write(rows.astype("<f2").tobytes())
    model = graph.build(config, weights)
    if probe is not None:
        model = graph.build(config, weights, _peaks(model, target / "words.npy", probe))
    del model.graph.output[1:]
    onnx.save(model, target / "model.onnx")


def _peaks(model: onnx.ModelProto, words: Path, probe: list[int]) -> list[np.ndarray]:
    """The largest size of each channel after each layer norm, over texts of random tokens.

    A few channels are large whatever the text, so no real text is needed to find them.
    """
    table = np.load(words, mmap_mode="r")
    tokens = np.random.RandomState(0).randint(len(table), size=(24, len(probe)))
    tokens[:, 0], tokens[:, -1] = probe[0], probe[-1]  # The model's opening and closing tokens.
    session = open_session(model.SerializeToString())
    _, *normed = session.run(None, {"words": table[tokens].astype(np.float32)})
    return [np.abs(values).max(axis=(0, 1)) for values in normed]
