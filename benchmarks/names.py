"""Lists of names: a million answers with 500 names, and accuracy in six languages.

    python benchmarks/names.py [--answers N] [--names N] [--command]

The answers are made up by tests/coding/names/lists.py. A row is right if it has exactly the names
that were meant, in their order. The peer is the usual script: split at separators, and take
RapidFuzz's best match of each distinct item in a list that it is given.
"""

import argparse
import csv
import random
import re
import runpy
import sys
import tempfile
import time
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import measure
from rapidfuzz import fuzz, process, utils

from openends import Coder
from openends.coding.scoring.names.writing import name_key

LISTS = runpy.run_path(str(Path(__file__).parents[1] / "tests/coding/names/lists.py"))
SYLLABLES = [one + other for one in "bcdfghklmnprstvz" for other in "aeiou"]
JUDGED = 20_000


def brands(count):
    rng, names = random.Random(0), set()
    while len(names) < count:
        words = ("".join(rng.choices(SYLLABLES, k=rng.randint(2, 4))) for _ in range(2))
        names.add(" ".join(list(words)[: rng.choice([1, 1, 1, 2])]).title())
    listed = "|".join(rng.sample(sorted(names), count))
    return SimpleNamespace(
        wording="Which brands do you know?",
        names=listed,
        conjunction=" and ",
        frames="mostly {}|{} etc",
    )


def right(found, meant):
    pairs = zip(found, meant, strict=False)
    same = [list(map(name_key, one)) == list(map(name_key, other)) for one, other in pairs]
    return sum(same) / len(same)


def coded(answers, question, given):
    coder = Coder(question=question.wording, codebook=question.names.split("|") if given else None)
    corpus = coder.read(answers)
    records = coder.fit(corpus).code(corpus).records
    labels = dict(zip(coder.codebook_.numbers, coder.codebook_.labels, strict=True))
    found = [[] for _ in answers[:JUDGED]]
    for answer, code in records[records["answer"] < JUDGED][["answer", "code"]].tolist():
        found[answer].append(labels[code])
    return found


def by_script(answers, question, _):
    names = question.names.split("|")

    @cache
    def best(item):
        return process.extractOne(
            item, names, scorer=fuzz.ratio, processor=utils.default_process, score_cutoff=80
        )

    split = re.compile(rf"[,;/\n，、]| - |{question.conjunction}").split
    found = [[hit[0] for item in split(answer) if (hit := best(item))] for answer in answers]
    return found[:JUDGED]


WAYS = {"Found": (coded, False), "Given": (coded, True), "Script": (by_script, True)}


def timed(work, export, question, given):
    with export.open(encoding="utf-8", newline="") as file:
        answers = [answer for _, answer in csv.reader(file)][1:]
    start = time.process_time()
    return work(answers, question, given), time.process_time() - start


def accuracy():
    for name, question in LISTS["QUESTIONS"].items():
        answers, meant = LISTS["survey"](question, 1000, seed=7)
        yield name, *(right(work(answers, question, given), meant) for work, given in WAYS.values())


def speed(options):
    question = brands(options.names)
    answers, meant = LISTS["survey"](question, options.answers)
    print(f"{len(set(answers)):,} distinct answers", file=sys.stderr)
    with tempfile.TemporaryDirectory() as scratch:
        export = Path(scratch) / "lists.csv"
        with export.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("id", question.wording), *enumerate(answers)])
        for name, (work, given) in WAYS.items():
            run = measure.function(timed, work, export, question, given, seconds=600)
            found, seconds = run.value
            yield name, run.time, f"{seconds:.1f} s", run.memory, right(found, meant)
        if options.command:
            words = ["code", export, "--out", Path(scratch) / "study"]
            run = measure.command([sys.executable, "-m", "openends", *words], 600)
            yield "`openends code`", run.time, "", run.memory, ""


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=int, default=1_000_000)
    parser.add_argument("--names", type=int, default=500)
    parser.add_argument("--command", action="store_true", help="also time the whole command")
    options = parser.parse_args()
    measure.table(["Question", *WAYS], accuracy())
    measure.table(["Way", "Time", "Processor", "Memory", "Rows right"], speed(options))
