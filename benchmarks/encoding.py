"""Encoding speed beside sentence-transformers, with the same model, texts and cores.

python benchmarks/encoding.py --peers PYTHON_WITH_SENTENCE_TRANSFORMERS [--one-core]

With --one-core each runs one thread and is timed in processor time, which other work on the
machine hardly disturbs. Loading the model is not timed.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

SETS = (  # Encoder, folder, most words in an answer, number of answers.
    ("english", "surveys", 12, 3000),
    ("english", "surveys", None, 1500),
    ("multilingual", "languages", None, 500),
)


def encode(library: str, model: str, folder: Path) -> None:
    """Encode the texts in `folder`, and leave the vectors and the time there."""
    texts = json.loads((folder / "texts.json").read_text())
    if library == "openends":
        from openends.text import load_encoder

        encoder = load_encoder(model)
    else:
        from sentence_transformers import SentenceTransformer

        encoder = SentenceTransformer(model, device="cpu")
    encoder.encode(texts[:32])
    clock = time.process_time if os.environ.get("OMP_NUM_THREADS") == "1" else time.perf_counter
    start = clock()
    vectors = encoder.encode(texts)
    seconds = clock() - start
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    np.savez(folder / library, vectors=vectors, seconds=seconds)


def compare(data: Path, peers: str) -> Iterator[list[object]]:
    import measure
    from answers import distinct_answers

    from openends.text import load_encoder

    for name, suite, max_words, count in SETS:
        texts = distinct_answers(data / suite, count, max_words)
        encoder = load_encoder(name)
        encoder.encode([])  # Prepares the model.
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            (folder / "texts.json").write_text(json.dumps(texts))
            runs = {
                library: measure.command(
                    [python, __file__, "--encode", library, encoder.model_name, folder], 600
                )
                for library, python in (("openends", sys.executable), ("peer", peers))
            }
            ours, theirs = (dict(np.load(folder / f"{library}.npz")) for library in runs)
        cosines = (ours["vectors"] * theirs["vectors"]).sum(axis=1)
        yield [
            name,
            f"{count:,} of " + (f"up to {max_words} words" if max_words else "any length"),
            f"{count / ours['seconds']:,.0f}/s, {runs['openends'].memory}",
            f"{count / theirs['seconds']:,.0f}/s, {runs['peer'].memory}",
            f"{theirs['seconds'] / ours['seconds']:.1f}×",
            f"{cosines.mean():.4f}, {cosines.min():.4f}",
        ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--peers", default=sys.executable, help="the peers' Python")
    parser.add_argument("--one-core", action="store_true")
    parser.add_argument("--encode", nargs=3, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.encode:
        encode(args.encode[0], args.encode[1], Path(args.encode[2]))
    else:
        import measure

        if args.one_core:
            os.environ.update(OMP_NUM_THREADS="1", MKL_NUM_THREADS="1", RAYON_NUM_THREADS="1")
        header = ["Encoder", "Answers", "openends", "sentence-transformers", "Speed"]
        header += ["Cosine: mean, least"]
        measure.table(header, compare(args.data, args.peers))
