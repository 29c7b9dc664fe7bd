"""`openends code` on very many distinct answers, beside sentence-transformers merely encoding them.

    python benchmarks/million.py [--peers PYTHON_WITH_SENTENCE_TRANSFORMERS] [--dask]

Each answer joins two real answers to one question. Their rare words are misspelled in ever new
ways, so that the vocabulary grows as that of the real answers does. A quarter of the real answers
take no part in this: the coder is judged on those, with its word table and without.
"""

import argparse
import random
import re
import resource
import string
import sys
import tempfile
from collections import Counter
from itertools import chain
from pathlib import Path

import measure
import numpy as np
import pandas as pd
import scoring

from openends import Study
from openends.text import words

RARE = 2  # A word with no more uses stands for all those that a larger survey would have.
ENCODE = """import sys, time, pandas; from sentence_transformers import SentenceTransformer
texts = pandas.read_csv(sys.argv[1], nrows=2000).answer.tolist()
model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
start = time.perf_counter(); model.encode(texts)
print(len(texts) / (time.perf_counter() - start))"""


def growth(texts):
    """The vocabulary, and its exponent in Heaps' law over the last nine tenths of the texts."""
    few, many = (len(set(chain(*map(words, texts[: len(texts) // n])))) for n in (10, 1))
    return many, np.log10(many / few)


def misspelled(word, way):
    rng = random.Random(f"{word} {way}")
    for _ in range(1 + (way > 100)):
        place = rng.randrange(1, len(word) + 1)
        word = word[:place] + rng.choice(string.ascii_lowercase) + word[place + 1 :]
    return word


def joined(texts, count):
    """With Zipf's exponent 1 / b for the ways to spell a word, Heaps' exponent tends to b."""
    rng, uses = np.random.default_rng(0), Counter(chain(*map(words, texts)))
    ways = iter(rng.zipf(1 / growth(texts)[1], 10 * count + 1000).tolist())

    def vary(found):
        is_varied = 0 < uses[found[0].lower()] <= RARE and (way := next(ways)) > 1
        return misspelled(found[0], way) if is_varied else found[0]

    pairs = np.divmod(rng.choice(len(texts) ** 2, count, False), len(texts))
    answers = (f"{texts[a]}. {texts[b]}" for a, b in zip(*pairs, strict=True))
    return [re.sub(r"[A-Za-z]{3,}", vary, answer) for answer in answers]


def on_dask(export, folder):
    import dask.dataframe as dd
    from distributed import LocalCluster

    dd.from_pandas(pd.read_csv(export), chunksize=50_000).to_parquet(folder / "set")
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster:
        line = ["code", folder / "set", "--scheduler", cluster.scheduler_address]
        run = measure.command(
            [sys.executable, "-m", "openends", *line, "--out", folder / "d"], 3600
        )
    there = pd.read_parquet(folder / "d/coded", columns=["codes"])["codes"]
    here = pd.read_csv(folder / "coded/coded.csv", dtype=str, keep_default_na=False)["codes"]
    return {"On two Dask workers": run.time, "Answers coded otherwise there": (there != here).sum()}


def judged(study, new):
    quick = study.coder()
    full = quick._with(quick._fitted.reading(word_table=None))
    ours, theirs = (coder.code(new.answers) for coder in (quick, full))
    tones = [
        coding.to_frame(long=True).set_index("number", append=True) for coding in (ours, theirs)
    ]
    tones = pd.concat([frame["tone"] for frame in tones], axis=1, join="inner").to_numpy()
    ours, theirs = ours.table(), theirs.table()
    return {
        "New real answers: matched F1": scoring.score("auto", new, ours),
        "The same with every answer read by the model": scoring.score("auto", new, theirs),
        "F1 between the two": 2 * (ours & theirs).sum() / (ours.sum() + theirs.sum()),
        "Codes given, over the model's": ours.sum() / theirs.sum(),
        "Mentions with the model's tone": (tones[:, 0] == tones[:, 1]).mean(),
        "And with the opposite": (tones.prod(1) < 0).mean(),
    }


def figures(answers, new, options):
    with tempfile.TemporaryDirectory() as scratch:
        export, out = Path(scratch, "answers.csv"), Path(scratch, "coded")
        pd.DataFrame({"answer": answers}).rename_axis("id").to_csv(export)
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        run = measure.command(
            [sys.executable, "-m", "openends", "code", export, "--out", out], 3600, 4
        )
        used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        found = {
            "Different words, and Heaps' exponent": "{:,}, {:.2f}".format(*growth(answers)),
            "`openends code`": f"{run.time}, {run.memory}",
            "Its processor time": f"{used:.0f} s",
        }
        if options.peers:
            rate = float(measure.command([options.peers, "-c", ENCODE, export]).value.split()[-1])
            found["Over sentence-transformers' rate"] = f"{len(answers) / run.seconds / rate:.1f}×"
        found |= judged(Study(out), new)
        return found | (on_dask(export, Path(scratch)) if options.dask else {})


def main(options):
    survey = next(s for s in scoring.surveys(options.data / "surveys") if s.name == options.survey)
    rows = np.random.default_rng(0).permutation(np.unique(survey.answers, return_index=True)[1])
    held, texts = rows[: len(rows) // 4], [survey.answers[row] for row in rows[len(rows) // 4 :]]
    new = survey._replace(answers=[survey.answers[row] for row in held], truth=survey.truth[held])
    print("The real answers have {:,} words, and Heaps' exponent {:.2f}.\n".format(*growth(texts)))
    found = [figures(joined(texts, count), new, options) for count in options.answers]
    lines = ([name, *(size[name] for size in found)] for name in found[0])
    measure.table(["Answers", *(f"{count:,}" for count in options.answers)], lines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=measure.DATA)
    parser.add_argument("--peers", help="the Python that has sentence-transformers")
    parser.add_argument("--survey", default="anes_candidates")
    parser.add_argument("--answers", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--dask", action="store_true")
    main(parser.parse_args())
