"""A prepared model in memory."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from openends.text import runtime
from openends.text.tokens import WindowTokenizer
from openends.text.vectors import Vectors

CPU_TOKENS = 128  # In a batch: few enough for its values to stay in a core's cache.
GPU_TOKENS = 8192


class Network:
    def __init__(self, folder: Path) -> None:
        try:
            settings = json.loads((folder / "settings.json").read_bytes())
            self.tokenizer = WindowTokenizer(
                folder / "tokenizer.json", settings["max_length"], settings["lower"]
            )
            self.session = runtime.open_session(folder / "model.onnx", gpu=True)
            self.inputs = [value.name for value in self.session.get_inputs()]
            self.folder = folder
            self.width = self.states(np.zeros((1, 2), np.int64), self.words()).shape[-1]
        except Exception as error:  # ONNX Runtime's errors have no common base.
            raise OSError(
                f"Cannot load the model in {folder} ({type(error).__name__}). "
                "Delete that folder: it is made again."
            ) from error
        on_gpu = self.session.get_providers()[0] in runtime.GPUS
        self.batch_tokens = 1 if settings["alone"] else GPU_TOKENS if on_gpu else CPU_TOKENS
        self.pooling = settings["pooling"]

    def words(self) -> NDArray[np.float16] | None:
        """The tokens' vectors, if they are outside the graph. What is read stays in memory only
        as long as the result is held."""
        return np.load(self.folder / "words.npy", "r") if "words" in self.inputs else None

    def states(self, tokens: NDArray[np.int64], words: NDArray[np.float16] | None) -> Vectors:
        """From texts × tokens to texts × tokens × channels."""
        feed: dict[str, np.ndarray]
        if words is not None:
            feed = {"words": words[tokens].astype(np.float32)}
        else:
            known = {"input_ids": tokens, "attention_mask": np.ones_like(tokens)}
            feed = {name: known.get(name, np.zeros_like(tokens)) for name in self.inputs}
        return next(output for output in self.session.run(None, feed) if output.ndim == 3)

    def pool(self, states: Vectors) -> Vectors:
        """One vector per text, as the model was trained to make it."""
        if self.pooling == "cls":
            return states[:, 0]
        return states.max(axis=1) if self.pooling == "max" else states.mean(axis=1)
