"""Fetch a model's files from the Hugging Face Hub: the only code that uses the network."""

import hashlib
import os
import time
from pathlib import Path
from typing import Any

from openends import progress
from openends.errors import Fixable

POOLING = "1_Pooling/config.json"
SETTINGS = ("config.json", "tokenizer.json", "modules.json", "sentence_bert_config.json", POOLING)
WEIGHTS = (  # The first that a model has is used.
    "model.safetensors",
    "onnx/model.onnx",
    "model.onnx",
    "onnx/model_quantized.onnx",
    "model_quantized.onnx",
)
PINNED = {  # A built-in model's commit, and the SHA-256 of its weights. Stored coders need these.
    "sentence-transformers/all-MiniLM-L6-v2": (
        "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
        "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
    ),
    "sentence-transformers/all-mpnet-base-v2": (
        "e8c3b32edf5434bc2275fc9bab85f82640a19130",
        "78c0197b6159d92658e319bc1d72e4c73a9a03dd03815e70e555c5ef05615658",
    ),
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": (
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    ),
}
PAUSES = (1, 3, 9)  # Seconds before each new try, while the Hub is busy.


class Unreachable(Fixable, OSError):
    """A model could not be downloaded."""


def fetch(repository: str) -> Path:
    """The folder of a model in the Hub's cache. It is downloaded unless it is all there."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    commit, digest = PINNED.get(repository, (None, None))
    # A company's mirror may hold only the newest commit, which will do if its weights are ours.
    revisions = [commit, None] if commit else [None]
    for revision in revisions:
        if (folder := _cached(repository, revision)) and _has_weights(folder, digest):
            return folder
    folder = next(filter(None, (_download(repository, revision) for revision in revisions)), None)
    if folder is None:
        raise Fixable(
            f"{repository} is neither a folder nor a sentence model that the Hugging Face Hub "
            "offers you. Check its spelling, or take the encoder english, multilingual or tfidf.",
            "encoder",
        )
    if not _has_weights(folder, digest):
        raise OSError(
            f"The weights in {folder} are not those that openends was made for. "
            f"Delete {folder.parents[1]} and try again."
        )
    return folder


def _has_weights(folder: Path, digest: str | None) -> bool:
    if digest is None:
        return True
    with (folder / WEIGHTS[0]).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == digest


def _cached(repository: str, revision: str | None) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(repository, "config.json", revision=revision)
    folder = Path(found).parent if isinstance(found, str) else None
    return (
        folder if folder and all((folder / n).exists() for n in (*SETTINGS, WEIGHTS[0])) else None
    )


def _download(repository: str, revision: str | None) -> Path | None:
    """None if the Hub has no such model."""
    pauses = iter(PAUSES)
    while True:
        try:
            return _download_once(repository, revision)
        except Exception as error:  # The Hub's client raises its transport's errors as they are.
            answers = (getattr(e, "response", None) for e in (error, error.__cause__))
            status = next((answer.status_code for answer in answers if answer is not None), 0)
            if status in (401, 404):
                return None
            if not (status == 429 or status >= 500) or (pause := next(pauses, None)) is None:
                cause = f"the server answered {status}" if status else " ".join(str(error).split())
                raise Unreachable(
                    f"Cannot download the model {repository}, which is needed once: "
                    f"{cause[:200].rstrip('.') or type(error).__name__}. Check the connection and "
                    "try again, or take as the encoder a folder that holds the model, or tfidf, "
                    "which needs no download.",
                    "encoder",
                ) from error
            time.sleep(pause)


def _download_once(repository: str, revision: str | None) -> Path | None:
    import huggingface_hub as hub

    step = f"Fetching {repository}, once"

    class Bar(hub.utils.tqdm):
        """Passes the download's progress on, in place of drawing it."""

        def __init__(self, *_: Any, total: int | None = 0, initial: int = 0, **__: Any) -> None:
            super().__init__(total=total, initial=initial, disable=True)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            progress.report(step, int(self.n) >> 20, int(self.total or 0) >> 20)

    progress.report(step)
    about = hub.model_info(repository, revision=revision, timeout=20)
    offered = {file.rfilename for file in about.siblings or ()}
    if "config.json" not in offered:
        return None
    weights = next((name for name in WEIGHTS if name in offered), "")
    paths = [
        hub.hf_hub_download(repository, name, revision=revision, tqdm_class=Bar)
        for name in (*SETTINGS, weights, f"{weights}_data")
        if name in offered
    ]
    return Path(paths[0]).parent
