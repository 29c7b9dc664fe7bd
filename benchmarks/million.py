"""`openends code` on very many distinct answers, beside sentence-transformers merely encoding them.

    python benchmarks/million.py --peers PYTHON_WITH_SENTENCE_TRANSFORMERS [--answers N] [--dask]

Each answer joins two real answers to one question, and has the true codes of both.
"""

import argparse
import runpy
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import measure
import numpy as np
import pandas as pd

from openends import Coder
from openends.coding.reading import corpus
from openends.metrics import matched_f1

JUDGED = 10_000  # Answers that are also coded in full.
ENCODE = """import sys, time, pandas; from sentence_transformers import SentenceTransformer
texts = pandas.read_csv(sys.argv[1], nrows=2000).answer.tolist()
model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
start = time.perf_counter(); model.encode(texts)
print(len(texts) / (time.perf_counter() - start))"""


def joined(survey, count):
    texts, rows = np.unique(survey.answers, return_index=True)
    pairs = np.divmod(np.random.default_rng(0).choice(len(texts) ** 2, count, False), len(texts))
    answers = [f"{texts[a]}. {texts[b]}" for a, b in zip(*pairs, strict=True)]
    return answers, survey.truth[rows[pairs[0]]] | survey.truth[rows[pairs[1]]]


def in_full(answers, question, cache):
    """The same fit, with the encoder and not its word table reading the answers."""
    with patch("openends.coding.fitting.WordTable.imitating", lambda _: None):
        return Coder(question=question, cache=cache).fit(corpus.Corpus(answers))


def on_dask(export, folder):
    import dask.dataframe as dd
    from distributed import LocalCluster

    dd.from_pandas(pd.read_csv(export), chunksize=50_000).to_parquet(folder / "set")
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster:
        words = ["code", folder / "set", "--scheduler", cluster.scheduler_address]
        return measure.command(
            [sys.executable, "-m", "openends", *words, "--out", folder / "dask"], 900
        )


def main(options):
    scoring = runpy.run_path(str(options.data.parent / "score_coding.py"))
    survey = next(s for s in scoring["surveys"]() if s.name == options.survey)
    answers, truth = joined(survey, options.answers)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        export, out = folder / "answers.csv", folder / "coded"
        pd.DataFrame({"answer": answers}).rename_axis("id").to_csv(export)
        rate = float(measure.command([options.peers, "-c", ENCODE, export]).value.split()[-1])
        run = measure.command(
            [sys.executable, "-m", "openends", "code", export, "--out", out], 900, 4
        )
        codes = pd.read_csv(out / "coded.csv", dtype=str, keep_default_na=False)["codes"]
        quick = codes[:JUDGED].str.get_dummies(";").to_numpy(bool)
        full = in_full(answers, "answer", out / ".vectors").predict(answers[:JUDGED])
        ours = len(answers) / run.seconds
        rows = [
            [
                "Answers, and words in each",
                f"{len(answers):,}, {len(' '.join(answers[:1000]).split()) / 1000:.0f}",
            ],
            ["openends code", f"{run.time}, {run.memory}, {ours:,.0f} answers/s"],
            ["sentence-transformers, encoding only", f"{rate:,.0f} answers/s"],
            ["Ratio", f"{ours / rate:.1f}×"],
            ["Matched F1", matched_f1(truth[:JUDGED], quick)],
            ["Matched F1, every answer encoded", matched_f1(truth[:JUDGED], full)],
        ]
        if options.dask:
            rows.append(["openends code --scheduler, two workers", on_dask(export, folder).time])
            there = pd.read_parquet(folder / "dask/coded", columns=["codes"])["codes"]
            rows.append(["Answers whose codes differ from one machine's", (there != codes).sum()])
    measure.table(["Measure", "Value"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=measure.DATA)
    parser.add_argument("--peers", default=sys.executable)
    parser.add_argument("--survey", default="anes_candidates")
    parser.add_argument("--answers", type=int, default=1_000_000)
    parser.add_argument("--dask", action="store_true")
    main(parser.parse_args())
