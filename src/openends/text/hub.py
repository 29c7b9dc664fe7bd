"""Fetch a model's files from the Hugging Face Hub: the only code that uses the network."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from openends import progress

POOLING = "1_Pooling/config.json"
SETTINGS = ("config.json", "tokenizer.json", "modules.json", "sentence_bert_config.json", POOLING)
WEIGHTS = (  # The first that a model has is used.
    "model.safetensors",
    "onnx/model.onnx",
    "model.onnx",
    "onnx/model_quantized.onnx",
    "model_quantized.onnx",
)


def fetch(repository: str) -> Path:
    """The folder of a model in the Hub's cache. It is downloaded unless it is all there."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub as hub
    from huggingface_hub.errors import HfHubHTTPError

    with suppress(FileNotFoundError):
        folder = Path(hub.hf_hub_download(repository, "config.json", local_files_only=True)).parent
        if all((folder / name).exists() for name in (*SETTINGS, WEIGHTS[0])):
            return folder

    step = f"Fetching {repository}, once"

    class Bar(hub.utils.tqdm):
        """Passes the download's progress on, in place of drawing it."""

        def __init__(self, *_: Any, total: int | None = 0, initial: int = 0, **__: Any) -> None:
            super().__init__(total=total, initial=initial, disable=True)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress.report(step, int(self.n) >> 20, int(self.total or 0) >> 20)

    progress.report(step)
    try:
        about = hub.model_info(repository, timeout=20)
        offered = {file.rfilename for file in about.siblings or ()}
        weights = next((name for name in WEIGHTS if name in offered), "")
        paths = [
            hub.hf_hub_download(repository, name, tqdm_class=Bar)
            for name in (*SETTINGS, weights, f"{weights}_data")
            if name in offered
        ]
    except Exception as error:  # The Hub's client raises its transport's errors as they are.
        if isinstance(error, HfHubHTTPError) and error.response.status_code in (401, 404):
            raise ValueError(_unknown(repository)) from error
        raise OSError(
            f"Cannot download the model {repository} ({type(error).__name__}), which is needed "
            "once. Connect to the internet and try again, or use --encoder with a folder that "
            "holds the model, or --encoder tfidf, which needs no download."
        ) from error
    if "config.json" not in offered:
        raise ValueError(_unknown(repository))
    return Path(paths[0]).parent


def _unknown(repository: str) -> str:
    return (
        f"{repository} is neither a folder nor a sentence model that the Hugging Face Hub offers "
        "you. Check its spelling, or use the encoder english, multilingual or tfidf."
    )
